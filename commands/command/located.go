package command

import "lx/vfs"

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
