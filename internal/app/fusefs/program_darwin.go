package fusefs

import "fmt"

// programOf names a process. macFUSE gives its number, and not a thread's.
func programOf(process uint32) string { return fmt.Sprint(process) }
