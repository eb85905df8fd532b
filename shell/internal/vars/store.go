// Package vars holds the variables that the interpreter reads through its
// environment hook.
//
// The interpreter's own variables cannot carry declare's -i, -l and -u, cannot
// be set from a handler, and copy a whole array on each write to an element.
package vars

import (
	"maps"
	"slices"
)

// Store is the variables of one shell or subshell, with dynamic scoping.
type Store struct {
	parent *Store
	own    map[string]*Variable // nil marks a variable of parent as unset
	scopes []scope              // scope n of a Variable is scopes[n-1]; 0 is global
}

type scope struct {
	isFunction bool // otherwise the assignments in front of a command
	names      []string
}

// Fork returns a subshell's store, which reads through to s and copies what it
// changes. Several may be in use at once, but s must not change meanwhile.
func (s *Store) Fork() *Store {
	child := &Store{parent: s, scopes: make([]scope, len(s.scopes))}
	for i, outer := range s.scopes {
		child.scopes[i].isFunction = outer.isFunction // it never leaves them
	}
	return child
}

// Snapshot is like Fork for a subshell that runs while s goes on changing.
func (s *Store) Snapshot() *Store {
	child := s.Fork()
	child.parent, child.own = nil, s.visible()
	for name, v := range child.own {
		child.own[name] = child.copyChain(v)
	}
	return child
}

func (s *Store) copyChain(v *Variable) *Variable {
	if v == nil {
		return nil
	}
	if v.owner != s {
		v = v.copyFor(s)
	}
	v.hidden = s.copyChain(v.hidden)
	return v
}

// Get returns the innermost variable of that name, or nil. It is for reading only.
func (s *Store) Get(name string) *Variable {
	for ; s != nil; s = s.parent {
		if v, found := s.own[name]; found {
			return v
		}
	}
	return nil
}

// Names returns the name of every declared variable, sorted.
func (s *Store) Names() []string { return slices.Sorted(maps.Keys(s.visible())) }

func (s *Store) visible() map[string]*Variable {
	all := map[string]*Variable{}
	if s.parent != nil {
		all = s.parent.visible()
	}
	for name, v := range s.own {
		if v == nil {
			delete(all, name)
		} else {
			all[name] = v
		}
	}
	return all
}

func (s *Store) put(name string, v *Variable) *Variable {
	if s.own == nil {
		s.own = map[string]*Variable{}
	}
	if v == nil && s.parent == nil {
		delete(s.own, name)
	} else {
		s.own[name] = v
	}
	return v
}

// Edit returns the innermost variable of that name for changing, or else a new global.
func (s *Store) Edit(name string) *Variable {
	switch v := s.Get(name); {
	case v == nil:
		return s.put(name, &Variable{owner: s})
	case v.owner != s:
		return s.put(name, v.copyFor(s))
	default:
		return v
	}
}

// EditGlobal returns the global variable of that name for changing.
func (s *Store) EditGlobal(name string) *Variable { return s.editIn(0, name) }

// EditLocal returns the current function's variable of that name for changing.
// A new one has no value, and is exported if the one that it hides is.
func (s *Store) EditLocal(name string) *Variable { return s.editIn(s.functionScope(), name) }

// EditTemporary returns a variable that lasts until the next Pop.
func (s *Store) EditTemporary(name string) *Variable { return s.editIn(len(s.scopes), name) }

func (s *Store) editIn(scope int, name string) *Variable {
	head := s.copyChain(s.Get(name))
	link := &head
	for *link != nil && (*link).scope > scope {
		link = &(*link).hidden
	}
	if outer := *link; outer == nil || outer.scope < scope {
		*link = &Variable{owner: s, scope: scope, hidden: outer}
		if outer.Has(Exported) {
			(*link).attributes = Exported
		}
		if outer != nil && outer.scope > 0 && outer.scope == scope-1 && !s.scopes[outer.scope-1].isFunction {
			(*link).Set(outer.text) // x=1 f, where f says local x
		}
		if scope > 0 {
			s.scopes[scope-1].names = append(s.scopes[scope-1].names, name)
		}
	}
	s.put(name, head)
	return *link
}

// IsLocal reports whether name belongs to the current function.
func (s *Store) IsLocal(name string) bool {
	v := s.Get(name)
	return v != nil && v.scope > 0 && v.scope == s.functionScope()
}

// IsGlobal reports whether name means a global variable.
func (s *Store) IsGlobal(name string) bool {
	v := s.Get(name)
	return v != nil && v.scope == 0
}

func (s *Store) functionScope() int {
	scope := len(s.scopes)
	for scope > 0 && !s.scopes[scope-1].isFunction {
		scope--
	}
	return scope
}

// Unset removes the innermost variable of that name. As in bash, a local of
// the current function goes on hiding the outer one.
func (s *Store) Unset(name string) {
	switch v := s.Get(name); {
	case v == nil:
	case s.IsLocal(name):
		s.put(name, &Variable{owner: s, scope: v.scope, hidden: v.hidden})
	default:
		s.put(name, v.hidden)
	}
}

// PushFunction opens the scope of a function call.
func (s *Store) PushFunction() { s.scopes = append(s.scopes, scope{isFunction: true}) }

// PushTemporary opens a scope for the assignments in front of a command.
func (s *Store) PushTemporary() { s.scopes = append(s.scopes, scope{}) }

// Pop closes the innermost scope.
func (s *Store) Pop() {
	innermost := len(s.scopes)
	for _, name := range s.scopes[innermost-1].names {
		if v := s.Get(name); v != nil && v.scope == innermost {
			s.put(name, v.hidden)
		}
	}
	s.scopes = s.scopes[:innermost-1]
}

// PopAll closes every scope.
func (s *Store) PopAll() {
	for len(s.scopes) > 0 {
		s.Pop()
	}
}

// Environment returns the exported scalars as NAME=value, sorted.
func (s *Store) Environment() []string {
	var pairs []string
	for _, name := range s.Names() {
		if value, ok := s.Exported(name); ok {
			pairs = append(pairs, name+"="+value)
		}
	}
	return pairs
}

// Exported returns what a command sees of a variable. A local with no value does not hide the outer one.
func (s *Store) Exported(name string) (string, bool) {
	v := s.Get(name)
	for v != nil && !v.isSet {
		v = v.hidden
	}
	if !v.Has(Exported) || v.kind != Scalar {
		return "", false
	}
	return v.text, true
}
