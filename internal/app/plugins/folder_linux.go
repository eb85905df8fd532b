package plugins

import (
	"io/fs"
	"syscall"
)

func isUnlinked(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink == 0 }
