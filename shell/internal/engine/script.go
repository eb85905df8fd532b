package engine

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"lx/shell/internal/fix"
	"lx/shell/internal/stream"
	"lx/shell/internal/word"
	"lx/vfs"
)

// withinScriptLimit reports whether text is within the limit on a script, and stops the run if not.
func (p *process) withinScriptLimit(text string) bool {
	limit := p.machine.MaxScript
	if len(text) > limit && !p.run.isState {
		p.run.stop(&vfs.LimitError{Limit: "script limit of " + vfs.FormatBytes(int64(limit)), Flag: "--max-script"})
		return false
	}
	return true
}

// runScript runs a script as someone saved or sent it, whatever its line ends.
func (p *process) runScript(text string) {
	if !p.withinScriptLimit(text) {
		return
	}
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") { // as Windows PowerShell saves a file
		p.reportSyntaxError(&fix.SyntaxError{Line: 1, Message: "the script is in UTF-16: save it as UTF-8"})
		return
	}
	text, failure := fix.NormalizeLineEnds(strings.TrimPrefix(text, "\ufeff"))
	if failure != nil {
		p.reportSyntaxError(failure)
		return
	}
	p.runText(text)
}

// runText runs text line by line. A syntax error is reported when its line is reached.
func (p *process) runText(text string) {
	if !p.withinScriptLimit(text) {
		return
	}
	text = strings.TrimPrefix(text, "\ufeff")
	lines, failure := fix.Parse(text)
	linesWithExtglob := lines
	if strings.Contains(text, "!(") {
		linesWithExtglob, _ = fix.ParseWithExtglob(text)
	}
	if len(lines) == 0 {
		p.status = 0
	}
	if len(lines) == 0 && failure == nil {
		// With CR line ends, a comment at the start would hide the whole script.
		_, failure = fix.NormalizeLineEnds(text)
	}
	mayNeedExtglob := strings.Contains(text, "(") && !p.run.isState // its functions were checked when they were defined
	for i, line := range lines {
		if p.Options.ExtGlob && i < len(linesWithExtglob) {
			line = linesWithExtglob[i]
		}
		if mayNeedExtglob && !p.Options.ExtGlob {
			if misuse := line.NeedsExtglob(); misuse != nil {
				failure = misuse
				break
			}
		}
		if p.options.verbose {
			for _, stmt := range line {
				p.printError(word.Source(stmt) + "\n")
			}
		}
		p.lineAliases = nil
		if p.options.expandAliases {
			p.lineAliases = p.aliases
		}
		if !p.options.noexec {
			p.interpretNew(line)
		}
		p.catch(skippingLine)
		if p.isUnwinding() {
			return
		}
	}
	if failure != nil {
		p.reportSyntaxError(failure)
	}
}

func (p *process) reportSyntaxError(failure *fix.SyntaxError) {
	p.status = 2
	p.warnAt(p.lineOffset+failure.Line, "syntax error: "+failure.Message)
	if failure.Source != "" {
		p.warnAt(p.lineOffset+failure.Line, "`"+failure.Source+"'")
	}
}

// evaluate runs text as if it stood at the current command.
func (p *process) evaluate(text string) {
	offset := p.lineOffset
	p.lineOffset = p.line() - 1
	p.increaseDepth()
	p.traceLevel++
	p.runText(text)
	p.traceLevel--
	p.depth--
	p.lineOffset = offset
}

func eval(b *builtin) error {
	if _, err := b.parseFlags(""); err != nil {
		return err
	}
	b.status = b.previousStatus
	b.evaluate(strings.Join(b.args, " "))
	return nil
}

// readScript returns the text of a script, or as much as shows that it is too big.
func (p *process) readScript(file *stream.File) (string, error) {
	text, err := io.ReadAll(io.LimitReader(file.With(p.ctx), int64(p.machine.MaxScript)+1))
	if first, _, _ := bytes.Cut(text, []byte("\n")); err == nil && bytes.IndexByte(first, 0) >= 0 {
		return "", fmt.Errorf("%s: %w", file.Name, errBinary)
	}
	if err != nil {
		return "", vfs.Fail("read", file.Name, err)
	}
	return string(text), nil
}

