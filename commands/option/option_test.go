package option

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for line, want := range map[string]string{
		"a -qn5 b":          "q n=5 [a b]",
		"--lines 5 -- -q":   "n=5 [-q]",
		"--li=5 --qu":       "n=5 q []",
		"-12q -":            "NUM=12 q [-]",
		"--color x":         "color= [x]",
		"--arg a b c":       "a:b [c]",
		"--arg=a b c":       "option '--arg' takes its values as separate arguments; ",
		"--quiet=1":         "option '--quiet' doesn't allow an argument; ",
		"-n":                "option requires an argument -- 'n'; ",
		"-x":                "invalid option -- 'x'; the short options are -qn",
		"--colour":          "unrecognized option '--colour'; did you mean --color?",
		"--nothing-like-it": "unrecognized option '--nothing-like-it'; the long options are --quiet, --lines, --color, --arg",
	} {
		got := ""
		record := func(label string) func(string) error {
			return func(value string) error {
				got += label + "=" + value + " "
				return nil
			}
		}
		var set Set
		set.Func("-q, --quiet", "help", func() { got += "q " })
		set.Value("-n, --lines=NUM", "help", record("n"))
		set.Value("-NUM", "help", record("NUM"))
		set.Value("--color[=WHEN]", "help", record("color"))
		set.Pair("--arg NAME VALUE", "help", func(name, value string) error {
			got += name + ":" + value + " "
			return nil
		})
		operands, err := set.Parse(strings.Fields(line))
		if refusal, ok := errors.AsType[*Error](err); ok {
			got += refusal.Message + "; " + refusal.Hint
		} else {
			got += fmt.Sprint(operands)
		}
		if got != want {
			t.Errorf("%s gave %q, want %q", line, got, want)
		}
	}
}
