package profile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"time"

	"lx/kb"
	"lx/kb/internal/pace"
	"lx/kb/publish"
)

func (w work) create() (result publish.Result, err error) {
	if err := w.need("create", "make a page"); err != nil {
		return result, err
	}
	to, err := w.destination(kb.Entry{})
	if err != nil {
		return result, err
	}
	vars, err := w.withText("create", createVariables(to), w.Data)
	if err == nil {
		err = w.rehearse(w.ctx, "create", vars)
	}
	if err != nil || w.Dry && w.Replaces != "" { // A dry run has not freed the name.
		return w.placed(to, to), err
	}
	earlier, err := w.recall()
	if err != nil {
		return result, err
	}
	made, sent, err := w.createOnce(to, vars, earlier)
	if err != nil || w.Dry {
		return w.placed(to, to), err
	}
	if made.page, err = w.identify(made.page); err != nil {
		return result, publish.Unfinished(err)
	}
	w.note("", made.page)
	return w.fill(made, to, sent)
}

// createOnce makes a page, unless an earlier try has. It returns the page, and the text that it was made with.
func (w work) createOnce(to page, vars variables, earlier *intent) (made version, sent []byte, err error) {
	trouble := publish.ErrBusy
	for range maxRounds {
		there, found, err := w.findCreated(to, earlier)
		switch {
		case err != nil:
			return made, nil, unfinishedIf(earlier != nil, err)
		case found && earlier != nil && (earlier.Progress.Done > 0 || publish.IsBlank(there.text) || alike(there.text, earlier.Sent)):
			return there, earlier.Sent, nil
		case found && alike(there.text, w.Data):
			return there, w.Data, nil
		case found:
			return made, nil, publish.ErrTaken
		case earlier != nil && earlier.Progress.Done > 0:
			return made, nil, cmp.Or(w.Journal.Drop(), fmt.Errorf("create: %s has taken the page, but the read step does not find it", w.Name()))
		case w.Dry:
			return made, nil, nil
		}
		earlier = &intent{Intent: publish.Intent{Base: w.Base, Progress: publish.Progress{At: time.Now()}}, Sent: w.Data, To: to.path}
		if err := w.Journal.Begin(earlier, true); err != nil {
			return made, nil, err
		}
		made.page, err = w.write(w.ctx, "create", to, vars)
		switch {
		case err == nil:
			earlier.Progress = publish.Progress{Entry: made.id, Done: 1, At: time.Now()}
			to = made.page
			if err := w.Journal.Advance(earlier.Progress, true); err != nil {
				return made, nil, err
			}
		case failedWith(err, broken, silent):
			trouble, earlier.Progress.At = publish.Unfinished(err), time.Now()
		case mayHaveWritten(err):
			return made, nil, publish.Unfinished(err)
		default:
			return made, nil, cmp.Or(w.Journal.Drop(), placeError(err))
		}
	}
	return made, nil, trouble
}

// placeError is the conflict that a refused create or move stands for.
func placeError(err error) error {
	if failedWith(err, exists, conflict) {
		return publish.ErrTaken
	} else if failedWith(err, gone) {
		return publish.ErrParentGone
	}
	return err
}

// findCreated looks for the page in a place. It waits for one that the server has confirmed,
// and for one that it may have made if a second try would make a twin.
func (w work) findCreated(to page, earlier *intent) (there version, found bool, err error) {
	for pause := 100 * time.Millisecond; ; pause *= 2 {
		if earlier != nil && earlier.Progress.Entry != "" {
			to.id = earlier.Progress.Entry
			there, err = w.read(w.ctx, to)
			found = err == nil
			if failedWith(err, gone) {
				err = nil
			}
		} else {
			if earlier != nil && w.profile.byParent {
				w.dropTree()
			}
			there, found, err = w.occupant(to)
		}
		if found || err != nil || earlier == nil || earlier.Progress.Done == 0 && !w.profile.byParent {
			return there, found, err
		}
		left := min(time.Until(earlier.Progress.At.Add(publish.LagWindow)), publish.LagWindow)
		if left <= 0 {
			return there, false, nil
		} else if err := pace.Sleep(w.ctx, min(pause, left)); err != nil {
			return there, false, err
		}
	}
}

