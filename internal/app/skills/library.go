package skills

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"lx/internal/base/atomicfile"
	"lx/internal/base/home"
	"lx/internal/base/screen"
)

// The stored format, version 1. In the library's directory, NAME/ holds a
// skill's files and NAME.json is its record:
//
//	{"version":1,"origin":"agent","state":"pending"}
//
// A skill with no record is enabled, and the user's unless it is built in. So a
// record is written before its files, and removed after them.
const formatVersion = 1

type record struct {
	Version int    `json:"version"`
	Origin  Origin `json:"origin"`
	State   State  `json:"state"`
}

//go:embed builtin
var builtIn embed.FS

const builtInDir = "builtin"

// Library is the built-in skills and those stored for this user. It holds
// nothing in memory, so every call sees what other processes have done.
type Library struct {
	dir func() (string, error)
}

// Default is the user's library. It reads nothing until it is used.
func Default() *Library {
	return &Library{func() (string, error) { return home.State("skills") }}
}

// List returns every skill, sorted by name. The built-in ones are there even with an error.
func (l *Library) List() ([]Skill, error) {
	entries, _ := builtIn.ReadDir(builtInDir)
	dir, err := l.dir()
	if err == nil {
		var stored []fs.DirEntry
		if stored, err = os.ReadDir(dir); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		entries = append(entries, stored...)
	}
	var all []Skill
	for _, entry := range entries {
		if skill, err := l.Get(entry.Name()); err == nil {
			all = append(all, skill)
		}
	}
	slices.SortFunc(all, func(a, b Skill) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(all, func(a, b Skill) bool { return a.Name == b.Name }), err
}

// Enabled returns the skills that agents may see, sorted by name.
func (l *Library) Enabled() []Skill {
	all, _ := l.List() // What cannot be read is not offered, and 'lx skill list' says why.
	return slices.DeleteFunc(all, func(s Skill) bool { return s.State != Enabled || s.Problem != "" })
}

// Get returns one skill, whatever its state.
func (l *Library) Get(name string) (Skill, error) {
	if err := checkName(name); err != nil {
		return Skill{}, err
	}
	skill := Skill{Name: name, Origin: User, State: Enabled}
	dir, homeless := l.dir()
	if _, err := fs.Stat(builtIn, builtInDir+"/"+name); err == nil {
		skill.Origin = BuiltIn
		skill.files, _ = fs.Sub(builtIn, builtInDir+"/"+name)
	} else if info, err := os.Stat(filepath.Join(dir, name)); homeless == nil && err == nil && info.IsDir() {
		skill.files = os.DirFS(filepath.Join(dir, name))
	} else {
		return Skill{}, fmt.Errorf("there is no skill %q; see 'lx skill list'", name)
	}
	problem := skill.readText()
	if homeless == nil {
		problem = errors.Join(problem, skill.readRecord(dir))
	}
	if problem != nil {
		skill.Problem = screen.OneLine(problem.Error())
	}
	return skill, nil
}

func (s *Skill) readText() error {
	text, err := fs.ReadFile(s.files, fileName)
	if err != nil {
		return err
	}
	parsed, err := parse(text, s.Name)
	s.Text, s.Description = string(text), parsed.Description
	return err
}

func recordPath(dir, name string) string { return filepath.Join(dir, name+".json") }

func (s *Skill) readRecord(dir string) error {
	data, err := os.ReadFile(recordPath(dir, s.Name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var stored record
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if err == nil && stored.Version != formatVersion {
		err = fmt.Errorf("format version %d needs a newer lx", stored.Version)
	}
	if err != nil {
		s.State = Disabled
		return fmt.Errorf("%s.json: %w", s.Name, err)
	}
	if s.State = stored.State; s.Origin != BuiltIn {
		s.Origin = stored.Origin
	}
	return nil
}

func (s Skill) writeRecord(dir string) error {
	return atomicfile.WriteJSON(recordPath(dir, s.Name), record{formatVersion, s.Origin, s.State})
}

// WriteTable prints a line for each skill.
func WriteTable(w io.Writer, all []Skill) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, skill := range all {
		if skill.Problem != "" {
			skill.State, skill.Description = "invalid", skill.Problem
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", skill.Name, skill.Origin, skill.State, skill.Description)
	}
	return table.Flush()
}
