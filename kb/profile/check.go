package profile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"lx/internal/base/plural"
	"lx/kb"
	"lx/kb/contract"
)

// Level says how a step has fared in a check.
type Level string

// The levels.
const (
	Sound Level = "ok"
	// Limited is a step that works, with a limit that its user should know of.
	Limited Level = "note"
	Wrong   Level = "wrong"
)

// Finding is one thing that a check has found out about a step.
type Finding struct {
	Step  string
	Level Level
	Text  string
}

// CheckOptions says where a check may write.
type CheckOptions struct {
	// Space is the space to use. Empty means the first.
	Space string
	// Under is the path or name of the folder or page that holds the scratch page. Empty means the top.
	Under string
	// ReadOnly makes no scratch page.
	ReadOnly bool
}

// checker is one run of Check.
type checker struct {
	*Server
	ctx     context.Context
	options CheckOptions
	report  func(Finding)
	space   kb.Space
	survey  *contract.Survey
}

// Check tries each step of the profile on its server, and reports as it goes. It runs
// the checks that every back end must pass, and writes only to a scratch page of its own.
func (s *Server) Check(ctx context.Context, options CheckOptions, report func(Finding)) {
	c := &checker{Server: s, ctx: ctx, options: options, report: report}
	if !c.connect() {
		return
	}
	pages := slices.DeleteFunc(slices.Clone(c.survey.Entries), func(e kb.Entry) bool { return e.Kind != kb.Page })
	c.describeListing(pages)
	if len(pages) > 0 && !c.readSome(pages[:min(len(pages), 3)]) {
		return
	}
	switch {
	case s.profile.Has("create") && !options.ReadOnly:
		c.tryWrites()
	case len(pages) == 0:
		c.say("read", Limited, "not tried, since there is no page")
	default:
		c.runContract(contract.Sample{Page: pages[0]})
		if s.profile.Writes() {
			c.say("create", Limited, "no scratch page is made, so no step that writes is tried")
		}
	}
}

func (c *checker) say(step string, level Level, format string, args ...any) {
	if c.ctx.Err() == nil {
		c.report(Finding{step, level, fmt.Sprintf(format, args...)})
	}
}

// passed reports an error as a step's fault.
func (c *checker) passed(step string, err error) bool {
	if err != nil {
		c.say(step, Wrong, "%v", err)
	}
	return err == nil
}

func (c *checker) connect() bool {
	session, err := c.loggedIn(c.ctx, nil)
	if !c.passed("login", err) {
		return false
	} else if session != nil {
		c.say("login", Sound, "it is accepted")
	}
	user, err := c.Identity(c.ctx)
	if !c.passed("whoami", err) {
		return false
	} else if user == Anyone {
		c.say("whoami", Limited, "nobody is named, so another token has other drafts and another cache")
	} else {
		c.say("whoami", Sound, "the user is named")
	}
	if c.options.Space != "" {
		c.space, err = c.Space(c.ctx, c.options.Space)
	} else if spaces, failure := c.Spaces(c.ctx); len(spaces) > 0 {
		c.space = spaces[0]
	} else {
		err = cmp.Or(failure, errors.New("there is no space"))
	}
	if !c.passed("spaces", err) {
		return false
	} else if c.profile.Has("spaces") {
		c.say("spaces", Sound, "the check uses %q", c.space.Name)
	}
	return c.relist()
}

func (c *checker) relist() bool {
	survey, err := contract.Walk(c.ctx, c.Backend(), []kb.Space{c.space})
	if err == nil {
		c.survey = survey
	}
	return c.passed("list", err)
}

func (c *checker) describeListing(pages []kb.Entry) {
	c.say("list", Sound, "%s", plural.Count(len(pages), "page", "pages"))
	if len(pages) > 0 && pages[0].EditedAt.IsZero() {
		c.say("list", Limited, "it gives no edited, so every page is read again once it is older than --max-age")
	}
}

// readSome reads pages one by one, and then together.
func (c *checker) readSome(entries []kb.Entry) bool {
	var pages []page
	alone := map[string][]byte{}
	for _, e := range entries {
		found, err := c.read(c.ctx, pageOf(e))
		if !c.passed("read", err) {
			return false
		}
		pages, alone[e.ID] = append(pages, pageOf(e)), found.text
	}
	c.say("read", Sound, "%q has %d bytes", entries[0].Name, len(alone[entries[0].ID]))
	if !c.profile.Has("batch") {
		return true
	}
	together, err := c.readBatch(c.ctx, pages)
	for _, e := range entries {
		if text, ok := together[e.ID]; err == nil && (!ok || !bytes.Equal(text, alone[e.ID])) {
			err = fmt.Errorf("it does not give %q the text that read does", e.Name)
		}
	}
	if c.passed("batch", err) {
		c.say("batch", Sound, "it agrees with read")
	}
	return true
}

// runContract runs the checks that every back end must pass, and names each by its step.
func (c *checker) runContract(sample contract.Sample) {
	steps := map[string]string{"identity": "whoami", "spaces": "spaces", "feed": "changes", "searcher": "search"}
	for _, check := range c.survey.Checks(sample) {
		step := cmp.Or(steps[check.Name], "read")
		run := func() error { return check.Run(c.ctx) }
		if step != "search" {
			c.passed(step, run())
		} else if c.passed(step, c.eventually(run)) {
			c.say(step, Sound, "it finds the scratch page")
		}
	}
}
