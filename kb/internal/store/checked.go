package store

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"sync/atomic"

	"lx/internal/atomicfile"
)

const blockSize = 4096

var (
	le         = binary.LittleEndian
	errDamaged = errors.New("damaged cache file")
)

// checkedFile is an immutable mapped file whose blocks are checked when first read.
type checkedFile struct {
	mapping    []byte
	data, sums []byte
	checked    []atomic.Uint32
	damaged    atomic.Bool
}

func blocksIn(size int) int { return (size + blockSize - 1) / blockSize }

func openChecked(name string) (*checkedFile, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil || size < 8 {
		return nil, errDamaged
	}
	mapping, err := mapFile(file, int(size))
	if err != nil {
		return nil, err
	}
	length := int(le.Uint64(mapping[size-8:]))
	if length < 0 || length > len(mapping) || length+4*blocksIn(length)+8 != len(mapping) {
		return nil, errors.Join(errDamaged, unmap(mapping))
	}
	return &checkedFile{
		mapping: mapping, data: mapping[:length], sums: mapping[length:],
		checked: make([]atomic.Uint32, blocksIn(length)/32+1),
	}, nil
}

func (f *checkedFile) verify(from, to int) bool {
	for block := from / blockSize; block < blocksIn(to); block++ {
		word, bit := &f.checked[block/32], uint32(1)<<(block%32)
		if word.Load()&bit != 0 {
			continue
		}
		start := block * blockSize
		if crc32.ChecksumIEEE(f.data[start:min(start+blockSize, len(f.data))]) != le.Uint32(f.sums[4*block:]) {
			f.damaged.Store(true)
			return false
		}
		word.Or(bit)
	}
	return true
}

func (f *checkedFile) all() span { return span{f.data, f, 0} }

// span is stored bytes that may not have been checked yet. With no file they are sound.
type span struct {
	unchecked []byte
	file      *checkedFile
	offset    int
}

func (s span) len() int { return len(s.unchecked) }

func (s span) cut(from, to int) span { return span{s.unchecked[from:to:to], s.file, s.offset + from} }

// read returns part of the span, or false if that part is damaged.
func (s span) read(from, to int) ([]byte, bool) {
	if from < 0 || from > to || to > s.len() || s.file != nil && !s.file.verify(s.offset+from, s.offset+to) {
		return nil, false
	}
	return s.unchecked[from:to:to], true
}

func (s span) bytes() ([]byte, bool) { return s.read(0, s.len()) }

// item returns the bounds of item i, where the span is a table of u32 end offsets.
func (s span) item(i int) (from, to int, ok bool) {
	ends, ok := s.read(4*max(i-1, 0), 4*i+4)
	if !ok {
		return 0, 0, false
	}
	if i > 0 {
		from = u32(ends, 0)
	}
	return from, u32(ends, min(i, 1)), true
}

func u32(table []byte, i int) int { return int(le.Uint32(table[4*i:])) }

func appendU32(table []byte, values ...int) []byte {
	for _, value := range values {
		table = le.AppendUint32(table, uint32(value))
	}
	return table
}

// checkedWriter writes a checkedFile. Its error is reported at the end.
type checkedWriter struct {
	out     *bufio.Writer
	written int
	sum     uint32
	sums    []byte
}

func (w *checkedWriter) write(p []byte) {
	_, _ = w.out.Write(p) // Flush repeats the error.
	for len(p) > 0 {
		n := min(len(p), blockSize-w.written%blockSize)
		w.sum, w.written, p = crc32.Update(w.sum, crc32.IEEETable, p[:n]), w.written+n, p[n:]
		if w.written%blockSize == 0 {
			w.sums, w.sum = le.AppendUint32(w.sums, w.sum), 0
		}
	}
}

func writeChecked(name string, fill func(*checkedWriter)) error {
	return atomicfile.Fill(name, func(file *os.File) error {
		w := &checkedWriter{out: bufio.NewWriterSize(file, 2<<20)}
		fill(w)
		if w.written%blockSize != 0 {
			w.sums = le.AppendUint32(w.sums, w.sum)
		}
		_, err := w.out.Write(le.AppendUint64(w.sums, uint64(w.written)))
		return errors.Join(err, w.out.Flush())
	})
}
