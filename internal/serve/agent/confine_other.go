//go:build !linux

package agent

// confine leaves the memory cap to the watchdog: no other system enforces a limit on mapped data.
func confine(int64) {}

func giveWay() {}
