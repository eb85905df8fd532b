package session

import (
	"fmt"
	"strings"
)

// Result is what a script did.
type Result struct {
	Stdout string `json:"stdout"`
	Stderr string `json:"stderr"`
	Status int    `json:"status"`
	// Truncated says that output is missing, and Stderr then says where it is.
	Truncated bool `json:"truncated,omitempty"`
	// Session names the session that the server made for a call that had none.
	Session string `json:"session,omitempty"`
}

// Remark adds a line of our own to Stderr.
func (r *Result) Remark(format string, args ...any) {
	r.Stderr = endLine(r.Stderr) + "lx: " + fmt.Sprintf(format, args...) + "\n"
}

// Text is the result as a terminal would show it, which costs a model fewer tokens than JSON.
func (r Result) Text() string {
	text := r.Stdout
	if r.Stderr != "" {
		text = endLine(text) + "[stderr]\n" + r.Stderr
	}
	if r.Status != 0 || text == "" {
		text = endLine(text) + fmt.Sprintf("[exit status %d]\n", r.Status)
	}
	if r.Session != "" {
		text = endLine(text) + "[session " + r.Session + "]\n"
	}
	return text
}

func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
