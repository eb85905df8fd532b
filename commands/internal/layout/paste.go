package layout

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var pasteCommand = command.Command{Name: "paste", Usage: "[OPTION]... [FILE]...", Summary: "put the lines of files side by side", New: command.New[paste]}

type paste struct {
	delimiters []string
	serial     bool
	terminator byte
}

func (p *paste) Flags(set *option.Set) {
	p.delimiters = []string{"\t"}
	set.Value("-d, --delimiters=LIST", `join with the bytes of LIST in turn, not with tabs; \0 is nothing`, p.setDelimiters)
	set.Bool(&p.serial, "-s, --serial", "join the lines of each file into one")
	filter.Terminator(set, &p.terminator)
}

func (p *paste) setDelimiters(list string) error {
	p.delimiters = nil
	for rest := cmp.Or(list, `\0`); rest != ""; rest = rest[1:] {
		delimiter := rest[:1]
		if rest == `\` {
			return fmt.Errorf("delimiter list ends with an unescaped backslash: %s", list)
		} else if delimiter == `\` {
			rest = rest[1:]
			if delimiter = rest[:1]; delimiter == "0" {
				delimiter = ""
			} else if i := strings.Index("btnvfr", delimiter); i >= 0 {
				delimiter = "\b\t\n\v\f\r"[i : i+1]
			}
		}
		p.delimiters = append(p.delimiters, delimiter)
	}
	return nil
}

func (p *paste) Run(_ context.Context, c *command.Call) error {
	if p.serial {
		for in := range c.Inputs(c.Args) {
			p.joinAll(c.Out, in)
		}
		return nil
	}
	var inputs []*command.Input
	for name := range c.Prefetched(filter.OrStdin(c.Args)) {
		in, err := c.Open(name)
		if err != nil {
			return filter.Named(name, err)
		}
		defer in.Close()
		inputs = append(inputs, in)
	}
	for p.joinNext(c.Out, inputs) {
	}
	for _, in := range inputs {
		if in.Err() != nil {
			c.Failf("%s: %v", in.Name, in.Err())
		}
	}
	return nil
}

func (p *paste) joinAll(out *command.Output, in *command.Input) {
	count := 0
	for line := range in.Lines(p.terminator) {
		if count > 0 {
			out.Print(p.delimiters[(count-1)%len(p.delimiters)])
		}
		out.Bytes(line)
		count++
	}
	out.Byte(p.terminator)
}

// joinNext prints the next line of every input, unless all have ended.
func (p *paste) joinNext(out *command.Output, inputs []*command.Input) (printed bool) {
	delimited := 0
	for i, in := range inputs {
		line := in.Line(p.terminator)
		if printed = printed || len(line) > 0; !printed {
			continue
		}
		for ; delimited < i; delimited++ {
			out.Print(p.delimiters[delimited%len(p.delimiters)])
		}
		text, _ := filter.Chomp(line, p.terminator)
		out.Bytes(text)
	}
	if printed {
		out.Byte(p.terminator)
	}
	return printed
}
