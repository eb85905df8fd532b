package basic

import (
	"context"
	"errors"
	"strings"
	"time"

	"lx/commands/command"
	"lx/commands/internal/clock"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var dateCommand = command.Command{
	Name: "date", Usage: "[OPTION]... [+FORMAT]", Summary: "print a date and time",
	Details: "FORMAT is strftime's, with GNU's flags. The zone is UTC unless TZ holds a name\n" +
		"such as Asia/Shanghai, or a POSIX rule.",
	New: command.New[date],
}

type date struct {
	utc bool
	// source is the flag that says which dates to print, and operand its value.
	source  byte
	operand string
	layouts []string
}

func (d *date) Flags(set *option.Set) {
	from := func(spec, help string) {
		set.Value(spec, help, func(value string) error {
			if d.source != 0 && d.source != spec[1] {
				return command.Usagef("the options to specify dates for printing are mutually exclusive")
			}
			d.source, d.operand = spec[1], value
			return nil
		})
	}
	from("-d, --date=STRING", "print the time that STRING describes, such as '2 days ago'")
	from("-f, --file=DATEFILE", "like --date, for each line of DATEFILE")
	from("-r, --reference=FILE", "print when FILE was last changed")
	set.Value("-I, --iso-8601[=FMT]", "ISO 8601, to the date, hours, minutes, seconds or ns", func(value string) error {
		if value == "" {
			value = "date"
		}
		return d.chooseLayout("--iso-8601", value, "T", ",", "hours", "minutes", "date", "seconds", "ns")
	})
	set.Value("--rfc-3339=FMT", "RFC 3339, to the date, seconds or ns", func(value string) error {
		return d.chooseLayout("--rfc-3339", value, " ", ".", "date", "seconds", "ns")
	})
	set.Func("-R, --rfc-email, --rfc-2822, --rfc-822", "as in Mon, 14 Aug 2006 02:34:56 -0600", func() {
		d.layouts = append(d.layouts, "%a, %d %b %Y %H:%M:%S %z")
	})
	set.Bool(&d.utc, "-u, --utc, --universal", "use UTC, whatever TZ says")
	set.Refuse("-s, --set=STRING", "the clock cannot be set; use -d to print another time")
}

func (d *date) chooseLayout(flag, value, separator, point string, choices ...string) error {
	choice, err := option.Match(flag, value, choices...)
	layout := "%Y-%m-%d"
	if choice != "date" {
		layout += separator + map[string]string{"hours": "%H", "minutes": "%R", "seconds": "%T", "ns": "%T" + point + "%N"}[choice] + "%:z"
	}
	d.layouts = append(d.layouts, layout)
	return err
}

func (d *date) layout(args []string) (string, error) {
	switch {
	case len(args) > 1:
		return "", command.Usagef("extra operand %s", filter.Quote(args[1]))
	case len(args) == 1 && !strings.HasPrefix(args[0], "+"):
		return "", command.Usagef("the argument %s lacks a leading '+'", filter.Quote(args[0]))
	case len(args)+len(d.layouts) > 1:
		return "", errors.New("multiple output formats specified")
	case len(args) == 1:
		return args[0][1:], nil
	}
	return append(d.layouts, clock.Default)[0], nil
}

func (d *date) Run(_ context.Context, c *command.Call) error {
	layout, err := d.layout(c.Args)
	if err != nil {
		return err
	}
	now, err := clock.Now(c)
	if d.utc {
		now = now.UTC()
	} else if err != nil {
		return err
	}
	show := func(when time.Time, err error) {
		if err != nil {
			c.Failf("%v", err)
		} else {
			c.Out.Println(clock.Format(layout, when))
		}
	}
	switch d.source {
	case 'd':
		show(clock.Parse(d.operand, now))
	case 'f':
		for in := range c.Inputs([]string{d.operand}) {
			for line := range in.Lines('\n') {
				show(clock.Parse(string(line), now))
			}
		}
	case 'r':
		if info, err := c.FS.Stat(d.operand); err != nil {
			c.Failf("%s: %v", command.QuoteIfNeeded(d.operand), err)
		} else {
			show(info.ModTime().In(now.Location()), nil)
		}
	default:
		show(now, nil)
	}
	return nil
}
