package engine

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"lx/shell/internal/word"
	"lx/vfs"
)

func (p *process) line() int {
	if p.site == nil {
		return 1
	}
	return p.lineOffset + int(p.site.Node.Pos().Line())
}

func (p *process) printError(text string) {
	_, _ = io.WriteString(p.fds.Get(2).With(p.ctx), text) // there is nowhere to report to
}

// Warn prints a message as bash does.
func (p *process) Warn(message string) { p.warnAt(p.line(), message) }

func (p *process) warnAt(line int, message string) {
	switch {
	case p.ctx.Err() != nil: // the run was cancelled, and later errors only follow from that
	case p.machine.Interactive && len(p.frames) == 0:
		p.printError(p.name + ": " + message + "\n")
	default:
		p.printError(fmt.Sprintf("%s: line %d: %s\n", p.sourceName(), line, message))
	}
}

// describe words an error about a file as bash does.
func describe(err error) string {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Path + ": " + vfs.Reason(failure)
	}
	return err.Error()
}

// abortLine reports an error of expansion or assignment, and drops the rest of
// the line, or of the script.
func (p *process) abortLine(err error) {
	if errors.Is(err, word.TooBigError{}) {
		p.run.valueTooBig()
	} else if limit, isLimit := errors.AsType[*vfs.LimitError](err); isLimit {
		p.run.stop(limit)
	}
	p.checkSignals()
	if p.unwinding.kind == exiting {
		return
	}
	if unreadable, ok := errors.AsType[*word.UnreadableError](err); ok {
		err = vfs.Fail("glob", unreadable.Directory, unreadable.Err)
	}
	p.Warn(describe(err))
	_, isArithmetic := errors.AsType[*word.ArithmeticError](err)
	switch _, fatal := errors.AsType[*word.FatalError](err); {
	case p.options.errexit && p.conditionDepth == 0 && !isArithmetic:
		p.unwind(exiting, 1)
	case !fatal || p.interactive:
		p.unwind(skippingLine, 1)
	case p.subshells == 0 && !p.isFile && !p.options.errexit: // bash -c ends with 127, and a script file with 1
		p.unwind(exiting, 127)
	default:
		p.unwind(exiting, 1)
	}
}

// refuse ends the script at something that would otherwise go wrong in silence.
func (p *process) refuse(reason string) {
	p.Warn(reason)
	if p.fds.Get(2) != p.run.stderr { // the script may have thrown that away
		p.run.note("%s", reason)
	}
	if p.interactive {
		p.unwind(skippingLine, 2)
	} else {
		p.unwind(exiting, 2)
	}
}
