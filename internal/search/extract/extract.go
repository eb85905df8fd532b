// Package extract turns HTML, docx and PDF files into simple Markdown, so that
// search can rank and show what a reader sees of them. It works on bytes alone.
package extract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"
	"unicode"
)

const (
	maxText     = 16 << 20  // bytes of Markdown from one file
	maxUnpacked = 128 << 20 // bytes of a docx's XML, or of a PDF's drawing commands
	maxTime     = time.Minute
)

// ErrNoText is the error for a scan or an empty document.
var ErrNoText = errors.New("no text: a scan, or an empty document")

var (
	errTooLong  = errors.New("more than 16 MiB of text")
	errTooSlow  = errors.New("takes more than a minute to read")
	errUnpacked = errors.New("unpacks to more than 128 MiB")
)

func readerFor(name string) func(context.Context, []byte, *markdown) error {
	switch strings.ToLower(path.Ext(name)) {
	case ".html", ".htm", ".xhtml":
		return readHTML
	case ".docx":
		return readDocx
	case ".pdf":
		return readPDF
	}
	return nil
}

// Handles reports, by its name alone, whether a file is HTML (.html .htm .xhtml), docx or PDF.
func Handles(name string) bool { return readerFor(name) != nil }

// Text returns what a reader sees of such a file, as simple Markdown in UTF-8.
// The text of HTML keeps its line numbers. More than 16 MiB of text is an error,
// and so is more than a minute of work. Errors do not repeat the name.
func Text(ctx context.Context, name string, data []byte) ([]byte, error) {
	read := readerFor(name)
	if read == nil {
		return nil, errors.New("not HTML, docx or PDF")
	}
	if len(data) == 0 {
		return nil, ErrNoText
	}
	ctx, cancel := context.WithTimeoutCause(ctx, maxTime, errTooSlow)
	defer cancel()
	var out markdown
	var err error
	// A library may never return from a damaged file, so it gets a goroutine and a copy that can be left behind.
	done := make(chan error, 1)
	go func(data []byte) { done <- read(ctx, data, &out) }(bytes.Clone(data))
	select {
	case err = <-done:
	case <-ctx.Done():
	}
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case out.full():
		return nil, errTooLong
	case err != nil:
		return nil, err
	case !out.hasText:
		return nil, ErrNoText
	}
	return out.text, nil
}

// markdown collects the result, a line at a time.
type markdown struct {
	text    []byte
	hasText bool
}

func (m *markdown) full() bool { return len(m.text) > maxText }

// line adds exactly one line: a heading of the given level, or plain text at level 0.
func (m *markdown) line(level int, text string) {
	text = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, ""), isBlank), " ")
	if text != "" {
		m.hasText = true
		if level > 0 {
			m.text = fmt.Appendf(m.text, "%s ", strings.Repeat("#", min(level, 6)))
		} else if looksLikeStructure(text) {
			m.text = append(m.text, '\\')
		}
	}
	m.text = append(append(m.text, text...), '\n')
}

// gap ends a paragraph.
func (m *markdown) gap() {
	if n := len(m.text); n > 1 && m.text[n-2] != '\n' {
		m.text = append(m.text, '\n')
	}
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }

// looksLikeStructure reports whether a line could be read as a heading or
// its underline, a fence, front matter or the start of a block of HTML.
func looksLikeStructure(line string) bool {
	return line[0] == '#' || line[0] == '<' || strings.Trim(line, "=-") == "" ||
		strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")
}
