package jq

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/itchyny/gojq"

	"lx/commands/command"
	"lx/commands/internal/clock"
	"lx/internal/base/concat"
)

// session is one run of a program over its inputs.
type session struct {
	*jq
	call     *command.Call
	inputs   *inputs
	printer  encoder
	patterns map[[2]string]*pattern
	joiner   concat.Joiner
}

func newSession(j *jq, c *command.Call, files []string) *session {
	s := &session{jq: j, call: c, inputs: newInputs(j, c, files), patterns: map[[2]string]*pattern{}}
	s.printer = encoder{style: j.style, nextSpill: spillSize, spill: func(text []byte) []byte {
		c.Out.Bytes(text)
		return text[:0]
	}}
	return s
}

func sessionNatives() []native {
	return []native{
		{"input_filename", 0, func(s *session, _ any, _ []any) any { return s.inputs.name }},
		{"input_line_number", 0, func(s *session, _ any, _ []any) any { return s.inputs.lineNumber() }},
		{"debug", 0, func(s *session, input any, _ []any) any {
			s.warn("%s\n", s.toJSON([]any{"DEBUG:", input}))
			return input
		}},
		{"stderr", 0, func(s *session, input any, _ []any) any {
			s.warn("%s", s.toJSON(input))
			return input
		}},
		// The offset, name and digits of the script's time zone. gojq would use the host's.
		{"_lx_zone", 0, func(s *session, input any, _ []any) any {
			seconds, ok := toFloat(input)
			if !ok {
				return errors.New("localtime() requires numeric inputs")
			}
			zone, err := clock.Zone(s.call.Getenv("TZ"))
			local := time.Unix(int64(seconds), 0).In(zone)
			name, offset := local.Zone()
			return orError([]any{offset, name, local.Format("-0700")}, err)
		}},
	}
}

func (s *session) warn(format string, args ...any) {
	s.call.Out.Flush()
	fmt.Fprintf(s.call.Stderr, format, args...)
}

func (s *session) run(ctx context.Context, source string, variables object) error {
	defer s.inputs.close()
	var names []string
	var values []any
	for _, name := range keysOf(variables) {
		if isIdentifier(name.(string)) {
			names, values = append(names, "$"+name.(string)), append(values, variables[name.(string)])
		}
	}
	code, err := s.compile(source, names)
	if err != nil {
		s.warn("jq: error: %v\njq: 1 compile error\n", err)
		return command.Exit(statusCompile)
	}
	ctx, stop := s.watchHeap(ctx)
	defer stop()
	s.inputs.more = func() []byte {
		if ctx.Err() != nil {
			return nil
		}
		return s.inputs.chunk()
	}
	status, subjects := 0, gojq.Iter(s.inputs)
	if s.nullInput {
		subjects = gojq.NewIter[any](nil)
	}
	for subject, ok := subjects.Next(); ok && ctx.Err() == nil; subject, ok = subjects.Next() {
		if err, ok := subject.(error); ok {
			s.warn("parse error: %v\n", err)
			return command.Exit(statusNoOutput)
		}
		var halted bool
		if status, halted = s.filter(ctx, code.RunWithContext(ctx, subject, values...)); halted || s.inputs.unreadable {
			break
		}
	}
	switch {
	case ctx.Err() != nil:
		s.call.Warnf("%v", context.Cause(ctx))
		status = statusError
	case s.inputs.unreadable:
		status = statusUsage
	}
	return command.Exit(status)
}

func isIdentifier(name string) bool {
	const letters = "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return name != "" && strings.Contains(letters, name[:1]) && strings.Trim(name, letters+"0123456789") == ""
}

// filter prints the results for one input. As in jq, the last input decides the status.
func (s *session) filter(ctx context.Context, results gojq.Iter) (status int, halted bool) {
	status = statusNoOutput
	for result, ok := results.Next(); ok; result, ok = results.Next() {
		if err, failed := result.(error); failed {
			if ctx.Err() != nil {
				return statusError, true
			}
			return s.report(err)
		}
		if status = 0; result == nil || result == false {
			status = statusFalse
		}
		s.print(result)
	}
	if !s.exitStatus {
		status = 0
	}
	return status, false
}

func (s *session) report(err error) (status int, halted bool) {
	if halt, ok := errors.AsType[*gojq.HaltError](err); ok {
		if text, ok := halt.Value().(string); ok {
			s.warn("%s", text)
		} else if halt.Value() != nil {
			s.warn("%s\n", s.toJSON(halt.Value()))
		}
		return halt.ExitCode() & 0xff, true
	}
	var remark string
	var message any
	if raised, ok := errors.AsType[gojq.ValueError](err); ok {
		message = raised.Value()
	} else {
		message = reword(err.Error())
	}
	if _, isText := message.(string); !isText {
		remark = " (not a string)"
	} else if message == "break" {
		message = "No more inputs"
	}
	s.warn("jq: error (at %s)%s: %s\n", s.inputs.place(), remark, s.toString(message))
	return statusError, false
}

func (s *session) print(value any) {
	out := s.call.Out
	if s.sequence {
		out.Byte(recordSeparator)
	}
	if text, ok := value.(string); ok && s.rawOutput && !s.ascii {
		out.Print(text)
	} else {
		s.printer.value(value, 0)
		s.printer.text = s.printer.spill(s.printer.text)
	}
	if out.Print(s.terminator); s.unbuffered {
		out.Flush()
	}
}
