package stage

import (
	"errors"
	"strconv"
	"syscall"
	"unsafe"
)

// What Linux has and package syscall lacks.
const (
	openPathOnly   = 0x200000
	limitProcesses = 6
	limitQueues    = 12
)

// spareThreads is how many tasks the kernel allows beyond the limit on processes, as it counts threads too.
const spareThreads = 128

func init() {
	if given("BWRAP") == "" || syscall.Getpid() != 1 {
		return
	}
	complaint := readPlan().becomeBubblewrap().Error()
	if _, err := syscall.Write(ControlFD, []byte(complaint)); err != nil {
		_, _ = syscall.Write(2, []byte("lx: "+complaint+"\n")) // There is nobody else to tell.
	}
	syscall.Exit(1)
}

// failed names no path of the host, since a script may read it.
func failed(doing string, err error) error { return errors.New("cannot " + doing + ": " + err.Error()) }

// becomeBubblewrap returns only if it fails.
func (p *Plan) becomeBubblewrap() error {
	mounted, err := p.mount()
	if err != nil {
		return err
	}
	args, err := arguments()
	if err == nil {
		err = withholdInherited()
	}
	if err != nil {
		return failed("read /proc", err)
	}
	if err := syscall.Sendmsg(ControlFD, []byte{0}, syscall.UnixRights(mounted...), nil, 0); err != nil {
		return err
	}
	syscall.Close(ControlFD)
	// If the whole machine runs short, the program goes first.
	if fd, err := syscall.Open("/proc/self/oom_score_adj", syscall.O_WRONLY|syscall.O_CLOEXEC, 0); err == nil {
		_, _ = syscall.Write(fd, []byte("1000"))
	}
	// Under nohup, or in a job of a script, these come to us ignored, and would stay so in the program.
	for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT} {
		var byDefault [4]uint64
		_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(&byDefault)), 0, 8, 0, 0)
	}
	if err := p.changeUser(); err != nil {
		return failed("give up being root", err)
	}
	if err := p.setLimits(); err != nil {
		return failed("set limits", err)
	}
	syscall.Umask(int(p.Umask))
	return failed("run bwrap", syscall.Exec(p.Bubblewrap, args, nil))
}

// arguments is os.Args.
func arguments() (args []string, err error) {
	fd, err := syscall.Open("/proc/self/cmdline", syscall.O_CLOEXEC, 0)
	var arg []byte
	for buffer, count := make([]byte, 4096), 1; err == nil && count > 0; {
		count, err = syscall.Read(fd, buffer)
		for _, b := range buffer[:max(count, 0)] {
			if b == 0 {
				args, arg = append(args, string(arg)), nil
			} else {
				arg = append(arg, b)
			}
		}
	}
	return args, err
}

// withholdInherited keeps from the program whatever lx's own parent has left open, which may be any file of the host.
func withholdInherited() error {
	dir, err := openDir("/proc/self/fd")
	for buffer, count := make([]byte, 4096), 1; err == nil && count > 0; {
		count, err = syscall.ReadDirent(dir, buffer)
		_, _, names := syscall.ParseDirent(buffer[:max(count, 0)], -1, nil)
		for _, name := range names {
			if fd, _ := strconv.Atoi(name); fd > StatusFD && !isStream(fd) {
				syscall.CloseOnExec(fd)
			}
		}
	}
	return err
}

func openDir(name string) (int, error) {
	return syscall.Open(name, syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
}

// changeUser changes only this thread, which is the one that becomes bwrap: initialisers are tied to it.
func (p *Plan) changeUser() error {
	if p.User == 0 {
		return nil
	}
	id := uintptr(p.User)
	for _, call := range [][4]uintptr{
		{syscall.SYS_SETGROUPS}, {syscall.SYS_SETRESGID, id, id, id}, {syscall.SYS_SETRESUID, id, id, id},
		{syscall.SYS_PRCTL, syscall.PR_SET_PDEATHSIG, uintptr(syscall.SIGKILL)}, // The change clears it.
	} {
		if _, _, errno := syscall.RawSyscall(call[0], call[1], call[2], call[3]); errno != 0 {
			return errno
		}
	}
	return nil
}

// setLimits has the kernel stop what the watcher, which looks only now and then, would be too late for.
func (p *Plan) setLimits() error {
	for resource, most := range map[int]uint64{
		syscall.RLIMIT_CORE: 0, limitQueues: 0, limitProcesses: uint64(p.MaxProcesses) + spareThreads,
		// This counts memory that is mapped and never used, such as threads' stacks, so it sits well above the limit.
		syscall.RLIMIT_DATA: 2*uint64(p.MaxMemory) + 4<<30,
	} {
		var limit syscall.Rlimit
		if err := syscall.Getrlimit(resource, &limit); err != nil {
			return err
		}
		most = min(most, limit.Max)
		if err := syscall.Setrlimit(resource, &syscall.Rlimit{Cur: most, Max: most}); err != nil {
			return err
		}
	}
	return nil
}
