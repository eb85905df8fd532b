package sorting

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/maphash"
	"math"
	"strconv"
	"strings"

	"lx/commands/internal/cformat"
	"lx/commands/internal/filter"
)

// collator turns a line's keys into bytes whose plain order is the order asked
// for, so that a line is parsed once and one byte sort serves every flag. No
// key's code is a prefix of another's, so codes can be joined, and inverted to
// reverse them.
type collator struct {
	keys      []key
	separator int
	seed      maphash.Seed
	filtered  []byte
}

// appendKeys stops once code holds limit bytes.
func (c *collator) appendKeys(code, line []byte, limit int) []byte {
	for i := 0; i < len(c.keys) && len(code) < limit; i++ {
		k, start := &c.keys[i], len(code)
		if code = c.appendKey(code, k, k.in(line, c.separator), limit); k.reverse {
			invert(code[start:])
		}
	}
	return code[:min(len(code), limit)]
}

// appendKey may get wrong what it puts past limit.
func (c *collator) appendKey(code []byte, k *key, text []byte, limit int) []byte {
	if k.numeric || k.human || k.general || k.month || k.randomized || k.version {
		text = c.filter(k, text, len(text))
	} else {
		text = c.filter(k, text, limit)
	}
	switch {
	case k.numeric:
		return parseDecimal(text).appendTo(code)
	case k.human:
		number := parseDecimal(text)
		return number.appendTo(append(code, number.magnitude()))
	case k.general:
		return appendFloat(code, text)
	case k.month:
		return append(code, monthOf(text))
	case k.randomized:
		code = binary.BigEndian.AppendUint64(code, maphash.Bytes(c.seed, text))
	case k.version:
		return appendVersion(code, text, limit)
	}
	return appendText(code, text[:min(len(text), limit)])
}

// filter applies -d, -i and -f, until it has kept enough.
func (c *collator) filter(k *key, text []byte, enough int) []byte {
	if !k.fold && !k.dictionary && !k.printableOnly {
		return text
	}
	kept := c.filtered[:0]
	for _, b := range text {
		if k.dictionary && !filter.IsLetter(b) && !filter.IsDigit(b) && !filter.IsBlank(b) || !k.dictionary && k.printableOnly && !filter.IsPrint(b) {
			continue
		}
		if k.fold {
			b = filter.Upper(b)
		}
		if kept = append(kept, b); len(kept) == enough {
			break
		}
	}
	c.filtered = kept
	return kept
}

func invert(code []byte) {
	for i := range code {
		code[i] ^= 0xff
	}
}

// appendText ends text with 0 0, and writes a NUL within it as 0 1.
func appendText(code, text []byte) []byte {
	for i := bytes.IndexByte(text, 0); i >= 0; i = bytes.IndexByte(text, 0) {
		code, text = append(append(code, text[:i]...), 0, 1), text[i+1:]
	}
	return append(append(code, text...), 0, 0)
}

func cutDigits(text []byte) (digits, rest []byte) {
	n := 0
	for n < len(text) && filter.IsDigit(text[n]) {
		n++
	}
	return text[:n], text[n:]
}

// cutInteger is cutDigits without the leading zeros.
func cutInteger(text []byte) (digits, rest []byte) {
	for len(text) > 0 && text[0] == '0' {
		text = text[1:]
	}
	return cutDigits(text)
}

// appendInteger puts the number of digits first, so that integers of any size compare.
func appendInteger(code, digits []byte) []byte {
	if len(digits) < 0xff {
		code = append(code, byte(len(digits)))
	} else {
		code = binary.BigEndian.AppendUint32(append(code, 0xff), uint32(len(digits)))
	}
	return append(code, digits...)
}

// decimal is the number at the start of a key, without the zeros that do not count.
type decimal struct {
	negative              bool
	whole, fraction, rest []byte
}

func parseDecimal(text []byte) (d decimal) {
	if text = text[skipBlanks(text, 0):]; len(text) > 0 && text[0] == '-' {
		d.negative, text = true, text[1:]
	}
	if d.whole, d.rest = cutInteger(text); len(d.rest) > 0 && d.rest[0] == '.' {
		d.fraction, d.rest = cutDigits(d.rest[1:])
		d.fraction = bytes.TrimRight(d.fraction, "0")
	}
	return d
}

