package engine

import (
	"fmt"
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

// Settings returns a script that gives a new shell this one's arguments, umask and options, where they differ.
func (m *Machine) Settings() string {
	p := m.main
	fresh := &process{}
	fresh.Options = defaultWordOptions()
	changed := func(f optionSet, on bool) (names []string) {
		for name := range strings.FieldsSeq(string(f)) {
			name = strings.TrimRight(name, "+!")
			if setting := p.setting(name); setting != nil && *setting == on && *fresh.setting(name) != on {
				names = append(names, name)
			}
		}
		return names
	}
	var script strings.Builder
	command := func(start, before string, args []string) {
		if len(args) > 0 {
			script.WriteString(start + before + strings.Join(args, before) + "\n")
		}
	}
	params := slices.Clone(p.params)
	for i, param := range params {
		params[i] = word.Quote(param)
	}
	command("set --", " ", params)
	if p.umask != defaultUmask {
		fmt.Fprintf(&script, "umask %04o\n", uint32(p.umask))
	}
	command("shopt -u", " ", changed(shoptOptions, false))
	command("shopt -s", " ", changed(shoptOptions, true))
	command("set", " +o ", changed(setOptions, false))
	command("set", " -o ", changed(setOptions, true)) // It is last, so that xtrace shows nothing.
	return script.String()
}
