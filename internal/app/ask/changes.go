package ask

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"lx/internal/app/source"
	"lx/internal/base/home"
	"lx/internal/base/linediff"
	"lx/internal/base/worddiff"
	"lx/internal/edit/git"
	"lx/internal/search/passage"
	"lx/vfs"
	"lx/vfs/draft"
	"lx/vfs/readlog"
)

const (
	// maxWatched bounds the files with no draft whose changes are looked for.
	maxWatched = 100
	// maxPage is the largest file that is compared or checked, and maxTexts bounds the texts that a conversation keeps.
	maxPage, maxTexts = 16 << 20, 2 << 20
)

// files has, by path, every file with a draft, and the pages that the model has lately read.
type files map[string]version

// version is a file at one time. Its JSON is stored.
type version struct {
	// Draft stands for its draft, if it has one. Own says that the model has had a hand in that, and From where it has moved the file from.
	Draft string `json:"draft,omitempty"`
	Own   bool   `json:"own,omitempty"`
	From  string `json:"from,omitempty"`
	// Sum is empty if the file was not read, and Text is nil if it is not kept.
	Sum  string `json:"sum,omitempty"`
	Text []byte `json:"text,omitzero"`
	Gone bool   `json:"gone,omitempty"`

	draft placedDraft
}

// placedDraft is a draft with the set that holds it, and the path that the source has its file at.
type placedDraft struct {
	draft.Draft
	set  *draft.Set
	from string
}

// draftsOf returns the drafts that change something, by the paths that the shell shows.
func draftsOf(ctx context.Context, sources source.Set) (map[string]placedDraft, error) {
	all := map[string]placedDraft{}
	for _, s := range sources {
		if s.Overlay == nil {
			continue
		}
		overlay, root := s.Overlay.Bind(ctx).(*vfs.Overlay), git.MountPoint+s.Dir()
		if err := overlay.Drafts().Refresh(); err != nil {
			return nil, err
		}
		for _, d := range overlay.Drafts().All() {
			from, shown, err := overlay.Paths(d)
			if errors.Is(err, fs.ErrNotExist) || !d.Changes() {
				continue
			} else if err != nil {
				return nil, err
			}
			placed := placedDraft{Draft: d, set: overlay.Drafts()}
			if from != "" && d.Placed() {
				placed.from = root + from
			}
			if other, taken := all[root+shown]; !taken || other.Deleted {
				all[root+shown] = placed
			}
		}
	}
	return all, nil
}

// files returns the shell's files, whose reads here are not taken for the model's.
func (t *turn) files(ctx context.Context) *vfs.View {
	return t.shell.Files(vfs.StartRun(ctx)).WithDir(git.MountPoint).As(vfs.Role{Direct: true})
}

func readPage(view *vfs.View, name string) ([]byte, error) {
	file, err := view.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxPage+1))
	if len(text) > maxPage {
		return nil, errors.New("it is larger than " + vfs.FormatBytes(maxPage))
	}
	return text, err
}

// look returns the drafts, and the files that are named or were known earlier, as they are now.
func (t *turn) look(ctx context.Context, earlier files, named []string) (files, error) {
	drafts, err := draftsOf(ctx, t.shell.Sources)
	if err != nil {
		return nil, err
	}
	now, own, others := files{}, []string{}, []string{}
	for _, name := range slices.Sorted(maps.Keys(drafts)) {
		d := drafts[name]
		v := version{Draft: home.Key(string(d.Content), d.from, fmt.Sprint(d.Deleted)), From: d.from, Gone: d.Deleted, draft: d}
		if v.Own = slices.Contains(d.Authors.List(), t.author()); v.Own {
			own = append(own, name)
		} else {
			others = append(others, name)
		}
		now[name] = v
	}
	// The order is that in which texts are kept.
	view, room, read := t.files(ctx), maxTexts, map[string]bool{}
	for _, name := range slices.Concat(own, named, slices.Sorted(maps.Keys(earlier)), others) {
		v, was := now[name], earlier[name]
		if read[name] || v.draft.Dir {
			continue
		}
		read[name] = true
		if v.Gone || v.Draft != "" && v.draft.Content == "" || room <= 0 && v.Draft != "" {
			continue
		} else if len(now)-len(drafts) >= maxWatched && v.Draft == "" && was.Draft == "" {
			continue
		}
		text, err := readPage(view, name)
		switch {
		case vfs.IsMissing(err) && was.Gone:
			continue
		case vfs.IsMissing(err):
			v.Gone = true
		case err != nil && v.Draft == "":
			continue // What cannot be read now cannot be said to have changed.
		case err == nil:
			v.Sum = readlog.Sum(text)
			if len(text) <= room {
				v.Text, room = text, room-len(text)
			}
		}
		now[name] = v
	}
	return now, ctx.Err()
}

// change is how a file differs between two times.
type change struct {
	path string
	// what says it in words, unless it is a plain edit.
	what string
	// before and after are nil where the text is not at hand.
	before, after []byte
}

