package embedtest

import (
	"encoding/binary"
	"encoding/json"
	"testing/fstest"
)

// Array is one of a safetensors file. Values is a slice of numbers of a fixed size.
type Array struct {
	Name, Type string
	Shape      []int
	Values     any
}

// Safetensors returns a file of some arrays.
func Safetensors(arrays ...Array) []byte {
	var data []byte
	described := map[string]map[string]any{"__metadata__": {"format": "np"}}
	for _, a := range arrays {
		start := len(data)
		data, _ = binary.Append(data, binary.LittleEndian, a.Values)
		described[a.Name] = map[string]any{"dtype": a.Type, "shape": a.Shape, "data_offsets": []int{start, len(data)}}
	}
	header, _ := json.Marshal(described)
	return append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...), data...)
}

// StaticModel returns the files of a model in model2vec's format. It knows four words, two of them alike.
func StaticModel() fstest.MapFS {
	return fstest.MapFS{
		"config.json": {Data: []byte(`{"model_type": "model2vec"}`)},
		"tokenizer.json": {Data: []byte(`{"normalizer": {"type": "Lowercase"}, "pre_tokenizer": {"type": "BertPreTokenizer"},
			"model": {"type": "WordPiece", "unk_token": "[UNK]", "vocab": {"[UNK]": 0, "leave": 1, "vacation": 2, "parking": 3, "lunch": 4}}}`)},
		"model.safetensors": {Data: Safetensors(Array{"embeddings", "F32", []int{5, 3}, []float32{9, 9, 9, 3, 0, 0, 3, 0, 0, 0, -4, 0, 0, 0, 1}})},
	}
}
