package repl

import (
	"context"
	"slices"
	"strings"

	"lx/commands"
	"lx/vfs"
)

// headings returns the ways to finish PAGE#ANCHOR, or the HEADING after a page. It has none for any other word.
func headings(ctx context.Context, sh Shell, t typing) (found []candidate, err error) {
	name := t.commandName()
	if t.isTarget || name != "section" && name != "cite" {
		return nil, nil
	}
	page := t.words[len(t.words)-1]
	hash := strings.LastIndexByte(t.word, '#')
	if hash > 0 {
		page = t.word[:hash]
	} else if name != "section" || page == name || strings.HasPrefix(page, "-") {
		return nil, nil
	}
	all, err := briefly(ctx, sh, func(view *vfs.View) ([]commands.Heading, error) { return commands.Headings(view, page), nil })
	for _, h := range all {
		if hash > 0 {
			found = append(found, candidate{text: page + "#" + h.Anchor, label: "#" + h.Anchor})
		} else {
			found = append(found, candidate{text: h.Name, label: h.Name})
		}
	}
	return matching(slices.Compact(found), t.word), err
}
