package engine

import (
	"strconv"
	"strings"

	"lx/shell/internal/word"
)

func getopts(b *builtin) error {
	if _, err := b.parseFlags(""); err != nil {
		return err
	}
	if len(b.args) < 2 {
		return usageError("usage: getopts optstring name [arg ...]")
	}
	spec, silent := strings.CutPrefix(b.args[0], ":")
	args := b.args[2:]
	if len(args) == 0 {
		args = b.params
	}
	index := max(atoi(b.Lookup("OPTIND").String()), 1) - 1
	scan := optionScan{args: args, index: min(index, len(args)), char: b.getoptsOffset}
	letter, found := scan.nextLetter()
	argument, hasArgument, mistake := "", false, ""
	switch at := strings.Index(spec, letter); {
	case !found:
		letter, b.status = "?", 1
	case at < 0 || letter == ":":
		letter, argument, mistake = "?", letter, "illegal option"
	case strings.HasPrefix(spec[at+1:], ":"):
		argument, hasArgument = scan.argument()
		if !hasArgument {
			letter, argument, mistake = ":", letter, "option requires an argument"
		}
	}
	if mistake != "" && !silent {
		letter = "?"
		if b.Lookup("OPTERR").String() != "0" {
			b.printError(b.process.name + ": " + mistake + " -- " + argument + "\n")
		}
	}
	if hasArgument || mistake != "" && silent {
		b.check(b.Set("OPTARG", argument))
	} else {
		b.check(b.Unset(word.Place{Name: "OPTARG"}))
	}
	b.check(b.Set("OPTIND", strconv.Itoa(scan.index+1)))
	b.getoptsOffset = scan.char
	return b.Set(b.args[1], letter)
}

// optionScan is a place among the arguments of getopts.
type optionScan struct {
	args  []string
	index int
	char  int // within args[index]; 0 before it is entered
}

func (s *optionScan) nextLetter() (string, bool) {
	if s.index >= len(s.args) {
		return "", false
	}
	arg := s.args[s.index]
	if s.char == 0 || s.char >= len(arg) {
		s.char = 1
		if arg == "--" {
			s.index++
		}
		if len(arg) < 2 || arg[0] != '-' || arg == "--" {
			s.char = 0
			return "", false
		}
	}
	letter := arg[s.char : s.char+1]
	s.char++
	if s.char == len(arg) {
		s.index, s.char = s.index+1, 0
	}
	return letter, true
}

func (s *optionScan) argument() (string, bool) {
	if s.index >= len(s.args) {
		return "", false
	}
	argument := s.args[s.index][s.char:]
	s.index, s.char = s.index+1, 0
	return argument, true
}
