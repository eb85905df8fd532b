package cli

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes has the console obey the sequences for colour and the cursor, which it otherwise prints.
func enableEscapes() {
	for _, file := range []*os.File{os.Stdout, os.Stderr} {
		var mode uint32
		if console := windows.Handle(file.Fd()); windows.GetConsoleMode(console, &mode) == nil {
			_ = windows.SetConsoleMode(console, mode|windows.ENABLE_PROCESSED_OUTPUT|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
		}
	}
}
