package jq

import (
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

// reduction rewrites a reduce. One that only adds, or assigns to a key as in
// reduce .[] as $x ({}; .[$x.id] = $x), shares one edit between its turns, since
// copying the object in each would take quadratic time.
func (r *rewriter) reduction(t *gojq.Term) *gojq.Query {
	reduce, step := t.Reduce, t.Reduce.Update
	r.queries(reduce.Query, reduce.Start)
	r.patterns(reduce.Patterns...)
	adds := (step.Op == gojq.OpAdd || step.Op == gojq.OpUpdateAdd) && isIdentity(step.Left)
	inPlace := len(reduce.Patterns) == 1 && step.FuncDefs == nil && (adds || isUpdate(step.Op) && isPlainPath(step.Left)) &&
		(step.Op == gojq.OpModify || leavesInputBehind(step.Right, true))
	if !inPlace {
		r.queries(step)
		return query(t)
	}
	if r.queries(step.Left, step.Right); step.Op != gojq.OpModify {
		step.Right = r.call("_lx_last", step.Right) // A reduce keeps only the last result.
	}
	return r.bind(r.call("_lx_edit"), func(edit *gojq.Query) *gojq.Query {
		if edit = r.call("_lx_resume", edit); adds {
			reduce.Update = r.call("_lx_accumulate", edit, step.Right)
		} else {
			reduce.Update = r.update(edit, step.Op, step.Left, step.Right)
		}
		return query(t)
	})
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
