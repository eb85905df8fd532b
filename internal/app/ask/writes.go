package ask

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"lx/internal/app/source"
	"lx/internal/base/linediff"
	"lx/vfs"
)

// watchWrites is called before a command, and its result after. That notes the
// paths which the command has changed, and returns those where it has undone another's change.
func (t *turn) watchWrites() (undone func() []string) {
	if t.shell.Sources.Write() == source.WriteNone {
		return func() []string { return nil }
	}
	before, _ := t.drafts(t.lasting) // The end of the turn reports an error.
	return func() (names []string) {
		after, err := t.drafts(t.lasting)
		if err != nil {
			return nil
		}
		was, kept, movedFrom := maps.Clone(t.undone), map[string]bool{}, map[string]bool{}
		for name, d := range after {
			kept[d.ID], movedFrom[d.from] = !d.Deleted, true
			if old, had := before[name]; (!had || old.mark() != d.mark()) && slices.Contains(d.Authors.List(), t.author()) {
				t.touched[name] = true
			}
		}
		for name, d := range before {
			stillKept, remains := kept[d.ID]
			if _, there := after[name]; !there {
				t.touched[name], movedFrom[name] = true, remains
			}
			if t.touched[name] && !d.Authors.Only(t.author()) && (!remains || !stillKept && !d.Deleted) {
				t.undone[name] = true
			}
		}
		view := t.files(t.lasting)
		for _, c := range t.byHand[:min(len(t.byHand), maxToldFiles)] {
			if !t.touched[c.path] || c.before == nil || c.after == nil || atOrAbove(movedFrom, c.path) {
				continue
			} else if text, err := readPage(view, c.path); err == nil || vfs.IsMissing(err) {
				t.undone[c.path] = undoes(t.lasting, c, text) || t.undone[c.path] && !was[c.path]
			}
		}
		return slices.DeleteFunc(t.stillUndone(), func(name string) bool { return was[name] })
	}
}

func (t *turn) stillUndone() []string {
	names := slices.AppendSeq([]string{}, maps.Keys(t.undone))
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return !t.undone[name] })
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

// finish shows what the model has changed, and remembers the files as it leaves them.
func (t *turn) finish(ctx context.Context, before files) error {
	after, err := t.look(ctx, before, t.named)
	if err != nil {
		return fmt.Errorf("the drafts cannot be listed: %w", err)
	}
	var own []change
	for _, c := range t.compare(ctx, before, after) {
		if atOrAbove(t.touched, c.path) {
			own = append(own, c)
		} else if earlier, known := before[c.path]; known {
			after[c.path] = earlier // Someone has changed it meanwhile, which the next turn must tell.
		} else {
			delete(after, c.path)
		}
	}
	t.Files = after
	if t.shell.Sources.Write() == source.WriteDraft {
		diff := Diff{Files: []string{}, Text: wordDiff(ctx, own), Undone: slices.DeleteFunc(t.stillUndone(), func(name string) bool { return before[name].same(after[name]) })}
		for _, c := range own {
			diff.Files = append(diff.Files, c.path)
		}
		t.Emit(diff)
	}
	return nil
}
