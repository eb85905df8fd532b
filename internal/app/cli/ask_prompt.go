package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"lx/internal/app/ask"
	"lx/internal/app/output"
	"lx/internal/app/session"
	"lx/internal/app/source"
)

// promptAsker answers the questions that are typed at one prompt, as one conversation.
type promptAsker struct {
	// options opens the prompt's sources again, for the model's own shell.
	options      session.Options
	dir          func() string
	conversation ask.Conversation
}

// ask takes flags from the start of what follows "ask". The rest is the question, as it was typed.
func (p *promptAsker) ask(ctx context.Context, words string, stdout, stderr io.Writer) int {
	how := asking{dir: p.dir(), unnamed: &p.conversation}
	flags := pflag.NewFlagSet("ask", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	how.flags(flags)
	question, err := parseLeadingFlags(flags, words)
	switch {
	case errors.Is(err, pflag.ErrHelp):
		fmt.Fprint(stdout, "Usage: ask [FLAG]... QUESTION\nThe rest of the line is the question, and needs no quotes. /NAME at its start calls a skill.\n\n", flags.FlagUsages())
		return 0
	case err == nil && how.fresh && how.session == "" && question == "":
		p.conversation = ask.Conversation{}
		return 0
	case err == nil && how.write > p.options.Source.Write:
		err = errors.New("this prompt was opened with --write " + source.WriteNone.String())
	case err == nil:
		err = how.check(question)
	}
	if err != nil {
		fmt.Fprintln(stderr, "ask:", output.Line(err.Error()))
		return statusUsage
	}
	return how.run(ctx, p.options, question, stdout, stderr)
}

// parseLeadingFlags returns the rest of a line, without the quotes that habit may have put round it.
func parseLeadingFlags(flags *pflag.FlagSet, line string) (rest string, err error) {
	flags.SetInterspersed(false)
	words := strings.Fields(line)
	if err := flags.Parse(words); err != nil {
		return "", err
	}
	rest = strings.TrimSpace(line)
	for _, word := range words[:len(words)-flags.NArg()] {
		rest = strings.TrimLeftFunc(rest[len(word):], unicode.IsSpace)
	}
	if last := len(rest) - 1; last > 0 && (rest[0] == '"' || rest[0] == '\'') && strings.IndexByte(rest[1:], rest[0]) == last-1 {
		rest = rest[1:last]
	}
	return rest, nil
}
