package folder

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"hash/crc32"
	"io"
	"os"
	"sync"
	"time"

	"lx/internal/base/atomicfile"
)

// # Copies, version 1
//
// One file, which is replaced whole. After the line "lx-copies 1" come the varint
// count of files and each file, then likewise the events, and then the CRC-32 of all
// that. The fields are in the order of the structs below. Numbers and times are
// varints, and a text follows its length. Copies are deflated. Damage reads as no file.
const copiesHeader = "lx-copies 1\n"

// copies is a folder's texts, as they were last seen.
type copies struct {
	files  map[string]*copied
	events []event
}

// copied is one file. Times are in Unix nanoseconds.
type copied struct {
	// signature is 0 if the file may have changed since without getting another.
	signature, inode, size int64
	// sum is that of the bytes, or 0 if they were not read.
	sum int64
	// seen is when text was first read, and earlierSeen when earlier was. Either text may be missing.
	seen, earlierSeen int64
	text, earlier     []byte
}

// event is a vfs.Move.
type event struct {
	from, to string
	at       int64
}

func (c *copied) numbers() []*int64 {
	return []*int64{&c.signature, &c.inode, &c.size, &c.sum, &c.seen, &c.earlierSeen}
}

func (c *copies) write(name string) error {
	data := binary.AppendVarint([]byte(copiesHeader), int64(len(c.files)))
	add := func(text []byte) { data = append(binary.AppendVarint(data, int64(len(text))), text...) }
	return atomicfile.Fill(name, func(file *os.File) (err error) {
		sum := crc32.NewIEEE()
		flush := func() {
			if err == nil {
				_, err = io.MultiWriter(file, sum).Write(data)
			}
			data = data[:0]
		}
		for path, one := range c.files {
			add([]byte(path))
			for _, number := range one.numbers() {
				data = binary.AppendVarint(data, *number)
			}
			add(one.text)
			if add(one.earlier); len(data) > 1<<20 {
				flush()
			}
		}
		data = binary.AppendVarint(data, int64(len(c.events)))
		for _, e := range c.events {
			add([]byte(e.from))
			add([]byte(e.to))
			data = binary.AppendVarint(data, e.at)
		}
		flush()
		data = binary.LittleEndian.AppendUint32(data, sum.Sum32())
		flush()
		return err
	})
}

// readCopies returns nil if there are none.
func readCopies(name string) *copies {
	data, _ := atomicfile.ReadFile(name)
	end := len(data) - 4
	if end < len(copiesHeader) || !bytes.HasPrefix(data, []byte(copiesHeader)) || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil
	}
	data = data[len(copiesHeader):]
	number := func() int64 {
		value, size := binary.Varint(data)
		data = data[size:]
		return value
	}
	text := func() (text []byte) {
		length := number()
		text, data = data[:length], data[length:]
		return text
	}
	count := number()
	c := &copies{files: make(map[string]*copied, count)}
	for range count {
		path, one := string(text()), new(copied)
		for _, into := range one.numbers() {
			*into = number()
		}
		one.text, one.earlier = text(), text()
		c.files[path] = one
	}
	for range number() {
		c.events = append(c.events, event{string(text()), string(text()), number()})
	}
	return c
}

var deflaters = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed) // The level is valid.
	return w
}}

func deflate(text []byte) []byte {
	var out bytes.Buffer
	w := deflaters.Get().(*flate.Writer)
	defer deflaters.Put(w)
	w.Reset(&out)
	_, _ = w.Write(text) // A buffer does not fail.
	w.Close()
	return bytes.Clone(out.Bytes())
}

func inflate(deflated []byte) ([]byte, bool) {
	text, err := io.ReadAll(flate.NewReader(bytes.NewReader(deflated)))
	return text, err == nil
}

func timeOf(nanoseconds int64) time.Time { return time.Unix(0, nanoseconds) }
