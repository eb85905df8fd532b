package sandbox

import (
	"encoding/binary"
	"runtime"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// Where seccomp(2) puts a call's number, its architecture, and the low half of its first argument.
const (
	numberAt       = 0
	architectureAt = 4
	firstArgAt     = 16
)

// otherABI starts the numbers of x32, which would get past a list of amd64's.
const otherABI = 1 << 30

// systemCallFilter closes what namespaces leave open.
func systemCallFilter(network bool) ([]byte, error) {
	architecture, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return nil, &UnavailableError{"lx has no filter of system calls for " + runtime.GOARCH}
	}
	allow, absent := bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}, bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)}
	var program []bpf.Instruction
	load := func(offset uint32) { program = append(program, bpf.LoadAbsolute{Off: offset, Size: 4}) }
	when := func(test bpf.JumpTest, value uint32, verdict bpf.RetConstant) {
		program = append(program, bpf.JumpIf{Cond: test, Val: value, SkipFalse: 1}, verdict)
	}
	load(architectureAt)
	when(bpf.JumpNotEqual, architecture, absent)
	load(numberAt)
	when(bpf.JumpGreaterOrEqual, otherABI, absent)
	for _, call := range []uint32{
		// The person's keys, and the kernel's log.
		unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_SYSLOG,
		// Memory that belongs to no process, and so could not be counted.
		unix.SYS_MEMFD_CREATE, unix.SYS_MEMFD_SECRET, unix.SYS_SHMGET, unix.SYS_MSGGET, unix.SYS_SEMGET,
		// Ways round this filter, or deep into the kernel.
		unix.SYS_IO_URING_SETUP, unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD,
	} {
		when(bpf.JumpEqual, call, absent)
	}
	when(bpf.JumpNotEqual, unix.SYS_SOCKET, allow)
	// Other families, such as a virtual machine's line to its host, know no namespace.
	families := []uint32{unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK}
	if !network { // On the host's network, this one would reach the desktop's abstract sockets.
		families = append(families, unix.AF_UNIX)
	}
	load(firstArgAt)
	for _, family := range families {
		when(bpf.JumpEqual, family, allow)
	}
	raw, err := bpf.Assemble(append(program, bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.EAFNOSUPPORT)}))
	if err != nil {
		return nil, err
	}
	return binary.Append(nil, binary.NativeEndian, raw)
}
