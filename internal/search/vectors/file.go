package vectors

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"math/bits"
	"os"
	"path/filepath"
	"slices"

	"lx/internal/base/atomicfile"
	"lx/internal/base/mapped"
)

const (
	namePrefix = "1-"
	chunkHead  = 16
	pageEntry  = 12
	footerSize = 20
)

var (
	le         = binary.LittleEndian
	errDamaged = errors.New("damaged vectors")
)

// chunk is one as it is stored.
type chunk []byte

func (c chunk) setPlace(hash uint64, passage int) {
	le.PutUint64(c, hash)
	le.PutUint32(c[8:], uint32(passage))
}

func (c chunk) setVector(vector []float32) {
	largest := float32(math.SmallestNonzeroFloat32)
	for _, x := range vector {
		largest = max(largest, x, -x)
	}
	le.PutUint32(c[12:], math.Float32bits(largest/math.MaxInt8))
	for i, x := range vector {
		c.values()[i] = byte(int8(math.Round(float64(x / largest * math.MaxInt8))))
	}
}

func (c chunk) hash() uint64   { return le.Uint64(c) }
func (c chunk) passage() int   { return int(le.Uint32(c[8:])) }
func (c chunk) scale() float32 { return math.Float32frombits(le.Uint32(c[12:])) }
func (c chunk) values() []byte { return c[chunkHead:] }

// signsSize is the bytes that a vector's signs take.
func signsSize(dimensions int) int { return (dimensions + 63) / 64 * 8 }

func (c chunk) appendSigns(to []byte) []byte {
	start := len(to)
	to = append(to, make([]byte, signsSize(len(c.values())))...)
	for i, value := range c.values() {
		if int8(value) > 0 {
			to[start+i/8] |= 1 << (i % 8)
		}
	}
	return to
}

// file is an open file of vectors.
type file struct {
	model  identity
	handle *os.File

	mapping, signs, pages []byte
	// starts has the first page of each bucket of sums, and one more entry.
	starts []uint32
	// damaged says that a sync has found a page that cannot be read.
	damaged bool
}

func openFile(name string) (*file, error) {
	handle, err := mapped.OpenFile(name)
	if err != nil {
		return nil, err
	}
	f := &file{handle: handle}
	size, err := handle.Seek(0, io.SeekEnd)
	if err == nil && size >= footerSize {
		f.mapping, err = mapped.Open(handle, int(size))
	}
	if err == nil && !f.readTables() {
		err = errDamaged
	}
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *file) close() {
	if f.mapping != nil {
		_ = mapped.Close(f.mapping) // It has only been read.
	}
	f.handle.Close()
}

func (f *file) readTables() bool {
	if len(f.mapping) < footerSize {
		return false
	}
	field := func(i int) int { return int(le.Uint32(f.mapping[len(f.mapping)-footerSize+4*i:])) }
	pages, chunks, dimensions := field(0), field(1), field(2)
	start := chunks*(chunkHead+dimensions) + 4*pages
	if start < 0 || start > len(f.mapping)-footerSize || int(crc32.ChecksumIEEE(f.mapping[start:len(f.mapping)-4])) != field(4) {
		return false
	}
	rest := f.mapping[start:]
	next := func(length int) (table []byte) {
		table, rest = rest[:length], rest[length:]
		return table
	}
	f.signs, f.pages = next(chunks*signsSize(dimensions)), next(pages*pageEntry)
	f.model = identity{name: string(next(field(3))), probe: make([]float32, dimensions)}
	for i := range f.model.probe {
		f.model.probe[i] = math.Float32frombits(le.Uint32(next(4)))
	}
	f.starts = make([]uint32, pages+2)
	for page := range pages {
		f.starts[f.bucket(f.sum(page))+1]++
	}
	for i := range pages + 1 {
		f.starts[i+1] += f.starts[i]
	}
	return true
}

func (f *file) pageCount() int      { return len(f.pages) / pageEntry }
func (f *file) sum(page int) uint64 { return le.Uint64(f.pages[page*pageEntry:]) }

// bucket keeps the order of sums. They are spread evenly, so a bucket has about one.
func (f *file) bucket(sum uint64) uint64 {
	bucket, _ := bits.Mul64(sum, uint64(f.pageCount()))
	return bucket
}

func (f *file) find(sum uint64) (page int, ok bool) {
	bucket := f.bucket(sum)
	for page := int(f.starts[bucket]); page < int(f.starts[bucket+1]); page++ {
		if f.sum(page) == sum {
			return page, true
		}
	}
	return 0, false
}

// chunkRange returns the number of a page's first chunk, and of the first after its last.
func (f *file) chunkRange(page int) (first, end int) {
	if page > 0 {
		first = int(le.Uint32(f.pages[page*pageEntry-4:]))
	}
	return first, int(le.Uint32(f.pages[page*pageEntry+8:]))
}

// chunks reads those of a page, end to end, into buffer if they fit.
func (f *file) chunks(page int, buffer []byte) (chunks []byte, intact bool) {
	first, end := f.chunkRange(page)
	length := (end - first) * f.model.chunkSize()
	chunks = slices.Grow(buffer[:0], length+4)[:length+4]
	_, err := f.handle.ReadAt(chunks, int64(first*f.model.chunkSize()+4*page))
	return chunks[:length], err == nil && crc32.ChecksumIEEE(chunks[:length]) == le.Uint32(chunks[length:])
}

// page is one that is to be written: its chunks, or else where they are.
type page struct {
	sum    uint64
	chunks []byte
	file   *file
	number int
}

// writeFile adds a file to a directory, and opens it. It leaves out the pages that are damaged.
func writeFile(dir string, model identity, pages []page) (*file, error) {
	slices.SortFunc(pages, func(a, b page) int { return cmp.Compare(a.sum, b.sum) })
	name := filepath.Join(dir, namePrefix+rand.Text())
	err := atomicfile.Fill(name, func(created *os.File) error {
		out := bufio.NewWriterSize(created, 1<<20) // Its Flush repeats any error.
		var signs, table, buffer []byte
		count := 0
		for _, p := range pages {
			if p.file != nil {
				var intact bool
				if buffer, intact = p.file.chunks(p.number, buffer); !intact {
					continue
				}
				p.chunks = buffer
			}
			_, _ = out.Write(p.chunks)
			_, _ = out.Write(le.AppendUint32(nil, crc32.ChecksumIEEE(p.chunks)))
			for c := range slices.Chunk(p.chunks, model.chunkSize()) {
				signs = chunk(c).appendSigns(signs)
				count++
			}
			table = le.AppendUint32(le.AppendUint64(table, p.sum), uint32(count))
		}
		tail := slices.Concat(signs, table, []byte(model.name))
		for _, x := range model.probe {
			tail = le.AppendUint32(tail, math.Float32bits(x))
		}
		for _, field := range []int{len(table) / pageEntry, count, len(model.probe), len(model.name)} {
			tail = le.AppendUint32(tail, uint32(field))
		}
		_, _ = out.Write(le.AppendUint32(tail, crc32.ChecksumIEEE(tail)))
		return out.Flush()
	})
	if err != nil {
		return nil, err
	}
	return openFile(name)
}
