package find

import (
	"errors"
	"fmt"

	"lx/commands/command"
	"lx/commands/internal/filter"
)

// errEndWord stops the reading at the item of -E.
var errEndWord = errors.New("end of the items")

// splitter cuts the input of xargs into items.
type splitter struct {
	delimited bool
	delimiter byte
	endWord   string
	// wholeLines keeps the blanks within a line, for -I.
	wholeLines bool

	item []byte
	// started says that there is an item, even if only of empty quotes.
	started, escaped bool
	quote            byte
}

// split calls add with each item, and whether it is the last of its line.
func (s *splitter) split(in *command.Input, add func(item string, endsLine bool) error) error {
	if s.delimited {
		for item := range in.Lines(s.delimiter) {
			if err := add(string(item), true); err != nil {
				return err
			}
		}
		return filter.Named(in.Name, in.Err())
	}
	if err := s.splitWords(in, add); !errors.Is(err, errEndWord) {
		return err
	}
	return nil
}

func (s *splitter) splitWords(in *command.Input, add func(string, bool) error) error {
	emit := func(endsLine bool) error {
		item := string(s.item)
		if s.item, s.started = s.item[:0], false; item == s.endWord && item != "" {
			return errEndWord
		}
		return add(item, endsLine)
	}
	// A line that ends in a blank goes on in the next.
	var previous byte
	for block := range filter.Blocks(in) {
		for _, b := range block {
			ends, err := s.step(b)
			if ends {
				err = emit(b == '\n' && previous != ' ' && previous != '\t')
			}
			if previous = b; err != nil {
				return err
			}
		}
	}
	switch {
	case in.Err() != nil:
		return filter.Named(in.Name, in.Err())
	case s.quote != 0:
		return s.unmatched()
	case len(s.item) > 0:
		return emit(true)
	}
	return nil
}

// step reads one byte, and reports whether it ends an item.
func (s *splitter) step(b byte) (ends bool, err error) {
	switch {
	case len(s.item) > longestCommandLine:
		return false, errors.New("argument line too long")
	case b == 0:
		return false, errors.New("a NUL character occurred in the input; use the -0 option")
	case s.escaped:
		s.escaped = false
	case s.quote == b:
		s.quote = 0
		return false, nil
	case s.quote != 0 && b == '\n':
		return false, s.unmatched()
	case s.quote != 0:
	case !s.started && (b == ' ' || '\t' <= b && b <= '\r'):
		return false, nil
	case b == '\n' || filter.IsBlank(b) && !s.wholeLines:
		return true, nil
	case b == '\\':
		s.escaped, s.started = true, true
		return false, nil
	case b == '\'' || b == '"':
		s.quote, s.started = b, true
		return false, nil
	}
	s.item, s.started = append(s.item, b), true
	return false, nil
}

func (s *splitter) unmatched() error {
	kind := "single"
	if s.quote == '"' {
		kind = "double"
	}
	return fmt.Errorf("unmatched %s quote; by default quotes are special to xargs unless you use the -0 option", kind)
}