func (d decimal) isZero() bool { return len(d.whole)+len(d.fraction) == 0 }

func (d decimal) appendTo(code []byte) []byte {
	const zero, positive = 0x80, 0x81
	if d.isZero() {
		return append(code, zero)
	}
	start := len(code)
	code = append(append(appendInteger(append(code, positive), d.whole), d.fraction...), 0)
	if d.negative {
		invert(code[start:])
	}
	return code
}

// magnitude ranks the suffix, which for -h counts for more than the number.
func (d decimal) magnitude() byte {
	power := 0
	if len(d.rest) > 0 && !d.isZero() {
		if power = strings.IndexByte("KMGTPEZY", d.rest[0]) + 1; d.rest[0] == 'k' {
			power = 1
		}
	}
	if d.negative {
		power = -power
	}
	return byte(0x80 + power)
}

// appendFloat puts what is no number first, then NaN, then numbers.
func appendFloat(code, text []byte) []byte {
	value, ok := leadingFloat(string(bytes.TrimLeft(text, cformat.Spaces)))
	if !ok {
		return append(code, 0)
	} else if math.IsNaN(value) {
		return append(code, 1)
	}
	ordered := math.Float64bits(math.Abs(value)) | 1<<63
	if value < 0 {
		ordered = ^ordered
	}
	return binary.BigEndian.AppendUint64(append(code, 2), ordered)
}

// leadingFloat reads the longest number that text starts with, as strtod does.
func leadingFloat(text string) (float64, bool) {
	unsigned := strings.TrimLeft(text, "+-")
	if length := cformat.DecimalLength(unsigned); length > 0 && !strings.EqualFold(unsigned[:min(2, len(unsigned))], "0x") {
		// The usual form does without big numbers.
		value, err := strconv.ParseFloat(text[:len(text)-len(unsigned)+length], 64)
		return value, !errors.Is(err, strconv.ErrSyntax)
	}
	value, rest, _ := cformat.ScanLong(text)
	return value.Double(), len(rest) < len(text)
}

func monthOf(text []byte) byte {
	const months = "JANFEBMARAPRMAYJUNJULAUGSEPOCTNOVDEC"
	text = text[skipBlanks(text, 0):]
	for month := 0; month < 12 && len(text) >= 3; month++ {
		if strings.EqualFold(string(text[:3]), months[3*month:3*month+3]) {
			return byte(month + 1)
		}
	}
	return 0
}

// appendVersion orders names as GNU does: the empty one, ".", "..", hidden
// ones, then the rest; first without their extensions, and then with them.
func appendVersion(code, name []byte, limit int) []byte {
	switch {
	case len(name) == 0 || string(name) == "." || string(name) == "..":
		return append(code, byte(len(name)))
	case name[0] == '.':
		code = append(code, 3)
	default:
		code = append(code, 4)
	}
	return appendVersionParts(appendVersionParts(code, name[:extensionStart(name)], limit), name, limit)
}

// extensionStart finds the longest ending that matches (\.[A-Za-z~][A-Za-z0-9~]*)*.
func extensionStart(name []byte) int {
	start := len(name)
	for i := len(name) - 1; i >= 0; i-- {
		if b := name[i]; b == '.' && i+1 < start && !filter.IsDigit(name[i+1]) {
			start = i
		} else if !filter.IsLetter(b) && !filter.IsDigit(b) && b != '~' {
			break
		}
	}
	return start
}

// appendVersionParts codes text and numbers in turn. A tilde comes before the
// end of a text, that before letters, and those before all other bytes.
func appendVersionParts(code, name []byte, limit int) []byte {
	const tilde, endOfText, other = 0, 1, 0x80
	for {
		for ; len(name) > 0 && !filter.IsDigit(name[0]) && len(code) < limit; name = name[1:] {
			if b := name[0]; b == '~' {
				code = append(code, tilde)
			} else if filter.IsLetter(b) {
				code = append(code, b)
			} else {
				code = append(code, other, b)
			}
		}
		var digits []byte
		digits, name = cutInteger(name)
		if code = appendInteger(append(code, endOfText), digits); len(name) == 0 || len(code) >= limit {
			return append(code, endOfText)
		}
	}
}

// VersionKey returns bytes whose plain order is that of sort -V.
func VersionKey(name string) []byte { return appendVersion(nil, []byte(name), math.MaxInt) }
