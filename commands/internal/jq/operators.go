package jq

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// valueSize is the bytes of one element of an array.
const valueSize = 16

// operatorNatives is arithmetic: on doubles, where gojq has exact integers, and within the memory limit.
func operatorNatives() []native {
	operator := func(symbol, verb string, numeric func(x, y float64) float64, other func(s *session, a, b any) (any, bool)) native {
		return native{"_lx" + symbol, 2, func(s *session, _ any, args []any) any {
			x, xIsNumber := toFloat(args[0])
			y, yIsNumber := toFloat(args[1])
			switch numbers := xIsNumber && yIsNumber; {
			case numbers && symbol == "/" && y == 0:
				return pairError(args[0], args[1], "be divided because the divisor is zero")
			case numbers && symbol == "%" && math.Trunc(y) == 0:
				return pairError(args[0], args[1], "be divided (remainder) because the divisor is zero")
			case numbers:
				return number(numeric(x, y))
			}
			if result, ok := other(s, args[0], args[1]); ok {
				return result
			}
			return pairError(args[0], args[1], "be "+verb)
		}}
	}
	remainder := func(x, y float64) float64 {
		if math.Abs(x) < exactInts && math.Abs(y) < exactInts {
			return float64(int64(x) % int64(y)) // Many times faster.
		}
		return math.Mod(math.Trunc(x), math.Trunc(y)) + 0
	}
	return []native{
		operator("+", "added", func(x, y float64) float64 { return x + y }, (*session).plus),
		operator("-", "subtracted", func(x, y float64) float64 { return x - y }, (*session).minus),
		operator("*", "multiplied", func(x, y float64) float64 { return x * y }, (*session).times),
		operator("/", "divided", func(x, y float64) float64 { return x / y }, (*session).split),
		operator("%", "divided (remainder)", remainder, func(*session, any, any) (any, bool) { return nil, false }),
		pure("_lx_negate", func(input any) any {
			if f, ok := toFloat(input); ok {
				return number(-f)
			}
			return errors.New(describe(input) + " cannot be negated")
		}),
		{"add", 0, func(s *session, input any, _ []any) any { return s.sum(input) }},
	}
}

func both[T any](a, b any) (x, y T, ok bool) {
	x, xOK := a.(T)
	y, yOK := b.(T)
	return x, y, xOK && yOK
}

func (s *session) plus(a, b any) (any, bool) {
	if x, y, ok := both[string](a, b); ok {
		s.afford(len(x) + len(y))
		return s.joiner.Join(x, y), true
	}
	if x, y, ok := both[[]any](a, b); ok {
		return s.extend(x, y), true
	}
	if x, y, ok := both[object](a, b); ok {
		return merge(x, y, false), true
	}
	if a == nil {
		return b, true
	}
	return a, b == nil
}

// vacant stands just past the end of an array whose spare capacity nothing has taken yet.
type vacant struct{}

// extend adds in place if it can, so that a loop is linear. Whoever else holds x still sees only its elements.
func (s *session) extend(x, y []any) []any {
	size := len(x) + len(y)
	if s.afford(valueSize * size); len(x) == cap(x) || x[:len(x)+1][len(x)] != (vacant{}) {
		x = append(make([]any, 0, size+1), x...)
	}
	return append(append(x, y...), vacant{})[:size]
}

func (s *session) minus(a, b any) (any, bool) {
	x, y, ok := both[[]any](a, b)
	if err := s.checkDepth(y, y, 0); err != nil {
		return err, true
	}
	return slices.DeleteFunc(append([]any{}, x...), func(item any) bool {
		s.call.Checkpoint()
		return slices.ContainsFunc(y, func(unwanted any) bool { return gojq.Compare(item, unwanted) == 0 })
	}), ok
}

func (s *session) times(a, b any) (any, bool) {
	if x, y, ok := both[object](a, b); ok {
		if err := s.checkDepth(a, b, 0); err != nil {
			return err, true
		}
		return merge(x, y, true), true
	}
	if _, ok := b.(string); ok {
		a, b = b, a
	}
	unit, isText := a.(string)
	count, isNumber := toFloat(b)
	if !isText || !isNumber || count <= 0 || math.IsNaN(count) {
		return nil, isText && isNumber
	}
	copies := int(max(min(count, math.MaxInt32), 1))
	s.afford(copies * len(unit))
	return strings.Repeat(unit, copies), true
}

func (s *session) split(a, b any) (any, bool) {
	whole, separator, ok := both[string](a, b)
	parts := []any{}
	if whole != "" {
		s.afford(2 * valueSize * strings.Count(whole, separator))
		for part := range strings.SplitSeq(whole, separator) {
			parts = append(parts, part)
		}
	}
	return parts, ok
}

// sum is add. It grows one total in place, where repeated + would be quadratic.
func (s *session) sum(input any) any {
	items, err := elements(input)
	if err != nil {
		return err
	}
	items = slices.DeleteFunc(slices.Clone(items), func(item any) bool { return item == nil })
	if len(items) == 0 {
		return nil
	}
	kind := gojq.TypeOf(items[0])
	if odd := slices.IndexFunc(items[1:], func(item any) bool { return gojq.TypeOf(item) != kind || kind == "boolean" }); odd >= 0 {
		return pairError(s.sum(items[:odd+1]), items[odd+1], "be added")
	}
	switch kind {
	case "string":
		return s.join(items, "")
	case "array":
		all := []any{}
		for _, item := range items {
			all = append(all, item.([]any)...)
			s.afford(valueSize * len(all))
		}
		return all
	case "object":
		var all builder
		for _, item := range items {
			for _, key := range keysOf(item.(object)) {
				all.set(key.(string), item.(object)[key.(string)])
			}
		}
		return all.object()
	case "number":
		total, _ := toFloat(items[0])
		for _, item := range items[1:] {
			f, _ := toFloat(item)
			total += f
		}
		return number(total)
	}
	return items[0]
}
