package text

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var cutCommand = command.Command{
	Name: "cut", Usage: "OPTION... [FILE]...", Summary: "print chosen parts of each line",
	Details: "LIST is ranges parted by commas: N, N-, N-M or -M, counted from 1.", New: command.New[cut],
}

// span is the positions from start up to but not including end, counted from 0.
type span struct{ start, end int }

type cut struct {
	spans               []span
	byField, complement bool
	onlyDelimited       bool
	delimiter, joiner   string
	terminator          byte
}

func (k *cut) Flags(set *option.Set) {
	list := func(byField bool) func(string) error {
		return func(value string) (err error) {
			if k.spans != nil {
				return command.Usagef("only one list may be specified")
			}
			k.byField = byField
			k.spans, err = parseSpans(value, byField)
			return err
		}
	}
	set.Value("-b, --bytes=LIST", "print these bytes", list(false))
	set.Value("-c, --characters=LIST", "the same as -b, as in GNU cut", list(false))
	set.Value("-d, --delimiter=CHAR", "part fields at CHAR, not at tabs", func(value string) error {
		if k.delimiter = cmp.Or(value, "\x00"); len(value) > 1 {
			return command.Usagef("the delimiter must be a single character")
		}
		return nil
	})
	set.Value("-f, --fields=LIST", "print these fields, and whole lines that have no delimiter", list(true))
	set.Ignore("-n", "ignored")
	set.Bool(&k.complement, "--complement", "print all but the chosen parts")
	set.Bool(&k.onlyDelimited, "-s, --only-delimited", "leave out lines that have no delimiter")
	set.Value("--output-delimiter=TEXT", "join the parts with TEXT", func(value string) error {
		k.joiner = cmp.Or(value, "\x00")
		return nil
	})
	filter.Terminator(set, &k.terminator)
}

// parseSpans returns a list's ranges in order, with those that overlap merged.
func parseSpans(list string, byField bool) ([]span, error) {
	var spans []span
	for item := range strings.SplitSeq(strings.Map(blankToComma, list), ",") {
		next, err := parseSpan(item, byField)
		if err != nil {
			return nil, err
		}
		spans = append(spans, next)
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	merged := spans[:1]
	for _, next := range spans[1:] {
		if last := &merged[len(merged)-1]; next.start < last.end {
			last.end = max(last.end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged, nil
}

func blankToComma(r rune) rune {
	if r == ' ' || r == '\t' {
		return ','
	}
	return r
}

func parseSpan(item string, byField bool) (span, error) {
	units, value := "byte/character positions", "byte/character position"
	if byField {
		units, value = "fields", "field value"
	}
	first, rest, hasFirst := filter.CutNumber(item)
	last := first
	if after, isRange := strings.CutPrefix(rest, "-"); isRange {
		var hasLast bool
		if last, rest, hasLast = filter.CutNumber(after); !hasLast {
			last = math.MaxInt
		}
		if !hasFirst {
			first = 1
		}
	}
	switch {
	case rest != "":
		return span{}, command.Usagef("invalid %s %s", value, filter.Quote(rest))
	case item == "-":
		return span{}, command.Usagef("invalid range with no endpoint: -")
	case first == 0:
		return span{}, command.Usagef("%s are numbered from 1", units)
	case last < first:
		return span{}, command.Usagef("invalid decreasing range")
	}
	return span{first - 1, last}, nil
}

func complementOf(spans []span) (gaps []span) {
	start := 0
	for _, s := range append(spans, span{math.MaxInt, math.MaxInt}) {
		if s.start > start {
			gaps = append(gaps, span{start, s.start})
		}
		start = s.end
	}
	return gaps
}

func (k *cut) Run(_ context.Context, c *command.Call) error {
	switch {
	case k.spans == nil:
		return command.Usagef("you must specify a list of bytes, characters, or fields")
	case !k.byField && k.delimiter != "":
		return command.Usagef("an input delimiter may be specified only when operating on fields")
	case !k.byField && k.onlyDelimited:
		return command.Usagef("suppressing non-delimited lines makes sense\n\tonly when operating on fields")
	case k.byField:
		k.delimiter = cmp.Or(k.delimiter, "\t")
		k.joiner = cmp.Or(k.joiner, k.delimiter)
	}
	if k.complement {
		k.spans = complementOf(k.spans)
	}
	for in := range c.Inputs(c.Args) {
		if k.byField && k.delimiter[0] == k.terminator {
			k.cutLinesAsFields(c.Out, in.All())
			continue
		}
		for line := range in.Lines(k.terminator) {
			if k.byField {
				k.cutFields(c.Out, line)
			} else {
				k.cutBytes(c.Out, line)
			}
		}
	}
	return nil
}

func (k *cut) cutBytes(out *command.Output, line []byte) {
	for i, s := range k.spans {
		if s.start >= len(line) {
			break
		}
		if i > 0 {
			out.Print(k.joiner)
		}
		out.Bytes(line[s.start:min(s.end, len(line))])
	}
	out.Byte(k.terminator)
}

// cutLinesAsFields handles a delimiter that is also the terminator: the whole input is one line.
func (k *cut) cutLinesAsFields(out *command.Output, all []byte) {
	text, end := filter.Chomp(all, k.terminator)
	switch {
	case len(all) == 0:
	case len(end) > 0 && bytes.IndexByte(text, k.terminator) < 0:
		if len(k.spans) > 0 && k.spans[0].start == 0 {
			out.Bytes(all)
		} else if !k.onlyDelimited {
			out.Byte(k.terminator)
		}
	default:
		k.cutFields(out, text)
	}
}

func (k *cut) cutFields(out *command.Output, line []byte) {
	delimiter := k.delimiter[0]
	// end is where field number index ends, or -1 if it is the last.
	end, index := bytes.IndexByte(line, delimiter), 0
	if end < 0 {
		if !k.onlyDelimited {
			out.Bytes(line)
			out.Byte(k.terminator)
		}
		return
	}
	joiner := ""
	for spans := k.spans; len(spans) > 0; index++ {
		if index >= spans[0].start {
			out.Print(joiner)
			if joiner = k.joiner; end < 0 || spans[0].end == math.MaxInt && joiner == k.delimiter {
				out.Bytes(line)
				break
			}
			out.Bytes(line[:end])
			if index+1 == spans[0].end {
				spans = spans[1:]
			}
		}
		if end < 0 {
			break
		}
		line = line[end+1:]
		end = bytes.IndexByte(line, delimiter)
	}
	out.Byte(k.terminator)
}
