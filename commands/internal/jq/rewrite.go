package jq

import (
	"slices"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"
)

// rewriter changes a syntax tree in place, so that gojq never builds, walks,
// updates or prints an object itself. It notes the functions that the tree then calls.
type rewriter struct {
	calls map[string]bool
	// temporaries counts the variables made up so far.
	temporaries int
	// foreign says that the tree is a user's, not the library's.
	foreign bool
	// ownSetpath says that the program has defined a setpath, which reduction must leave alone.
	ownSetpath bool
	// depth is how many scopes are open, roughly, and deepest the most that were.
	depth, deepest int
}

// descend opens scopes. Call the result on the way out.
func (r *rewriter) descend(levels int) func() {
	r.depth += levels
	r.deepest = max(r.deepest, r.depth)
	return func() { r.depth -= levels }
}

func query(t *gojq.Term) *gojq.Query { return &gojq.Query{Term: t} }

func text(s string) *gojq.Query {
	return query(&gojq.Term{Type: gojq.TermTypeString, Str: &gojq.String{Str: s}})
}

func identity() *gojq.Query { return query(&gojq.Term{Type: gojq.TermTypeIdentity}) }

func isIdentity(q *gojq.Query) bool {
	return q.Term != nil && q.Term.Type == gojq.TermTypeIdentity && q.Term.SuffixList == nil
}

func pipe(left, right *gojq.Query) *gojq.Query {
	if isIdentity(left) {
		return right
	}
	return &gojq.Query{Left: left, Op: gojq.OpPipe, Right: right}
}

func try(body *gojq.Query) *gojq.Query {
	return query(&gojq.Term{Type: gojq.TermTypeTry, Try: &gojq.Try{Body: body}})
}

func signature(name string, arity int) string { return name + "/" + strconv.Itoa(arity) }

func (r *rewriter) call(name string, args ...*gojq.Query) *gojq.Query {
	r.calls[signature(name, len(args))] = true
	return query(&gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name, Args: args}})
}

// bind is "source as $v | body($v)", with a name that no program can spell.
func (r *rewriter) bind(source *gojq.Query, body func(variable *gojq.Query) *gojq.Query) *gojq.Query {
	defer r.descend(1)()
	if t := source.Term; t != nil && t.Type == gojq.TermTypeString {
		return body(source) // Once rewritten, a string is a constant.
	}
	r.temporaries++
	name := "$" + strconv.Itoa(r.temporaries)
	return &gojq.Query{Left: source, Op: gojq.OpPipe, Patterns: []*gojq.Pattern{{Name: name}}, Right: body(r.call(name))}
}

func (r *rewriter) queries(queries ...*gojq.Query) {
	for _, q := range queries {
		if q != nil {
			r.query(q)
		}
	}
}

func (r *rewriter) query(q *gojq.Query) {
	if q.Op != gojq.OpComma {
		defer r.descend(1)()
	}
	for _, definition := range q.FuncDefs {
		definition.Name, r.ownSetpath = r.ownName(definition.Name), r.ownSetpath || definition.Name == "setpath"
		for i, name := range definition.Args {
			definition.Args[i] = r.ownName(name)
		}
		r.queries(definition.Body)
		r.aliasParameters(definition)
	}
	r.queries(q.Left, q.Right)
	r.patterns(q.Patterns...)
	if q.Term != nil {
		q.Term = &gojq.Term{Type: gojq.TermTypeQuery, Query: r.term(q.Term)}
	} else if replacement := r.operation(q.Op, q.Left, q.Right); replacement != nil {
		*q = gojq.Query{FuncDefs: q.FuncDefs, Term: &gojq.Term{Type: gojq.TermTypeQuery, Query: replacement}}
	}
}

func (r *rewriter) patterns(patterns ...*gojq.Pattern) {
	for _, p := range patterns {
		if p == nil {
			continue
		}
		r.patterns(p.Array...)
		for _, member := range p.Object {
			if member.KeyString != nil && member.KeyString.Queries != nil {
				member.KeyQuery, member.KeyString = r.interpolation(member.KeyString, ""), nil
			} else {
				r.queries(member.KeyQuery)
			}
			r.patterns(member.Val)
		}
	}
}

// operation returns nil for an operator that gojq gets right.
func (r *rewriter) operation(op gojq.Operator, left, right *gojq.Query) *gojq.Query {
	switch {
	case gojq.OpAdd <= op && op <= gojq.OpLe:
		return r.call("_lx"+op.String(), left, right)
	case isUpdate(op):
		return r.update(r.call("_lx_edit"), op, left, right)
	}
	return nil
}

// term rewrites a term, and then applies its suffixes one by one.
func (r *rewriter) term(t *gojq.Term) *gojq.Query {
	suffixes := t.SuffixList
	defer r.descend(len(suffixes))()
	if t.SuffixList = nil; t.Type == gojq.TermTypeIndex {
		suffixes, t = slices.Insert(suffixes, 0, &gojq.Suffix{Index: t.Index}), identity().Term
	}
	result := r.bareTerm(t)
	for i := 0; i < len(suffixes); i++ {
		suffix, guard := suffixes[i], func(step *gojq.Query) *gojq.Query { return step }
		if !suffix.Optional && i+1 < len(suffixes) && suffixes[i+1].Optional {
			guard, i = try, i+1
		}
		switch {
		case suffix.Optional:
			result = try(result)
		case suffix.Iter:
			result = pipe(result, guard(r.call("_lx_each")))
		default:
			result = r.index(result, suffix.Index, guard)
		}
	}
	return result
}

