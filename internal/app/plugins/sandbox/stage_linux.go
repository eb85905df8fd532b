package sandbox

import (
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"lx/vfs"
)

// stageName is the stage's name for itself. No file has it.
const stageName = "lx: sandbox"

// Where the stage mounts things for bwrap. Its /tmp is its own.
const (
	stagedFiles   = "/tmp/files"
	stagedShared  = "/tmp/shm"
	stagedScratch = "/tmp/scratch"
)

func stagedBind(index int) string { return "/tmp/bind" + strconv.Itoa(index) }

// spareThreads is how many tasks the kernel allows beyond the limit on processes, as it counts threads too.
const spareThreads = 128

// plan is what the stage is told.
type plan struct {
	Bubblewrap   string
	Binds        []Bind
	Scratch      int64
	MaxMemory    int64
	MaxProcesses int
	// Streams are the program's descriptors.
	Streams []int
	// User is who to become, in the stage's own numbers.
	User int
	// Args follow the plan as they are, since JSON would change bytes that are not UTF-8.
	Args []string `json:"-"`
}

// The stage starts here and not in main, so that any Go program which links this package can be one.
func init() {
	if len(os.Args) > 2 && os.Args[0] == stageName {
		p := plan{Args: os.Args[2:]}
		err := json.Unmarshal([]byte(os.Args[1]), &p)
		if err == nil {
			err = p.becomeBubblewrap()
		}
		if _, unheard := unix.Write(controlFD, []byte(err.Error())); unheard != nil {
			fmt.Fprintln(os.Stderr, "lx:", err)
		}
		os.Exit(1)
	}
}

// failed names no path of the host, since a script may read it.
func failed(doing string, err error) error {
	return fmt.Errorf("cannot %s: %s", doing, vfs.Reason(err))
}

// becomeBubblewrap returns only if it fails.
func (p *plan) becomeBubblewrap() error {
	mounted, err := p.mount()
	if err != nil {
		return err
	}
	if err := p.withholdInherited(); err != nil {
		return failed("list its descriptors", err)
	}
	if err := unix.Sendmsg(controlFD, []byte{0}, unix.UnixRights(mounted...), nil, 0); err != nil {
		return err
	}
	unix.Close(controlFD)
	// If the whole machine runs short, the program goes first.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	if signal.Ignored(syscall.SIGINT) || signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGHUP) // An ignored signal would stay so in the program.
	}
	if p.User != 0 {
		if err := p.changeUser(); err != nil {
			return failed("give up being root", err)
		}
	}
	if err := p.setLimits(); err != nil {
		return failed("set limits", err)
	}
	args := append([]string{"bwrap", "--args", strconv.Itoa(optionsFD), "--"}, p.Args...)
	return failed("run bwrap", syscall.Exec(p.Bubblewrap, args, nil))
}

// withholdInherited keeps from the program whatever lx's own parent has left open, which may be any file of the host.
func (p *plan) withholdInherited() error {
	entries, err := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd > statusFD && !slices.Contains(p.Streams, fd) {
			unix.CloseOnExec(fd)
		}
	}
	return err
}

// changeUser changes only this thread, which is the one that becomes bwrap: init is tied to it.
func (p *plan) changeUser() error {
	if err := unix.Setgroups(nil); err != nil {
		return err
	}
	id := uintptr(p.User)
	for _, call := range []uintptr{unix.SYS_SETRESGID, unix.SYS_SETRESUID} {
		if _, _, errno := unix.RawSyscall(call, id, id, id); errno != 0 {
			return errno
		}
	}
	return unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0) // The change has cleared it.
}

// setLimits has the kernel stop what the watcher, which looks only now and then, would be too late for.
func (p *plan) setLimits() error {
	for resource, most := range map[int]uint64{
		unix.RLIMIT_CORE: 0, unix.RLIMIT_MSGQUEUE: 0, unix.RLIMIT_NPROC: uint64(p.MaxProcesses) + spareThreads,
		// This counts memory that is mapped and never used, such as threads' stacks, so it sits well above the limit.
		unix.RLIMIT_DATA: 2*uint64(p.MaxMemory) + 4<<30,
	} {
		var limit unix.Rlimit
		if err := unix.Getrlimit(resource, &limit); err != nil {
			return err
		}
		most = min(most, limit.Max)
		if err := unix.Setrlimit(resource, &unix.Rlimit{Cur: most, Max: most}); err != nil {
			return err
		}
	}
	return nil
}

// mount returns the descriptors that [stage.receive] takes.
func (p *plan) mount() (fds []int, err error) {
	// These may be in /tmp, which is about to be covered.
	sources := make([]int, len(p.Binds))
	for i, bind := range p.Binds {
		if sources[i], err = unix.Open(bind.Host, unix.O_PATH|unix.O_CLOEXEC, 0); err != nil {
			return nil, fmt.Errorf("%w; add the plugin again", failed("find its installed files", err))
		}
	}
	unix.Umask(0o022)
	const plain = unix.MS_NOSUID | unix.MS_NODEV
	if err := unix.Mount("lx", "/tmp", "tmpfs", plain, "mode=755"); err != nil {
		return nil, failed("mount in a namespace of its own", err)
	}
	if err := unix.Mount("proc", "/proc", "proc", plain|unix.MS_NOEXEC, ""); err != nil {
		return nil, failed("mount /proc", err)
	}
	connection, err := unix.Open("/dev/fuse", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, failed("open /dev/fuse", err)
	}
	mounts := [][3]string{
		{stagedFiles, "fuse.lx", fmt.Sprintf("fd=%d,rootmode=40000,user_id=%d,group_id=%[2]d,max_read=131072", connection, p.User)},
		{stagedShared, "tmpfs", fmt.Sprintf("size=%d,nr_inodes=4096", p.MaxMemory)},
	}
	if p.Scratch > 0 {
		mounts = append(mounts, [3]string{stagedScratch, "tmpfs", fmt.Sprintf("size=%d,nr_inodes=%d", p.Scratch, p.Scratch/4096)})
	}
	for _, m := range mounts {
		if err = unix.Mkdir(m[0], 0o755); err == nil {
			err = unix.Mount("lx", m[0], m[1], plain, m[2])
		}
		if err != nil {
			return nil, failed("mount "+m[1], err)
		}
	}
	for i, bind := range p.Binds {
		if err := p.stageBind("/proc/self/fd/"+strconv.Itoa(sources[i]), stagedBind(i), bind.Writable); err != nil {
			return nil, failed("mount its installed files", err)
		}
	}
	fds = []int{connection}
	for _, dir := range []string{"/proc", stagedShared} {
		fd, err := unix.Open(dir, unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != nil {
			return nil, err
		}
		fds = append(fds, fd)
	}
	return fds, nil
}

// stageBind puts a file or directory where the program's user can reach it.
func (p *plan) stageBind(source, target string, writable bool) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.Mkdir(target, 0o755)
	} else {
		err = os.WriteFile(target, nil, 0o644)
	}
	if err == nil && writable && p.User != 0 {
		err = os.Chown(source, p.User, p.User)
	}
	if err != nil {
		return err
	}
	return unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, "")
}
