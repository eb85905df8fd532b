package engine

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lx/shell/internal/fix"
	"lx/shell/internal/layout"
	"lx/shell/internal/vars"
	"lx/shell/internal/word"
)

// declaration is what the flags of declare, local, export or readonly ask for.
type declaration struct {
	*builtin
	on, off     string // letters
	add, remove vars.Attributes
	kind        vars.Kind
}

func (d *declaration) has(letters string) bool { return strings.ContainsAny(d.on, letters) }

// isExportOrReadonly reports whether the builtin is export or readonly, which make no locals.
func (d *declaration) isExportOrReadonly() bool { return d.name == "export" || d.name == "readonly" }

func declare(b *builtin) error {
	d := &declaration{builtin: b}
	if b.name == "local" && !b.inFunction() {
		return errors.New("can only be used in a function")
	}
	if err := d.parse(); err != nil {
		return err
	}
	switch {
	case d.has("fF"):
		d.declareFunctions()
	case len(b.args) == 0:
		d.list()
	case d.has("p") && !d.isExportOrReadonly():
		d.print()
	default:
		for i := range b.args {
			b.check(d.declareArgument(i))
		}
	}
	return nil
}

func (d *declaration) parse() error {
	allowed := "aAfFgilnprtux"
	if d.isExportOrReadonly() {
		allowed = "aAfnp"
	}
	for len(d.args) > 0 && len(d.args[0]) > 1 && strings.ContainsAny(d.args[0][:1], "-+") {
		sign, letters := d.args[0][:1], d.args[0][1:]
		d.args = d.args[1:]
		if sign+letters == "--" {
			break
		}
		if unknown := strings.Trim(letters, allowed); unknown != "" {
			return usageError(sign + unknown[:1] + ": invalid option")
		}
		if sign == "-" {
			d.on += letters
		} else {
			d.off += letters
		}
	}
	switch {
	case d.name == "export" && d.has("n"):
		d.on, d.off = strings.ReplaceAll(d.on, "n", ""), "x"
	case d.name == "export":
		d.on += "x"
	case d.name == "readonly":
		d.on = strings.ReplaceAll(d.on, "n", "") + "r"
	}
	d.add, d.remove = attributesOf(d.on), attributesOf(d.off)
	if d.has("lu") {
		d.remove |= vars.Lower | vars.Upper
	}
	if d.has("A") {
		d.kind = vars.Associative
	} else if d.has("a") {
		d.kind = vars.Indexed
	}
	return nil
}

func attributesOf(letters string) (attributes vars.Attributes) {
	for bit, letter := range vars.AttributeLetters {
		if strings.ContainsRune(letters, letter) {
			attributes |= 1 << bit
		}
	}
	return attributes
}

func (d *declaration) list() {
	if d.on == "" && d.name != "local" {
		d.listEverything()
		return
	}
	for _, name := range d.Vars.Names() {
		v := d.Vars.Get(name)
		if (d.add == 0 || v.Has(d.add)) && (d.kind == vars.Scalar || v.Kind() == d.kind) && (d.name != "local" || d.Vars.IsLocal(name)) {
			d.println(word.Declaration(name, v))
		}
	}
}

func (d *declaration) print() {
	for _, name := range d.args {
		if v := cmp.Or(d.Special(name), d.Vars.Get(name)); v != nil {
			d.println(word.Declaration(name, v))
		} else {
			d.check(errors.New(name + ": not found"))
		}
	}
}

// binding returns argument i as an assignment.
func (d *declaration) binding(i int) (word.Binding, error) {
	if d.bindings != nil {
		if parsed := d.bindings[len(d.bindings)-len(d.args)+i]; parsed != nil {
			return *parsed, nil
		}
	}
	return word.ParseBinding(d.args[i])
}

func (d *declaration) declareArgument(i int) error {
	if d.args[i] == "-" && d.name == "local" {
		d.frames = slices.Clone(d.frames) // a parent shell may share them
		d.frames[len(d.frames)-1].savedOptions = &savedOptions{d.options, d.Options}
		return nil
	}
	binding, err := d.binding(i)
	if err != nil {
		return err
	}
	if binding.Subscript != nil && d.isExportOrReadonly() {
		return word.InvalidNameError{Text: word.Binding{Name: binding.Name, Subscript: binding.Subscript}.String()}
	}
	v, err := d.choose(&binding)
	if err != nil {
		return err
	}
	kind := d.kind
	if kind == vars.Scalar && binding.Subscript != nil && v.Kind() == vars.Scalar {
		kind = vars.Indexed
	}
	switch {
	case v.Has(vars.ReadOnly) && (binding.HasValue || d.remove&vars.ReadOnly != 0):
		return errors.New(binding.Name + ": readonly variable")
	case kind == vars.Indexed && v.Kind() == vars.Associative:
		return errors.New(binding.Name + ": cannot convert associative to indexed array")
	case kind == vars.Associative && v.Kind() == vars.Indexed:
		return errors.New(binding.Name + ": cannot convert indexed to associative array")
	}
	v.Convert(kind)
	v.Change(d.add&^vars.ReadOnly, d.remove)
	if binding.HasValue {
		if d.options.xtrace && d.isExportOrReadonly() {
			d.trace(binding.String())
		}
		err = d.assign(v, binding)
	}
	v.Change(d.add&vars.ReadOnly, 0)
	return err
}

