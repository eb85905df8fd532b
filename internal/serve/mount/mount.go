// Package mount shows sources to the host's own programs, through FUSE, and
// keeps track of the mounts that are running. docs/mount.md is its manual.
package mount

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"lx/internal/app/source"
	"lx/vfs"
)

// alternatives ends the error of a machine that cannot mount.
const alternatives = "use 'lx sh', or 'lx git clone' for real files"

// Options says where to mount, and where to report.
type Options struct {
	Dir string
	// Ready is called once programs can use the mount.
	Ready func(Record)
	// Log takes the reasons that an error number cannot carry.
	Log io.Writer
}

// Serve mounts s until ctx ends or the directory is unmounted, and then closes s.
func Serve(ctx context.Context, s source.Set, options Options) error {
	detached, err := serve(ctx, s, options)
	if detached { // Programs may still be reading the cache, which must stay open.
		return errors.Join(err, s.Flush())
	}
	return errors.Join(err, s.Close())
}

func serve(ctx context.Context, s source.Set, options Options) (detached bool, err error) {
	if err := available(); err != nil {
		return false, err
	}
	if err := probe(ctx, s, options.Log); err != nil {
		return false, err
	}
	record := Record{Source: s.Label(), PID: os.Getpid()}
	if record.Dir, err = resolve(options.Dir); err != nil {
		return false, err
	}
	if slices.ContainsFunc(s, func(one *source.Source) bool { return one.Folder != "" && vfs.Within(record.Dir, one.Folder) }) {
		return false, fmt.Errorf("%s is inside the folder that it would show; mount it elsewhere", options.Dir)
	}
	unregister, err := register(record)
	if err != nil {
		return false, err
	}
	defer unregister()
	if err := prepare(record.Dir); err != nil {
		return false, fmt.Errorf("cannot mount at %s: %s", options.Dir, vfs.Reason(err))
	}
	return serveFUSE(ctx, s, record.Dir, options.Log, func() { options.Ready(record) })
}

// probe tells of a bad token or a dead server now, and not as an I/O error later. It fails only if no source works.
func probe(ctx context.Context, sources source.Set, log io.Writer) error {
	var failures []error
	for _, s := range sources {
		if _, err := vfs.ReadDir(vfs.Bind(ctx, s.FS()), "/"); err != nil {
			failures = append(failures, errors.New(s.Prefix()+vfs.Reason(err)))
		}
	}
	if len(failures) == len(sources) {
		return errors.Join(failures...)
	}
	for _, err := range failures {
		fmt.Fprintln(log, "lx:", err)
	}
	return nil
}

// resolve is the one name of a mount point, which may be missing or dead.
func resolve(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved, nil
	} else if parent := filepath.Dir(dir); parent != dir {
		resolved, err = resolve(parent)
		return filepath.Join(resolved, filepath.Base(dir)), err
	}
	return dir, nil
}

// prepare makes dir an empty directory, since a mount would hide any files there.
func prepare(dir string) error {
	if err := clearDead(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return syscall.ENOTEMPTY
	}
	return err
}

// clearDead unmounts what a killed process has left at dir.
func clearDead(dir string) error {
	if _, err := os.ReadDir(dir); errors.Is(err, syscall.ENOTCONN) || errors.Is(err, syscall.ENXIO) {
		return detach(dir)
	}
	return nil
}
