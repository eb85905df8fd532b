package profile

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"lx/kb"
	"lx/kb/contract"
	"lx/kb/internal/pace"
	"lx/kb/publish"
)

// scratch is the page that a check makes, changes and deletes.
type scratch struct {
	*checker
	page page
	word string
	text []byte
}

// scratchText has what servers have been seen to spoil: front matter, quotes, Chinese, and length.
func scratchText(word string) []byte {
	text := fmt.Appendf(nil, "---\nzip: 01234 # kept\n---\n\nState: first\n\n%s was made by 'lx source check', and can be deleted.\n\n", word)
	text = append(text, "部署 \"指南\" \\n 100% a+b & c\n\n"...)
	for i := range 1200 {
		text = fmt.Appendf(text, "Line %d makes the page long enough for a server to cut it short.\n", i)
	}
	return text
}

// eventually repeats a look for as long as a server may take to show a write.
func (c *checker) eventually(look func() error) error {
	for started := time.Now(); ; {
		err := look()
		_, isFault := errors.AsType[*fault](err)
		if err == nil || isFault || time.Since(started) > publish.LagWindow || pace.Sleep(c.ctx, 500*time.Millisecond) != nil {
			return err
		}
	}
}

// freePlace is one that no page has.
func (c *checker) freePlace() (place page, err error) {
	place = page{space: c.space.ID, name: "Lxcheck" + strings.ToLower(rand.Text()[:8])}
	if !c.profile.byParent {
		if c.profile.extension == "" {
			place.name += ".md"
		}
		place.path = path.Join(c.options.Under, place.name)
	} else if c.options.Under != "" {
		i := slices.IndexFunc(c.survey.Entries, func(e kb.Entry) bool { return e.Name == c.options.Under })
		if i < 0 {
			return place, fmt.Errorf("no page is named %q", c.options.Under)
		}
		place.parent = pageOf(c.survey.Entries[i]).id
	}
	return place, nil
}

func (c *checker) tryWrites() {
	place, err := c.freePlace()
	if !c.passed("create", err) {
		return
	}
	s := &scratch{checker: c, page: place, word: "lxword" + strings.ToLower(rand.Text()[:10])}
	s.text = scratchText(s.word)
	// A push looks at a place before it fills it.
	if !c.profile.byParent && !c.passed("read", explainGone(contract.Missing(c.ctx, c.Server, c.entry(place)))) {
		return
	}
	vars, err := c.withText("create", createVariables(place), s.text)
	if err == nil {
		s.page, err = c.write(c.ctx, "create", place, vars)
	}
	if !c.passed("create", err) {
		return
	}
	defer s.delete()
	if s.isListed("create") && s.fill() && s.showsText("create") {
		c.say("create", Sound, "%q has the text that it was sent", s.page.name)
		c.runContract(contract.Sample{Page: c.entry(s.page), Word: s.word})
		s.update()
		s.move()
	}
}

func explainGone(err error) error {
	if err != nil {
		return fmt.Errorf("%w; with only $path set, fail must give \"gone\" for it", err)
	}
	return nil
}

// isListed finds the page in its place, and takes what the listing says of it.
func (s *scratch) isListed(step string) bool {
	return s.passed(step, s.eventually(func() error {
		listed, err := s.listedAt(s.page)
		switch {
		case err != nil:
			return err
		case listed == nil:
			return fmt.Errorf("the list step does not show %q afterwards", cmp.Or(s.page.path, s.page.name))
		case s.page.id != "" && s.page.id != listed.id:
			return &fault{fmt.Sprintf("the page's id was %q, and is listed as %q; give one that can change as ref, not id", s.page.id, listed.id)}
		}
		s.page = *listed
		return nil
	}))
}

func (s *scratch) listedAt(place page) (found *page, err error) {
	if s.survey, err = contract.Walk(s.ctx, s.Backend(), []kb.Space{s.space}); err != nil {
		return nil, err
	}
	for _, e := range s.survey.Entries {
		if p := pageOf(e); s.isAt(p, place) {
			return &p, nil
		}
	}
	return nil, nil
}

// fill gives the page its text, if the server makes only empty pages.
func (s *scratch) fill() bool {
	live, err := s.read(s.ctx, s.page)
	if err == nil && publish.IsBlank(live.text) && s.profile.Has("update") {
		return s.passed("update", s.send(live, s.text))
	}
	return s.passed("read", err)
}

func (s *scratch) send(over version, text []byte) error {
	vars, err := s.updateVariables(over, text)
	if err == nil {
		_, err = s.write(s.ctx, "update", over.page, vars)
	}
	return err
}

