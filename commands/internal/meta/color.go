package meta

import (
	"io/fs"
	"strings"

	"lx/commands/command"
)

const defaultColors = "di=01;34:ln=01;36:pi=33:so=01;35:bd=01;33:cd=01;33:ex=01;32:"

// Palette colours file names. The nil Palette leaves them plain.
type Palette map[string]string

// NewPalette reads LS_COLORS over GNU's defaults.
func NewPalette(c *command.Call) Palette {
	palette := Palette{}
	for rule := range strings.SplitSeq(defaultColors+c.Getenv("LS_COLORS"), ":") {
		if key, color, ok := strings.Cut(rule, "="); ok && strings.Trim(color, "0123456789;") == "" {
			palette[strings.ToLower(key)] = color
		}
	}
	return palette
}

// Paint colours text, which shows a file of that name and mode.
func (p Palette) Paint(text, name string, mode fs.FileMode) string {
	if p == nil {
		return text
	}
	color := p[KindOf(mode).color]
	if isProgram(mode) {
		color = p["ex"]
	} else if dot := strings.LastIndexByte(name, '.'); dot >= 0 && mode.IsRegular() {
		if byExtension, ok := p["*"+strings.ToLower(name[dot:])]; ok {
			color = byExtension
		}
	}
	if color == "" {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}
