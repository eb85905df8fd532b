package source

import (
	"errors"
	"slices"
)

// Write is how much a script may change. It is a command-line flag's value.
type Write uint8

// The levels, each of which includes the one before.
const (
	// WriteNone makes /kb read-only.
	WriteNone Write = iota
	// WriteDraft lets writes under /kb become drafts.
	WriteDraft
	// WritePush also lets a script change the source.
	WritePush
)

var writeNames = [...]string{"none", "draft", "push"}

func (w Write) String() string { return writeNames[w] }

// Type names the values in help.
func (w Write) Type() string { return "none|draft|push" }

// Choices lists the levels, for completion.
func (w Write) Choices() []string { return writeNames[:] }

// Set parses a level's name.
func (w *Write) Set(name string) error {
	level := slices.Index(writeNames[:], name)
	if level < 0 {
		return errors.New("use none, draft or push")
	}
	*w = Write(level)
	return nil
}
