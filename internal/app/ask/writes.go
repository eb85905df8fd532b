package ask

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"lx/internal/app/source"
)

// watchWrites is called before a command, and its result after. That notes the paths which the command has
// changed. If the command has undone a change by hand, it is taken back, and the result says so to the model.
func (t *turn) watchWrites() (settle func() (remark string)) {
	if t.shell.Sources.Write() == source.WriteNone {
		return func() string { return "" }
	}
	before, _ := t.drafts(t.lasting) // The end of the turn reports an error.
	saved := t.checkpoint(t.saved)
	t.keepEditsSince(t.left, before, saved)
	t.saved = saved
	t.own.take()
	return func() (remark string) {
		after, err := t.drafts(t.lasting)
		if err != nil {
			return ""
		}
		own := t.own.take()
		if names := t.undoneBetween(t.lasting, before, after, own); len(names) > 0 {
			noted := t.refused
			remark = "this command would undo what the person changed by hand in " + someNames(names) + ", so none of its changes to /kb was kept; leave their change as it is, or tell them to undo it themselves"
			if err := saved.restore(own); err != nil {
				noted = t.undone
				remark = fmt.Sprintf("this has undone what the person changed by hand in %s, and cannot be taken back (%v); put that back ('git reflog' has what was removed)", someNames(names), err)
			}
			for _, name := range names {
				noted[name] = true
			}
			after, _ = t.drafts(t.lasting)
		}
		t.noteWrites(before, after)
		return remark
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

// someNames lists the first few, since one command can reach thousands of files.
func someNames(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
