package encoding

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
)

// charset converts one character at a time, so that an error has a position.
type charset interface {
	// decode reads the first character of data. size is 0 if it is cut short.
	decode(data []byte) (r rune, size int)
	// encode appends r, if the set has it.
	encode(dst []byte, r rune) (_ []byte, ok bool)
}

// What decode returns in place of a character.
const (
	illegal rune = -1 - iota
	nothing
)

const charsetNames = "ASCII CP1252 GB18030 GB2312 GBK ISO-8859-1 ISO-8859-15 UTF-16 UTF-16BE UTF-16LE UTF-32 UTF-32BE UTF-32LE UTF-8"

func findCharset(name string) charset {
	switch name = strings.NewReplacer("-", "", "_", "").Replace(strings.ToUpper(name)); name {
	case "", "UTF8":
		return utf8Below(unicode.MaxRune + 1)
	case "ASCII", "USASCII":
		return utf8Below(utf8.RuneSelf)
	case "LATIN1", "L1", "ISO88591":
		return singleByte{charmap.ISO8859_1}
	case "LATIN9", "ISO885915":
		return singleByte{charmap.ISO8859_15}
	case "CP1252", "WINDOWS1252":
		return singleByte{charmap.Windows1252}
	case "GBK", "CP936", "GB2312", "EUCCN":
		return newChinese(simplifiedchinese.GBK)
	case "GB18030":
		return newChinese(simplifiedchinese.GB18030)
	case "UTF16", "UTF16LE", "UTF16BE":
		return newWide(2, name[5:])
	case "UTF32", "UTF32LE", "UTF32BE":
		return newWide(4, name[5:])
	}
	return nil
}

// utf8Below is the part of UTF-8 below a character.
type utf8Below rune

func (limit utf8Below) decode(data []byte) (rune, int) {
	r, size := utf8.DecodeRune(data)
	if limit > utf8.RuneSelf && !utf8.FullRune(data) {
		return illegal, 0
	} else if r >= rune(limit) || r == utf8.RuneError && size == 1 {
		return illegal, 1
	}
	return r, size
}

func (limit utf8Below) encode(dst []byte, r rune) ([]byte, bool) {
	if r >= rune(limit) {
		return dst, false
	}
	return utf8.AppendRune(dst, r), true
}

type singleByte struct{ *charmap.Charmap }

func (s singleByte) decode(data []byte) (rune, int) {
	if r := s.DecodeByte(data[0]); r != utf8.RuneError {
		return r, 1
	}
	return illegal, 1
}

func (s singleByte) encode(dst []byte, r rune) ([]byte, bool) {
	if b, ok := s.EncodeRune(r); ok {
		return append(dst, b), true
	}
	return dst, false
}

type chinese struct {
	decoder *encoding.Decoder
	encoder *encoding.Encoder
	in, out [utf8.UTFMax]byte
}

func newChinese(set encoding.Encoding) *chinese {
	return &chinese{decoder: set.NewDecoder(), encoder: set.NewEncoder()}
}

func (c *chinese) decode(data []byte) (rune, int) {
	if data[0] < utf8.RuneSelf {
		return rune(data[0]), 1
	}
	for size := 1; size <= min(len(data), len(c.in)); size++ {
		if n, _, _ := c.decoder.Transform(c.out[:], data[:size], false); n > 0 { // Its only error is "too short".
			if r, _ := utf8.DecodeRune(c.out[:n]); r != utf8.RuneError {
				return r, size
			}
			return illegal, 1
		}
	}
	return illegal, 0
}

func (c *chinese) encode(dst []byte, r rune) ([]byte, bool) {
	n, _, err := c.encoder.Transform(c.out[:], utf8.AppendRune(c.in[:0], r), true)
	return append(dst, c.out[:n]...), err == nil
}

// wide is UTF-16 or UTF-32. With no stated order it reads and writes a byte order mark.
type wide struct {
	unit              int
	bigEndian, marked bool
}

const byteOrderMark = 0xfeff

func newWide(unit int, order string) *wide { return &wide{unit, order == "BE", order == ""} }

func (w *wide) read(data []byte) rune {
	var word [4]byte
	if w.bigEndian {
		copy(word[4-w.unit:], data)
		return rune(binary.BigEndian.Uint32(word[:]))
	}
	copy(word[:w.unit], data)
	return rune(binary.LittleEndian.Uint32(word[:]))
}

func (w *wide) decode(data []byte) (rune, int) {
	if len(data) < w.unit {
		return illegal, 0
	}
	if w.marked {
		w.marked = false
		for _, w.bigEndian = range [...]bool{true, false} {
			if w.read(data) == byteOrderMark {
				return nothing, w.unit
			}
		}
	}
	r := w.read(data)
	switch {
	case utf8.ValidRune(r):
		return r, w.unit
	case w.unit == 2 && len(data) < 4 && r < 0xdc00:
		return illegal, 0
	case w.unit == 2 && len(data) >= 4 && utf16.DecodeRune(r, w.read(data[2:])) != utf8.RuneError:
		return utf16.DecodeRune(r, w.read(data[2:])), 4
	}
	return illegal, w.unit
}

func (w *wide) encode(dst []byte, r rune) ([]byte, bool) {
	if w.marked {
		dst, w.marked = w.write(dst, byteOrderMark), false
	}
	if w.unit == 2 && r > 0xffff {
		high, low := utf16.EncodeRune(r)
		dst, r = w.write(dst, high), low
	}
	return w.write(dst, r), true
}

func (w *wide) write(dst []byte, unit rune) []byte {
	for i := range w.unit {
		if w.bigEndian {
			i = w.unit - 1 - i
		}
		dst = append(dst, byte(unit>>(8*i)))
	}
	return dst
}
