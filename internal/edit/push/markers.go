package push

import (
	"bytes"
	"fmt"

	"github.com/spf13/afero"
)

// checkResolved refuses a text in which a pull's markers remain.
func checkResolved(base, text []byte) error {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !bytes.HasPrefix(line, []byte("<<<<<<<")) && !bytes.HasPrefix(line, []byte(">>>>>>>")) {
			continue
		}
		mark := bytes.TrimSpace(line)
		if whole := string(mark) + "\n"; (whole == markOurs || whole == markTheirs) && bytes.Count(text, mark) > bytes.Count(base, mark) {
			return fmt.Errorf("line %d: a conflict is not resolved; keep the text that you want and remove the markers", number)
		}
	}
	return nil
}

var errStillMarked = &Conflict{Reason: "changed at the source again; first resolve the conflict that is marked in it, and then pull"}

// reconcileMarked never merges into markers, which would then be read as text.
// A pull that was cut short may have written them for this very version.
func reconcileMarked(name string, base, marked, theirs []byte) ([]byte, error) {
	theirWay := Theirs.unmark(marked)
	if merged, err := MergeFile(name, base, theirWay, theirs); err == nil && (bytes.Equal(merged, theirWay) || samePage(name, merged, theirWay)) {
		return marked, ErrMarked
	}
	return nil, errStillMarked
}

// PickSide lets a pull's side win the conflicts that an earlier pull has marked in the changed files.
func (r *Repo) PickSide(changes []Change, pull Pull) (outcomes []Outcome, err error) {
	for _, c := range changes {
		if pull.Side == Neither || c.Content == "" || c.Base == "" || c.Lost || !pull.Wanted(c) {
			continue
		}
		c, text, err := r.Tree.Load(c)
		if err != nil {
			return outcomes, err
		}
		picked := pull.Side.unmark(text)
		if len(picked) == len(text) {
			continue
		}
		base, err := r.Tree.Before(c)
		if err == nil && bytes.Contains(base, []byte(markOurs)) {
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

// unmark keeps one side of each whole set of markers.
func (s Side) unmark(text []byte) (kept []byte) {
	marks := [...]string{markOurs, markBetween, markTheirs}
	var sides [len(marks)][]byte
	var pending []byte
	seen := 0
	for line := range bytes.Lines(text) {
		pending = append(pending, line...)
		if mark := string(bytes.TrimRight(line, "\r\n")) + "\n"; seen == 2 && mark == markBetween {
			return text // A line of the text looks like the divider.
		} else if mark == marks[seen] {
			seen++
		} else {
			sides[seen] = append(sides[seen], line...)
		}
		if seen == len(marks) {
			winner, _ := s.pick(sides[1], sides[2])
			kept = append(append(kept, sides[0]...), winner...)
			sides, pending, seen = [len(marks)][]byte{}, nil, 0
		}
	}
	return append(kept, pending...)
}
