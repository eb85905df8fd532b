package engine

import (
	"errors"
	"maps"
	"slices"
	"strings"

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
		name, text, defines := strings.Cut(arg, "=")
		switch old, exists := b.aliases[name]; {
		case name == "" || !defines && !exists:
			b.check(errors.New(arg + ": not found"))
		case !defines:
			b.println(aliasCommand(name, old))
		case strings.ContainsAny(name, " \t\n|&;()<>/$`'\"\\"):
			b.check(errors.New("`" + name + "': invalid alias name"))
		default:
			b.aliases = with(b.aliases, name, text)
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

// leadingWords returns the words at the start of a command that are written with no
// quotes and no expansion. Only those can be aliases.
func leadingWords(step *fix.Command, args []string) []string {
	words, count := step.Words, 0
	for count < min(len(words), len(args)) && args[count] != "" && words[count].Lit() == args[count] {
		count++
	}
	return args[:count]
}

// startsWithAlias reports whether a command's name is an alias. As in bash, one
// that is defined on the same line does not count yet.
func (p *process) startsWithAlias(step *fix.Command, args []string) bool {
	_, isAlias := p.lineAliases[args[0]]
	return isAlias && len(leadingWords(step, args)) > 0
}

// runAlias runs a command whose name is an alias. If the alias ends in a blank, the next word may be one too.
func (p *process) runAlias(step *fix.Command, args []string) {
	outer, plain := p.lineAliases, leadingWords(step, args)
	text := outer[args[0]]
	chains := endsInBlank(text)
	for _, name := range plain[1:] {
		value, isAlias := outer[name]
		if chains && isAlias {
			name = expandFirstWord(name, outer)
		}
		text += " " + name
		chains = chains && isAlias && endsInBlank(value)
	}
	lines, failure := fix.Parse(text + " " + quoteAll(args[len(plain):]))
	if failure != nil {
		p.refuse(args[0] + ": an alias must be a whole command here; use a function")
		return
	}
	p.lineAliases = without(outer, args[0]) // so that ls='ls -l' ends
	p.interpretNew(slices.Concat(lines...))
	p.lineAliases = outer
}

func endsInBlank(text string) bool { return strings.TrimRight(text, " \t") != text }

// expandFirstWord replaces the first word of text for as long as it is an alias that has not been used.
func expandFirstWord(text string, aliases map[string]string) string {
	name, rest, _ := strings.Cut(strings.TrimLeft(text, " \t"), " ")
	if value, isAlias := aliases[name]; isAlias {
		return expandFirstWord(value, without(aliases, name)) + " " + rest
	}
	return text
}
