// Package skills keeps instructions for agents, in the Agent Skills format: a
// directory with a SKILL.md whose front matter has a name and a description.
//
// A [Library] holds the skills that lx offers, at /skills and as MCP prompts.
// A [Target] is a place where another program looks for the skill that teaches lx.
package skills

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"lx/internal/base/screen"
	"lx/mdx"
)

// fileName is the file that makes a directory a skill.
const fileName = "SKILL.md"

const (
	maxName        = 64
	maxDescription = 1024
)

// Origin says who made a skill. The values are stored.
type Origin string

// The origins.
const (
	BuiltIn Origin = "built-in"
	User    Origin = "user"
	Agent   Origin = "agent"
)

// State says whether agents see a skill. The values are stored.
type State string

// The states. Only approval ends Pending.
const (
	Enabled  State = "enabled"
	Disabled State = "disabled"
	Pending  State = "pending"
)

// Skill is one skill of a Library.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Origin      Origin `json:"origin"`
	State       State  `json:"state"`
	// Problem says why a stored skill cannot be used, as after a bad edit by hand.
	Problem string `json:"problem,omitempty"`
	// Text is the whole of SKILL.md.
	Text string `json:"-"`

	files fs.FS
}

// Body is SKILL.md without its front matter.
func (s Skill) Body() string {
	_, end := mdx.FrontMatter([]byte(s.Text))
	return strings.TrimLeft(s.Text[end:], "\r\n")
}

// parse validates a SKILL.md. dir, unless empty, is the name of its directory.
func parse(text []byte, dir string) (Skill, error) {
	if !utf8.Valid(text) {
		return Skill{}, errors.New("the text is not UTF-8")
	}
	front, end := mdx.FrontMatter(text)
	if end == 0 {
		return Skill{}, errors.New("no front matter: start with a name and a description between --- lines")
	}
	var fields struct{ Name, Description string }
	if err := yaml.Unmarshal(front, &fields); err != nil {
		return Skill{}, fmt.Errorf("front matter: %s", screen.OneLine(err.Error()))
	}
	if err := checkName(fields.Name); err != nil {
		return Skill{}, err
	}
	if dir != "" && fields.Name != dir {
		return Skill{}, fmt.Errorf("the name %q must equal that of its directory, %q", fields.Name, dir)
	}
	if length := utf8.RuneCountInString(strings.TrimSpace(fields.Description)); length == 0 || length > maxDescription {
		return Skill{}, fmt.Errorf("the description must have 1 to %d characters, and has %d", maxDescription, length)
	}
	return Skill{Name: fields.Name, Description: screen.OneLine(fields.Description), Text: string(text)}, nil
}

func checkName(name string) error {
	if len(name) > maxName || strings.Contains("-"+name+"-", "--") || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return fmt.Errorf("invalid name %.80q: use 1 to %d lower-case letters and digits, with single hyphens between them", name, maxName)
	}
	return nil
}

// checkVisible refuses characters that would hide text from the person who reviews it.
func checkVisible(text string) error {
	const emojiJoiner = '\u200d'
	for _, r := range strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n") {
		if r != '\n' && r != '\t' && r != emojiJoiner && unicode.In(r, unicode.Cc, unicode.Cf) {
			return fmt.Errorf("the text holds the invisible character %U", r)
		}
	}
	return nil
}
