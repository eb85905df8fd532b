package repl

import (
	"fmt"
	"io"
)

// plainEditor is for a terminal that cannot be drawn on, which edits each line by itself.
type plainEditor struct {
	keyboard   *keyboard
	prompts    io.Writer
	incomplete func(text string) bool
}

func (e plainEditor) read(prompt string) (text string, err error) {
	keys := e.keyboard.claim()
	defer keys.Close()
	for ; ; text, prompt = text+"\n", continuation {
		fmt.Fprint(e.prompts, prompt)
		line, err := keys.line()
		if text += line; err != nil || !e.incomplete(text) {
			return text, err
		}
	}
}

func (plainEditor) close() {}
