package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/syntax"

	"lx/shell/internal/stream"
	"lx/shell/internal/word"
	"lx/vfs"
)

// firstNamedDescriptor is where {name}>file starts to look.
const firstNamedDescriptor = 10

// savedDescriptor is what a descriptor held before a redirection.
type savedDescriptor struct {
	number int
	file   *stream.File
}

// redirectError fails one command. Any other error of a redirection is one of expansion.
type redirectError struct{ error }

// withRedirects runs body with redirections in force, and reports whether all went well with them.
func (p *process) withRedirects(redirects []*syntax.Redirect, body func()) bool {
	if len(redirects) == 0 {
		body()
		p.keepRedirects = false
		return true
	}
	var saved []savedDescriptor
	var err error
	for i := 0; i < len(redirects) && err == nil; i++ {
		saved, err = p.redirect(saved, redirects[i])
	}
	if failure, failsCommand := errors.AsType[redirectError](err); failsCommand {
		p.Warn(describe(failure.error))
		p.status = 1
	} else if err != nil {
		p.abortLine(err)
	} else {
		body()
	}
	return p.restore(saved) && err == nil
}

func (p *process) restore(saved []savedDescriptor) bool {
	var failure error
	for _, old := range slices.Backward(saved) {
		if !p.keepRedirects {
			old.file = p.fds.Swap(old.number, old.file)
		}
		if err := old.file.Close(); err != nil {
			failure = err
		}
	}
	p.keepRedirects = false
	if failure != nil {
		p.closeFailed(failure)
	}
	return failure == nil
}

func (p *process) redirect(saved []savedDescriptor, r *syntax.Redirect) ([]savedDescriptor, error) {
	operator := r.Op.String()
	target, err := p.redirectTarget(r)
	if err != nil {
		return saved, err
	}
	if operator == ">&" && (r.N == nil || atoi(r.N.Value) == 1) && !isDescriptor(target) && !strings.HasSuffix(r.Word.Lit(), "-") {
		operator = "&>"
	}
	file, err := p.openTarget(operator, target)
	if err != nil {
		return saved, redirectError{err}
	}
	set := func(number int, file *stream.File) {
		saved = append(saved, savedDescriptor{number, p.fds.Swap(number, file)})
	}
	switch {
	case r.N != nil && r.N.Value[0] == '{':
		return saved, p.redirectNamed(strings.Trim(r.N.Value, "{}"), file)
	case operator[0] == '&':
		set(1, file)
		set(2, file.Retain())
	case r.N != nil:
		set(atoi(r.N.Value), file)
	case operator[0] == '<':
		set(0, file)
	default:
		set(1, file)
	}
	if moved, isMove := strings.CutSuffix(target, "-"); isMove && moved != "" && operator[1:] == "&" {
		set(atoi(moved), nil)
	}
	return saved, nil
}

// redirectNamed carries out {name}>file, which outlasts its command.
func (p *process) redirectNamed(name string, file *stream.File) (err error) {
	if file == nil {
		number, isSet := p.Lookup(name).Value()
		err = errors.New(name + ": ambiguous redirect")
		if isSet {
			err = p.fds.Swap(atoi(number), nil).Close()
		}
	} else {
		number := p.fds.Free(firstNamedDescriptor, 1)
		p.fds.Swap(number, file)
		err = p.Set(name, strconv.Itoa(number))
	}
	if err != nil {
		return redirectError{err}
	}
	return nil
}

func isDescriptor(target string) bool {
	_, err := strconv.ParseUint(strings.TrimSuffix(target, "-"), 10, 31)
	return err == nil || target == "-"
}

// redirectTarget returns a path, a descriptor, or the text of a here-document.
func (p *process) redirectTarget(r *syntax.Redirect) (string, error) {
	switch r.Op {
	case syntax.WordHdoc:
		text, err := p.Text(r.Word)
		return text + "\n", err
	case syntax.Hdoc, syntax.DashHdoc:
		return p.hereDocument(r)
	}
	fields, err := p.Fields(r.Word)
	if err == nil && len(fields) != 1 {
		err = redirectError{errors.New(word.Source(r.Word) + ": ambiguous redirect")}
	}
	if err != nil {
		return "", err
	}
	return fields[0], nil
}

func (p *process) hereDocument(r *syntax.Redirect) (text string, err error) {
	body := r.Hdoc
	if !r.ClosePos.IsValid() {
		p.Warn("warning: here-document delimited by end-of-file (wanted `" + strings.Trim(word.Source(r.Word), `'"\`) + "')")
	}
	if body == nil {
		return "", nil
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		text = body.Lit()
	} else {
		text, err = p.Document(body)
	}
	if !r.ClosePos.IsValid() && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text, err
}

// openTarget returns nil for the "-" that closes a descriptor.
func (p *process) openTarget(operator, target string) (*stream.File, error) {
	switch operator {
	case "<<", "<<-", "<<<":
		return stream.New("here-document", stream.Piped, strings.NewReader(target), nil, nil), nil
	case "<&", ">&":
		return p.duplicate(target)
	case "<":
		return p.open(target, os.O_RDONLY)
	case "<>":
		return p.open(target, os.O_RDWR|os.O_CREATE)
	case ">>", "&>>":
		return p.open(target, os.O_WRONLY|os.O_CREATE|os.O_APPEND)
	}
	if p.options.noclobber && operator != ">|" {
		if info, err := p.files().Stat(target); err == nil && info.Mode().IsRegular() {
			return nil, errors.New(target + ": cannot overwrite existing file")
		}
	}
	return p.open(target, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
}

func (p *process) duplicate(target string) (*stream.File, error) {
	if !isDescriptor(target) {
		return nil, errors.New(target + ": ambiguous redirect")
	}
	if target == "-" {
		return nil, nil
	}
	file := p.fds.Get(atoi(strings.TrimSuffix(target, "-")))
	if file == nil {
		return nil, vfs.Fail("dup", target, syscall.EBADF)
	}
	return file.Retain(), nil
}

func (p *process) open(path string, flag int) (*stream.File, error) {
	if device, isDevice := strings.CutPrefix(p.files().Abs(path), "/dev/"); isDevice {
		if file := p.devices().File(device); file != nil {
			return file, nil
		}
		if strings.HasPrefix(device, "tcp/") || strings.HasPrefix(device, "udp/") {
			return nil, fmt.Errorf("%s: this shell has no network", path)
		}
	}
	file, err := p.files().OpenFile(path, flag, 0o666)
	if err != nil {
		if errors.Is(err, fs.ErrNotExist) && flag == os.O_RDONLY {
			p.suggestPath(path)
		}
		return nil, vfs.Fail("open", path, err)
	}
	var opened *stream.File
	switch {
	case flag == os.O_RDONLY:
		opened = stream.New(path, stream.Regular, file, nil, file)
	case flag&os.O_RDWR != 0:
		opened = stream.New(path, stream.Regular, file, file, file)
	default:
		opened = stream.New(path, stream.Regular, nil, file, file)
	}
	opened.Path = p.files().Abs(path)
	return opened, nil
}

// attach replaces a descriptor. The old file must be a pipe, or be open in the parent
// too: closing it then saves nothing, and so cannot fail.
func (p *process) attach(number int, file *stream.File) {
	_ = p.fds.Swap(number, file).Close()
}