var errBinary = errors.New("cannot execute binary file")

func (p *process) readScriptFile(path string) (string, error) {
	file, err := p.open(path, os.O_RDONLY)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return p.readScript(file)
}

func source(b *builtin) error {
	if _, err := b.parseFlags(""); err != nil {
		return err
	}
	if len(b.args) == 0 {
		return usageError("filename argument required")
	}
	path := b.args[0]
	if found := b.search(path, false); len(found) > 0 && b.registered(found[0]) == nil {
		path = found[0]
	}
	text, err := b.readScriptFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		b.Warn(describe(err))
		b.status = 1
		return nil
	}
	if errors.Is(err, syscall.EISDIR) {
		return errors.New(path + ": is a directory")
	}
	if err != nil {
		return err
	}
	b.status = b.previousStatus
	b.runSourced(path, text, b.args[1:])
	return nil
}

// runSourced runs a file in the current shell. Its arguments, if any, are the
// parameters until it ends, unless it sets others.
func (p *process) runSourced(path, text string, args []string) {
	outer := p.params
	if len(args) > 0 {
		p.params, p.paramsWereSet = args, false
	}
	p.traceLevel++
	p.inFrame(frame{name: "source", source: path, isSource: true}, 0, func() { p.runScript(text) })
	p.traceLevel--
	if len(args) > 0 && (!p.paramsWereSet || p.inFunction()) {
		p.params = outer
	}
}

// forkShell returns a new bash, which keeps only what is exported.
func (p *process) forkShell() *process {
	child := p.fork()
	child.inherited = inherited{depth: child.depth}
	child.initShell(p.Vars.Environment())
	for name, f := range p.functions {
		if f.exported {
			child.setFunction(name, f)
		}
	}
	if p.isWholeJob() { // so that kill $! reaches its traps
		child.pid, child.shellPID = p.pid, p.pid
	}
	child.makeKillable(p.ctx)
	return child
}

// runShell is the command bash, and returns its status.
func (p *process) runShell(args []string) int {
	child := p.forkShell()
	return child.runToExit(func() {
		child.name = args[0]
		err := child.runCommandLine(args[1:])
		if err == nil {
			return
		}
		child.printError(args[0] + ": " + describe(err) + "\n")
		switch _, misused := errors.AsType[usageError](err); {
		case misused:
			child.status = 2
		case errors.Is(err, fs.ErrNotExist):
			child.status = statusNotFound
		default:
			child.status = statusCannotRun
		}
	})
}

// consumedInput is the standard input of a script that was itself read from there.
type consumedInput struct{ run *run }

func (s consumedInput) Read([]byte) (int, error) {
	s.run.note("the script came from standard input, so its commands find that empty; bash would give them the rest of the script")
	return 0, io.EOF
}

// runCommandLine reads bash's command line, and runs the script that it gives.
func (p *process) runCommandLine(args []string) error {
	for ; len(args) > 0 && strings.HasPrefix(args[0], "--") && args[0] != "--"; args = args[1:] {
		switch args[0] {
		case "--login", "--noprofile", "--norc", "--noediting":
		case "--version":
			p.runText(`echo "GNU bash, version $BASH_VERSION (built into lx)"`)
			return nil
		default:
			return usageError(args[0] + ": invalid option")
		}
	}
	modes, args, _, err := p.applySetFlags(args, "cslO")
	var text string
	switch {
	case err != nil:
		return err
	case strings.Contains(modes, "c") && len(args) == 0:
		return usageError("-c: option requires an argument")
	case strings.Contains(modes, "c"):
		if len(args) > 1 {
			p.name, p.params = args[1], args[2:]
		}
		p.runText(args[0]) // xargs and find put data in it, so a carriage return is no line end
		return nil
	case strings.Contains(modes, "s") || len(args) == 0:
		p.params = args
		text, err = p.readScript(p.fds.Get(0))
		p.attach(0, stream.New("standard input", stream.Device, consumedInput{p.run}, nil, nil))
	default:
		text, err = p.readScriptFile(args[0])
		p.name, p.params, p.isFile = args[0], args[1:], true
	}
	if err == nil {
		p.runScript(text)
	}
	return err
}