// compare lists the changes by path. A file that was not known earlier is compared with what its draft started from.
func (t *turn) compare(ctx context.Context, earlier, now files) (changes []change) {
	view, movedFrom := t.files(ctx), map[string]bool{}
	for _, v := range now {
		movedFrom[v.From] = true
	}
	for _, name := range slices.Sorted(maps.Keys(now)) {
		v := now[name]
		was, known := earlier[name]
		c := change{path: name, before: was.Text, after: v.Text}
		switch same := was.Sum == v.Sum && (v.Sum != "" || was.Draft == v.Draft) || was.Draft == v.Draft && (was.Sum == "" || v.Sum == ""); {
		case v.Gone && (was.Gone || movedFrom[name] || !known && v.Draft == ""), known && was.Gone == v.Gone && same, !known && v.Draft == "":
			continue
		case v.Gone:
			c.what, c.after = "deleted", []byte{}
		case v.draft.Dir && v.From == "":
			continue // Its files are listed.
		case was.Gone || !known && v.draft.IsNew():
			c.what, c.before = "new", []byte{}
		case v.From != was.From && v.From != "":
			c.what, c.before = "moved from "+shortPath(v.From), earlier[v.From].Text
		case was.Draft != "" && v.Draft == "":
			c.what = "its draft is discarded, or pushed with further changes"
		}
		if c.before == nil && was.Draft == "" && v.draft.Base != "" {
			c.before, _ = v.draft.set.Read(v.draft.Base) // Without it, the change is only named.
		}
		if c.after == nil && v.draft.Content != "" && c.before != nil && (v.Own || len(changes) < maxToldFiles) {
			c.after, _ = readPage(view, name)
		}
		changes = append(changes, c)
	}
	return changes
}

// changedByHand is what has changed since the last turn. Before the first, that is the drafts of others.
func (t *turn) changedByHand(ctx context.Context, now files) []change {
	return slices.DeleteFunc(t.compare(ctx, t.Files, now), func(c change) bool {
		_, known := t.Files[c.path]
		return !known && now[c.path].draft.Authors.Only(t.author())
	})
}

func shortPath(name string) string { return strings.TrimPrefix(name, git.MountPoint+"/") }

// wordDiff shows changes as git diff --word-diff=brief does.
func wordDiff(ctx context.Context, changes []change) string {
	var text strings.Builder
	for _, c := range changes {
		name, start := shortPath(c.path), text.Len()
		if c.what != "" {
			fmt.Fprintf(&text, "%s: %s\n", name, c.what)
		}
		if c.before != nil && c.after != nil && c.what != "deleted" && !passage.IsBinary(c.before) && !passage.IsBinary(c.after) {
			lines := linediff.Compare(ctx, c.before, c.after, linediff.Options{})
			_ = worddiff.Printer{Mode: worddiff.Brief}.Write(ctx, &text, name, lines) // A builder does not fail.
		}
		if text.Len() == start {
			fmt.Fprintf(&text, "%s: changed\n", name)
		}
	}
	return text.String()
}

// newlyUndone returns the files in which the last command has changed back what the person had changed.
func (t *turn) newlyUndone(ctx context.Context) (names []string) {
	if t.shell.Sources.Write() == source.WriteNone || len(t.byHand) == 0 {
		return nil
	}
	drafts, _ := draftsOf(ctx, t.shell.Sources) // The end of the turn reports an error.
	view := t.files(ctx)
	for _, c := range t.byHand[:min(len(t.byHand), maxToldFiles)] {
		text, err := readPage(view, c.path)
		if c.before == nil || c.after == nil || err != nil && !vfs.IsMissing(err) {
			continue
		}
		for _, d := range drafts {
			if err != nil && cmp.Or(d.from, "/") == c.path {
				text = c.after // It has only moved.
			}
		}
		undone := undoes(ctx, c, text)
		if undone && !t.undone[c.path] {
			names = append(names, c.path)
		}
		t.undone[c.path] = undone
	}
	return names
}

// undoes reports whether a text has some part of a change as it was before: its old lines are back, and its new ones gone.
func undoes(ctx context.Context, c change, text []byte) bool {
	count := func(text []byte) map[string]int {
		counts := map[string]int{}
		for line := range bytes.Lines(text) {
			counts[string(bytes.TrimSpace(line))]++
		}
		return counts
	}
	before, after, now := count(c.before), count(c.after), count(text)
	d, since := linediff.Compare(ctx, c.before, c.after, linediff.Options{}), linediff.Compare(ctx, c.after, text, linediff.Options{})
	return slices.ContainsFunc(d.Changes, func(part linediff.Change) (undone bool) {
		for line := range count(slices.Concat(d.Old.Lines(part.Old), []byte("\n"), d.New.Lines(part.New))) {
			if line != "" && before[line] != after[line] {
				if undone = now[line] == before[line]; !undone {
					return false
				}
			}
		}
		// Lines that were added, and are now worded otherwise, have been edited and not taken out.
		return undone && (part.Old.Start < part.Old.End || !slices.ContainsFunc(since.Changes, func(later linediff.Change) bool {
			return later.Old.Start < part.New.End && part.New.Start < later.Old.End && later.New.Start < later.New.End
		}))
	})
}
