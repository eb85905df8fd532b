package meta

import (
	"io/fs"
	"iter"

	"lx/commands/command"
	"lx/vfs"
)

// Scout fetches, in parallel, the remote files that a command is about to need
// one by one. It makes a walk of its own, so the command's can prune and change
// files as it goes. It starts at the first file that would wait for the
// network, and costs nothing if there is none.
type Scout struct {
	Call  *command.Call
	Roots []string
	Walk  vfs.Walk
	// Wants, unless nil, picks the entries to fetch, and may skip directories.
	// It and Walk.Arrange run on other goroutines, one call at a time.
	Wants func(view *vfs.View, root string, entry *vfs.Entry) bool
	// Contents asks for whole files and not only their sizes.
	Contents bool

	next func() (*vfs.Entry, error, bool)
	stop func()
}

// Size returns the true size of the file at name.
func (s *Scout) Size(name string, info fs.FileInfo) (int64, error) {
	if _, remote := info.(vfs.Sizer); remote && !info.IsDir() && !vfs.IsCached(info) {
		if err := s.Await(name); err != nil {
			return 0, err
		}
	}
	return vfs.Size(info)
}

// Await waits until the file at name has been fetched, if it needs to be.
func (s *Scout) Await(name string) error {
	if !s.Call.FS.Cold(name) {
		return nil
	}
	if s.next == nil {
		s.next, s.stop = iter.Pull2(vfs.Ahead(s.Call.FS, s.upcoming, s.fetch, s.Call.Out.Flush))
	}
	for name = s.Call.FS.Abs(name); ; {
		if entry, err, more := s.next(); !more || s.Call.FS.Abs(entry.Path) == name {
			return err
		}
	}
}

// Stop ends the fetches. Defer it.
func (s *Scout) Stop() {
	if s.stop != nil {
		s.stop()
	}
}

func (s *Scout) upcoming(view *vfs.View) iter.Seq[*vfs.Entry] {
	return func(yield func(*vfs.Entry) bool) {
		for _, root := range s.Roots {
			for entry := range s.Walk.From(view, root) {
				if entry.Err != nil || s.Wants != nil && !s.Wants(view, root, entry) {
					continue
				}
				if entry.IsDir() || !s.Contents && vfs.IsCached(entry.DirEntry) {
					continue
				}
				if view.Cold(entry.Path) && !yield(entry) {
					return
				}
			}
		}
	}
}

func (s *Scout) fetch(view *vfs.View, entry *vfs.Entry) error {
	if s.Contents {
		file, err := view.Open(entry.Path)
		if err != nil {
			return err
		}
		return file.Close()
	}
	info, err := entry.Info()
	if err == nil {
		_, err = vfs.Size(info)
	}
	return err
}
