// Package sandbox runs a program of the host under bubblewrap, on Linux alone.
//
// A run has three parts. This process serves the program's files through FUSE, and watches
// what it takes. A stage, which is this executable started again in new user, mount and process
// namespaces, mounts that file system where the host never sees it, and then becomes bwrap.
// bwrap builds the program's root from the stage's mounts and the system's directories.
// The stage is the first process of its namespace, so when it ends the kernel ends all the others.
package sandbox

import (
	"log"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"lx/internal/base/home"
	"lx/vfs"
)

// Spec is a program, and all that it can reach.
type Spec struct {
	// Args starts with the program's absolute path in the sandbox.
	Args []string
	Env  map[string]string
	Dir  string
	// Streams are its descriptors, by number: 0, 1, 2, and any from FirstFreeStream on. Run closes none.
	Streams map[int]*os.File
	Files   Files
	Binds   []Bind
	Network bool
	// Scratch, unless 0, is the size of a /tmp in memory, for a program whose Files have none.
	Scratch int64
	Limits  Limits
}

// FirstFreeStream is the first descriptor above those that a sandbox is made with.
const FirstFreeStream = 10

// Files is what the program reaches through this process.
type Files struct {
	View *vfs.View
	// Places maps directories of the sandbox to those of View.
	Places map[string]string
	// Overlays has those of View, by their directories, and Flush makes their drafts durable.
	Overlays map[string]*vfs.Overlay
	Flush    func() error
	// Log takes the reasons that an error number cannot carry.
	Log *log.Logger
	// Unsaved, unless nil, is told at the end of each file that lacks what the program last wrote to it.
	Unsaved func(name string, cause error)
}

// Bind shows a file or directory of the host as it is. It is for installed programs.
type Bind struct {
	Host, Inside string
	Writable     bool
}

// Limits bound a program with all its children.
type Limits struct {
	// Memory is charged with what they hold. MaxMemory is its size.
	Memory    *vfs.Quota
	MaxMemory int64
	// Processes counts theirs, with those of other sandboxes that share it.
	Processes    *atomic.Int64
	MaxProcesses int
}

// UnavailableError says that no program can be confined here, and so none was run.
type UnavailableError struct{ Cause string }

func (e *UnavailableError) Error() string {
	return "a plugin runs only when it is confined, and here it cannot be: " + e.Cause
}

// systemDirs are the host's programs and libraries. The rest of /usr may hold settings or someone's source code.
func systemDirs() (dirs []string) {
	for _, name := range []string{"bin", "sbin", "lib", "lib32", "lib64", "libexec", "share", "include"} {
		dirs = append(dirs, "/usr/"+name, "/usr/local/"+name)
	}
	return append(dirs, "/bin", "/sbin", "/lib", "/lib32", "/lib64")
}

// IsSystem reports whether every sandbox has a path of the host.
func IsSystem(name string) bool {
	return slices.ContainsFunc(systemDirs(), func(dir string) bool { return vfs.Within(name, dir) })
}

// OwnDirs are where lx keeps logins, drafts and plugins, with no link in their paths. No sandbox may show them.
func OwnDirs() (dirs []string) {
	for _, find := range []func(...string) (string, error){home.State, home.Config, home.Cache} {
		if dir, err := find(); err == nil {
			dirs = append(dirs, resolved(dir))
		}
	}
	return dirs
}

// resolved follows the links in as much of a path as exists.
func resolved(name string) string {
	if real, err := filepath.EvalSymlinks(name); err == nil {
		return real
	} else if parent := filepath.Dir(name); parent != name {
		return filepath.Join(resolved(parent), filepath.Base(name))
	}
	return name
}
