package pages

import (
	"cmp"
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
	"lx/internal/base/plural"
	"lx/internal/base/worddiff"
	"lx/vfs"
)

type changed struct {
	since, before         *string
	limit                 int
	json, namesOnly, diff bool
	words                 worddiff.Mode
}

func (d *changed) Flags(set *option.Set) {
	d.limit = -1
	set.Value("-s, --since=WHEN", "an age such as 30m, 12h, 2d or 1w, or a date (default 7d, or any time with -n or --before)", func(when string) error {
		d.since = &when
		return nil
	})
	set.Value("-b, --before=WHEN", "list the files that have not been edited since then", func(when string) error {
		d.before = &when
		return nil
	})
	set.Count(&d.limit, "-n, --limit=N", "print only the N newest", "number of files")
	set.Bool(&d.diff, "-p, --diff", "show each text against the last copy that lx saw, and renames, moves and deletions")
	set.Value("--word-diff[=MODE]", "the same, by words: plain, color, porcelain, or brief for only a few round each change", func(name string) error {
		name, err := option.Match("--word-diff", cmp.Or(name, string(worddiff.Plain)), worddiff.Modes()...)
		d.diff, d.words = true, worddiff.Mode(name)
		return err
	})
	set.Bool(&d.namesOnly, "-l, --files", "print only the paths")
	set.Bool(&d.json, "-j, --json", "print a line of JSON for each file")
}

type change struct {
	Path     string    `json:"path"`
	EditedAt time.Time `json:"edited_at"`
	Draft    bool      `json:"draft,omitempty"`

	// The rest is for --diff. Status is edited, new, renamed, moved or deleted.
	Status string `json:"status,omitempty"`
	From   string `json:"from,omitempty"`
	Editor string `json:"editor,omitempty"`
	// Compared says that there is an earlier copy.
	Compared bool      `json:"compared,omitempty"`
	CopyFrom time.Time `json:"copy_from,omitzero"`
	Diff     string    `json:"diff,omitempty"`

	// opaque marks a download that is no text, and placeOnly what is not a file below the roots.
	opaque, placeOnly bool
	err               error
}

func (one change) isUndated() bool { return one.EditedAt.Unix() == 0 }

// period returns the times between which an edit is listed. Either may be zero.
func (d *changed) period(now time.Time) (since, before time.Time, err error) {
	if d.since != nil {
		since, err = parseSince(*d.since, now)
	} else if d.limit < 0 && d.before == nil {
		since = now.AddDate(0, 0, -7)
	}
	if d.before != nil && err == nil {
		if before, err = parseSince(*d.before, now); err == nil && !since.Before(before) {
			err = command.Usagef("--since must be earlier than --before")
		}
	}
	return since, before, err
}

func (d *changed) Run(_ context.Context, c *command.Call) error {
	now, err := clock.Now(c)
	if err != nil {
		return err
	}
	since, before, err := d.period(now)
	if err != nil {
		return err
	} else if slices.Contains(c.Args, "-") {
		return command.Usagef("standard input has no edit time")
	}
	all := newTree(c, c.Args)
	changes := changesIn(c, all)
	var remembered past
	if d.diff {
		changes, remembered = withMoves(c, all.roots, changes, since, now)
	}
	if count := len(changes); !since.IsZero() || !before.IsZero() {
		changes = slices.DeleteFunc(changes, change.isUndated)
		if count > len(changes) {
			c.Note("%s no edit time at the source; --diff finds those that have changed since lx read them", plural.Count(count-len(changes), "file has", "files have"))
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return b.EditedAt.Compare(a.EditedAt) })
	if len(changes) > 0 && changes[0].EditedAt.Before(since) {
		c.Note("nothing was edited in that time; the last edit was at %s", changes[0].EditedAt.In(now.Location()).Format(time.RFC3339))
	}
	changes = slices.DeleteFunc(changes, func(one change) bool {
		return one.EditedAt.Before(since) || !before.IsZero() && !one.EditedAt.Before(before)
	})
	if d.limit >= 0 {
		changes = changes[:min(len(changes), d.limit)]
	}
	for i := range changes {
		changes[i].EditedAt = changes[i].EditedAt.In(now.Location()).Truncate(time.Second)
	}
	if d.diff && !d.namesOnly {
		d.printDiffs(c, remembered, changes, now.Location())
		return nil
	}
	for _, found := range changes {
		switch {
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

func changesIn(c *command.Call, all tree) (changes []change) {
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
			changes = append(changes, change{Path: f.path, EditedAt: info.ModTime(), Draft: drafts[c.FS.Abs(f.path)], opaque: vfs.Opaque(f.entry)})
		}
	}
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
