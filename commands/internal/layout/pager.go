package layout

import (
	"context"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

const pagerDetails = "Only lx's prompt pages long output: Space and b turn pages, / searches and q quits.\nThe usual flags are accepted and change nothing, as when the real one writes to a pipe."

var (
	lessCommand = command.Command{Name: "less", Usage: "[OPTION]... [FILE]...", Summary: "print files, a screen at a time at lx's prompt", Details: pagerDetails, New: command.New[less]}
	moreCommand = command.Command{
		Name: "more", Usage: "[OPTION]... [FILE]...", Summary: "print files, each under its name if there are several", Details: pagerDetails, New: command.New[more],
	}
)

// pager drops the arguments that say where to start, such as +G and +/word.
type pager struct{}

func (pager) Prepare(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "+") })
}

type less struct{ pager }

func (less) Flags(set *option.Set) {
	set.Ignore("-a, -c, -C, -d, -e, -E, -f, -F, -g, -G, -i, -I, -J, -K, -L, -m, -M, -n, -N, -q, -Q, -r, -R, -s, -S, -u, -U, -w, -W, -X, -~", "")
	set.Ignore("--LINE-NUMBERS, --line-numbers, --RAW-CONTROL-CHARS, --raw-control-chars, --chop-long-lines, --ignore-case, --IGNORE-CASE, "+
		"--no-init, --quit-if-one-screen, --quit-at-eof, --QUIT-AT-EOF, --squeeze-blank-lines, --quiet, --force, --mouse, --use-color", "")
	set.Ignore("-b, -h, -j, -p, -P, -x, -y, -z, --pattern, --prompt, --tabs, --window=VALUE", "")
	set.Ignore("-NUM", "")
}

func (less) Run(_ context.Context, c *command.Call) error {
	for in := range c.Inputs(c.Args) {
		filter.Copy(c.Out, in)
	}
	return nil
}

type more struct{ pager }

func (more) Flags(set *option.Set) {
	set.Ignore("-c, -d, -e, -f, -l, -p, -s, -u, --silent, --logical, --no-pause, --print-over, --clean-print, --squeeze, --plain, --exit-on-eof", "")
	set.Ignore("-n, --lines=N", "")
	set.Ignore("-NUM", "")
}

func (more) Run(_ context.Context, c *command.Call) error {
	const rule = "::::::::::::::\n"
	for in := range c.InputsFailing(c.Args, "cannot open %s: %v", "%s: %v") {
		if len(c.Args) > 1 {
			c.Out.Print(rule + in.Name + "\n" + rule)
		}
		filter.Copy(c.Out, in)
	}
	return nil
}
