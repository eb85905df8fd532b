package engine

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lx/shell/internal/fix"
	"lx/shell/internal/vars"
	"lx/shell/internal/word"
)

func builtinBuiltin(b *builtin) error {
	if _, err := b.parseFlags(""); err != nil || len(b.args) == 0 {
		return err
	}
	if findBuiltin(b.args[0]) == nil {
		return errors.New(b.args[0] + ": not a shell builtin")
	}
	b.delegate()
	return nil
}

// delegate runs the arguments as a command, passing over functions.
func (b *builtin) delegate() {
	b.status = b.previousStatus
	b.descend()
	b.callCommand(b.args)
	b.depth--
}

func commandBuiltin(b *builtin) error {
	flags, err := b.parseFlags("pvV")
	if err != nil || len(b.args) == 0 {
		return err
	}
	if !flags.has('v') && !flags.has('V') {
		b.delegate()
		return nil
	}
	anyFound := false
	for _, name := range b.args {
		switch found := b.meanings(name); {
		case len(found) == 0 && flags.has('V'):
			b.complain(name + ": not found")
		case len(found) == 0:
		case flags.has('V'):
			anyFound = true
			b.println(found[0].long)
		default:
			anyFound = true
			b.println(found[0].short)
		}
	}
	b.status = statusOf(anyFound)
	return nil
}

// meaning is one thing that a name can stand for.
type meaning struct{ kind, short, long string }

// meanings returns what name stands for, in the order that the shell tries.
func (p *process) meanings(name string) (found []meaning) {
	if text, isAlias := p.aliases[name]; isAlias && p.options.expandAliases {
		found = append(found, meaning{"alias", aliasCommand(name, text), name + " is aliased to `" + text + "'"})
	}
	if syntax.IsKeyword(name) || name == "elif" {
		found = append(found, meaning{"keyword", name, name + " is a shell keyword"})
	}
	if f := p.functions[name]; f != nil {
		found = append(found, meaning{"function", name, name + " is a function\n" + f.text()})
	}
	if findBuiltin(name) != nil {
		found = append(found, meaning{"builtin", name, name + " is a shell builtin"})
	}
	for _, file := range p.search(name, true) {
		found = append(found, meaning{"file", file, name + " is " + file})
	}
	return found
}

func typeBuiltin(b *builtin) error {
	flags, err := b.parseFlags("afptP")
	if err != nil {
		return err
	}
	wantsPath := flags.has('p') || flags.has('P')
	for _, name := range b.args {
		found := slices.DeleteFunc(b.meanings(name), func(m meaning) bool {
			return flags.has('P') && m.kind != "file" || flags.has('f') && m.kind == "function"
		})
		if len(found) == 0 {
			if b.status = 1; !wantsPath && !flags.has('t') {
				b.complain(name + ": not found")
			}
		}
		for i, m := range found {
			switch {
			case i > 0 && !flags.has('a'):
			case flags.has('t'):
				b.println(m.kind)
			case !wantsPath:
				b.println(m.long)
			case m.kind == "file":
				b.println(m.short)
			}
		}
	}
	return nil
}

// hash has nothing to remember, but scripts use it to ask whether a command exists.
func hash(b *builtin) error {
	flags, err := b.parseFlags("rdt")
	if err == nil && len(flags) == 0 && len(b.args) == 0 {
		b.println("hash: hash table empty")
	}
	for _, name := range b.args {
		if found := b.meanings(name); len(found) == 0 {
			b.check(errors.New(name + ": not found"))
		} else if flags.has('t') {
			b.println(found[len(found)-1].short)
		}
	}
	return err
}

func compgen(b *builtin) error {
	flags, err := b.parseFlags("abcdefvA:G:W:")
	if err != nil {
		return err
	}
	prefix := strings.Join(b.args[:min(len(b.args), 1)], "")
	b.status = 1
	for _, f := range flags {
		candidates, err := b.candidates(f, prefix)
		if err != nil {
			return err
		}
		for _, candidate := range candidates {
			if f.letter == 'G' || strings.HasPrefix(candidate, prefix) {
				b.println(candidate)
				b.status = 0
			}
		}
	}
	return nil
}

func (b *builtin) candidates(f flag, prefix string) ([]string, error) {
	action := string(f.letter)
	if f.letter == 'A' {
		action = f.value
	}
	switch action {
	case "a", "alias":
		return slices.Sorted(maps.Keys(b.aliases)), nil
	case "b", "builtin":
		return strings.Fields(builtinNames), nil
	case "c", "command":
		return b.commandNames(), nil
	case "function":
		return slices.Sorted(maps.Keys(b.functions)), nil
	case "v", "variable":
		return b.Vars.Names(), nil
	case "e", "export":
		return slices.DeleteFunc(b.Vars.Names(), func(name string) bool { return !b.Vars.Get(name).Has(vars.Exported) }), nil
	case "W":
		return strings.Fields(f.value), nil
	case "G":
		return b.Glob(f.value)
	case "f", "file":
		return b.Glob(prefix + "*")
	case "d", "directory":
		paths, err := b.Glob(prefix + "*/")
		for i := range paths {
			paths[i] = strings.TrimSuffix(paths[i], "/")
		}
		return paths, err
	}
	return nil, usageError(action + ": this action is not supported")
}

func aliasCommand(name, text string) string { return "alias " + name + "=" + word.SingleQuote(text) }

func alias(b *builtin) error {
	if _, err := b.parseFlags("p"); err != nil {
		return err
	}
	if len(b.args) == 0 {
		b.args = slices.Sorted(maps.Keys(b.aliases))
	}
	for _, arg := range b.args {
		if name, text, defines := strings.Cut(arg, "="); defines {
			b.aliases = with(b.aliases, name, text)
		} else if text, exists := b.aliases[name]; exists {
			b.println(aliasCommand(name, text))
		} else {
			b.check(errors.New(name + ": not found"))
		}
	}
	return nil
}

func unalias(b *builtin) error {
	flags, err := b.parseFlags("a")
	if flags.has('a') {
		b.aliases = nil
	}
	for _, name := range b.args {
		if _, exists := b.aliases[name]; !exists {
			b.check(errors.New(name + ": not found"))
		}
		b.aliases = without(b.aliases, name)
	}
	return err
}

// aliasFor returns the alias that a command starts with. As in bash, one that
// is defined on the same line does not count yet.
func (p *process) aliasFor(step *fix.Command, name string) (string, bool) {
	text, isAlias := p.lineAliases[name]
	if !isAlias {
		return "", false
	}
	call, isCall := step.Node.(*syntax.Stmt).Cmd.(*syntax.CallExpr)
	return text, isCall && call.Args[0].Lit() == name
}

func (p *process) runAlias(text string, args []string) {
	outer := p.lineAliases
	p.lineAliases = without(outer, args[0])
	lines, failure := fix.Parse(text + " " + quoteAll(args[1:]))
	if failure != nil {
		p.refuse(args[0] + ": an alias must be a whole command here; use a function")
	} else {
		p.interpretNew(slices.Concat(lines...))
	}
	p.lineAliases = outer
}
