package grep

import (
	"strconv"
	"strings"

	"lx/internal/base/regex"
)

// replacement is the text of rg -r.
type replacement struct {
	template string
	pieces   []piece
}

// piece is some text, then a group, unless that is -1.
type piece struct {
	text  string
	group int
}

func (r *replacement) parse(re *regex.Regexp) {
	const nameChars = "_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	for rest := r.template; rest != ""; {
		text, reference, found := strings.Cut(rest, "$")
		inner, braced := strings.CutPrefix(reference, "{")
		tail := strings.TrimLeft(inner, nameChars)
		name, closed, group := inner[:len(inner)-len(tail)], true, -1
		if braced {
			tail, closed = strings.CutPrefix(tail, "}")
		}
		if rest = tail; name != "" && closed {
			group = groupNamed(re, name)
		} else if found {
			text, rest = text+"$", strings.TrimPrefix(reference, "$")
		}
		r.pieces = append(r.pieces, piece{text, group})
	}
}

func groupNamed(re *regex.Regexp, name string) int {
	if number, err := strconv.Atoi(name); err == nil && number <= re.Groups() {
		return number
	}
	return re.GroupIndex(name)
}

// apply returns s.text[start:stop] with each match replaced, and where the replacements lie.
func (r *replacement) apply(s *search, start, stop int) ([]byte, []span) {
	out, spans, copied := s.replaced[:0], s.spans[:0], start
	s.eachMatch(start, s.trim(stop), true, func(text []byte, shift int, groups []int) {
		out = append(out, s.text[copied:start+groups[0]-shift]...)
		from := len(out)
		for _, piece := range r.pieces {
			if out = append(out, piece.text...); piece.group >= 0 && groups[2*piece.group] >= 0 {
				out = append(out, text[groups[2*piece.group]:groups[2*piece.group+1]]...)
			}
		}
		spans, copied = append(spans, span{from, len(out)}), start+groups[1]-shift
	})
	s.replaced, s.spans = append(out, s.text[min(copied, stop):stop]...), spans
	return s.replaced, spans
}
