//go:build unix

package folder

import "golang.org/x/sys/unix"

// openDir is a directory whose files are looked at, which is much quicker by name than by path.
type openDir int

// open does not fail: the files of a directory that cannot be opened have no status.
func open(path string) openDir {
	fd, _ := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	return openDir(fd)
}

func (d openDir) close() { _ = unix.Close(int(d)) }

func (d openDir) status(name string) (status, bool) {
	var stat unix.Stat_t
	err := unix.Fstatat(int(d), name, &stat, unix.AT_SYMLINK_NOFOLLOW)
	return status{stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano(), int64(stat.Ino)}, err == nil
}
