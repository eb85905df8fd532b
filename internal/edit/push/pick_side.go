package push

import (
	"github.com/spf13/afero"

	"lx/kb/merge"
)

// PickSide lets a pull's side win the conflicts that an earlier pull has marked in the changed files.
func (r *Repo) PickSide(changes []Change, pull Pull) (outcomes []Outcome, err error) {
	for _, c := range changes {
		if pull.Side == merge.Neither || c.Content == "" || c.Base == "" || c.Lost || !pull.Wanted(c) {
			continue
		}
		c, text, err := r.Tree.Load(c)
		if err != nil {
			return outcomes, err
		}
		picked := pull.Side.Unmark(text)
		if len(picked) == len(text) {
			continue
		}
		base, err := r.Tree.Before(c)
		if err == nil && merge.HasMarkers(base) {
			continue // The source's text has such lines too, and we cannot tell them from ours.
		} else if err == nil && !pull.Wanted(c) {
			err = ErrJoined
		} else if err == nil {
			err = pull.Keep(c)
		}
		if err == nil {
			err = afero.WriteFile(r.Tree.Files(), c.Path, picked, 0o644)
		}
		outcomes = append(outcomes, c.Outcome(Merge, err))
	}
	return outcomes, nil
}
