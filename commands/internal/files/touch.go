package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"lx/commands/command"
	"lx/commands/internal/clock"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

var touchCommand = command.Command{
	Name: "touch", Usage: "[OPTION]... FILE...", Summary: "set the time of files, and make those that are missing",
	Details: "Files have one time, that of their last change.", New: command.New[touch],
}

type touch struct {
	accessed, modified, noCreate bool
	date, stamp, reference       string
}

// Flags declares GNU's flags.
func (t *touch) Flags(set *option.Set) {
	set.Bool(&t.noCreate, "-c, --no-create", "make no file")
	set.String(&t.date, "-d, --date=DATE", "use DATE, as date -d reads it, and not now")
	set.String(&t.stamp, "-t STAMP", "use [[CC]YY]MMDDhhmm[.ss]")
	set.String(&t.reference, "-r, --reference=FILE", "use the time of FILE")
	set.Bool(&t.accessed, "-a", "leave the time of the last change alone")
	set.Bool(&t.modified, "-m", "set the time of the last change")
	set.Value("--time=WORD", "", func(value string) error {
		word, err := option.Match("--time", value, "atime", "access", "use", "mtime", "modify")
		t.accessed, t.modified = true, t.modified || strings.HasPrefix(word, "m")
		return err
	})
	set.Ignore("-f", "")
	set.Refuse("-h, --no-dereference", "the time of a link cannot be set; leave it out")
}

// Run touches each file.
func (t *touch) Run(_ context.Context, c *command.Call) error {
	when, err := t.moment(c)
	if err != nil {
		return err
	} else if len(c.Args) == 0 {
		return errMissingFile()
	}
	for _, name := range c.Args {
		if err := t.touch(c, name, when); err != nil && (!t.noCreate || !errors.Is(err, fs.ErrNotExist)) {
			c.Failf("cannot touch %s: %v", command.Quote(name), err)
		}
	}
	return nil
}

// touch sets the time to when, or to now if that is zero.
func (t *touch) touch(c *command.Call, name string, when time.Time) error {
	if name == "-" {
		return nil
	}
	info, err := c.FS.Stat(name)
	if errors.Is(err, fs.ErrNotExist) && !t.noCreate {
		if err = createEmpty(c, name, os.O_WRONLY|os.O_CREATE, 0o666); when.IsZero() {
			return err
		}
	} else if err == nil && info.Mode()&fs.ModeDevice != 0 {
		return nil
	}
	if err != nil || t.accessed && !t.modified {
		return err
	}
	if when.IsZero() {
		when = time.Now()
	}
	return c.FS.Chtimes(name, when, when)
}

func createEmpty(c *command.Call, name string, flag int, mode fs.FileMode) error {
	file, err := c.FS.OpenFile(name, flag, mode)
	if err != nil {
		return err
	}
	return file.Close()
}

// moment is the time that the flags give, or zero.
func (t *touch) moment(c *command.Call) (when time.Time, err error) {
	switch {
	case t.date+t.stamp+t.reference == "":
		return when, nil
	case t.stamp != "" && t.date+t.reference != "":
		return when, command.Usagef("cannot specify times from more than one source")
	}
	if when, err = clock.Now(c); err != nil {
		return when, err
	}
	if t.reference != "" {
		info, err := c.FS.Stat(t.reference)
		if err != nil {
			return when, filter.Because("failed to get attributes of "+command.Quote(t.reference), err)
		}
		when = info.ModTime().In(when.Location())
	}
	if t.date != "" {
		when, err = clock.Parse(t.date, when)
	} else if t.stamp != "" {
		when, err = parseStamp(t.stamp, when)
	}
	if err != nil {
		err = fmt.Errorf("invalid date format %s", filter.Quote(t.date+t.stamp))
	}
	return when, err
}

func parseStamp(stamp string, now time.Time) (time.Time, error) {
	digits, seconds, found := strings.Cut(stamp, ".")
	if !found {
		seconds = "00"
	}
	layout := "200601021504 05"
	switch len(digits) {
	case len("MMDDhhmm"):
		digits = now.Format("2006") + digits
	case len("YYMMDDhhmm"):
		layout = layout[2:]
	}
	return time.ParseInLocation(layout, digits+" "+seconds, now.Location())
}
