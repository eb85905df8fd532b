package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		names := append([]string{cmd.Name()}, cmd.Aliases...)
		isShown := func(word string) bool { return slices.Contains(names, word) }
		if !cmd.Hidden && (cmd.Short == "" || !slices.ContainsFunc(strings.Fields(cmd.Example), isShown)) {
			t.Errorf("%s lacks a summary, or an example of itself", cmd.CommandPath())
		}
		for _, below := range cmd.Commands() {
			visit(below)
		}
	}
	a := new(app)
	root := a.bareRoot()
	a.addOthers(root)
	visit(root)
}

func TestOnlyAnEndpointIsTakenForOne(t *testing.T) {
	const there = "http://127.0.0.1:1/mcp"
	for line, want := range map[string]string{
		"--url=X team list":                          there,
		"team list --url X":                          there,
		"team list --limit 1 --url=X":                there,
		"entry import-content --content --url=X":     "",
		"file create-hyperlink --url X":              "",
		"file_create_hyperlink --name site --url=X":  "",
		"--url X file create-hyperlink --url a-link": there,
	} {
		a := new(app)
		if _, err := a.peekAccount(strings.Fields(strings.ReplaceAll(line, "X", there))); err != nil || a.Source.Account.URL != want {
			t.Errorf("%s: the endpoint is %q, %v", line, a.Source.Account.URL, err)
		}
	}
}
