package engine

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"lx/shell/internal/fix"
	"lx/shell/internal/layout"
	"lx/shell/internal/stream"
	"lx/vfs"
)

// job is a subshell that runs beside its parent.
type job struct {
	pid    int
	number int // in the list of jobs; 0 once it is off the list
	node   syntax.Node
	done   chan struct{}
	status int   // set before done is closed
	order  int64 // its place among the jobs that have ended; also set before done is closed
}

func (j *job) isDone() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

func (p *process) startJob(step *fix.Job) {
	p.run.throttle()
	child := p.forkDetached()
	child.job = step.Node.(*syntax.Stmt)
	if stdin := child.fds.Get(0); stdin == p.run.stdin || stdin.Is(stream.Terminal) {
		child.attach(0, stream.Null())
	}
	number := 1
	if listed := p.listedJobs(); len(listed) > 0 {
		number = listed[len(listed)-1].number + 1
	}
	p.launch(child, step.Node, func() { child.interpret(step.Body) }).number = number
	p.status = 0
}

// isWholeJob reports whether the running step is all that the process was started for.
func (p *process) isWholeJob() bool {
	return p.job != nil && (p.site.Node == p.job || p.site.Node == p.job.Cmd)
}

// launch runs work as a background job in child, and forgets the oldest finished jobs if there are many.
func (p *process) launch(child *process, node syntax.Node, work func()) *job {
	const remembered = 1024
	if len(p.jobs) >= 2*remembered {
		p.jobs = append(slices.DeleteFunc(p.jobs[:remembered], (*job).isDone), p.jobs[remembered:]...)
	}
	j := &job{pid: child.pid, node: node, done: make(chan struct{})}
	// The job shares its parent's context, so killing the parent kills it too. A parent that just exits leaves it running.
	child.makeKillable(vfs.StartJob(p.ctx))
	p.jobs, p.lastJob = append(p.jobs, j), j.pid
	if p.jobEnded == nil {
		p.jobEnded = make(chan struct{}, 1)
	}
	r, ended := p.run, p.jobEnded
	r.spawn(func() {
		j.status, j.order = child.runToExit(work), r.jobsEnded.Add(1)
		close(j.done)
		notify(ended)
	})
	return j
}

// notify leaves a signal in a channel with room for one.
func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (p *process) listedJobs() (listed []*job) {
	for _, j := range p.jobs {
		if j.number != 0 {
			listed = append(listed, j)
		}
	}
	return listed
}

// visibleJobs returns the jobs that a subshell can list, as in $(jobs -p).
func (p *process) visibleJobs() []*job { return slices.Concat(p.outerJobs, p.listedJobs()) }

func (p *process) findJob(spec string) (*job, error) {
	text, isJobSpec := strings.CutPrefix(spec, "%")
	if !isJobSpec {
		if i := slices.IndexFunc(p.jobs, func(j *job) bool { return strconv.Itoa(j.pid) == spec }); i >= 0 {
			return p.jobs[i], nil
		}
		return nil, errors.New("pid " + spec + " is not a child of this shell")
	}
	listed := p.visibleJobs()
	for age := range listed {
		j := listed[len(listed)-1-age]
		isCurrent := age == 0 && (text == "" || text == "%" || text == "+")
		isPrevious := age == 1 && text == "-"
		if isCurrent || isPrevious || text == strconv.Itoa(j.number) || strings.HasPrefix(layout.Command(j.node), text) {
			return j, nil
		}
	}
	return nil, errors.New(spec + ": no such job")
}

// await waits until ready says so. It reports false if a signal came first.
func (b *builtin) await(ready func() bool) bool {
	var wake chan struct{}
	if b.signals != nil {
		wake = b.signals.wake
	}
	for !ready() {
		select {
		case <-b.jobEnded:
		case <-b.ctx.Done():
			return false
		case <-wake:
			if pending := b.signals.pending.Load(); pending != 0 {
				b.status = signal(bits.TrailingZeros32(pending)).status()
				return false
			}
		}
	}
	return true
}

