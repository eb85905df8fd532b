package encoding

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var iconvCommand = command.Command{
	Name: "iconv", Usage: "[OPTION]... [FILE]...", Summary: "convert text from one character set to another", UsageFailure: 64,
	Details: "The target may end in //IGNORE to drop what it lacks, or //TRANSLIT to write something like it.\nGB2312 is read as GBK.",
	New:     command.New[iconv],
}

type iconv struct {
	from, to, output string
	drops, lists     bool

	target                charset
	approximates, ignores bool
	dropped               bool
}

func (v *iconv) Flags(set *option.Set) {
	set.String(&v.from, "-f, --from-code=NAME", "the character set of the input; UTF-8 by default")
	set.String(&v.to, "-t, --to-code=NAME", "the character set of the output; UTF-8 by default")
	set.Bool(&v.drops, "-c", "drop what cannot be converted")
	set.Bool(&v.lists, "-l, --list", "list the character sets")
	set.String(&v.output, "-o, --output=FILE", "write to FILE")
	set.Ignore("-s, --silent", "")
}

func (v *iconv) Run(ctx context.Context, c *command.Call) error {
	if v.lists {
		c.Out.Println(strings.ReplaceAll(charsetNames, " ", "//\n") + "//")
		return nil
	}
	from, _, _ := strings.Cut(v.from, "//")
	to, suffixes, _ := strings.Cut(strings.ToUpper(v.to), "//")
	v.approximates, v.ignores = strings.Contains(suffixes, "TRANSLIT"), strings.Contains(suffixes, "IGNORE")
	if v.target = findCharset(to); v.target == nil || findCharset(from) == nil {
		return fmt.Errorf("conversion from `%s' to `%s' is not supported; -l lists the character sets", v.from, v.to)
	}
	if v.output == "" || v.output == "-" {
		return v.convertAll(c, from, c.Out.Bytes)
	}
	// The output may be an input, so it is replaced only once all has gone well.
	var converted []byte
	err := v.convertAll(c, from, func(p []byte) {
		c.Reserve(len(p))
		converted = append(converted, p...)
	})
	if err != nil || c.Status != 0 {
		return err
	}
	return filter.Save(ctx, c, v.output, filter.Replace, converted)
}

func (v *iconv) convertAll(c *command.Call, from string, write func([]byte)) error {
	for in := range c.InputsFailing(c.Args, "cannot open input file `%s': %v", "%s: error while reading the input: %v") {
		if err := v.convert(in, findCharset(from), write); err != nil {
			return err
		}
	}
	if v.dropped && !v.drops {
		return errors.New("illegal input sequences were dropped")
	}
	return nil
}

func (v *iconv) convert(in *command.Input, source charset, write func([]byte)) error {
	var converted []byte
	for position, kept := 0, 0; ; {
		data := in.Peek(kept + 1)
		if len(data) == 0 {
			return nil
		} else if len(data) == kept {
			return errors.New("incomplete character or shift sequence at end of buffer")
		}
		data = data[:min(len(data), 32<<10)]
		var used int
		var ok bool
		converted, used, ok = v.convertBlock(converted[:0], data, source)
		write(converted)
		in.Discard(used)
		if position, kept = position+used, len(data)-used; !ok {
			return fmt.Errorf("illegal input sequence at position %d", position)
		}
	}
}

func (v *iconv) convertBlock(dst, data []byte, source charset) (_ []byte, used int, ok bool) {
	for used < len(data) {
		r, size := source.decode(data[used:])
		if size == 0 {
			break
		}
		if ok = r == nothing; r >= 0 {
			if dst, ok = v.target.encode(dst, r); !ok && v.approximates {
				dst, ok = v.approximate(dst, r), true
			}
		}
		if !ok && !v.drops && !v.ignores {
			return dst, used, false
		}
		used, v.dropped = used+size, v.dropped || !ok
	}
	return dst, used, true
}

// approximate appends ASCII that looks like r, or a question mark.
func (v *iconv) approximate(dst []byte, r rune) []byte {
	const likenesses = ` ‘' ’' ‚, “" ”" „,, «<< »>> ‐- ‑- –- —-- −- •o ·. ×x ÷/ ©(C) ®(R) ™(TM) €EUR £GBP ¥JPY ßss æae ÆAE œoe ŒOE øo ØO łl ŁL đd ĐD ðd þth →-> ←<- ≤<= ≥>= ≠!= ±+- ⇒=> ⇔<=> ‹< ›> †+ µu μu ─- │| ┌+ ┐+ └+ ┘+ ├+ ┤+ ┬+ ┴+ ┼+ ` + "\u200b "
	_, like, listed := strings.Cut(likenesses, " "+string(r))
	if like, _, _ = strings.Cut(like, " "); !listed {
		like = norm.NFKD.String(string(r))
	}
	if strings.ContainsFunc(like, func(r rune) bool { return r >= utf8.RuneSelf && !unicode.Is(unicode.Mn, r) }) {
		like = "?"
	}
	for _, part := range like {
		if part < utf8.RuneSelf {
			dst, _ = v.target.encode(dst, part) // Every set has ASCII.
		}
	}
	return dst
}
