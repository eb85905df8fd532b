package engine

import (
	"cmp"
	"io"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lx/shell/internal/word"
)

// trace prints a line of set -x.
func (p *process) trace(text string) {
	prompt := p.Lookup("PS4").String()
	if parsed, err := syntax.NewParser().Document(strings.NewReader(prompt)); err == nil {
		status := p.substitutionStatus
		p.options.xtrace = false
		prompt, _ = p.Document(parsed) // a bad prompt is left out
		p.options.xtrace, p.substitutionStatus = true, status
	}
	if first := []rune(prompt); len(first) > 0 {
		prompt = strings.Repeat(string(first[0]), p.traceLevel) + prompt
	}
	target := cmp.Or(p.fds.Get(cmp.Or(atoi(p.Lookup("BASH_XTRACEFD").String()), 2)), p.fds.Get(2))
	_, _ = io.WriteString(target.With(p.ctx), prompt+text+"\n") // as in bash, a trace may be lost
}

func quoteAll(words []string) string {
	quoted := make([]string, len(words))
	for i, text := range words {
		quoted[i] = word.QuoteIfNeeded(text)
	}
	return strings.Join(quoted, " ")
}

func traceOf(args []string, bindings []*word.Binding) string {
	words := make([]string, len(args))
	for i, arg := range args {
		switch {
		case bindings == nil || bindings[i] == nil || !bindings[i].HasValue:
			words[i] = word.QuoteIfNeeded(arg)
		case bindings[i].IsArray:
			words[i] = bindings[i].String()
		default:
			words[i] = word.QuoteIfNeeded(arg + "=" + bindings[i].Text)
		}
	}
	return strings.Join(words, " ")
}
