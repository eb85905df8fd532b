package dump

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/cformat"
	"lx/commands/internal/filter"
)

// hexFormat is one of hexdump's formats. Each is given the same row of bytes.
type hexFormat []hexUnit

// hexUnit is a quoted text, printed count times.
type hexUnit struct {
	count             int
	counted, isEnding bool
	pieces            []hexPiece
}

// hexPiece is some text and then a conversion, unless its verb is 0.
type hexPiece struct {
	text string
	spec cformat.Spec
	// special is the letter after an underscore.
	special byte
	size    int
}

func parseHexFormat(line string) (format hexFormat, err error) {
	bad := fmt.Errorf("bad format {%s}", strings.TrimSpace(line))
	for rest := strings.TrimSpace(line); rest != ""; rest = strings.TrimSpace(rest) {
		var unit hexUnit
		size := 0
		if unit.count, rest, unit.counted = filter.CutNumber(rest); !unit.counted {
			unit.count = 1
		}
		if after, ok := strings.CutPrefix(strings.TrimSpace(rest), "/"); ok {
			size, rest, _ = filter.CutNumber(strings.TrimSpace(after))
		}
		quoted, opened := strings.CutPrefix(strings.TrimSpace(rest), `"`)
		text, after, closed := strings.Cut(quoted, `"`)
		if !opened || !closed || unit.count > widestRow || !unit.parseText(unescape(text), size) {
			return nil, bad
		}
		format, rest = append(format, unit), after
	}
	return format, nil
}

func unescape(text string) string {
	return strings.NewReplacer(`\\`, `\`, `\a`, "\a", `\b`, "\b", `\f`, "\f", `\n`, "\n", `\r`, "\r", `\t`, "\t", `\v`, "\v").Replace(text)
}

func (u *hexUnit) parseText(text string, size int) (ok bool) {
	for text != "" {
		var piece hexPiece
		var converts bool
		if piece.text, text, converts = strings.Cut(text, "%"); converts {
			if text, ok = piece.parseConversion(text, size); !ok {
				return false
			}
		}
		u.pieces, u.isEnding = append(u.pieces, piece), u.isEnding || piece.special == 'A'
	}
	return true
}

func (p *hexPiece) parseConversion(text string, size int) (rest string, ok bool) {
	p.spec, rest = cformat.Parse(text)
	if len(rest) > 1 && rest[0] == '_' {
		if p.special, rest = rest[1], rest[1:]; p.special|0x20 == 'a' {
			rest = rest[1:]
		}
	}
	if rest == "" || p.spec.Size() > widestRow {
		return "", false
	}
	switch p.spec.Verb, rest = rest[0], rest[1:]; {
	case p.special|0x20 == 'a':
		return rest, strings.IndexByte("dox", p.spec.Verb) >= 0
	case p.special != 0 || p.spec.Verb == 'c':
		p.size = 1
		return rest, size <= 1 && (p.spec.Verb == 'c' || p.spec.Verb == 'p')
	case strings.IndexByte("eEfgG", p.spec.Verb) >= 0:
		p.size = cmp.Or(size, 8)
		return rest, p.size == 4 || p.size == 8
	}
	p.size = cmp.Or(size, 4)
	return rest, strings.IndexByte("diouxX", p.spec.Verb) >= 0 && 8%p.size == 0
}

func (u hexUnit) size() (size int) {
	for _, piece := range u.pieces {
		size += piece.size
	}
	return size
}

func (f hexFormat) size() (size int) {
	for _, unit := range f {
		size += unit.count * unit.size()
	}
	return size
}

// stretch repeats a last unit that has no count until the format takes a whole row.
func (f hexFormat) stretch(size int) {
	if last := len(f) - 1; last >= 0 && !f[last].counted && f[last].size() > 0 {
		f[last].count += (size - f.size()) / f[last].size()
	}
}

func (f hexFormat) print(out *command.Output, offset int, row []byte) {
	text, at := make([]byte, 0, 64), 0
	for _, unit := range f {
		if unit.isEnding {
			return
		}
		for left := unit.count; left > 0; left-- {
			for i := range unit.pieces {
				piece := &unit.pieces[i]
				text = append(text[:0], piece.text...)
				switch {
				case piece.spec.Verb == 0:
					// The last of several rounds drops its trailing blank.
					if left == 1 && unit.count > 1 && filter.IsBlank(text[len(text)-1]) {
						text = text[:len(text)-1]
					}
				case at >= len(row) && row != nil:
					text = piece.spec.AppendPadded(text, "", 0)
				default:
					text = piece.appendValue(text, offset+at, row[min(at, len(row)):])
				}
				out.Bytes(text)
				at += piece.size
			}
		}
	}
}

func (p *hexPiece) appendValue(dst []byte, offset int, data []byte) []byte {
	n := unsigned(data, p.size, false)
	switch verb := p.spec.Verb; {
	case p.size == 0:
		return p.spec.AppendInt(dst, int64(offset))
	case p.special == 'p':
		return p.spec.AppendString(dst, string(rune(printableOrDot(byte(n)))))
	case p.special == 'c':
		return p.spec.AppendString(dst, string(appendEscaped(nil, byte(n))))
	case verb == 'c':
		return p.spec.AppendString(dst, string([]byte{byte(n)}))
	case verb == 'd' || verb == 'i':
		return p.spec.AppendInt(dst, signed(n, p.size))
	case verb == 'o' || verb == 'u' || verb|0x20 == 'x':
		return p.spec.AppendInt(dst, int64(n))
	case p.size == 4:
		return p.spec.AppendFloat(dst, float64(math.Float32frombits(uint32(n))))
	}
	return p.spec.AppendFloat(dst, math.Float64frombits(n))
}
