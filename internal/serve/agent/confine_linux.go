package agent

import (
	"os"
	"strconv"
	"syscall"
)

// confine has the kernel stop this process where the watchdog, which looks only
// now and then, would be too late. Where it refuses, the watchdog is still there.
func confine(heapLimit int64) {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_DATA, &limit) == nil {
		// Freed memory stays mapped, and threads' stacks count too, so the cap sits well above the live heap's.
		limit.Cur = min(limit.Cur, uint64(heapLimit)*3/2+1<<30)
		_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &limit)
	}
	// If the whole machine runs short, a session goes before the server does.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("500"), 0)
}

// giveWay lets the server run before this process, so that a busy script does not hold up other users' calls.
func giveWay() {
	// Linux keeps a priority for each thread, and a new one takes its maker's.
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		if id, err := strconv.Atoi(thread.Name()); err == nil {
			_ = syscall.Setpriority(syscall.PRIO_PROCESS, id, 5)
		}
	}
}
