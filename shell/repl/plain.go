package repl

import (
	"fmt"
	"io"

	"lx/shell"
)

// plainEditor is for a terminal that cannot be drawn on, which edits each line by itself.
type plainEditor struct {
	keyboard *keyboard
	prompts  io.Writer
}

func (e plainEditor) read(prompt string) (text string, err error) {
	keys := e.keyboard.claim()
	defer keys.Close()
	for ; ; text, prompt = text+"\n", continuation {
		fmt.Fprint(e.prompts, prompt)
		line, err := keys.line()
		if text += line; err != nil || !shell.Incomplete(text+"\n") {
			return text, err
		}
	}
}

func (plainEditor) close() {}
