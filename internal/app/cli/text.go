package cli

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"lx/internal/app/output"
	"lx/shell"
	"lx/shell/repl"
	"lx/vfs"
)

// maxTextBytes bounds a file that a command reads whole.
const maxTextBytes = 64 << 20

func note(format string, values ...any) { fmt.Fprintf(os.Stderr, "lx: note: "+format+"\n", values...) }

// readText reads a file, or standard input for "-", without its byte order mark.
func readText(name string) ([]byte, error) {
	from := os.Stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %s", name, vfs.Reason(err))
		}
		defer file.Close()
		from = file
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(from, unicode.BOMOverride(transform.Nop)), maxTextBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %s", name, vfs.Reason(err))
	} else if len(text) > maxTextBytes {
		return nil, fmt.Errorf("%s: larger than the limit of %s", name, vfs.FormatBytes(maxTextBytes))
	}
	return text, nil
}

// printText prints someone else's text: as it is into a pipe or file, and disarmed on a terminal.
func printText(text string) error {
	if terminal().Stdout {
		text = output.Text(text)
	}
	_, err := fmt.Print(text)
	return err
}

func terminal() shell.Terminal { return repl.Describe(os.Stdin, os.Stdout, os.Stderr) }
