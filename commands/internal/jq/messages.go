package jq

import (
	"errors"
	"fmt"
	"strings"

	"github.com/itchyny/gojq"
)

// describe is a value's type and start, as jq's errors give them.
func describe(value any) string {
	const longest = 14
	type enough struct{}
	e := encoder{nextSpill: longest, spill: func([]byte) []byte { panic(enough{}) }}
	func() {
		defer func() { _ = recover() }() // Only spill panics, to leave a large value early.
		e.value(value, 0)
	}()
	if len(e.text) > longest {
		e.text = append(e.text[:longest-3], "..."...)
	}
	return gojq.TypeOf(value) + " (" + validText(string(e.text)) + ")"
}

func pairError(a, b any, cannot string) error {
	return fmt.Errorf("%s and %s cannot %s", describe(a), describe(b), cannot)
}

func cannotIterate(value any) error { return errors.New("Cannot iterate over " + describe(value)) }

// reword takes the hidden key out of the values that gojq's own errors quote,
// and gives the commonest of those errors jq's wording.
func reword(message string) string {
	message = strings.ReplaceAll(message, `"\u0000\ufffd":[],`, "")
	if _, rest, found := strings.Cut(message, ": failed to parse "); found && strings.HasPrefix(message, "strptime(") {
		mismatch, _, _ := strings.Cut(rest, `": `)
		return "date " + strings.Replace(mismatch, `" with "`, `" does not match format "`, 1) + `"`
	}
	call, subject, found := strings.Cut(message, " cannot be applied to: ")
	if !found {
		return message
	}
	switch name, _, _ := strings.Cut(call, "("); name {
	case "sort", "unique", "sort_by", "group_by", "unique_by":
		return subject + " cannot be sorted, as it is not an array"
	case "startswith", "endswith":
		return name + "() requires string inputs"
	case "explode", "ascii_downcase", "ascii_upcase":
		return "explode input must be a string"
	case "floor", "ceil", "round", "sqrt", "fabs", "log":
		return subject + " number required"
	}
	return message
}
