package skills

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"sync"

	"github.com/spf13/afero"

	"lx/vfs"
)

// MountPoint is where a session shows the enabled skills.
const MountPoint = "/skills"

// FS shows the enabled skills, read-only, as a directory each. A command that
// looks inside sees the library as it is then, and one that does not reads nothing.
func (l *Library) FS() afero.Fs { return &shelf{library: l} }

type shelf struct {
	vfs.Unwritable
	library *Library

	load  sync.Once
	files *vfs.Memory
	err   error
}

func (s *shelf) Name() string                  { return "skills" }
func (s *shelf) Bind(context.Context) afero.Fs { return s.library.FS() }

func (s *shelf) loaded() (*vfs.Memory, error) {
	s.load.Do(func() {
		s.files = vfs.NewMemory(nil)
		for _, skill := range s.library.Enabled() {
			files, err := readContents(skill.files)
			if err != nil {
				s.err = fmt.Errorf("the skill %s: %s", skill.Name, vfs.Reason(err))
			}
			for name, data := range files {
				name = path.Join("/", skill.Name, name)
				s.err = errors.Join(s.err, s.files.MkdirAll(path.Dir(name), 0o755), afero.WriteFile(s.files, name, data, 0o444))
			}
		}
	})
	return s.files, s.err
}

func (s *shelf) Stat(name string) (fs.FileInfo, error) {
	files, err := s.loaded()
	if err != nil {
		return nil, err
	}
	return files.Stat(name)
}

func (s *shelf) Open(name string) (afero.File, error) {
	files, err := s.loaded()
	if err != nil {
		return nil, err
	}
	return files.Open(name)
}

func (s *shelf) OpenFile(name string, flag int, _ fs.FileMode) (afero.File, error) {
	return vfs.OpenReadOnly(s, name, flag)
}
