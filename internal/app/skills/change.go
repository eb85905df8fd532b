package skills

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"lx/internal/base/atomicfile"
	"lx/internal/base/home"
	"lx/vfs"
)

const (
	maxSkillBytes = 8 << 20
	maxSkillFiles = 1000
	// maxProposal and maxPending bound what scripts can leave on the host.
	maxProposal = 64 << 10
	maxPending  = 32
)

// contents is a skill's files, by slash-separated path.
type contents map[string][]byte

// readContents reads all but hidden files. It refuses links, which could lead anywhere.
func readContents(files fs.FS) (contents, error) {
	all, size := contents{}, int64(0)
	return all, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		switch {
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir():
			return nil
		case !entry.Type().IsRegular():
			return fmt.Errorf("%q is not a regular file", name)
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if size += info.Size(); size > maxSkillBytes || len(all) == maxSkillFiles {
			return fmt.Errorf("a skill can have at most %d files and %s", maxSkillFiles, vfs.FormatBytes(maxSkillBytes))
		}
		all[name], err = fs.ReadFile(files, name)
		return err
	})
}

// locked runs a change while no other process makes one.
func (l *Library) locked(change func(dir string) error) error {
	dir, err := l.dir()
	if err != nil {
		return err
	}
	lock, err := home.Lock(context.Background(), filepath.Join(dir, ".lock"))
	if err != nil {
		return err
	}
	return errors.Join(change(dir), lock.Close())
}

// add stores a new skill. Its files appear all at once.
func (l *Library) add(skill Skill, files contents) error {
	return l.locked(func(dir string) error {
		all, err := l.List()
		if err != nil {
			return err
		}
		if slices.ContainsFunc(all, func(s Skill) bool { return s.Name == skill.Name }) {
			return fmt.Errorf("there is already a skill %q", skill.Name)
		}
		if pending := slices.DeleteFunc(all, func(s Skill) bool { return s.State != Pending }); skill.State == Pending && len(pending) >= maxPending {
			return fmt.Errorf("%d skills are already waiting for approval", maxPending)
		}
		staged, err := os.MkdirTemp(dir, atomicfile.TempPrefix)
		if err != nil {
			return err
		}
		defer func() { _ = atomicfile.RemoveAll(staged) }() // Usually it has been renamed by then.
		for name, data := range files {
			if err := atomicfile.Write(filepath.Join(staged, filepath.FromSlash(name)), data); err != nil {
				return err
			}
		}
		if err := skill.writeRecord(dir); err != nil {
			return err
		}
		return os.Rename(staged, filepath.Join(dir, skill.Name))
	})
}

// New adds a skill for the user to fill in, and returns the path of its SKILL.md.
func (l *Library) New(name, description string) (string, error) {
	front, err := yaml.Marshal(struct{ Name, Description string }{name, description})
	if err != nil {
		return "", err
	}
	text := fmt.Appendf(nil, "---\n%s---\n\n# %s\n\nWrite the steps here.\n", front, name)
	skill, err := parse(text, name)
	if err != nil {
		return "", err
	}
	skill.Origin, skill.State = User, Enabled
	dir, _ := l.dir() // add fails in the same way.
	return filepath.Join(dir, name, fileName), l.add(skill, contents{fileName: text})
}

// Import copies a skill from the host: its directory, or the SKILL.md in that.
func (l *Library) Import(source string) (Skill, error) {
	dir, err := filepath.Abs(source)
	if err != nil {
		return Skill{}, err
	}
	if filepath.Base(dir) == fileName {
		dir = filepath.Dir(dir)
	}
	if _, err := os.Stat(filepath.Join(dir, fileName)); err != nil {
		return Skill{}, fmt.Errorf("%s: %s; name a directory that holds a %s", source, vfs.Reason(err), fileName)
	}
	var skill Skill
	files, err := readContents(os.DirFS(dir))
	if err == nil {
		skill, err = parse(files[fileName], filepath.Base(dir))
	}
	if err != nil {
		return Skill{}, fmt.Errorf("%s: %w", source, err)
	}
	skill.Origin, skill.State = User, Enabled
	return skill, l.add(skill, files)
}

// Propose stores an agent's SKILL.md as pending. It replaces nothing, not even
// an earlier proposal, so what a person has read is what they approve.
func (l *Library) Propose(text []byte) (Skill, error) {
	if len(text) > maxProposal {
		return Skill{}, fmt.Errorf("a proposal can have at most %s", vfs.FormatBytes(maxProposal))
	}
	skill, err := parse(text, "")
	if err == nil {
		err = checkVisible(skill.Text + skill.Description)
	}
	if err != nil {
		return Skill{}, err
	}
	skill.Origin, skill.State = Agent, Pending
	return skill, l.add(skill, contents{fileName: text})
}

// Approve enables a pending skill.
func (l *Library) Approve(name string) error { return l.setState(name, Enabled, true) }

// Enable offers a skill to agents, unless it is pending.
func (l *Library) Enable(name string) error { return l.setState(name, Enabled, false) }

// Disable keeps a skill from agents.
func (l *Library) Disable(name string) error { return l.setState(name, Disabled, false) }

func (l *Library) setState(name string, state State, approving bool) error {
	return l.locked(func(dir string) error {
		skill, err := l.Get(name)
		switch {
		case err != nil:
			return err
		case skill.Problem != "":
			return fmt.Errorf("%s: %s", name, skill.Problem)
		case approving && skill.State != Pending:
			return fmt.Errorf("%s is %s, and not waiting for approval", name, skill.State)
		case !approving && skill.State == Pending:
			return fmt.Errorf("%[1]s is pending: read it with 'lx skill show %[1]s', then approve or remove it", name)
		}
		skill.State = state
		return skill.writeRecord(dir)
	})
}

// Remove deletes a skill that is not built in.
func (l *Library) Remove(name string) error {
	return l.locked(func(dir string) error {
		skill, err := l.Get(name)
		if err != nil {
			return err
		}
		if skill.Origin == BuiltIn {
			return fmt.Errorf("%s is built in and cannot be removed; disable it instead", name)
		}
		if err := atomicfile.RemoveAll(filepath.Join(dir, name)); err != nil {
			return err
		}
		return atomicfile.RemoveAll(recordPath(dir, name))
	})
}
