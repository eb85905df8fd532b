package jq

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/itchyny/gojq"
)

//go:embed library.jq
var librarySource string

// iteration is .[] in the order of the keys. It is the one part that is not rewritten.
const iteration = `
def _lx_each: if _lx_is_array then .[] else .[_lx_keys_unsorted[]] end;
def _lx_children: if _lx_is_container then _lx_each else empty end;
`

const (
	// maxFilter bounds the depth of a syntax tree, over which the rewriter and gojq recurse.
	maxFilter = 256 << 10
	// maxScopes bounds the time to compile, since gojq looks for each name in every open scope.
	maxScopes = 12_000
	dataHint  = "pass data as input, or with --slurpfile"
)

// definition is a function of the library, with the signatures that it calls.
type definition struct {
	*gojq.FuncDef
	calls map[string]bool
}

var library = sync.OnceValue(func() (definitions []definition) {
	parse := func(source string) []*gojq.FuncDef {
		parsed, err := gojq.Parse(source)
		if err != nil {
			panic(err)
		}
		return parsed.FuncDefs
	}
	// A native cannot overrule a builtin of gojq, but a definition that calls it can.
	for _, n := range natives() {
		if !strings.HasPrefix(n.name, "_") {
			r, wrapper := rewriter{calls: map[string]bool{}}, &gojq.FuncDef{Name: n.name, Args: []string{"a", "b"}[:n.arity]}
			wrapper.Body = r.call(n.internalName(), []*gojq.Query{r.call("a"), r.call("b")}[:n.arity]...)
			definitions = append(definitions, definition{wrapper, r.calls})
		}
	}
	for _, f := range parse(iteration) {
		definitions = append(definitions, definition{f, map[string]bool{"_lx_each/0": true, "_lx_is_array/0": true, "_lx_is_container/0": true, "_lx_keys_unsorted/0": true}})
	}
	for _, f := range parse(librarySource) {
		r := rewriter{calls: map[string]bool{}}
		r.queries(f.Body)
		definitions = append(definitions, definition{f, r.calls})
	}
	return definitions
})

// compile rewrites a program, and gives it only the definitions that it needs.
func (s *session) compile(source string, variables []string) (*gojq.Code, error) {
	if len(source) > maxFilter {
		return nil, fmt.Errorf("limit of %d KiB on a filter exceeded: %s", maxFilter>>10, dataHint)
	}
	program, err := gojq.Parse(source)
	if syntax, ok := errors.AsType[*gojq.ParseError](err); ok {
		line := strings.Count(source[:min(syntax.Offset, len(source))], "\n")
		return nil, fmt.Errorf("syntax error, %w at <top-level>, line %d:\n%s", err, line+1, strings.Split(source, "\n")[line])
	}
	switch {
	case err != nil:
		return nil, err
	case len(program.Imports) > 0:
		return nil, errors.New("modules are not supported: put the definitions in the filter")
	case program.Term == nil && program.Left == nil:
		program.Term = identity().Term
	}
	r := rewriter{calls: map[string]bool{}, foreign: true}
	if r.queries(program); r.deepest > maxScopes {
		return nil, fmt.Errorf("nesting limit of %d levels in a filter exceeded: %s", maxScopes, dataHint)
	}
	for _, d := range slices.Backward(library()) {
		if r.calls[signature(d.Name, len(d.Args))] {
			program.FuncDefs = slices.Insert(program.FuncDefs, 0, d.FuncDef)
			maps.Copy(r.calls, d.calls)
		}
	}
	options := []gojq.CompilerOption{gojq.WithVariables(variables), gojq.WithInputIter(s.inputs)}
	for _, n := range natives() {
		if r.calls[signature(n.internalName(), n.arity)] {
			options = append(options, gojq.WithFunction(n.internalName(), n.arity, n.arity, func(input any, args []any) any { return n.run(s, input, args) }))
		}
	}
	code, err := gojq.Compile(program, options...)
	if err != nil {
		if _, name, ok := strings.Cut(err.Error(), " not defined: "); ok {
			err = fmt.Errorf("%s is not defined at <top-level>", strings.TrimPrefix(name, "_"))
		}
	}
	return code, err
}
