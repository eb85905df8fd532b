package fusefs

import (
	"bytes"
	"fmt"
	"os"
	"strings"
)

// programOf names the process that a thread belongs to. Its start time tells it from an earlier one with its number.
func programOf(thread uint32) string {
	process := fmt.Sprint(thread)
	status, _ := os.ReadFile("/proc/" + process + "/status") // A caller that we cannot see keeps its number.
	if _, rest, ok := bytes.Cut(status, []byte("\nTgid:\t")); ok {
		group, _, _ := bytes.Cut(rest, []byte("\n"))
		process = string(group)
	}
	// proc_pid_stat(5) has the start time as field 22, and the program's name, in parentheses, as field 2.
	stat, _ := os.ReadFile("/proc/" + process + "/stat")
	if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) >= 20 {
		return process + "." + fields[19]
	}
	return process
}
