package meta

import (
	"fmt"

	"lx/commands/command"
)

// Confirm asks a question on standard error, and reads yes or no from standard input.
func Confirm(c *command.Call, question string) bool {
	c.Out.Flush()
	fmt.Fprint(c.Stderr, question)
	in, err := c.Open("-")
	if err != nil {
		return false
	}
	answer := in.Line('\n')
	return len(answer) > 0 && (answer[0] == 'y' || answer[0] == 'Y')
}
