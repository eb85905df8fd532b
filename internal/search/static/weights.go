package static

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
)

// A safetensors file is a u64 length, a JSON header of that length, and the arrays that it describes.

const (
	maxHeader     = 1 << 20
	maxDimensions = 16384
)

var le = binary.LittleEndian

// numberSizes has the bytes of each type of number that is read.
var numberSizes = map[string]int{"F64": 8, "F32": 4, "F16": 2, "BF16": 2, "I64": 8, "I32": 4, "I16": 2, "I8": 1, "U8": 1}

// array is one of a file's.
type array struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
	data    []byte
}

// weights is a model's arrays. Only rows is always there.
type weights struct {
	// rows has the vectors. With a mapping, tokens share them, and each token may have a scale.
	rows, mapping, scales *array
	// start is where the header ends.
	start int
}

// readHeader finds a static model's arrays, and reads no further.
func readHeader(file io.Reader) (*weights, error) {
	var length uint64
	if binary.Read(file, le, &length) != nil || length > maxHeader {
		return nil, errors.New("it is not in the safetensors format")
	}
	header := make([]byte, length)
	var arrays map[string]*array
	if _, err := io.ReadFull(file, header); err != nil || json.Unmarshal(header, &arrays) != nil {
		return nil, errors.New("its header is damaged")
	}
	take := func(name string) *array {
		defer delete(arrays, name)
		return arrays[name]
	}
	take("__metadata__")
	w := &weights{rows: take("embeddings"), mapping: take("mapping"), scales: take("weights"), start: 8 + len(header)}
	if w.rows == nil {
		w.rows = take("embedding.weight") // As sentence-transformers saves it.
	}
	if w.rows == nil {
		return nil, errNotStatic
	}
	for name := range arrays {
		return nil, fmt.Errorf("the array %.80q is not supported", name)
	}
	return w, nil
}

// attach gives the arrays their bytes, and checks that they serve some count of tokens.
func (w *weights) attach(file []byte, tokens int) error {
	if len(w.rows.Shape) != 2 || w.rows.Shape[1] > maxDimensions {
		return fmt.Errorf("its vectors have the shape %v", w.rows.Shape)
	}
	for _, a := range []*array{w.rows, w.mapping, w.scales} {
		if a == nil {
			continue
		}
		if err := a.attach(file[w.start:]); err != nil {
			return err
		}
		isByToken := a != w.rows || w.mapping == nil
		if isByToken && a.Shape[0] != tokens || a != w.rows && len(a.Shape) != 1 {
			return fmt.Errorf("an array has the shape %v, but the tokenizer has %d tokens", a.Shape, tokens)
		}
	}
	return nil
}

func (a *array) attach(data []byte) error {
	size := numberSizes[a.Type]
	if size == 0 {
		return fmt.Errorf("numbers of the type %.20q are not supported", a.Type)
	}
	from, to := a.Offsets[0], a.Offsets[1]
	if to > len(data) {
		return errors.New("it is cut short")
	}
	wanted := float64(size) // It cannot overflow.
	for _, count := range a.Shape {
		wanted *= float64(count)
	}
	if len(a.Shape) == 0 || slices.Min(a.Shape) < 1 || from < 0 || to < from || wanted != float64(to-from) {
		return errors.New("its header is damaged")
	}
	a.data = data[from:to]
	return nil
}

func (w *weights) dimensions() int { return w.rows.Shape[1] }

// addToken adds a token's vector to sum.
func (w *weights) addToken(sum []float32, id int) error {
	row, scale := id, float32(1)
	if w.mapping != nil {
		if row = int(w.mapping.at(id)); row < 0 || row >= w.rows.Shape[0] {
			return fmt.Errorf("token %d is mapped to no vector", id)
		}
	}
	if w.scales != nil {
		scale = w.scales.at(id)
	}
	w.rows.add(sum, row*len(sum), scale)
	return nil
}

func (a *array) at(place int) float32 {
	var one [1]float32
	a.add(one[:], place, 1)
	return one[0]
}

// add adds to sum the numbers from some place on, times scale. It is the inner loop of a sync.
func (a *array) add(sum []float32, place int, scale float32) {
	switch a.Type {
	case "F32":
		for i, data := 0, a.data[4*place:]; i < len(sum) && len(data) >= 4; i, data = i+1, data[4:] {
			sum[i] += scale * math.Float32frombits(le.Uint32(data))
		}
	case "F16":
		values := halves()
		for i, data := 0, a.data[2*place:]; i < len(sum) && len(data) >= 2; i, data = i+1, data[2:] {
			sum[i] += scale * values[le.Uint16(data)]
		}
	case "I8":
		for i, value := range a.data[place:][:len(sum)] {
			sum[i] += scale * float32(int8(value))
		}
	default:
		size := numberSizes[a.Type]
		for i := range sum {
			sum[i] += scale * rarer(a.Type, a.data[size*(place+i):])
		}
	}
}

func rarer(numberType string, data []byte) float32 {
	switch numberType {
	case "F64":
		return float32(math.Float64frombits(le.Uint64(data)))
	case "BF16":
		return math.Float32frombits(uint32(le.Uint16(data)) << 16)
	case "I64":
		return float32(int64(le.Uint64(data)))
	case "I32":
		return float32(int32(le.Uint32(data)))
	case "I16":
		return float32(int16(le.Uint16(data)))
	}
	return float32(data[0])
}

// halves has the value of each IEEE 754 half: a sign, 5 bits of exponent and 10 of fraction.
var halves = sync.OnceValue(func() *[1 << 16]float32 {
	values := new([1 << 16]float32)
	for exponent := range 32 {
		first, step := math.Ldexp(1, exponent-15), math.Ldexp(1, exponent-25)
		switch exponent {
		case 0:
			first, step = 0, 2*step
		case 31:
			first = math.Inf(1)
		}
		for fraction := range 1024 {
			value := float32(first + float64(fraction)*step)
			values[exponent<<10|fraction], values[1<<15|exponent<<10|fraction] = value, -value
		}
	}
	return values
})
