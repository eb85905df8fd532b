package shell_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"lx/shell"
)

func TestTheManualsExamples(t *testing.T) {
	manual, err := os.ReadFile("../docs/shell.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("(?m)^\\$ (.*)\n((?:[^$`].*\n)*)").FindAllStringSubmatch(string(manual), -1)
	if len(examples) == 0 {
		t.Fatal("no examples")
	}
	for _, example := range examples {
		var got strings.Builder
		if newShell(t).Run(t.Context(), shell.Script{Text: example[1], Stdout: &got, Stderr: &got}); got.String() != example[2] {
			t.Errorf("%s\n got %q\nwant %q", example[1], got.String(), example[2])
		}
	}
}
