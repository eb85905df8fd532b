package ask

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"lx/internal/app/source"
)

// watchWrites is called before a command, and its result after. That notes the paths which the command has
// changed. If the command has undone a change by hand, it is taken back, and the result says so to the model.
func (t *turn) watchWrites() (settle func() (remarks []string)) {
	if t.shell.Sources.Write() == source.WriteNone {
		return func() []string { return nil }
	}
	before, _ := t.drafts(t.lasting) // The end of the turn reports an error.
	saved := t.checkpoint(t.saved)
	t.keepEditsSince(t.left, before, saved)
	t.saved = saved
	return func() (remarks []string) {
		after, err := t.drafts(t.lasting)
		if err != nil {
			return nil
		}
		if names := t.undoneBetween(t.lasting, before, after); len(names) > 0 {
			failure := saved.restore(t.author())
			for _, name := range names {
				if failure == nil {
					t.refused[name] = true
					remarks = append(remarks, "this command would undo what the person changed by hand in "+name+", so none of its changes to /kb was kept; leave their change as it is, or tell them to undo it themselves")
				} else {
					t.undone[name] = true
					remarks = append(remarks, fmt.Sprintf("this has undone what the person changed by hand in %s, and cannot be taken back (%v); put that back ('git reflog' has what was removed)", name, failure))
				}
			}
			after, _ = t.drafts(t.lasting)
		}
		t.noteWrites(before, after)
		return remarks
	}
}

func (t *turn) noteWrites(before, after map[string]placedDraft) {
	for name, d := range after {
		if old, had := before[name]; (!had || old.mark() != d.mark()) && slices.Contains(d.Authors.List(), t.author()) {
			t.touched[name] = true
		}
	}
	for name := range before {
		if _, there := after[name]; !there {
			t.touched[name] = true
		}
	}
	moved := movesOf(before, after)
	for i, edit := range t.kept {
		t.kept[i].Path = moved.follow(edit.Path)
	}
	t.left, t.saved = after, t.checkpoint(t.saved)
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
	t.Files, t.Edits = after, latestEdits(t.kept)
	if t.shell.Sources.Write() == source.WriteDraft {
		diff := Diff{Files: []string{}, Text: wordDiff(ctx, own), Refused: sortedNames(t.refused), Undone: sortedNames(t.undone)}
		for _, c := range own {
			diff.Files = append(diff.Files, c.path)
		}
		t.Emit(diff)
	}
	return nil
}

// sortedNames is never nil, so that JSON has a list.
func sortedNames(set map[string]bool) []string {
	return append([]string{}, slices.Sorted(maps.Keys(set))...)
}
