package pages

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"lx/commands/command"
	"lx/commands/internal/clock"
	"lx/commands/option"
)

type changed struct {
	since           *string
	limit           int
	json, namesOnly bool
}

func (d *changed) Flags(set *option.Set) {
	d.limit = -1
	set.Value("-s, --since=WHEN", "an age such as 30m, 12h, 2d or 1w, or a date (default 7d, or any time with -n)", func(when string) error {
		d.since = &when
		return nil
	})
	set.Count(&d.limit, "-n, --limit=N", "print only the N newest", "number of files")
	set.Bool(&d.namesOnly, "-l, --files", "print only the paths")
	set.Bool(&d.json, "-j, --json", "print a line of JSON for each file")
}

type change struct {
	Path     string    `json:"path"`
	EditedAt time.Time `json:"edited_at"`
	Draft    bool      `json:"draft,omitempty"`
}

func (d *changed) Run(_ context.Context, c *command.Call) error {
	now, err := clock.Now(c)
	if err != nil {
		return err
	}
	var since time.Time
	if d.since != nil {
		since, err = parseSince(*d.since, now)
	} else if d.limit < 0 {
		since = now.AddDate(0, 0, -7)
	}
	if err != nil {
		return err
	}
	if slices.Contains(c.Args, "-") {
		return command.Usagef("standard input has no edit time")
	}
	for i, found := range newestFirst(c) {
		if old := found.EditedAt.Before(since); old || i == d.limit {
			if old && i == 0 {
				c.Note("nothing was edited in that time; the last edit was at %s", found.EditedAt.In(now.Location()).Format(time.RFC3339))
			}
			break
		}
		switch found.EditedAt = found.EditedAt.In(now.Location()).Truncate(time.Second); {
		case d.json:
			printJSON(c, found)
		case d.namesOnly:
			c.Out.Println(found.Path)
		case found.Draft:
			c.Out.Printf("%s\t%s\tdraft\n", found.EditedAt.Format(time.RFC3339), found.Path)
		default:
			c.Out.Printf("%s\t%s\n", found.EditedAt.Format(time.RFC3339), found.Path)
		}
	}
	return nil
}

func newestFirst(c *command.Call) (changes []change) {
	all := newTree(c, c.Args)
	all.unread = true
	drafts := draftsIn(c, all.roots)
	for f := range all.files(c.FS) {
		var info fs.FileInfo
		if f.err == nil {
			info, f.err = f.entry.Info()
		}
		if f.err != nil {
			c.Failf("%s: %v", f.path, f.err)
		} else {
			changes = append(changes, change{f.path, info.ModTime(), drafts[c.FS.Abs(f.path)]})
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return b.EditedAt.Compare(a.EditedAt) })
	return changes
}

// draftsIn is the set of absolute paths with unpushed edits.
func draftsIn(c *command.Call, roots []string) map[string]bool {
	if len(roots) > 1 {
		roots = slices.Clone(roots)
		for i, root := range roots {
			roots[i] = c.FS.Whole(root)
		}
		slices.Sort(roots)
	}
	drafts := map[string]bool{}
	for _, root := range slices.Compact(roots) {
		for _, name := range c.FS.Drafted(root) {
			drafts[name] = true
		}
	}
	return drafts
}

func parseSince(text string, now time.Time) (time.Time, error) {
	const day = 24 * 60 * 60
	number := strings.TrimRight(text, "smhdwy")
	seconds, isAge := map[string]float64{"s": 1, "m": 60, "h": 60 * 60, "d": day, "w": 7 * day, "y": 365 * day}[text[len(number):]]
	count, notNumber := strconv.ParseFloat(number, 64)
	if isAge && notNumber == nil && count >= 0 {
		return time.Unix(now.Unix()-int64(min(count*seconds, float64(now.Unix()))), 0), nil
	}
	// date would read a bare 2 as two o'clock, and "2 days" as the day after tomorrow.
	since, err := clock.Parse(text, now)
	if err != nil || text == "" || notNumber == nil && len(text) != len("20060102") {
		return since, command.Usagef("invalid time %s: use an age such as 2d, or a date", command.Quote(text))
	}
	if since.After(now) {
		return since, fmt.Errorf("%s is in the future; an age is written 2d or '2 days ago'", command.Quote(text))
	}
	return since, nil
}
