package commands_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"lx/commands"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/commands.md")

const (
	referencePage = "../docs/commands.md"
	generatedMark = "<!-- From here on: go test ./commands -run TestReference -update -->\n"
)

func reference() string {
	var index, entries strings.Builder
	for _, cmd := range commands.All() {
		fmt.Fprintf(&index, "[%s](#%[1]s)\n", cmd.Name)
		fmt.Fprintf(&entries, "\n### %s\n\n", cmd.Name)
		if len(cmd.Aliases) > 0 {
			fmt.Fprintf(&entries, "Also `%s`.\n\n", strings.Join(cmd.Aliases, "`, `"))
		}
		fmt.Fprintf(&entries, "````text\n%s````\n", cmd.Help())
	}
	return "\n" + index.String() + entries.String()
}

func TestReference(t *testing.T) {
	page, err := os.ReadFile(referencePage)
	if err != nil {
		t.Fatal(err)
	}
	written, generated, _ := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), generatedMark)
	if *update {
		if err := os.WriteFile(referencePage, []byte(written+generatedMark+reference()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if generated != reference() {
		t.Errorf("%s is out of date; run go test ./commands -run TestReference -update", referencePage)
	}
}
