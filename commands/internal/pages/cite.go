package pages

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"strings"

	"lx/commands/command"
	"lx/commands/option"
	"lx/internal/search/link"
	"lx/internal/search/passage"
	"lx/vfs"
)

type cite struct {
	markdown bool
	noted    bool
}

func (t *cite) Flags(set *option.Set) {
	set.Bool(&t.markdown, "-m, --markdown", "print [TITLE](URL)")
}

func (t *cite) Run(_ context.Context, c *command.Call) error {
	if len(c.Args) == 0 && !c.StdinPiped {
		return command.Usagef("missing operand")
	}
	for _, operand := range c.Args {
		t.one(c, operand)
	}
	if len(c.Args) > 0 {
		return nil
	}
	for in := range c.Inputs(nil) {
		for line := range in.Lines('\n') {
			if operand := strings.TrimRight(strings.TrimPrefix(string(line), byteOrderMark), "\r\n"); operand != "" {
				t.one(c, operand)
			}
		}
	}
	return nil
}

func (t *cite) one(c *command.Call, operand string) {
	answer, err := t.answer(c, operand)
	if err != nil {
		c.Failf("%s: %v", operand, err)
		return
	}
	c.Out.Println(answer)
}

func (t *cite) answer(c *command.Call, operand string) (string, error) {
	if isAddress(operand) {
		return pathOf(c.FS, operand)
	}
	at := placeOf(c.FS, operand)
	name := at.path
	if _, err := c.FS.Stat(name); vfs.IsMissing(err) && link.LooksLikeID(operand) {
		return pathOf(c.FS, operand)
	} else if err != nil {
		return "", err
	}
	address, err := c.FS.URL(name)
	var anchor, heading string
	if !at.isWholePage() && (err == nil || t.markdown) {
		anchor, heading = citedSection(c.FS, at)
	}
	if err == nil && anchor != "" && !strings.Contains(address, "#") {
		address += "#" + link.EscapeAnchor(anchor)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		if address, err = at.absolute(c.FS), nil; !t.noted {
			c.Note("no web address is known for %s, so its path stands for one", command.QuoteIfNeeded(name))
		}
		t.noted = true
	}
	if err != nil || !t.markdown {
		return address, err
	}
	title := passage.Stem(c.FS.Abs(name))
	if record, err := c.FS.Record(name); err == nil && record.Title != "" {
		title = record.Title
	}
	if heading != "" {
		title += trailSeparator + heading
	}
	title = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "<", `\<`, "`", "\\`").Replace(oneLine(title))
	return "[" + title + "](" + strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29").Replace(address) + ")", nil
}

// citedSection returns the anchor and the heading of the section that holds a place. Both are
// empty under the page's title. An anchor that no heading has is kept, as something else may have it.
func citedSection(view *vfs.View, at place) (anchor, heading string) {
	// A page that cannot be read still has an address.
	text, _ := (&file{path: at.path}).read(view.As(vfs.Role{Direct: true}), new(bytes.Buffer))
	text = passage.Clean(text)
	headings, found := passage.Headings(at.path, text), -1
	if at.anchor != "" {
		found = append(anchoredAt(headings, at.anchor, false), -1)[0]
	}
	for i, h := range headings {
		if h.Line <= at.line && at.line <= lastLine(text, h) && (i > 0 || h.Level > 1) {
			found = i
		}
	}
	for i, slug := range slugs(headings) {
		if i == found {
			return cmp.Or(headings[i].ID, slug), passage.WithoutTags(passage.WithoutID(headings[i]))
		}
	}
	return at.anchor, ""
}
