package session

import (
	"bytes"
	"context"
	"sync"
	"unicode/utf8"

	"lx/shell"
	"lx/vfs"
)

// Capture runs scripts in a session, and gives their output as a Result.
type Capture struct {
	Session *Session
	// MaxStream is the size of either output at which the script is stopped; 0 is an eighth of the memory limit.
	MaxStream int64
	// Budget is the most bytes of output in a Result; 0 is no limit.
	Budget int
	// Lasting says that /tmp outlives the run, so it can hold what is past the budget.
	Lasting bool
	// MaxKept is how much of that it holds, beside the latest; 0 is a quarter of the memory limit.
	MaxKept int64
	// Die must end the process. It is called when a run passes a limit and cannot be stopped.
	Die func(Result)
}

// Run runs script with the output captured.
func (c Capture) Run(ctx context.Context, script shell.Script) Result {
	runCtx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout, stderr := c.newStream("stdout", stop), c.newStream("stderr", stop)
	script.Stdout, script.Stderr, script.Terminal = stdout, stderr, shell.Terminal{}
	status := c.Session.RunWatched(runCtx, script, func(limit error, status int) {
		result := c.fit(stdout, stderr, nil)
		result.Status = status
		result.Remark("stopped: %v", limit)
		c.Die(result)
	})
	var files *vfs.View
	if c.Lasting {
		files = c.Session.Files(context.WithoutCancel(ctx))
	}
	result := c.fit(stdout, stderr, files)
	if result.Status = status; stderr.full {
		result.Remark("stopped: %v", context.Cause(runCtx))
	}
	if note := c.Session.DraftNote(); note != "" {
		result.Stderr = endLine(result.Stderr) + note
	}
	return result
}

// stream collects one of a script's outputs, and stops the script at a limit.
type stream struct {
	name  string
	limit int64
	stop  func()

	mu   sync.Mutex
	data bytes.Buffer
	full bool
}

func (c Capture) newStream(name string, stop context.CancelCauseFunc) *stream {
	limit, flag := c.MaxStream, ""
	if limit == 0 {
		limit, flag = c.Session.limits.MaxMemory/8, "--max-memory"
	}
	return &stream{name: name, limit: limit, stop: func() {
		stop(&vfs.LimitError{Limit: "limit of " + vfs.FormatBytes(limit) + " on " + name, Flag: flag})
	}}
}

func (s *stream) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	room := s.limit - int64(s.data.Len())
	if int64(len(data)) <= room {
		return s.data.Write(data)
	}
	s.data.Write(data[:room])
	s.full = true
	s.stop()
	return len(data), nil
}

func (s *stream) bytes() []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.data.Bytes()
}

// fit makes a result of as much as the budget allows, and keeps the whole in files unless that is nil.
func (c Capture) fit(stdout, stderr *stream, files *vfs.View) (result Result) {
	out, errs := stdout.bytes(), stderr.bytes()
	shownOut, shownErrs := out, errs
	if c.Budget > 0 && len(out)+len(errs) > c.Budget {
		// Errors get a quarter of the budget, and whatever the output leaves.
		shownOut = head(out, c.Budget-min(len(errs), c.Budget/4))
		shownErrs = head(errs, c.Budget-len(shownOut))
	}
	result.Stdout, result.Stderr = string(shownOut), string(shownErrs)
	if !utf8.Valid(shownOut) || !utf8.Valid(shownErrs) {
		result.Remark("note: bytes that are not UTF-8 are shown as U+FFFD; pipe through base64 or xxd to see them")
	}
	explain := func(name string, all, shown []byte) {
		if len(shown) == len(all) {
			return
		}
		result.Truncated = true
		result.Remark("note: %s is cut at line %d of %d, and %s are not shown; %s", name,
			bytes.Count(shown, newline)+1, countLines(all), vfs.FormatBytes(int64(len(all)-len(shown))), c.keep(files, name, all))
	}
	explain(stdout.name, out, shownOut)
	explain(stderr.name, errs, shownErrs)
	if last := lastLine(errs[len(shownErrs):]); bytes.HasPrefix(last, []byte("lx: stopped: ")) {
		result.Stderr += string(head(last, c.Budget))
	}
	return result
}

var newline = []byte{'\n'}

// head is the whole lines that fit in size bytes, or the whole characters if no line does.
func head(text []byte, size int) []byte {
	if len(text) <= size {
		return text
	}
	if end := bytes.LastIndexByte(text[:size], '\n'); end >= 0 {
		return text[:end+1]
	}
	for back := 1; back < utf8.UTFMax && size > 0 && !utf8.RuneStart(text[size]); back++ {
		size--
	}
	return text[:size]
}

func countLines(text []byte) int { return bytes.Count(bytes.TrimSuffix(text, newline), newline) + 1 }

func lastLine(text []byte) []byte {
	return text[bytes.LastIndexByte(bytes.TrimSuffix(text, newline), '\n')+1:]
}
