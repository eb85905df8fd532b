package hugepage

import (
	"syscall"
	"unsafe"
)

const (
	hugePage = 2 << 20
	// large is a size that the allocator takes from the top of the heap.
	large = 128 << 10
)

// ballast is never touched, and so takes no memory itself.
var ballast []byte

// init pads the heap to the next huge page, and asks for two there.
// One page fault then stands for 500, which is an eighth of a short run. It is
// only advice: if the runtime lays out its heap otherwise, nothing changes.
func init() {
	if _, tuned := syscall.Getenv("GOGC"); tuned {
		return // Whoever has set that cares for memory.
	}
	ballast = make([]byte, large)
	top := uintptr(unsafe.Pointer(&ballast[0])) + large
	boundary := (top + large + hugePage - 1) &^ (hugePage - 1)
	ballast = make([]byte, boundary-top+1) // Reaching past the boundary has the runtime map what follows.
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, boundary, 2*hugePage, syscall.MADV_HUGEPAGE)
	ballast = nil
}
