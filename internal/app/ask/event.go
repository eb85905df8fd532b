package ask

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"lx/internal/app/ask/chat"
	"lx/internal/app/session"
)

// Event is something that has happened in a turn.
type Event interface{ kind() string }

// Text is a piece of what the model writes. It is the answer's unless a Step or a Retry follows.
type Text struct {
	Text string `json:"text"`
}

// Step is a command that is about to run.
type Step struct {
	Step    int    `json:"step"`
	Command string `json:"command"`
}

// Output is what came of a Step.
type Output struct {
	Step int `json:"step"`
	session.Result
}

// Retry says that the model is asked again.
type Retry struct {
	Reason  chat.Kind `json:"reason"`
	Message string    `json:"message"`
	Seconds float64   `json:"seconds"`
}

// Answer is the model's last message, with a mark after each citation that has failed.
type Answer struct {
	Text      string     `json:"text"`
	Citations []Citation `json:"citations"`
	// Unread says that the model has run no command in the whole conversation.
	Unread bool `json:"unread,omitempty"`
}

// Diff is what the model has changed in this turn.
type Diff struct {
	Files []string `json:"files"`
	Text  string   `json:"text"`
	// Refused has the files in which it was kept from undoing a change by hand, and Undone those where that has failed.
	Refused []string `json:"refused"`
	Undone  []string `json:"undone"`
}

// End is the last event.
type End struct {
	Reason string `json:"reason"`
	// Message is empty after an answer.
	Message string     `json:"message,omitempty"`
	Status  int        `json:"status"`
	Steps   int        `json:"steps"`
	Usage   chat.Usage `json:"tokens"`
}

func (Text) kind() string   { return "text" }
func (Step) kind() string   { return "step" }
func (Output) kind() string { return "output" }
func (Retry) kind() string  { return "retry" }
func (Answer) kind() string { return "answer" }
func (Diff) kind() string   { return "diff" }
func (End) kind() string    { return "end" }

// EndOf returns the end of a turn that has failed with err, or has been answered if that is nil.
func EndOf(err error) End {
	if stop, ok := errors.AsType[*Stop](err); ok {
		return End{Reason: stop.Reason, Message: stop.Message, Status: stop.Status}
	} else if failure, ok := errors.AsType[*chat.Failure](err); ok {
		return End{Reason: string(failure.Kind), Message: failure.Error(), Status: 1}
	} else if errors.Is(err, context.Canceled) {
		return End{Reason: "interrupted", Message: "interrupted", Status: session.StatusInterrupted}
	} else if err != nil {
		return End{Reason: "error", Message: err.Error(), Status: 1}
	}
	return End{Reason: "answered"}
}

// WriteJSON writes an event as one line, which holds no character that could drive a terminal.
func WriteJSON(w io.Writer, event Event) error {
	var fields, line strings.Builder
	encoder := json.NewEncoder(&fields)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(event); err != nil {
		return err
	}
	fmt.Fprintf(&line, `{"type":%q,`, event.kind())
	for _, r := range fields.String()[1:] {
		if r >= 0x7f && r <= 0x9f { // JSON lets these controls stand.
			fmt.Fprintf(&line, `\u%04x`, r)
		} else {
			line.WriteRune(r)
		}
	}
	_, err := io.WriteString(w, line.String())
	return err
}
