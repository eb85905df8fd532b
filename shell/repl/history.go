package repl

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"lx/internal/base/atomicfile"
)

const (
	// historyHeader starts the file. Each further line is one command, as a quoted Go string.
	historyHeader = "#lx-history 1\n"
	maxHistory    = 5000
)

// history is what has been typed, oldest first. Several prompts can add to one file.
type history struct {
	// path is empty once nothing is to be saved.
	path    string
	entries []string
}

// load reads the Rust lx's history, and then our own.
func (h *history) load(rustPath string) error {
	if data, err := os.ReadFile(rustPath); err == nil {
		h.entries = parseRustHistory(string(data))
	}
	if h.path == "" {
		return nil
	}
	own, err := h.read()
	h.entries = append(h.entries, own...)
	h.entries = h.entries[max(0, len(h.entries)-maxHistory):]
	return h.failed(err)
}

// read also makes the file if there is none, and shortens it if it has grown long.
func (h *history) read() (entries []string, err error) {
	data, err := os.ReadFile(h.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 {
		return nil, atomicfile.Write(h.path, []byte(historyHeader))
	} else if err != nil {
		return nil, err
	}
	body, known := strings.CutPrefix(string(data), historyHeader)
	if !known {
		return nil, fmt.Errorf("%s is damaged, or was written by a later lx", h.path)
	}
	lines := strings.SplitAfter(body, "\n")
	if len(lines) > 2*maxHistory {
		lines = lines[len(lines)-maxHistory:]
		err = atomicfile.Write(h.path, []byte(historyHeader+strings.Join(lines, "")))
	}
	for _, line := range lines {
		if entry, err := strconv.Unquote(strings.TrimSpace(line)); err == nil {
			entries = append(entries, entry)
		}
	}
	return entries, err
}

// parseRustHistory reads rustyline's format, whose second version escapes newlines and backslashes.
func parseRustHistory(text string) (entries []string) {
	text, escaped := strings.CutPrefix(strings.TrimPrefix(text, "\ufeff"), "#V2")
	unescape := strings.NewReplacer(`\\`, `\`, `\n`, "\n")
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, "\r\n"); escaped {
			line = unescape.Replace(line)
		}
		if line != "" {
			entries = append(entries, line)
		}
	}
	return entries
}

// add keeps a command, unless it repeats the last one or starts with a space.
func (h *history) add(text string) error {
	if strings.HasPrefix(text, " ") || len(h.entries) > 0 && h.entries[len(h.entries)-1] == text {
		return nil
	}
	if h.entries = append(h.entries, text); h.path == "" {
		return nil
	}
	file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		_, err = file.WriteString(strconv.Quote(text) + "\n")
		err = errors.Join(err, file.Close())
	}
	return h.failed(err)
}

// failed stops saving after an error, so that it is told once.
func (h *history) failed(err error) error {
	if err == nil {
		return nil
	}
	h.path = ""
	return fmt.Errorf("history is not being saved: %w", err)
}