// choose returns the variable that a binding declares, after following references.
func (d *declaration) choose(binding *word.Binding) (*vars.Variable, error) {
	local := d.inFunction() && !d.isExportOrReadonly() && !d.has("g")
	if d.has("n") && binding.HasValue {
		if _, err := word.ParseBinding(binding.Text); err != nil {
			return nil, errors.New("`" + binding.Text + "': invalid variable name for name reference")
		}
		if binding.Text == binding.Name {
			return nil, errors.New(binding.Name + ": nameref variable self references not allowed")
		}
	}
	if (d.add|d.remove)&vars.Reference == 0 && (!local || d.Vars.IsLocal(binding.Name)) {
		place, err := d.ParsePlace(binding.Name)
		if err != nil {
			return nil, err
		}
		local, binding.Name = local && place.Name == binding.Name, place.Name
	}
	switch {
	case local && d.Vars.Get(binding.Name).Has(vars.ReadOnly) && d.Vars.IsGlobal(binding.Name):
		return nil, errors.New(binding.Name + ": readonly variable")
	case local:
		if binding.Name == "OPTIND" {
			d.getoptsOffset = 0
		}
		return d.Vars.EditLocal(binding.Name), nil
	case d.has("g"):
		return d.Vars.EditGlobal(binding.Name), nil
	}
	return d.Vars.Edit(binding.Name), nil
}

func (d *declaration) assign(v *vars.Variable, binding word.Binding) error {
	// An array's value may come as text, as in declare -a "a=(1 2)".
	if text := binding.Text; v.Kind() != vars.Scalar && binding.Subscript == nil && strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		lines, failure := fix.Parse("a=" + text)
		if failure != nil {
			return errors.New(binding.Name + ": syntax error: " + failure.Message)
		}
		if call, ok := lines[0][0].Cmd.(*syntax.CallExpr); ok {
			parsed, err := d.Bind(call.Assigns[0])
			if err != nil {
				return err
			}
			binding.IsArray, binding.Elements = true, parsed.Elements
		}
	}
	return d.AssignTo(v, binding)
}

func (d *declaration) declareFunctions() {
	names := d.args
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(d.functions))
	}
	for _, name := range names {
		switch f := d.functions[name]; {
		case f == nil && d.isExportOrReadonly():
			d.check(errors.New(name + ": not a function"))
		case f == nil:
			d.status = 1
		case len(d.args) > 0 && d.add|d.remove != 0:
			changed := *f
			changed.exported = (f.exported || d.has("x")) && d.remove&vars.Exported == 0
			changed.readOnly = f.readOnly || d.has("r")
			d.setFunction(name, &changed)
		case d.has("x") && !f.exported || d.has("r") && !f.readOnly:
		case d.has("F") && len(d.args) > 0:
			d.println(name)
		case d.has("F"):
			d.println(f.declaration())
		default:
			d.println(f.text())
			if len(d.args) == 0 && (f.exported || f.readOnly) {
				d.println(f.declaration())
			}
		}
	}
}

func (f *function) declaration() string {
	flags := "f"
	if f.readOnly {
		flags += "r"
	}
	if f.exported {
		flags += "x"
	}
	return "declare -" + flags + " " + f.Name
}

func (f *function) text() string { return layout.Function(f.Node.(*syntax.FuncDecl)) }

func unset(b *builtin) error {
	flags, err := b.parseFlags("fnv")
	if err != nil {
		return err
	}
	for _, name := range b.args {
		switch f := b.functions[name]; {
		case flags.has('f') || f != nil && !flags.has('v') && b.Vars.Get(name) == nil:
			if f != nil && f.readOnly {
				b.check(errors.New(name + ": cannot unset: readonly function"))
			} else {
				b.functions = without(b.functions, name)
			}
		case flags.has('n'):
			b.check(b.Unset(word.Place{Name: name}))
		default:
			place, err := b.ParsePlace(name)
			if _, invalid := errors.AsType[word.InvalidNameError](err); (!invalid || flags.has('v')) && b.check(err) {
				b.check(b.Unset(place))
			}
		}
	}
	return nil
}
