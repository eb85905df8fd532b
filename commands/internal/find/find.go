package find

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"syscall"
	"time"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/internal/meta"
	"lx/vfs"
)

var findCommand = command.Command{
	Name: "find", Usage: "[-H|-L|-P] [PATH]... [EXPRESSION]", Summary: "search for files in a directory tree",
	Details: `Operators:  ( EXPR )   ! EXPR   EXPR -a EXPR   EXPR -o EXPR   EXPR , EXPR
Options:    -maxdepth N  -mindepth N  -depth  -xdev  -follow  -daystart
            -regextype TYPE  -files0-from FILE
Tests:      -name -iname -path -ipath -lname -ilname GLOB   -regex -iregex REGEX
            -type -xtype [fdl]   -empty   -size N[cwbkMG]   -perm [-/]MODE
            -mtime -mmin N   -newer FILE   -newermt DATE   -samefile FILE
            -readable  -writable  -executable  -user NAME  -group NAME  -true  -false
Actions:    -print  -print0  -printf FORMAT  -ls  -prune  -delete  -quit
            -fprint -fprint0 -fls FILE   -fprintf FILE FORMAT
            -exec -execdir COMMAND ;   -exec -execdir COMMAND {} +   -ok -okdir COMMAND ;

N can be +N for more, or -N for less. Files are visited in sorted order.
A remote page has no size until it is fetched, so -size, -empty, -ls and %s fetch pages.
Files have one time, that of their last change, which -atime and -ctime use too.`,
	Parsing: command.OwnGrammar,
	New:     func() command.Program { return command.Func(runFind) },
}

// test is a part of the expression.
type test func(*file) bool

// search is one run of find or fd.
type search struct {
	launcher
	roots      []string
	walk       vfs.Walk
	minDepth   int
	oneMount   bool
	expression test
	// now is in the script's zone, and zero until something needs it.
	now   time.Time
	sizes meta.Scout
	// commandsRead says that the commands run on files have been reading them.
	commandsRead bool
	batches      []*batch
	sinks        []sink
}

func runFind(ctx context.Context, c *command.Call) (err error) {
	s := &search{launcher: launcher{ctx: ctx, c: c}}
	defer func() { err = cmp.Or(err, s.closeSinks()) }()
	if err := s.parse(c.Args); err != nil {
		return err
	}
	s.run(s.walk)
	return nil
}

// run evaluates the expression on every file. scouted is a second walk that goes the same way.
func (s *search) run(scouted vfs.Walk) {
	s.sizes = meta.Scout{Call: s.c, Roots: s.roots, Walk: scouted, Wants: s.wantsSize}
	defer s.sizes.Stop()
	for i := 0; i < len(s.roots) && !s.stopped; i++ {
		s.visit(s.roots[i])
	}
	for _, pending := range s.batches {
		pending.flush()
	}
	for _, sink := range s.sinks {
		sink.out.Flush()
	}
}

func (s *search) visit(root string) {
	current := new(file)
	for entry := range s.walk.From(s.c.FS, root) {
		switch {
		case errors.Is(entry.Err, syscall.ELOOP) && entry.DirEntry != nil:
			s.c.Failf("File system loop detected; %s is part of a file system loop.", filter.Quote(entry.Path))
		case entry.Err != nil:
			s.fail(entry.Path, entry.Err)
		case s.due(root, entry):
			*current = file{Entry: entry, search: s, root: root}
			if s.expression(current); s.stopped {
				return
			}
		}
	}
}

// due reports whether the expression is evaluated at this step.
func (s *search) due(root string, entry *vfs.Entry) bool {
	if s.oneMount && meta.Device(s.c.FS, entry.Path) != meta.Device(s.c.FS, root) {
		entry.Skip()
	}
	return entry.Depth >= s.minDepth && (!s.walk.Leave || entry.Leaving || !entry.IsDir())
}

// wantsSize rehearses the expression, to learn whether it may ask for a file's size.
func (s *search) wantsSize(_ *vfs.View, root string, entry *vfs.Entry) bool {
	rehearsed := &file{Entry: entry, search: s, root: root, rehearsal: true}
	if s.due(root, entry) {
		s.expression(rehearsed)
	}
	return rehearsed.undecided
}

func (s *search) fail(name string, err error) { s.c.Failf("%s: %v", filter.Quote(name), err) }

// file is what the expression is evaluated on. Each fact is learned once, when first asked for.
type file struct {
	*vfs.Entry
	*search
	root string
	// rehearsal is set on another goroutine, where nothing may be done, fetched
	// or reported. undecided says that the outcome depended on such a thing.
	rehearsal, undecided bool

	info          fs.FileInfo
	bytes         int64
	sized, spoilt bool
}

func (f *file) name() string {
	if f.Depth == 0 {
		return meta.Base(f.Path)
	}
	return f.Name()
}

// ok reports err, if it is the file's first, and whether there was none.
func (f *file) ok(err error) bool {
	if err != nil && !f.spoilt && !f.rehearsal {
		f.fail(f.Path, err)
	}
	f.spoilt = f.spoilt || err != nil
	return err == nil
}

// stat returns nil if the file cannot be described.
func (f *file) stat() fs.FileInfo {
	if f.info == nil && !f.spoilt {
		if info, err := f.Info(); f.ok(err) {
			f.info = info
		}
	}
	return f.info
}

func (f *file) size() (int64, bool) {
	if f.rehearsal {
		f.undecided = true
	} else if !f.sized && f.stat() != nil && !f.spoilt {
		size, err := f.sizes.Size(f.Path, f.info)
		f.bytes, f.sized = size, f.ok(err)
	}
	return f.bytes, f.sized
}

func (f *file) links() int64 {
	if f.rehearsal && f.IsDir() {
		f.undecided = true
		return meta.Uncounted
	}
	return meta.Links(f.c.FS, f.Path, f.Type())
}

// linkTarget is empty unless the file is a symbolic link.
func (f *file) linkTarget() string {
	if !meta.IsLink(f.Type()) {
		return ""
	}
	target, err := f.c.FS.Readlink(f.Path)
	f.ok(err)
	return target
}
