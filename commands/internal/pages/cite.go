package pages

import (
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
	title = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "<", `\<`, "`", "\\`").Replace(oneLine(title))
	return "[" + title + "](" + strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29").Replace(address) + ")", nil
}
