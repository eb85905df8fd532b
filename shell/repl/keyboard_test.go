package repl

import (
	"io"
	"strings"
	"testing"
)

func TestCRLFEndsOneLine(t *testing.T) {
	keys := newKeyboard(strings.NewReader("yes\r\n一\r\n\r\nlast\r\n")).claim()
	answer, _ := keys.line()
	rest, err := io.ReadAll(keys)
	if answer != "yes" || string(rest) != "一\n\nlast\n" || err != nil {
		t.Errorf("got %q, then %q, %v", answer, rest, err)
	}
}
