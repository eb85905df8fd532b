package sorting

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/internal/sorting/fuzzy"
	"lx/commands/option"
)

var fzfCommand = command.Command{
	Name: "fzf", Usage: "[OPTION]...", Summary: "print the lines of standard input that match loosely, best first", Failure: 2,
	Details: `Every word of the query must match. 'word matches exactly, ^word at the start and word$ at the
end; !word must not match, and a | b needs either. Case counts if a word has a capital.
There is no picker, and -n is a limit, not fzf's --nth. The status is 1 if nothing matches.`,
	New: command.New[fzf],
}

type fzf struct {
	fuzzy.Options
	query                      string
	limit                      int
	unsorted, reversed, byLine bool
	inputEnd, outputEnd        byte
}

func (f *fzf) Flags(set *option.Set) {
	f.limit, f.inputEnd, f.outputEnd = unlimited, '\n', '\n'
	set.String(&f.query, "-f, --filter=QUERY", "what to look for")
	set.String(&f.query, "-q, --query=QUERY", "the same as -f")
	filter.Int(set, &f.limit, 0, "-n, --limit=N", "print at most N lines", "invalid limit")
	set.Bool(&f.Exact, "-e, --exact", "match words exactly, and 'word loosely")
	option.Choice(set, &f.Case, fuzzy.IgnoreCase, "-i, --ignore-case", "ignore case")
	option.Choice(set, &f.Case, fuzzy.MatchCase, "--no-ignore-case", "match case; also +i")
	set.Bool(&f.Plain, "--no-extended", "take the query as one word, with no operators; also +x")
	set.Bool(&f.Literal, "--literal", "do not let e match é")
	set.Bool(&f.unsorted, "--no-sort", "keep the order of the input; also +s")
	set.Bool(&f.reversed, "--tac", "reverse the order of the input")
	set.Value("--tiebreak=HOW", "order equal matches by length, or by index", func(value string) error {
		how, err := option.Match("--tiebreak", value, "length", "index")
		f.byLine = how == "index"
		return err
	})
	option.Choice(set, &f.inputEnd, 0, "--read0", "input lines end with NUL")
	option.Choice(set, &f.outputEnd, 0, "--print0", "output lines end with NUL")
	for _, spec := range [...]string{"-d, --delimiter=TEXT", "--nth=FIELDS", "--with-nth=FIELDS"} {
		set.Refuse(spec, "choose the fields with cut or awk first")
	}
	for _, spec := range [...]string{
		"-x, --extended", "-m, --multi", "-1, --select-1", "-0, --exit-0", "--reverse", "--cycle", "--border[=STYLE]",
		"--height=N", "--layout=HOW", "--prompt=TEXT", "--header=TEXT", "--preview=COMMAND", "--preview-window=HOW", "--no-color",
	} {
		set.Ignore(spec, "")
	}
}

// Prepare rewrites the flags that start with a plus.
func (f *fzf) Prepare(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		plus := slices.Index([]string{"+i", "+s", "+x"}, arg)
		if plus >= 0 && (i == 0 || !slices.Contains([]string{"-f", "--filter", "-q", "--query"}, args[i-1])) {
			args[i] = []string{"--no-ignore-case", "--no-sort", "--no-extended"}[plus]
		}
	}
	return args
}

type candidate struct {
	line          string
	score, length int
}

func (f *fzf) Run(_ context.Context, c *command.Call) error {
	if err := filter.Operands(c.Args, 0, 0); err != nil {
		return err
	}
	query := fuzzy.Parse(f.query, f.Options)
	var found []candidate
	for in := range c.Inputs(nil) {
		for line := range in.Lines(f.inputEnd) {
			if score, ok := query.Match(line); ok {
				c.Reserve(len(line) + 2*recordCost)
				next := candidate{line: string(line), score: score}
				if !f.byLine {
					next.length = utf8.RuneCountInString(strings.TrimSpace(next.line))
				}
				found = append(found, next)
			}
		}
	}
	if f.reversed {
		slices.Reverse(found)
	}
	if !f.unsorted && query.Ranks() {
		slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Or(b.score-a.score, a.length-b.length) })
	}
	for _, match := range found[:min(f.limit, len(found))] {
		c.Out.Print(match.line)
		c.Out.Byte(f.outputEnd)
	}
	if len(found) == 0 && c.Status == 0 {
		return command.Exit(1)
	}
	return nil
}
