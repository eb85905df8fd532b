package pages

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lx/commands/command"
	"lx/commands/option"
	"lx/internal/search/alike"
	"lx/vfs"
)

type similar struct {
	least int
	json  bool
}

func (s *similar) Flags(set *option.Set) {
	s.least = 80
	set.Value("-m, --min=PERCENT", "how alike two pages must be, from 50 to 100 (default 80)", func(text string) (err error) {
		if s.least, err = strconv.Atoi(strings.TrimSuffix(text, "%")); err != nil || s.least < 50 || s.least > 100 {
			return fmt.Errorf("invalid likeness %s: use a number from 50 to 100", command.Quote(text))
		}
		return nil
	})
	set.Bool(&s.json, "-j, --json", "print a line of JSON for each pair")
}

type pair struct {
	Percent int    `json:"percent"`
	Path    string `json:"path"`
	Like    string `json:"like"`
}

func (s *similar) Run(_ context.Context, c *command.Call) error {
	pages := newTree(c, c.Args)
	pages.markdown = true
	var paths []string
	var all alike.Collection
	seen := map[string]bool{} // Operands may overlap.
	for f, text := range each(c, pages.files, func(_ *vfs.View, _ *file, text []byte) alike.Text { return alike.Read(text) }) {
		if name := c.FS.Abs(f.path); !seen[name] {
			seen[name], paths = true, append(paths, f.path)
			c.Reserve(all.Add(text))
		}
	}
	var pairs []pair
	for _, match := range all.Matches(s.least, c.Checkpoint) {
		pairs = append(pairs, pair{match.Percent, paths[match.Earlier], paths[match.Later]})
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Or(b.Percent-a.Percent, strings.Compare(a.Path, b.Path)) })
	for _, p := range pairs {
		if s.json {
			printJSON(c, p)
		} else {
			c.Out.Printf("%d%%\t%s\t%s\n", p.Percent, p.Path, p.Like)
		}
	}
	return nil
}
