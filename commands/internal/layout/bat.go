package layout

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
	"lx/mdx"
)

var batCommand = command.Command{
	Name: "bat", Aliases: []string{"batcat"}, Usage: "[OPTION]... [FILE]...", Summary: "show pages for reading, or print ranges of lines", UsageFailure: 2,
	Details: "As in the real bat, numbers and names are shown only on a terminal, or with --decorations=always.\n" +
		"There Markdown, in a file or a pipe, is laid out for reading, unless -n, -p, -r or --style asks for its lines.",
	New: command.New[bat],
}

// lineRange includes both of its ends.
type lineRange struct{ first, last int }

type bat struct {
	ranges         []lineRange
	numbers, names bool
	decorations    string
	// language is an extension or a name, if one is given.
	language string
}

func (b *bat) Flags(set *option.Set) {
	set.Exact, b.decorations, b.numbers, b.names = true, "auto", true, true
	set.Func("-n, --number", "show only line numbers", func() { b.numbers, b.names = true, false })
	set.Func("-p, --plain", "show only the text", func() { b.numbers, b.names = false, false })
	set.Value("--style=PARTS", "what to show: plain, numbers, header or full", b.setStyle)
	set.Value("--decorations=WHEN", "when to show it: auto, never or always", func(value string) (err error) {
		b.decorations, err = option.Match("--decorations", value, "auto", "never", "always")
		return err
	})
	set.Value("-r, --line-range=N:M", "print only these lines; also N:, :M, N and N:+COUNT", b.addRange)
	set.Refuse("-A, --show-all", "use cat -A")
	set.Refuse("-d, --diff", "use git diff")
	set.Ignore("-P, -u, -S, --no-paging, --unbuffered, --chop-long-lines, --no-config", "")
	set.String(&b.language, "-l, --language=NAME", "md to lay the input out as Markdown, or any other not to")
	set.Ignore("-H, -m, --highlight-line, --map-syntax, --file-name, --tabs, --wrap, --terminal-width, "+
		"--color, --italic-text, --paging, --pager, --theme=VALUE", "")
}

func (b *bat) setStyle(parts string) error {
	b.numbers, b.names = false, false
	for part := range strings.SplitSeq(parts, ",") {
		switch part {
		case "default", "auto", "full":
			b.numbers, b.names = true, true
		case "numbers":
			b.numbers = true
		case "header", "header-filename":
			b.names = true
		case "plain", "changes", "grid", "rule", "snip", "header-filesize":
		default:
			return fmt.Errorf("unknown style '%s'", part)
		}
	}
	return nil
}

func (b *bat) addRange(text string) error {
	from, to, isRange := strings.Cut(text, ":")
	first, rest, _ := filter.CutNumber(from)
	last, err := strconv.Atoi(to)
	switch {
	case !isRange:
		last, err = strconv.Atoi(from)
	case to == "":
		last, err = math.MaxInt, nil
	case to[0] == '+':
		last += first
	case to[0] == '-':
		first, last = first+last, first
	}
	if err != nil || rest != "" {
		return fmt.Errorf("invalid line range '%s': use N:M, N:, :M, N or N:+COUNT", text)
	}
	b.ranges = append(b.ranges, lineRange{first, last})
	return nil
}

func (b *bat) Run(_ context.Context, c *command.Call) error {
	decorates := b.decorations == "always" || b.decorations == "auto" && c.Terminal.Attached
	b.numbers, b.names = b.numbers && decorates, b.names && decorates
	for in := range c.Inputs(c.Args) {
		if b.names {
			c.Out.Println("File: " + command.QuoteIfNeeded(in.Name))
		}
		language := strings.ToLower(cmp.Or(b.language, strings.TrimPrefix(path.Ext(in.Name), ".")))
		switch mayLayOut := b.ranges == nil && b.names && b.numbers && c.Terminal.Attached; {
		case b.ranges == nil && !decorates:
			filter.Copy(c.Out, in)
		case mayLayOut && slices.Contains([]string{"md", "mdx", "markdown"}, language):
			printPage(c, in.All())
		case mayLayOut && language == "" && in.Name == "-" && c.StdinPiped:
			if text := in.All(); looksLikeMarkdown(text) {
				printPage(c, text)
			} else {
				whole := c.InputOf(in.Name, text)
				b.printLines(c.Out, &whole, decorates)
			}
		default:
			b.printLines(c.Out, in, decorates)
		}
	}
	return nil
}

// looksLikeMarkdown is for a pipe, which has no name to go by. A diff, JSON, a script or the hits of grep may quote a page, but are none.
func looksLikeMarkdown(text []byte) bool {
	other := regexp.MustCompile(`\A(?:diff |--- \S|#!|\s*\{|\s*\[\s*[\[{"]|[^\n]*\.\w+:\S|\d+:)|(?m)^@@ -\d`)
	marks := regexp.MustCompile("(?m)^\uFEFF?#{1,6} \\S|^```|^\\|[ :|-]+\\|\r?$|^[-*] \\S|\\*\\*\\S[^*\n]*\\*\\*|\\[[^\\]\n]+\\]\\([^)\n]+\\)")
	return marks.Match(text) && !other.Match(text)
}

func printPage(c *command.Call, source []byte) {
	const widest = 100 // Longer rows are hard to read.
	c.Out.Byte('\n')
	for _, row := range (reading{c.Terminal.Color}).blocks(mdx.Import(source), min(cmp.Or(c.Terminal.Width, 80), widest)) {
		c.Out.Println(row)
	}
}

func (b *bat) printLines(out *command.Output, in *command.Input, decorates bool) {
	ranges, number := b.ranges, 0
	if ranges == nil {
		ranges = []lineRange{{1, math.MaxInt}}
	}
	for line := range filter.WholeLines(in, '\n') {
		number++
		if !slices.ContainsFunc(ranges, func(r lineRange) bool { return number <= r.last }) {
			return
		} else if !slices.ContainsFunc(ranges, func(r lineRange) bool { return r.first <= number && number <= r.last }) {
			continue
		}
		if b.numbers {
			out.Int(int64(number), 4)
			out.Byte(' ')
		}
		if out.Bytes(line); decorates && line[len(line)-1] != '\n' {
			out.Byte('\n')
		}
	}
}
