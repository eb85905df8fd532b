package engine

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lx/shell/internal/fix"
	"lx/shell/internal/word"
)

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