// index checks the subject first, since gojq's own error does not name the key.
func (r *rewriter) index(subject *gojq.Query, index *gojq.Index, guard func(*gojq.Query) *gojq.Query) *gojq.Query {
	step := query(&gojq.Term{Type: gojq.TermTypeIndex, Index: index})
	checked := func(key *gojq.Query) *gojq.Query {
		return pipe(subject, guard(pipe(r.call("_lx_indexable", key), step)))
	}
	if index.Name != "" {
		return checked(text(index.Name))
	}
	if r.queries(index.Start, index.End); index.Str != nil {
		index.Start, index.Str = r.interpolation(index.Str, ""), nil
	}
	// The bounds are about the input of the whole term, not about the subject.
	withBound := func(bound **gojq.Query, body func() *gojq.Query) *gojq.Query {
		if *bound == nil {
			return body()
		}
		return r.bind(*bound, func(variable *gojq.Query) *gojq.Query {
			*bound = variable
			return body()
		})
	}
	return withBound(&index.Start, func() *gojq.Query {
		if !index.IsSlice {
			return checked(index.Start)
		}
		return withBound(&index.End, func() *gojq.Query { return pipe(subject, guard(step)) })
	})
}

func (r *rewriter) bareTerm(t *gojq.Term) *gojq.Query {
	switch t.Type {
	case gojq.TermTypeRecurse:
		return r.call("_lx_descend")
	case gojq.TermTypeFunc:
		r.queries(t.Func.Args...)
		if t.Func.Name == "$__loc__" {
			return r.call("_lx_location")
		}
		return r.guarded(r.ownName(t.Func.Name), t.Func.Args)
	case gojq.TermTypeObject:
		return r.object(t.Object.KeyVals, nil)
	case gojq.TermTypeString, gojq.TermTypeFormat:
		if t.Str == nil {
			return r.format(t.Format)
		}
		return r.interpolation(t.Str, t.Format)
	case gojq.TermTypeUnary:
		t.Unary.Term = &gojq.Term{Type: gojq.TermTypeQuery, Query: r.term(t.Unary.Term)}
		if t.Unary.Op == gojq.OpSub {
			return pipe(query(t.Unary.Term), r.call("_lx_negate"))
		}
	case gojq.TermTypeArray:
		r.queries(t.Array.Query)
	case gojq.TermTypeIf:
		r.queries(t.If.Cond, t.If.Then, t.If.Else)
		for _, branch := range t.If.Elif {
			r.queries(branch.Cond, branch.Then)
		}
	case gojq.TermTypeTry:
		if r.queries(t.Try.Body, t.Try.Catch); t.Try.Catch != nil {
			t.Try.Catch = pipe(r.call("_lx_caught"), t.Try.Catch)
		}
	case gojq.TermTypeReduce:
		return r.reduction(t)
	case gojq.TermTypeForeach:
		r.foreach(t.Foreach)
	case gojq.TermTypeLabel:
		r.queries(t.Label.Body)
	case gojq.TermTypeQuery:
		r.queries(t.Query)
	}
	return query(t)
}

// object binds each key and value in turn, so that the first varies slowest, and then builds from them.
func (r *rewriter) object(members []*gojq.ObjectKeyVal, bound *gojq.Query) *gojq.Query {
	if len(members) == 0 {
		return pipe(query(&gojq.Term{Type: gojq.TermTypeArray, Array: &gojq.Array{Query: bound}}), r.call("_lx_object"))
	}
	m := members[0]
	r.queries(m.KeyQuery, m.Val)
	key, value := m.KeyQuery, m.Val
	switch name, isVariable := strings.CutPrefix(m.Key, "$"); {
	case m.KeyString != nil:
		key = r.interpolation(m.KeyString, "")
	case isVariable && value == nil:
		key, value = text(name), r.bareTerm(r.call(m.Key).Term)
	case isVariable:
		key = r.call(m.Key)
	case key == nil:
		key = text(name)
	}
	return r.bind(key, func(key *gojq.Query) *gojq.Query {
		if value == nil {
			value = pipe(r.call("_lx_indexable", key), query(&gojq.Term{Type: gojq.TermTypeIndex, Index: &gojq.Index{Start: key}}))
		}
		return r.bind(value, func(value *gojq.Query) *gojq.Query {
			if bound != nil {
				key = &gojq.Query{Left: bound, Op: gojq.OpComma, Right: key}
			}
			return r.object(members[1:], &gojq.Query{Left: key, Op: gojq.OpComma, Right: value})
		})
	})
}

func (r *rewriter) interpolation(s *gojq.String, format string) *gojq.Query {
	defer r.descend(len(s.Queries))()
	result := text(s.Str)
	for i, part := range s.Queries {
		if part.Term.Type != gojq.TermTypeString {
			r.queries(part)
			part = pipe(part, r.format(format))
		}
		if i > 0 {
			part = r.call("_lx+", result, part)
		}
		result = part
	}
	return result
}

// format turns the input into text our way, and leaves the escaping to gojq.
func (r *rewriter) format(name string) *gojq.Query {
	escape := query(&gojq.Term{Type: gojq.TermTypeFormat, Format: name})
	switch name {
	case "", "@text":
		return r.call("_lx_tostring")
	case "@json":
		return r.call("_lx_tojson")
	case "@csv", "@tsv", "@sh":
		return r.call("_lx_row", text(name[1:]))
	case "@uri", "@html", "@base32", "@base32d", "@base64d":
		return pipe(r.call("_lx_tostring"), r.call("_lx_escape", text(name[1:])))
	}
	return pipe(r.call("_lx_tostring"), escape)
}
