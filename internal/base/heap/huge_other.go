//go:build !linux

package heap

func startOnHugePage() {}
