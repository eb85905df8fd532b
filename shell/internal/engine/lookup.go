package engine

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func builtinBuiltin(b *builtin) error {
	if _, err := b.parseFlags(""); err != nil || len(b.args) == 0 {
		return err
	}
	if findBuiltin(b.args[0]) == nil {
		return errors.New(b.args[0] + ": not a shell builtin")
	}
	b.runSkippingFunctions()
	return nil
}

// runSkippingFunctions runs the arguments as a command, passing over functions.
func (b *builtin) runSkippingFunctions() {
	b.status = b.previousStatus
	b.increaseDepth()
	b.callCommand(b.args)
	b.depth--
}

func commandBuiltin(b *builtin) error {
	flags, err := b.parseFlags("pvV")
	if err != nil || len(b.args) == 0 {
		return err
	}
	directories := b.searchPath()
	if flags.has('p') {
		directories = standardPath
	}
	if !flags.has('v') && !flags.has('V') {
		if name := b.args[0]; flags.has('p') && findBuiltin(name) == nil && !strings.Contains(name, "/") {
			b.status = b.invoke(b.args...) // standardPath holds only the registered commands
		} else {
			b.runSkippingFunctions()
		}
		return nil
	}
	anyFound := false
	for _, name := range b.args {
		switch found := b.resolveName(name, directories); {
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

// resolution is one thing that a name can stand for.
type resolution struct{ kind, short, long string }

// resolveName returns what name stands for, in the order that the shell tries.
func (p *process) resolveName(name, directories string) (found []resolution) {
	if text, isAlias := p.aliases[name]; isAlias && p.options.expandAliases {
		found = append(found, resolution{"alias", aliasCommand(name, text), name + " is aliased to `" + text + "'"})
	}
	if syntax.IsKeyword(name) || name == "elif" {
		found = append(found, resolution{"keyword", name, name + " is a shell keyword"})
	}
	if f := p.functions[name]; f != nil {
		found = append(found, resolution{"function", name, name + " is a function\n" + f.text()})
	}
	if findBuiltin(name) != nil {
		found = append(found, resolution{"builtin", name, name + " is a shell builtin"})
	}
	for _, file := range p.searchIn(directories, name, true) {
		found = append(found, resolution{"file", file, name + " is " + file})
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
		found := slices.DeleteFunc(b.resolveName(name, b.searchPath()), func(m resolution) bool {
			return flags.has('P') && m.kind != "file" || flags.has('f') && m.kind == "function"
		})
		if len(found) == 0 {
			b.status = 1
			if !wantsPath && !flags.has('t') {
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
		if found := b.resolveName(name, b.searchPath()); len(found) == 0 {
			b.check(errors.New(name + ": not found"))
		} else if flags.has('t') {
			b.println(found[len(found)-1].short)
		}
	}
	return err
}
