package store

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"lx/internal/base/atomicfile"
	"lx/internal/base/mapped"
)

const blockSize = 4096

var (
	le         = binary.LittleEndian
	errDamaged = errors.New("damaged cache file")
)

// checkedFile is an immutable mapped file whose blocks are checked when first read.
type checkedFile struct {
	// handle is for copying out of the file. Once it is closed, the mapping serves instead.
	handle     *os.File
	mapping    []byte
	data, sums []byte
	checked    []atomic.Uint32
	damaged    atomic.Bool
}

func blocksIn(size int) int { return (size + blockSize - 1) / blockSize }

func openChecked(name string) (_ *checkedFile, err error) {
	file, err := mapped.OpenFile(name)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			file.Close()
		}
	}()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil || size < 8 {
		return nil, errDamaged
	}
	mapping, err := mapped.Open(file, int(size))
	if err != nil {
		return nil, err
	}
	length := int(le.Uint64(mapping[size-8:]))
	if length < 0 || length > len(mapping) || length+4*blocksIn(length)+8 != len(mapping) {
		return nil, errors.Join(errDamaged, mapped.Close(mapping))
	}
	return &checkedFile{
		handle: file, mapping: mapping, data: mapping[:length], sums: mapping[length:],
		checked: make([]atomic.Uint32, blocksIn(length)/32+1),
	}, nil
}

func (f *checkedFile) verify(from, to int) bool {
	for block := from / blockSize; block < blocksIn(to); block++ {
		word, bit := &f.checked[block/32], uint32(1)<<(block%32)
		if word.Load()&bit != 0 {
			continue
		}
		if !f.matches(block, f.data[block*blockSize:]) {
			return false
		}
		word.Or(bit)
	}
	return true
}

// matches checks a block against the start of data.
func (f *checkedFile) matches(block int, data []byte) bool {
	intact := crc32.ChecksumIEEE(data[:min(blockSize, len(data))]) == le.Uint32(f.sums[4*block:])
	if !intact {
		f.damaged.Store(true)
	}
	return intact
}

func (f *checkedFile) all() span { return span{f.data, f, 0} }

// span is stored bytes that may not have been checked yet. With no file they are intact.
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

// maxCopy is the length from which mapping costs less than copying.
const maxCopy = 64 << 10

// readCopy is bytes for a short span that is far from any other being read. It
// copies the span to the end of buffer, since the first touch of a mapping
// brings in, and later tears down, from 16 to 512 pages around it.
func (s span) readCopy(buffer *[]byte) ([]byte, bool) {
	if s.len() == 0 || s.len() > maxCopy {
		return s.bytes()
	}
	first, end := s.offset/blockSize, blocksIn(s.offset+s.len())
	size, used := min(end*blockSize, len(s.file.data))-first*blockSize, len(*buffer)
	*buffer = slices.Grow(*buffer, size)[:used+size]
	blocks := (*buffer)[used:]
	if _, err := s.file.handle.ReadAt(blocks, int64(first*blockSize)); err != nil {
		return s.bytes()
	}
	for block := first; block < end; block++ {
		if !s.file.matches(block, blocks[(block-first)*blockSize:]) {
			return nil, false
		}
	}
	return blocks[s.offset%blockSize:][:s.len():s.len()], true
}

// item returns the bounds of item i, where the span is a table of u32 end offsets.
func (s span) item(i int) (from, to int, ok bool) {
	ends, ok := s.endsOf(i).bytes()
	if ok {
		from, to = bounds(ends)
	}
	return from, to, ok
}

// endsOf is the part of such a table that bounds reads for item i.
func (s span) endsOf(i int) span { return s.cut(4*max(i-1, 0), 4*i+4) }

func bounds(ends []byte) (from, to int) {
	if len(ends) == 4 {
		return 0, u32(ends, 0)
	}
	return u32(ends, 0), u32(ends, 1)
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
