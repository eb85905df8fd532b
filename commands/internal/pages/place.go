package pages

import (
	"errors"
	"strconv"
	"strings"

	"lx/vfs"
)

// place is a page, and perhaps a line or an anchor in it.
type place struct {
	path, anchor string
	line         int
}

// placeOf reads an operand as other commands print it: PATH:LINE, PATH:FIRST-LAST
// or PATH#ANCHOR, unless a file has that whole name, or a page's web address.
func placeOf(view *vfs.View, operand string) place {
	at := place{path: operand}
	if !strings.ContainsAny(operand, ":#") || exists(view, operand) {
		return at
	}
	if strings.Contains(operand, "://") {
		return place{path: pathOrAddress(view, operand)}
	}
	trimmed := strings.TrimSuffix(operand, ":")
	if colon := strings.LastIndexByte(trimmed, ':'); colon > 0 {
		first, _, _ := strings.Cut(trimmed[colon+1:], "-")
		if line, err := strconv.Atoi(first); err == nil && line > 0 && strings.Trim(trimmed[colon+1:], "0123456789-") == "" {
			return place{path: trimmed[:colon], line: line}
		}
	}
	if hash := strings.LastIndexByte(operand, '#'); hash > 0 && (isMarkdown(operand[:hash]) || exists(view, operand[:hash])) {
		at.path, at.anchor = operand[:hash], unescapePath(operand[hash+1:])
	}
	return at
}

func (p place) isWholePage() bool { return p.line == 0 && p.anchor == "" }

func exists(view *vfs.View, name string) bool {
	_, err := view.Stat(name)
	return err == nil
}

// pathOrAddress turns the web address of a page into its path, and returns anything else as it is.
func pathOrAddress(view *vfs.View, operand string) string {
	if strings.Contains(operand, "://") {
		if name, err := pathOf(view, operand); err == nil {
			return relative(view, name)
		}
	}
	return operand
}

func pathOf(view *vfs.View, ref string) (string, error) {
	name, err := view.Resolve(ref)
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		err = errors.New("not an address or id of what is mounted")
	case vfs.IsMissing(err):
		err = errors.New("there is no such entry")
	}
	return name, err
}
