package command

import (
	"io"

	"lx/vfs"
)

// Remaining returns how many bytes are left in a file that can seek, without reading them.
func (in *Input) Remaining() (size int64, ok bool) {
	seeker, ok := in.reader.(io.Seeker)
	if !ok {
		return 0, false
	}
	at, err := seeker.Seek(0, io.SeekCurrent)
	if err != nil {
		return 0, false
	}
	end, err := seeker.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, false
	}
	_, in.err = seeker.Seek(at, io.SeekStart)
	return max(end-at, 0) + int64(len(in.unread)), in.err == nil
}

// Skip moves n bytes on, or back, in an input whose Remaining is known.
func (in *Input) Skip(n int64) {
	_, in.err = in.reader.(io.Seeker).Seek(n-int64(len(in.unread)), io.SeekCurrent)
	in.unread, in.ended = nil, in.err != nil
}

// located is a stream that knows the absolute path of its file.
type located interface{ Path() string }

// OutputPath returns the absolute path of the file that is standard output, or "".
func (c *Call) OutputPath() string {
	if output, ok := c.Stdout.(located); ok {
		return output.Path()
	}
	return ""
}

// InputPath returns the absolute path of an operand. For "-" that is "" unless standard input is a file.
func (c *Call) InputPath(name string) string {
	if name != "-" {
		return c.FS.Abs(name)
	}
	if input, ok := c.Stdin.(located); ok {
		return input.Path()
	}
	return ""
}

// IsOutput reports whether standard output is the operand's file, and that has
// something in it. A command that copies it would be reading its own output.
func (c *Call) IsOutput(name string) bool {
	output := c.OutputPath()
	if output == "" || c.InputPath(name) != output {
		return false
	}
	c.Out.Flush()
	info, err := c.FS.Stat(output)
	if err != nil {
		return false
	}
	size, err := vfs.Size(info)
	return err == nil && size > 0
}
