package skills

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lx/internal/base/atomicfile"
)

// guideName names the built-in skill that teaches lx.
const guideName = "lx"

// Target is a program that reads skills from .TARGET/skills, in a home or a project.
type Target string

// AllTargets is every place where the guide may have been installed.
func AllTargets() []Target { return []Target{"claude", "agents", "codebuddy", "gemini", "codex"} }

// DefaultTargets reaches each program once: Codex, Gemini CLI and Cursor read .agents.
func DefaultTargets() []Target { return AllTargets()[:3] }

// AgentNames is what ParseTargets reads, less the aliases.
func AgentNames() []string {
	return []string{"claude", "agents", "cursor", "codebuddy", "gemini", "codex", "all"}
}

// ParseTargets reads names and their aliases. The name "all" stands for all.
func ParseTargets(names []string, all []Target) (targets []Target, err error) {
	for _, name := range names {
		switch name = strings.ToLower(strings.TrimSpace(name)); name {
		case "all":
			targets = append(targets, all...)
		case "claude", "claude-code", "gemini", "gemini-cli", "codex", "codex-cli":
			program, _, _ := strings.Cut(name, "-")
			targets = append(targets, Target(program))
		case "codebuddy", "code-buddy":
			targets = append(targets, "codebuddy")
		case "agents", "cursor":
			targets = append(targets, "agents")
		default:
			return nil, fmt.Errorf("unknown agent %q: use one of %s", name, strings.Join(AgentNames(), ", "))
		}
	}
	return slices.DeleteFunc(AllTargets(), func(t Target) bool { return !slices.Contains(targets, t) }), nil
}

// In is the target's copy of the guide below a home or project directory.
func (t Target) In(root string) Copy { return CopyIn(filepath.Join(root, "."+string(t), "skills")) }

// Copy is the path of an installed guide, which need not exist.
type Copy string

// CopyIn is the copy in a directory of skills.
func CopyIn(dir string) Copy { return Copy(filepath.Join(dir, guideName, fileName)) }

// Condition is what is found at a Copy.
type Condition string

// The conditions.
const (
	Absent   Condition = "not installed"
	Current  Condition = "up to date"
	Outdated Condition = "outdated"
	// Changed is anything that lx did not write as it stands. It is never touched.
	Changed Condition = "changed by you"
)

// A copy's last line seals the text above it, so that any release can tell an
// untouched copy from an edited one.
const sealPrefix = "<!-- lx skill format 1: "

func sealed(text []byte) []byte {
	sum := sha256.Sum256(text)
	return fmt.Appendf(slices.Clip(text), "%s%x -->\n", sealPrefix, sum[:8])
}

func sealedGuide() []byte {
	text, _ := builtIn.ReadFile(builtInDir + "/" + guideName + "/" + fileName)
	return sealed(append(text, '\n'))
}

// Condition reads the copy.
func (c Copy) Condition() (Condition, error) {
	info, err := os.Lstat(string(c))
	if errors.Is(err, fs.ErrNotExist) {
		return Absent, nil
	} else if err != nil || !info.Mode().IsRegular() {
		return Changed, err
	}
	text, err := os.ReadFile(string(c))
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) // Git converts a committed copy on Windows.
	switch seal := bytes.LastIndex(text, []byte(sealPrefix)); {
	case bytes.Equal(text, sealedGuide()):
		return Current, nil
	case seal >= 0 && bytes.Equal(text, sealed(text[:seal])):
		return Outdated, nil
	}
	return Changed, err
}

// Install writes the guide where it is absent or outdated, and says what it did.
func (c Copy) Install() (string, error) {
	return c.mend(map[Condition]string{Absent: "installed", Outdated: "updated"}, c.write)
}

// Update is Install for a copy that is already there.
func (c Copy) Update() (string, error) {
	return c.mend(map[Condition]string{Outdated: "updated"}, c.write)
}

// Uninstall removes an untouched copy, and its directory if that is then empty.
func (c Copy) Uninstall() (string, error) {
	return c.mend(map[Condition]string{Current: "removed", Outdated: "removed"}, func() error {
		defer os.Remove(filepath.Dir(string(c)))
		return os.Remove(string(c))
	})
}

func (c Copy) mend(outcomes map[Condition]string, act func() error) (string, error) {
	condition, err := c.Condition()
	if outcome, due := outcomes[condition]; due && err == nil {
		return outcome, act()
	}
	if condition == Changed {
		return "kept: " + string(Changed), err
	}
	return string(condition), err
}

func (c Copy) write() error {
	if err := os.MkdirAll(filepath.Dir(string(c)), 0o755); err != nil {
		return err
	}
	return atomicfile.Fill(string(c), func(file *os.File) error {
		_, err := file.Write(sealedGuide())
		return errors.Join(err, file.Chmod(0o644))
	})
}