func wait(b *builtin) error {
	flags, err := b.parseFlags("nfp:")
	if err != nil {
		return err
	}
	var jobs []*job
	if len(b.args) == 0 {
		jobs = b.listedJobs()
	}
	for _, spec := range b.args {
		if j, err := b.findJob(spec); err != nil || !slices.Contains(b.jobs, j) {
			b.check(cmp.Or(err, errors.New(spec+": no such job")))
			b.status = statusNotFound
		} else {
			jobs = append(jobs, j)
		}
	}
	if flags.has('n') {
		return b.waitForAny(jobs, flags)
	}
	for _, j := range jobs {
		if !b.await(j.isDone) {
			break
		}
		if j.status == sigKill.status() && j.number != 0 {
			b.Warn(fmt.Sprintf("%d %-24s%s", j.pid, "Killed", layout.Command(j.node)))
		}
		j.number = 0
		if len(b.args) > 0 {
			b.status = j.status
		}
	}
	if len(b.args) == 0 && len(b.jobs) > 0 { // the last may be a process substitution
		b.await(func() bool { return b.status != 0 || b.jobs[len(b.jobs)-1].isDone() })
	}
	return nil
}

func (b *builtin) waitForAny(jobs []*job, flags flagSet) error {
	if len(jobs) == 0 {
		b.status = statusNotFound
		return nil
	}
	if !b.await(func() bool { return slices.ContainsFunc(jobs, (*job).isDone) }) {
		return nil
	}
	jobs = slices.DeleteFunc(jobs, func(j *job) bool { return !j.isDone() })
	first := slices.MinFunc(jobs, func(a, b *job) int { return cmp.Compare(a.order, b.order) })
	first.number, b.status = 0, first.status
	if flags.has('p') {
		return b.Set(flags.value('p'), strconv.Itoa(first.pid))
	}
	return nil
}

func jobsBuiltin(b *builtin) error {
	flags, err := b.parseFlags("lprsn")
	if err != nil {
		return err
	}
	listed := b.visibleJobs()
	chosen := b.chosenJobs(listed)
	for _, j := range chosen {
		switch done := j.isDone(); {
		case flags.has('s') || flags.has('r') && done:
		case flags.has('p'):
			b.println(strconv.Itoa(j.pid))
		default:
			b.println(j.describe(len(listed)-1-slices.Index(listed, j), flags.has('l')))
			if done && slices.Contains(b.jobs, j) {
				defer func() { j.number = 0 }()
			}
		}
	}
	return nil
}

// chosenJobs returns the jobs that the arguments name, or else fallback.
func (b *builtin) chosenJobs(fallback []*job) (chosen []*job) {
	if len(b.args) == 0 {
		return fallback
	}
	for _, spec := range b.args {
		if j, err := b.findJob(spec); b.check(err) {
			chosen = append(chosen, j)
		}
	}
	return chosen
}

func (j *job) describe(age int, withPID bool) string {
	state, suffix, pid := "Running", " &", " "
	if withPID {
		pid = fmt.Sprintf("%5d ", j.pid)
	}
	if j.isDone() {
		state, suffix = "Done", ""
		switch {
		case j.status > 128:
			state = "Terminated"
		case j.status > 0:
			state = "Exit " + strconv.Itoa(j.status)
		}
	}
	return fmt.Sprintf("[%d]%c %s%-24s%s%s", j.number, "+- "[min(age, 2)], pid, state, layout.Command(j.node), suffix)
}

func disown(b *builtin) error {
	flags, err := b.parseFlags("ahr")
	if err != nil || flags.has('h') {
		return err
	}
	if len(b.args) == 0 && !flags.has('a') && !flags.has('r') {
		b.args = []string{"%+"}
	}
	chosen := b.chosenJobs(b.listedJobs())
	b.jobs = slices.DeleteFunc(b.jobs, func(j *job) bool { return slices.Contains(chosen, j) })
	return nil
}
