package engine

import (
	"maps"
	"slices"
	"strings"

	"lx/shell/internal/vars"
	"lx/shell/internal/word"
)

// State returns a script that gives a new machine this one's directory,
// variables, functions and aliases.
func (m *Machine) State() string {
	p := m.main
	fresh := &process{machine: m, dir: m.Dir}
	fresh.initShell(m.Environment)
	lines := []string{"cd -- " + word.Quote(p.dir)}
	for _, name := range fresh.Vars.Names() {
		if p.Vars.Get(name) == nil {
			lines = append(lines, "unset "+name)
		}
	}
	for _, name := range p.Vars.Names() {
		v, initial := p.Vars.Get(name), fresh.Vars.Get(name)
		line := word.Declaration(name, v)
		if name != "PWD" && !initial.Has(vars.ReadOnly) && p.computed(name) == nil && line != word.Declaration(name, initial) {
			lines = append(lines, line)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.functions)) {
		if f := p.functions[name]; f.exported || f.readOnly {
			lines = append(lines, f.text(), f.declaration())
		} else {
			lines = append(lines, f.text())
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.aliases)) {
		lines = append(lines, "alias "+word.Quote(name+"="+p.aliases[name]))
	}
	return strings.Join(lines, "\n") + "\n"
}
