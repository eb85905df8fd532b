package sed

import (
	"bytes"
	"unicode/utf8"
)

// transliteration is the table of a y command.
type transliteration struct {
	// bytes serves when wide, which maps whole characters, is nil.
	bytes [256]byte
	wide  map[string][]byte
}

func (p *parser) transliteration() *transliteration {
	delimiter := p.next()
	var sides [2][][]byte
	ascii := true
	for i := range sides {
		text, ok := p.delimited(delimiter, false)
		if !ok {
			p.fail("unterminated `y' command")
		}
		plain := unescape(text)
		sides[i] = bytes.Split(plain, nil)
		ascii = ascii && !bytes.ContainsFunc(plain, func(r rune) bool { return r >= utf8.RuneSelf })
	}
	from, to := sides[0], sides[1]
	if len(from) != len(to) {
		p.fail("strings for `y' command are different lengths")
		return nil
	}
	t := new(transliteration)
	for b := range t.bytes {
		t.bytes[b] = byte(b)
	}
	if !ascii {
		t.wide = map[string][]byte{}
	}
	for i := len(from) - 1; i >= 0; i-- { // The first mention of a character wins.
		if ascii {
			t.bytes[from[i][0]] = to[i][0]
		} else {
			t.wide[string(from[i])] = to[i]
		}
	}
	return t
}

// apply writes the translated text over buffer.
func (t *transliteration) apply(buffer, text []byte) []byte {
	if t.wide == nil {
		buffer = append(buffer[:0], text...)
		for i, b := range buffer {
			buffer[i] = t.bytes[b]
		}
		return buffer
	}
	buffer = buffer[:0]
	for char := range bytes.SplitSeq(text, nil) {
		if mapped, ok := t.wide[string(char)]; ok {
			char = mapped
		}
		buffer = append(buffer, char...)
	}
	return buffer
}
