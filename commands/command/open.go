package command

import (
	"io"
	"iter"

	"lx/vfs"
)

// Open opens an operand: a file, or "-" for standard input. A directory opens
// and then fails to read, as on Linux. Close it when done.
func (c *Call) Open(name string) (*Input, error) {
	if c.endTurn != nil && name == c.editing {
		return c.OpenIn(c.FS.As(vfs.Role{Direct: true}), name, true)
	} else if name != "-" {
		return c.OpenIn(c.FS, name, true)
	}
	if c.stdin == nil {
		c.stdin = &Input{Name: name, call: c, reader: c.Stdin, flushes: true, standard: true}
	}
	return c.stdin, nil
}

// OpenIn opens a file of another view. With flushes false it leaves c.Out
// alone, so the load function of vfs.Ahead can use it.
func (c *Call) OpenIn(view *vfs.View, name string, flushes bool) (*Input, error) {
	if data, ok := view.ReadShared(name); ok {
		return &Input{Name: name, call: c, unread: data, ended: true}, nil
	}
	if flushes && view.Cold(name) {
		c.Out.Flush()
	}
	file, err := view.Open(name)
	if err != nil {
		return nil, err
	}
	if flushes {
		info, err := file.Stat()
		flushes = err != nil || !info.Mode().IsRegular()
	}
	return &Input{Name: name, call: c, reader: file, closer: file, flushes: flushes}, nil
}

// TakeTurn keeps other editors from a file that the command is about to read and
// rewrite. The turn lasts until the next one, EndTurn or the command's end.
// Meanwhile, to Open that file does not count as the author's having seen it.
func (c *Call) TakeTurn(name string) {
	c.EndTurn()
	if name != "-" {
		c.editing, c.endTurn = name, c.FS.TakeTurn(name)
	}
}

// EndTurn lets other editors go on.
func (c *Call) EndTurn() {
	if c.endTurn != nil {
		c.endTurn()
		c.endTurn = nil
	}
}

// NewInput reads from r, such as a pipe from a child.
func (c *Call) NewInput(name string, r io.Reader) *Input {
	return &Input{Name: name, call: c, reader: r, flushes: true}
}

// InputOf returns an Input that reads data with no copy.
func (c *Call) InputOf(name string, data []byte) Input {
	return Input{Name: name, call: c, unread: data, ended: true}
}

// ReadAll returns the whole of an operand. The bytes last until the command ends.
func (c *Call) ReadAll(name string) ([]byte, error) {
	in, err := c.Open(name)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	data := in.All()
	return data, in.Err()
}

// Inputs opens each operand in turn, or standard input if there is none, and
// closes it after its step. One that cannot be opened or read is reported as
// "NAME: FILE: reason" and fails the command. Remote files are fetched ahead.
func (c *Call) Inputs(names []string) iter.Seq[*Input] {
	return c.InputsFailing(names, "%s: %v", "%s: %v")
}

// InputsFailing is Inputs with the command's own words for a failed open and a
// failed read. Each format is given the name and the reason. %s quotes the
// name if a shell would need that, and %q always does.
func (c *Call) InputsFailing(names []string, openFormat, readFormat string) iter.Seq[*Input] {
	if len(names) == 0 {
		names = []string{"-"}
	}
	step := func(name string, yield func(*Input) bool) bool {
		in, err := c.Open(name)
		if err != nil {
			c.Failf(openFormat, quotable(name), err)
			return true
		}
		defer in.Close()
		more := yield(in)
		if in.err != nil {
			c.Failf(readFormat, quotable(name), in.err)
		}
		return more
	}
	return func(yield func(*Input) bool) {
		for name := range c.Prefetched(names) {
			if !step(name, yield) {
				return
			}
		}
	}
}

// Prefetched yields names in order, while the remote files among them are fetched ahead.
func (c *Call) Prefetched(names []string) iter.Seq[string] {
	warm := func(view *vfs.View, name string) (cold bool) {
		if cold = view.Cold(name); cold {
			view.ReadShared(name)
		}
		return cold
	}
	return func(yield func(string) bool) {
		for i, name := range names {
			if i+1 < len(names) && c.FS.Cold(name) {
				for name := range vfs.Ahead(c.FS, vfs.Each(names[i:]), warm, c.Out.Flush) {
					if !yield(name) {
						break
					}
				}
				return
			}
			if !yield(name) {
				return
			}
		}
	}
}
