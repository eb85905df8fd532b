package jq

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
)

// inputs is the values of the files, as a gojq.Iter.
type inputs struct {
	*jq
	decoder
	call      *command.Call
	nextName  func() (string, bool)
	stopNames func()
	reader    *command.Input
	// name is the current file, or nil before the first.
	name any
	// events is what --stream has yet to give of the last value.
	events   []any
	finished bool
	// unreadable says that a file could not be read.
	unreadable bool
}

func newInputs(j *jq, c *command.Call, files []string) *inputs {
	in := &inputs{jq: j, call: c}
	in.nextName, in.stopNames = iter.Pull(c.Prefetched(filter.OrStdin(files)))
	in.more = in.chunk
	return in
}

func (in *inputs) close() {
	if in.stopNames(); in.reader != nil {
		in.reader.Close()
	}
}

// chunk returns whole lines, going on to the next file when one ends.
func (in *inputs) chunk() []byte {
	for {
		if in.reader != nil {
			if text := in.reader.Chunk('\n'); len(text) > 0 {
				return text
			}
			if in.reader.Close(); in.reader.Err() != nil {
				in.report(in.reader.Name, in.reader.Err())
			}
			in.reader = nil
		}
		name, ok := in.nextName()
		if !ok {
			return nil
		}
		var err error
		if in.reader, err = in.call.Open(name); err != nil {
			in.report(name, err)
		}
		if in.name, in.lines = name, 0; name == "-" {
			in.name = "<stdin>"
		}
	}
}

func (in *inputs) report(name string, err error) {
	in.call.Warnf("error: Could not open file %s: %v", name, err)
	in.unreadable = true
}

// Next returns a value or an error, after which nothing follows.
func (in *inputs) Next() (any, bool) {
	if in.finished {
		return nil, false
	}
	read := in.one
	if in.slurp {
		read, in.finished = in.all, true
	}
	value, err := read()
	in.finished = in.finished || err != nil
	return orError(value, err), !errors.Is(err, io.EOF)
}

func (in *inputs) one() (any, error) {
	switch {
	case in.rawInput:
		return in.line()
	case !in.stream:
		return in.next()
	case len(in.events) == 0:
		value, err := in.next()
		if err != nil {
			return nil, err
		}
		in.events = appendEvents(nil, []any{}, value)
	}
	event := in.events[0]
	in.events = in.events[1:]
	return event, nil
}

func (in *inputs) all() (any, error) {
	if in.rawInput {
		var text strings.Builder
		for chunk := in.chunk(); len(chunk) > 0; chunk = in.chunk() {
			in.call.Reserve(len(chunk))
			text.Write(chunk)
		}
		return validText(text.String()), nil
	}
	values := []any{}
	for {
		value, err := in.one()
		if errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
}

// line reads to a newline, in a later file if this one ends without.
func (in *inputs) line() (any, error) {
	line := ""
	for {
		if in.pos == len(in.text) {
			in.lines, _ = in.position()
			if in.text, in.pos = in.chunk(), 0; len(in.text) == 0 && line == "" {
				return nil, io.EOF
			}
		}
		part, rest, found := bytes.Cut(in.text[in.pos:], []byte{'\n'})
		if line, in.pos = line+string(part), len(in.text)-len(rest); found || len(in.text) == 0 {
			return validText(line), nil
		}
	}
}

// lineNumber counts the lines read so far, as jq does by reading whole ones.
func (in *inputs) lineNumber() int {
	lines, _ := in.position()
	if !in.rawInput && bytes.IndexByte(in.text[in.pos:], '\n') >= 0 {
		lines++
	}
	return lines
}

func (in *inputs) place() string {
	if in.name == nil {
		return "<unknown>"
	}
	return fmt.Sprint(in.name, ":", in.lineNumber())
}

func appendEvents(events, path []any, value any) []any {
	members, _ := keys(value, keysOf).([]any)
	if len(members) == 0 {
		return append(events, []any{path, value})
	}
	var inner []any
	for _, key := range members {
		inner = append(slices.Clip(path), key)
		events = appendEvents(events, inner, child(value, key))
	}
	return append(events, []any{inner})
}
