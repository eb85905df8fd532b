package jq

import (
	"fmt"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// A loop can nest a value to any depth, and gojq compares by recursion. Nothing
// recovers from a stack overflow, so whatever it is to compare is checked first.
const maxComparedDepth = 5 * maxDepth

func tooDeep() error {
	return fmt.Errorf("nesting limit of %d levels in a value exceeded", maxComparedDepth)
}

// checkDepth goes through the places that a and b both have, as a comparison or a merge may.
func (s *session) checkDepth(a, b any, depth int) (err error) {
	if depth > maxComparedDepth {
		return tooDeep()
	}
	if x, y, ok := both[[]any](a, b); ok {
		s.call.Checkpoint() // A value whose parts are shared can be far larger than its memory.
		for i := 0; i < min(len(x), len(y)) && err == nil; i++ {
			err = s.checkDepth(x[i], y[i], depth+1)
		}
	} else if x, y, ok := both[object](a, b); ok {
		if len(y) < len(x) {
			x, y = y, x
		}
		for key, value := range x {
			if err = s.checkDepth(value, y[key], depth+1); err != nil {
				break
			}
		}
	}
	return err
}

func (s *session) shallow(value any) any { return orError(value, s.checkDepth(value, value, 0)) }

func comparisonNatives() []native {
	operator := func(symbol string, holds func(order int) bool) native {
		return native{"_lx" + symbol, 2, func(s *session, _ any, args []any) any {
			if err := s.checkDepth(args[0], args[1], 0); err != nil {
				return err
			}
			return holds(gojq.Compare(args[0], args[1]))
		}}
	}
	return []native{
		operator("==", func(order int) bool { return order == 0 }),
		operator("!=", func(order int) bool { return order != 0 }),
		operator("<", func(order int) bool { return order < 0 }),
		operator("<=", func(order int) bool { return order <= 0 }),
		operator(">", func(order int) bool { return order > 0 }),
		operator(">=", func(order int) bool { return order >= 0 }),
		{"_lx_shallow", 0, func(s *session, input any, _ []any) any { return s.shallow(input) }},
	}
}

// guarded calls a function, with a check on what it compares if it is one of gojq's that do.
func (r *rewriter) guarded(name string, args []*gojq.Query) *gojq.Query {
	switch signature(name, len(args)) {
	case "sort/0", "unique/0", "min/0", "max/0":
		return pipe(r.call("_lx_shallow"), r.call(name, args...))
	case "sort_by/1", "group_by/1", "unique_by/1", "min_by/1", "max_by/1", "bsearch/1", "indices/1", "getpath/1", "IN/1", "IN/2":
		args[0] = pipe(args[0], r.call("_lx_shallow"))
	}
	return r.call(name, args...)
}

// ownName keeps a program from gojq's inner functions and from ours, which have no checks.
func (r *rewriter) ownName(name string) string {
	if r.foreign && strings.HasPrefix(name, "_") {
		return "_" + name
	}
	return name
}

// aliasParameters lets the body of f($_a) call _a, a name that ownName has changed only at the calls.
func (r *rewriter) aliasParameters(f *gojq.FuncDef) {
	for _, parameter := range f.Args {
		if name, ok := strings.CutPrefix(parameter, "$"); ok && r.ownName(name) != name {
			f.Body.FuncDefs = slices.Insert(f.Body.FuncDefs, 0, &gojq.FuncDef{Name: r.ownName(name), Body: r.call(name)})
		}
	}
}
