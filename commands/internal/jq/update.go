package jq

import (
	"cmp"
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

func isUpdate(op gojq.Operator) bool { return gojq.OpAssign <= op && op <= gojq.OpUpdateAlt }

// update turns =, |=, += and the like, whose sides are already rewritten, into the work of an edit.
func (r *rewriter) update(edit *gojq.Query, op gojq.Operator, target, value *gojq.Query) *gojq.Query {
	if op == gojq.OpModify {
		return r.call("_lx_update", edit, target, value)
	}
	return r.bind(value, func(operand *gojq.Query) *gojq.Query {
		switch op {
		case gojq.OpAssign:
		case gojq.OpUpdateAlt:
			operand = &gojq.Query{Left: identity(), Op: gojq.OpAlt, Right: operand}
		default:
			operand = r.call("_lx"+strings.TrimSuffix(op.String(), "="), identity(), operand)
		}
		return r.call("_lx_update", edit, target, operand)
	})
}

// reduction rewrites a reduce. One that only adds to its state or assigns within it, such as
// reduce .[] as $x ({}; .[$x.id] = $x), shares one edit between its turns, since
// copying the state in each would take quadratic time.
func (r *rewriter) reduction(t *gojq.Term) *gojq.Query {
	reduce := t.Reduce
	r.queries(reduce.Query, reduce.Start)
	r.patterns(reduce.Patterns...)
	if len(reduce.Patterns) > 1 || !r.onlyEdits(reduce.Update) {
		r.queries(reduce.Update)
		reduce.Update = orNull(reduce.Update)
		return query(t)
	}
	return r.bind(r.call("_lx_edit"), func(edit *gojq.Query) *gojq.Query {
		r.editInPlace(reduce.Update, edit)
		reduce.Update = orNull(reduce.Update)
		return query(t)
	})
}

// orNull makes an update that gives nothing leave the state null, as in jq. gojq would keep the old state.
func orNull(update *gojq.Query) *gojq.Query {
	return &gojq.Query{Left: query(&gojq.Term{Type: gojq.TermTypeNull}), Op: gojq.OpComma, Right: update}
}

// foreach rewrites a foreach. Its state goes in an array, so that the null of orNull can be told from a result.
func (r *rewriter) foreach(f *gojq.Foreach) {
	r.queries(f.Query, f.Start, f.Update, f.Extract)
	r.patterns(f.Patterns...)
	f.Start = pipe(f.Start, r.call("_lx_box"))
	f.Update = orNull(pipe(r.call("_lx_unbox"), pipe(f.Update, r.call("_lx_box"))))
	f.Extract = pipe(r.call("_lx_if_boxed"), pipe(r.call("_lx_unbox"), cmp.Or(f.Extract, identity())))
}

// onlyEdits reports whether q is updates, joined by pipes and conditions, none of which keeps hold of its input.
func (r *rewriter) onlyEdits(q *gojq.Query) bool {
	switch {
	case q == nil:
		return true
	case q.FuncDefs != nil:
		return false
	case r.setsPath(q):
		return leavesInputBehind(q.Term.Func.Args[0], false) && leavesInputBehind(q.Term.Func.Args[1], true)
	case q.Term != nil:
		branches := q.Term.If
		return isIdentity(q) || branches != nil && branches.Elif == nil && q.Term.SuffixList == nil && r.onlyEdits(branches.Then) && r.onlyEdits(branches.Else)
	case q.Patterns != nil:
		return len(q.Patterns) == 1 && q.Patterns[0].Name != "" && leavesInputBehind(q.Left, false) && r.onlyEdits(q.Right)
	case q.Op == gojq.OpPipe:
		return r.onlyEdits(q.Left) && r.onlyEdits(q.Right)
	}
	return (addsToInput(q) || isUpdate(q.Op) && isPlainPath(q.Left)) && (q.Op == gojq.OpModify || leavesInputBehind(q.Right, true))
}

func (r *rewriter) setsPath(q *gojq.Query) bool {
	t := q.Term
	return t != nil && t.Func != nil && t.Func.Name == "setpath" && len(t.Func.Args) == 2 && t.SuffixList == nil && !r.ownSetpath
}

func addsToInput(q *gojq.Query) bool {
	return (q.Op == gojq.OpAdd || q.Op == gojq.OpUpdateAdd) && isIdentity(q.Left)
}

// editInPlace rewrites a query that onlyEdits. No step may run twice on one
// input, so each operand gives only its last result, as the reduce will.
func (r *rewriter) editInPlace(q, edit *gojq.Query) {
	last := func(operand *gojq.Query) *gojq.Query {
		r.queries(operand)
		return r.call("_lx_last", operand)
	}
	resumed := func(operand *gojq.Query) *gojq.Query {
		if leavesInputBehind(operand, false) {
			return r.call("_lx_resume", edit)
		}
		return r.call("_lx_resume_top", edit)
	}
	switch {
	case q == nil || isIdentity(q):
	case r.setsPath(q):
		path, value := q.Term.Func.Args[0], q.Term.Func.Args[1]
		*q = *r.call("_lx_set", resumed(value), last(path), last(value))
	case q.Term != nil:
		q.Term.If.Cond = last(q.Term.If.Cond)
		r.editInPlace(q.Term.If.Then, edit)
		r.editInPlace(q.Term.If.Else, edit)
	case q.Patterns != nil:
		q.Left = last(q.Left)
		r.editInPlace(q.Right, edit)
	case q.Op == gojq.OpPipe:
		r.editInPlace(q.Left, edit)
		r.editInPlace(q.Right, edit)
	case addsToInput(q):
		*q = *r.call("_lx_accumulate", resumed(q.Right), last(q.Right))
	case q.Op == gojq.OpModify:
		r.queries(q.Left, q.Right)
		*q = *r.update(resumed(nil), q.Op, q.Left, q.Right)
	default:
		r.queries(q.Left)
		*q = *r.update(resumed(q.Right), q.Op, q.Left, last(q.Right))
	}
}

// isPlainPath reports whether q is a chain of indexes that do not depend on the input.
func isPlainPath(q *gojq.Query) bool {
	return q.Term != nil && q.Term.Type == gojq.TermTypeIndex && isFixed(q.Term.Index) && areFixed(q.Term.SuffixList)
}

func isFixed(index *gojq.Index) bool {
	return index != nil && !index.IsSlice && (index.Start == nil || leavesInputBehind(index.Start, false))
}

func areFixed(suffixes []*gojq.Suffix) bool {
	return !slices.ContainsFunc(suffixes, func(s *gojq.Suffix) bool { return !isFixed(s.Index) })
}

// leavesInputBehind reports whether q's results surely do not hold its input,
// nor, unless parts is set, anything from within it.
func leavesInputBehind(q *gojq.Query, parts bool) bool {
	if q == nil {
		return true
	}
	t := q.Term
	switch {
	case q.FuncDefs != nil || q.Patterns != nil || isUpdate(q.Op):
		return false
	case t == nil:
		return leavesInputBehind(q.Left, parts) && (q.Op == gojq.OpPipe || leavesInputBehind(q.Right, parts))
	}
	switch t.Type {
	case gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber, gojq.TermTypeString:
		return true
	case gojq.TermTypeIndex:
		return parts && isFixed(t.Index)
	case gojq.TermTypeFunc:
		return strings.HasPrefix(t.Func.Name, "$")
	case gojq.TermTypeQuery:
		return leavesInputBehind(t.Query, parts)
	case gojq.TermTypeArray:
		return leavesInputBehind(t.Array.Query, parts)
	case gojq.TermTypeObject:
		return !slices.ContainsFunc(t.Object.KeyVals, func(m *gojq.ObjectKeyVal) bool { return m.Val == nil || !leavesInputBehind(m.Val, parts) })
	}
	return false
}
