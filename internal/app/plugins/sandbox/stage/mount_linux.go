package stage

import (
	"strconv"
	"syscall"
)

const plain = syscall.MS_NOSUID | syscall.MS_NODEV

// mount returns the descriptors for [ControlFD].
func (p *Plan) mount() (fds []int, err error) {
	// These may be in /tmp, which is about to be covered.
	sources := make([]int, len(p.Binds))
	for i, bind := range p.Binds {
		if sources[i], err = syscall.Open(bind, openPathOnly|syscall.O_CLOEXEC, 0); err != nil {
			return nil, failed("find its installed files, so add the plugin again", err)
		}
	}
	if p.Owned != "" && p.User != 0 {
		if err := syscall.Chown(p.Owned, int(p.User), int(p.User)); err != nil {
			return nil, failed("give it its directory", err)
		}
	}
	syscall.Umask(0o022)
	if err := syscall.Mount("lx", "/tmp", "tmpfs", plain, "mode=755"); err != nil {
		return nil, failed("mount in a namespace of its own", err)
	}
	if err := syscall.Mount("proc", "/proc", "proc", plain|syscall.MS_NOEXEC, ""); err != nil {
		return nil, failed("mount /proc", err)
	}
	connection, err := syscall.Open("/dev/fuse", syscall.O_RDWR|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, failed("open /dev/fuse", err)
	}
	if err := p.mountNew(connection); err != nil {
		return nil, err
	}
	for i, source := range sources {
		if err := bind(source, Bound(i)); err != nil {
			return nil, failed("mount its installed files", err)
		}
	}
	processes, err := openDir("/proc")
	if err != nil {
		return nil, err
	}
	shared, err := openDir(Shared)
	return []int{connection, processes, shared}, err
}

func (p *Plan) mountNew(connection int) error {
	type mount struct{ dir, kind, options string }
	// Even an empty file takes memory, so there is a limit on those too.
	inMemory := func(dir string, size, files int64) mount {
		return mount{dir, "tmpfs", "size=" + strconv.FormatInt(size, 10) + ",nr_inodes=" + strconv.FormatInt(files, 10)}
	}
	user := strconv.FormatInt(p.User, 10)
	mounts := []mount{
		{Files, "fuse.lx", "rootmode=40000,max_read=131072,fd=" + strconv.Itoa(connection) + ",user_id=" + user + ",group_id=" + user},
		inMemory(Shared, p.MaxMemory, 4096),
	}
	if p.Scratch > 0 {
		mounts = append(mounts, inMemory(Scratch, p.Scratch, p.Scratch/4096))
	}
	for _, m := range mounts {
		err := syscall.Mkdir(m.dir, 0o755)
		if err == nil {
			err = syscall.Mount("lx", m.dir, m.kind, plain, m.options)
		}
		if err != nil {
			return failed("mount "+m.kind, err)
		}
	}
	return nil
}

// bind puts a file or directory where the program's user can reach it.
func bind(source int, target string) error {
	var info syscall.Stat_t
	err := syscall.Fstat(source, &info)
	if err == nil && info.Mode&syscall.S_IFMT == syscall.S_IFDIR {
		err = syscall.Mkdir(target, 0o755)
	} else if err == nil {
		err = syscall.Mknod(target, syscall.S_IFREG|0o644, 0)
	}
	if err != nil {
		return err
	}
	return syscall.Mount("/proc/self/fd/"+strconv.Itoa(source), target, "", syscall.MS_BIND|syscall.MS_REC, "")
}
