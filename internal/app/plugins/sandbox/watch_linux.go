package sandbox

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"lx/vfs"
)

const (
	watchEvery = 20 * time.Millisecond
	// ownProcesses is bwrap, outside the sandbox and inside.
	ownProcesses = 2
)

// watcher holds a sandbox to its limits.
type watcher struct {
	Limits
	// processes is the stage's /proc, and shared its /dev/shm.
	processes, shared *os.File
	// bytes and count are what has been charged so far.
	bytes, count int64
}

// watch lasts until ctx ends, which it brings about at a limit.
func (w *watcher) watch(ctx context.Context, stop context.CancelCauseFunc) {
	defer w.processes.Close()
	defer w.shared.Close()
	defer func() {
		w.Memory.Release(w.bytes)
		w.Processes.Add(-w.count)
	}()
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if err := w.look(); err != nil {
				stop(err)
			}
		}
	}
}

func (w *watcher) look() error {
	if _, err := w.processes.Seek(0, io.SeekStart); err != nil {
		return err
	}
	ids, _ := w.processes.Readdirnames(0) // It can fail only as the sandbox ends.
	ids = slices.DeleteFunc(ids, func(name string) bool { return name[0] < '0' || name[0] > '9' })
	count := int64(max(len(ids)-ownProcesses, 0))
	total := w.Processes.Add(count - w.count)
	if w.count = count; total > int64(w.MaxProcesses) {
		return &vfs.LimitError{Limit: fmt.Sprintf("limit of %d processes", w.MaxProcesses), Flag: "--max-jobs"}
	}
	if w.charge(w.held(ids, false)) == nil {
		return nil
	}
	return w.charge(w.held(ids, true))
}

func (w *watcher) charge(bytes int64) error {
	if bytes < w.bytes {
		w.Memory.Release(w.bytes - bytes)
	} else if err := w.Memory.Reserve(bytes - w.bytes); err != nil {
		return err
	}
	w.bytes = bytes
	return nil
}

// held is the memory that no file backs. The quick count has a page once for each process that shares it.
func (w *watcher) held(ids []string, exactly bool) (bytes int64) {
	var shared unix.Statfs_t
	if unix.Fstatfs(int(w.shared.Fd()), &shared) == nil {
		bytes = int64(shared.Blocks-shared.Bfree) * int64(shared.Bsize) //nolint:unconvert // Its type varies.
	}
	for _, id := range ids {
		bytes += w.heldBy(id, exactly)
	}
	return bytes
}

func (w *watcher) heldBy(id string, exactly bool) int64 {
	if exactly {
		if bytes, found := w.sum(id+"/smaps_rollup", "Pss_Anon:", "Pss_Shmem:", "SwapPss:"); found {
			return bytes
		}
	}
	quickly := func(dir string) (int64, bool) {
		return w.sum(dir+"/status", "RssAnon:", "RssShmem:", "VmSwap:", "VmPTE:")
	}
	bytes, found := quickly(id)
	if found {
		return bytes
	}
	// Once its first thread has ended, only the others tell of a process's memory.
	if dir := w.open(id + "/task"); dir != nil {
		defer dir.Close()
		threads, _ := dir.Readdirnames(0)
		for _, thread := range threads {
			if bytes, found = quickly(id + "/task/" + thread); found {
				break
			}
		}
	}
	return bytes
}

// open returns nil for a process that has gone.
func (w *watcher) open(name string) *os.File {
	fd, err := unix.Openat(int(w.processes.Fd()), name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	return os.NewFile(uintptr(fd), name)
}

// sum adds up lines such as "RssAnon: 12 kB".
func (w *watcher) sum(name string, labels ...string) (bytes int64, found bool) {
	file := w.open(name)
	if file == nil {
		return 0, false
	}
	defer file.Close()
	text, _ := io.ReadAll(file)
	for line := range strings.Lines(string(text)) {
		if fields := strings.Fields(line); len(fields) == 3 && slices.Contains(labels, fields[0]) {
			kibibytes, _ := strconv.ParseInt(fields[1], 10, 64)
			bytes, found = bytes+kibibytes<<10, true
		}
	}
	return bytes, found
}
