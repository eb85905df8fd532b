package stage

import (
	"strconv"
	"syscall"
)

// The descriptors that a stage starts with, besides the program's own.
const (
	// ControlFD takes either a complaint, or the FUSE connection, /proc and [Shared], in that order.
	ControlFD = 3 + iota
	OptionsFD
	FilterFD
	PasswdFD
	GroupFD
	StatusFD
)

// Where a stage mounts things for bwrap. Its /tmp is its own.
const (
	Files   = "/tmp/files"
	Shared  = "/tmp/shm"
	Scratch = "/tmp/scratch"
)

// Bound is where a stage has one of [Plan.Binds].
func Bound(index int) string { return "/tmp/bind" + strconv.Itoa(index) }

// Plan is what a stage is told. Its arguments are bwrap's.
type Plan struct {
	Bubblewrap string
	// Binds are paths of the host. Owned, unless empty, is the one that the program may change.
	Binds []string
	Owned string
	// Streams are the program's descriptors.
	Streams []int
	// Scratch is the size of that mount, or 0 for none.
	Scratch, MaxMemory, MaxProcesses int64
	Umask                            int64
	// User is who to become, in the stage's own numbers.
	User int64
}

const prefix = "LX_STAGE_"

func (p *Plan) texts() map[string]*string {
	return map[string]*string{"BWRAP": &p.Bubblewrap, "OWNED": &p.Owned}
}

func (p *Plan) numbers() map[string]*int64 {
	return map[string]*int64{"SCRATCH": &p.Scratch, "MEMORY": &p.MaxMemory, "PROCESSES": &p.MaxProcesses, "UMASK": &p.Umask, "USER": &p.User}
}

// Environment is the whole of a stage's, so that no variable of the host or the script steers it.
func (p *Plan) Environment() (pairs []string) {
	set := func(name, value string) { pairs = append(pairs, prefix+name+"="+value) }
	for name, text := range p.texts() {
		set(name, *text)
	}
	for name, number := range p.numbers() {
		set(name, strconv.FormatInt(*number, 10))
	}
	for i, bind := range p.Binds {
		set("BIND"+strconv.Itoa(i), bind)
	}
	for _, fd := range p.Streams {
		set("STREAM"+strconv.Itoa(fd), "kept")
	}
	return pairs
}

func given(name string) string {
	value, _ := syscall.Getenv(prefix + name)
	return value
}

// readPlan leaves out the streams, which isStream knows.
func readPlan() *Plan {
	p := new(Plan)
	for name, text := range p.texts() {
		*text = given(name)
	}
	for name, number := range p.numbers() {
		*number, _ = strconv.ParseInt(given(name), 10, 64)
	}
	for i := 0; given("BIND"+strconv.Itoa(i)) != ""; i++ {
		p.Binds = append(p.Binds, given("BIND"+strconv.Itoa(i)))
	}
	return p
}

func isStream(fd int) bool { return given("STREAM"+strconv.Itoa(fd)) != "" }