// identify gives a new page the id that a listing will, if neither create nor read has said it.
func (w work) identify(p page) (page, error) {
	if p.id != "" {
		return p, nil
	}
	listed, withIDs := 0, false
	err := w.withTree(func(entries map[string]kb.Entry) {
		for _, e := range entries {
			if e.Kind != kb.Folder {
				listed, withIDs = listed+1, !kb.IsPathID(e.ID)
				return
			}
		}
	})
	if err != nil || listed > 0 && !withIDs {
		return p, err
	}
	w.dropTree()
	found, err := w.listedWhere(func(e kb.Entry) bool { return e.Kind != kb.Folder && pageOf(e).path == p.path })
	if len(found) > 0 {
		return pageOf(found[0]), nil
	}
	return p, cmp.Or(err, fmt.Errorf("create: %s has made the page, but the list step does not show it", w.Name()))
}

// fill brings a new page to the draft's text. A server may make only empty pages, and the draft may have changed since a crash.
func (w work) fill(made version, wanted page, sent []byte) (publish.Result, error) {
	result := w.placed(made.page, wanted)
	result.After, result.Adjusted = made.text, !bytes.Equal(made.text, sent)
	base := sent
	switch {
	case alike(made.text, sent):
	case publish.IsBlank(made.text):
		base = made.text
	case bytes.HasPrefix(tidied(sent), tidied(made.text)):
		return result, publish.Unfinished(fmt.Errorf("create: %s has kept only %d of %d bytes", w.Name(), len(made.text), len(sent)))
	default:
		result.Note = rewrittenNote
	}
	if bytes.Equal(base, w.Data) {
		return result, nil
	}
	err := w.need("update", "give a new page its text")
	var edited publish.Result
	if err == nil {
		edited, err = w.rewrite(made.page, base, nil, nil) // The journal stays that of the create.
	}
	if !edited.Idle {
		result.After, result.Adjusted = edited.After, edited.Adjusted
	}
	return result, unfinishedIf(err != nil, err)
}

var errNoPageBeside = errors.New("in this source a directory holds the children of the page of its name, so make that page too")

func (w work) createDir() (publish.Result, error) {
	to, err := w.destination(kb.Entry{})
	if err != nil {
		return publish.Result{}, err
	}
	wanted := w.entry(to)
	there, err := w.listedWhere(func(e kb.Entry) bool {
		return e.ParentID == wanted.ParentID && e.Name == wanted.Name && (e.Kind == kb.Folder || w.profile.byParent)
	})
	if err != nil {
		return publish.Result{}, err
	}
	if len(there) > 0 {
		to = pageOf(there[0])
		to.dir = true
	}
	result := w.placed(to, to)
	switch {
	case len(there) > 0:
		result.Idle, result.Implied = true, there[0].Kind != kb.Folder
	case !w.profile.Has("mkdir") && w.profile.byParent:
		return result, errNoPageBeside
	case !w.profile.Has("mkdir"):
		result.Idle, result.Implied = true, true
	case !w.Dry:
		return w.makeDir(to)
	}
	return result, nil
}

// makeDir needs no journal: the next try finds the directory in the listing.
func (w work) makeDir(to page) (publish.Result, error) {
	made, err := w.write(w.ctx, "mkdir", to, createVariables(to))
	if err == nil && w.profile.byParent && made.id == "" {
		err = fmt.Errorf("%s: mkdir needs an out that gives the folder's id", w.profile.File)
	}
	if err != nil {
		w.dropTree()
		return publish.Result{}, placeError(err)
	}
	w.note("", made)
	return w.placed(made, to), nil
}
