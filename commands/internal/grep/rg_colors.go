package grep

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// rgColors is the state of --colors.
type rgColors struct{ path, line, column, match textStyle }

// palette is the colours of rg's output. Its zero value has none.
type palette struct{ path, line, column, match color }

type textStyle struct {
	foreground, background           string
	bold, italic, underline, intense bool
}

func defaultRgColors() rgColors {
	return rgColors{path: textStyle{foreground: "magenta"}, line: textStyle{foreground: "green"}, match: textStyle{foreground: "red", bold: true}}
}

func (c *rgColors) palette() palette {
	return palette{c.path.color(), c.line.color(), c.column.color(), c.match.color()}
}

func (c *rgColors) set(spec string) error {
	target, setting, _ := strings.Cut(strings.ToLower(spec), ":")
	kind, value, _ := strings.Cut(setting, ":")
	style := map[string]*textStyle{"path": &c.path, "line": &c.line, "column": &c.column, "match": &c.match}[target]
	invalid := fmt.Errorf("invalid color spec format: '%s'. Valid format is '(path|line|column|match):(fg|bg|style):(value)'", spec)
	switch {
	case style == nil:
		return invalid
	case kind == "none":
		*style = textStyle{}
	case kind == "fg" && colorCode(value, 3, false) != "":
		style.foreground = value
	case kind == "bg" && colorCode(value, 4, false) != "":
		style.background = value
	default:
		name, off := strings.CutPrefix(value, "no")
		attribute := map[string]*bool{"bold": &style.bold, "italic": &style.italic, "underline": &style.underline, "intense": &style.intense}[name]
		if kind != "style" || attribute == nil {
			return invalid
		}
		*attribute = !off
	}
	return nil
}

func (t textStyle) color() color {
	const reset = "\x1b[0m"
	on := reset
	for i, set := range [...]bool{1: t.bold, 3: t.italic, 4: t.underline} {
		if set {
			on += "\x1b[" + strconv.Itoa(i) + "m"
		}
	}
	return color{on + colorCode(t.foreground, 3, t.intense) + colorCode(t.background, 4, t.intense), reset}
}

// colorCode returns the sequence for a name, a number or "r,g,b", or "". Layer 3 is the text and 4 its ground.
func colorCode(name string, layer int, intense bool) string {
	if n := slices.Index([]string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}, name); n >= 0 {
		if !intense {
			return fmt.Sprintf("\x1b[%d%dm", layer, n)
		}
		name = strconv.Itoa(n + 8)
	}
	parts := strings.Split(name, ",")
	for i, part := range parts {
		n, err := strconv.ParseUint(part, 0, 8)
		if err != nil {
			return ""
		}
		parts[i] = strconv.FormatUint(n, 10)
	}
	switch len(parts) {
	case 1:
		return fmt.Sprintf("\x1b[%d8;5;%sm", layer, parts[0])
	case 3:
		return fmt.Sprintf("\x1b[%d8;2;%sm", layer, strings.Join(parts, ";"))
	}
	return ""
}
