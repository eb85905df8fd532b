package engine

import (
	"runtime"
	"sync"

	"lx/shell/internal/fix"
	"lx/shell/internal/stream"
)

func (p *process) runPipeline(step *fix.Pipeline) {
	// The DEBUG trap runs before the subshells start, so that what it sets lasts.
	for _, stage := range step.Stages {
		if stage.Simple != nil && !p.isUnwinding() {
			p.beforeNode(stage.Simple)
		}
	}
	if p.isUnwinding() {
		return
	}
	statuses := make([]int, len(step.Stages))
	last := len(statuses) - 1
	fork := p.fork
	if p.options.lastpipe {
		fork = p.forkDetached
	}
	var stages sync.WaitGroup
	var input *stream.File
	for i, stage := range step.Stages[:last] {
		child := fork()
		child.loops = p.loopsAround(stage)
		if input != nil {
			child.attach(0, input)
		}
		var output *stream.File
		input, output = stream.NewPipe(stage.Simple == nil || p.options.pipefail || p.run.mentionsPipeStatus)
		child.attach(1, output)
		if stage.MergesErrors {
			child.attach(2, output.Retain())
		}
		stages.Add(1)
		p.run.spawn(func() {
			defer stages.Done()
			statuses[i] = child.runToExit(func() { child.interpret(stage.Body) })
		})
		if p.options.xtrace {
			runtime.Gosched() // so that stages are likely to be traced in order
		}
	}
	statuses[last] = p.runLastStage(step.Stages[last], input)
	stages.Wait()
	p.pipeStatus, p.status = statuses, statuses[last]
	for _, status := range statuses {
		if status != 0 && p.options.pipefail && !p.isUnwinding() {
			p.status = status
		}
	}
}

func (p *process) runLastStage(stage fix.Stage, input *stream.File) int {
	if p.options.lastpipe {
		saved := p.fds.Swap(0, input)
		p.interpret(stage.Body)
		p.attach(0, saved)
		return p.status
	}
	child := p.fork()
	child.loops = p.loopsAround(stage)
	child.attach(0, input)
	return child.runToExit(func() { child.interpret(stage.Body) })
}

// loopsAround is how many loops a stage's break may name. Bash forgets them for a compound command.
func (p *process) loopsAround(stage fix.Stage) int {
	if stage.Simple == nil {
		return 0
	}
	return p.loops
}