// showsText reads the page back.
func (s *scratch) showsText(step string) bool {
	live, err := s.read(s.ctx, s.page)
	switch {
	case !s.passed("read", err):
		return false
	case alike(live.text, s.text):
		return true
	case bytes.HasPrefix(tidied(s.text), tidied(live.text)) && len(live.text) > 0:
		s.say("read", Wrong, "it gives only %d of the page's %d bytes; it needs next or cut, unless %s has cut the page", len(live.text), len(s.text), step)
		return false
	}
	at := 0
	for at < min(len(live.text), len(s.text)) && live.text[at] == s.text[at] {
		at++
	}
	difference := fmt.Sprintf("from byte %d the page reads %.30q, and not %.30q", at, live.text[at:], s.text[at:])
	if s.profile.rewrites && bytes.Contains(live.text, []byte(s.word)) && len(live.text) > len(s.text)*9/10 {
		s.say(step, Limited, "%s", difference)
		s.text = live.text
		return true
	}
	s.say(step, Wrong, "%s; if neither %s nor read is at fault, but the server, say 'rewrites: true'", difference, step)
	return false
}

func (s *scratch) update() {
	if !s.profile.Has("update") {
		return
	}
	stale, err := s.read(s.ctx, s.page)
	if !s.passed("read", err) {
		return
	}
	state := func(word string) []byte { return bytes.Replace(stale.text, []byte("first"), []byte(word), 1) }
	started := time.Now()
	s.text = state("second")
	if !s.passed("update", s.send(stale, s.text)) || !s.showsText("update") {
		return
	}
	s.changes(started)
	switch err := s.send(stale, state("third")); {
	case failedWith(err, conflict):
		s.say("update", Sound, "it refuses a write over a change that was not seen")
	case err != nil:
		s.say("update", Wrong, "a write over a change that was not seen must fail with \"conflict\", but gives: %v", err)
	case s.profile.uses("update", "$rev"):
		s.text = state("third")
		s.say("update", Wrong, "it was given an old $rev, and wrote all the same")
	default:
		s.text = state("third")
		s.say("update", Limited, "it has no condition, so an edit that is saved between lx's read and its write is lost")
	}
}

func (s *scratch) changes(since time.Time) {
	if s.profile.Has("changes") && s.passed("changes", s.eventually(func() error {
		changes, err := feed{s.Server}.Changes(s.ctx, s.space.ID, since.Add(-time.Minute))
		if err == nil && !changes.Overflow && !slices.ContainsFunc(changes.Edited, func(e kb.Entry) bool { return e.ID == s.entry(s.page).ID }) {
			return errors.New("it does not tell of the scratch page's edit")
		}
		return err
	})) {
		s.say("changes", Sound, "it tells of the scratch page")
	}
}

func (s *scratch) move() {
	if !s.profile.Has("move") {
		return
	}
	from := s.page
	to, err := s.freePlace()
	to.id = from.id
	var vars variables
	if err == nil {
		vars, err = s.withLiveText(s.ctx, from, moveVariables(from, to))
	}
	if err == nil {
		to, err = s.write(s.ctx, "move", to, vars)
	}
	if !s.passed("move", err) {
		return
	}
	s.page = to
	if s.isListed("move") && s.showsText("move") && s.isUnlisted("move", from) {
		s.say("move", Sound, "the page is renamed, with its text")
	}
}

func (s *scratch) isUnlisted(step string, place page) bool {
	return s.passed(step, s.eventually(func() error {
		listed, err := s.listedAt(place)
		if listed != nil {
			return fmt.Errorf("the list step still shows %q afterwards", cmp.Or(place.path, place.name))
		}
		return err
	}))
}

// delete also runs after a check that was interrupted.
func (s *scratch) delete() {
	ctx, stop := context.WithTimeout(context.WithoutCancel(s.ctx), callTimeout)
	defer stop()
	s.ctx = ctx
	name := cmp.Or(s.page.path, s.page.name)
	if !s.profile.Has("delete") {
		s.say("delete", Limited, "there is no such step, so remove %q yourself", name)
		return
	}
	live, _ := s.read(ctx, s.page) // A profile whose read is wrong may still delete.
	if _, err := s.write(ctx, "delete", s.page, s.page.variables().with(variables{"rev": live.rev})); err != nil {
		s.say("delete", Wrong, "%v; remove %q yourself", err, name)
	} else if s.isUnlisted("delete", s.page) && s.passed("read", contract.Missing(ctx, s.Server, s.entry(s.page))) {
		s.say("delete", Sound, "the scratch page is gone")
	}
}
