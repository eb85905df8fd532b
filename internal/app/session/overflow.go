package session

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/afero"

	"lx/vfs"
)

// overflowDir holds the outputs that were past the budget, as 1.stdout, 2.stderr and so on.
const overflowDir = "/tmp/lx-output"

// keep saves an output that has been cut, and says where it is, or why it is nowhere.
func (c Capture) keep(files *vfs.View, stream string, data []byte) string {
	if files == nil {
		return "ask for less, or raise --max-output"
	}
	name := fmt.Sprintf("%s/%d.%s", overflowDir, makeRoom(files, cmp.Or(c.MaxKept, c.Session.limits.MaxMemory/4)-int64(len(data))), stream)
	err := files.MkdirAll(overflowDir, 0o755)
	if err == nil {
		err = afero.WriteFile(files, name, data, 0o644)
	}
	if err != nil {
		_ = files.Remove(name) // A part must not pass for the whole.
		return "it could not be kept in " + overflowDir + ": " + vfs.Reason(err)
	}
	return "all of it is in " + name
}

// makeRoom removes the oldest outputs until the rest take at most size bytes, and returns the next one's number.
func makeRoom(files *vfs.View, size int64) (next int) {
	number := func(entry fs.DirEntry) int {
		n, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimSuffix(entry.Name(), ".stdout"), ".stderr"))
		return n
	}
	kept, _ := files.ReadDir(overflowDir) // There is none before the first.
	kept = slices.DeleteFunc(kept, func(entry fs.DirEntry) bool { return number(entry) <= 0 })
	if len(kept) == 0 {
		return 1
	}
	slices.SortFunc(kept, func(a, b fs.DirEntry) int { return cmp.Compare(number(b), number(a)) })
	for _, entry := range kept {
		if info, err := entry.Info(); err == nil {
			size -= info.Size()
		}
		if size < 0 {
			_ = files.Remove(path.Join(overflowDir, entry.Name())) // The write that follows reports a lack of room.
		}
	}
	return number(kept[0]) + 1
}
