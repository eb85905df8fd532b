package git

import (
	"slices"

	"lx/internal/base/plural"
	"lx/internal/edit/push"
	"lx/vfs/draft"
)

// This file is about what a worktree only guesses to be moves. See [push.Change.Guessed].

func isGuess(c push.Change) bool { return c.Guessed }

func isGuessedMove(c push.Change) bool { return c.Guessed && !c.IsNew() && c.Placed() }

// noteGuesses says how many changes wait, and what the verb does about them.
func (r *run) noteGuesses(changes []push.Change, spec pathspec, fate string) {
	waiting := matching(changes, spec, isGuess)
	if len(waiting) == 0 {
		return
	}
	example := waiting[max(0, slices.IndexFunc(waiting, isGuessedMove))]
	r.Note("%s %s: %s may be a move; 'git add' of the new name says that it is, and 'git status' lists them",
		plural.Count(len(waiting), "change", "changes"), fate, r.bothNames(example))
}

func (s *span) bothNames(c push.Change) string {
	if c.IsNew() || !c.Placed() {
		return s.shown(c.Path, c.Dir)
	}
	return s.shown(c.OldPath, c.Dir) + " -> " + s.shown(c.Path, c.Dir)
}

func (r *run) bothNames(c push.Change) string { return r.span.bothNames(r.lifted(c)[0]) }

// asDeletion is the other reading of a guessed move: the file is gone, and its look-alike is new.
func asDeletion(c push.Change) push.Change {
	c.Path, c.Place, c.Content, c.Deleted, c.Guessed = c.OldPath, draft.Place{}, "", true, false
	return c
}

// halves returns guesses as git's short form has them: a deletion that is not added, and an untracked file.
func halves(waiting []push.Change) (tracked, untracked []push.Change) {
	for _, c := range waiting {
		if isGuessedMove(c) {
			tracked, untracked = append(tracked, asDeletion(c)), append(untracked, c)
		} else {
			c.Guessed = false
			tracked = append(tracked, c)
		}
	}
	return tracked, untracked
}

// confirmDeletions says of the files that were at some paths that they are deleted, whatever looks like them.
func (r *run) confirmDeletions(spec pathspec) error {
	// What is in a directory is guessed at anew once that counts as deleted.
	for done := map[string]bool{}; ; {
		changes, err := r.Tree.Changes()
		if err != nil {
			return err
		}
		var deletions []push.Change
		for _, c := range changes {
			if (c.Deleted || isGuessedMove(c)) && spec.picks(c.OldPath) && !done[c.ID] {
				deletions, done[c.ID] = append(deletions, asDeletion(c)), true
			}
		}
		if len(deletions) == 0 {
			return nil
		}
		if err := r.Tree.Mark(deletions, true); err != nil {
			return err
		}
	}
}
