package agent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"lx/commands"
	"lx/internal/app/session"
	"lx/internal/app/source"
	"lx/shell"
)

// bashTool describes the tool as it is for sessions like s.
func bashTool(s *session.Session, budget int) mcp.Tool {
	write := s.Source.Write
	return mcp.NewTool("bash",
		mcp.WithDescription(describe(s, budget)),
		mcp.WithString("command", mcp.Required(), mcp.Description("The bash script to run.")),
		mcp.WithString("session", mcp.Description("Optional. Calls with the same name share a shell. If a result gives a session, pass it back to keep that shell.")),
		mcp.WithOutputSchema[session.Result](),
		// The hints speak of what outlasts the session. A draft does, and a script can overwrite or discard one.
		mcp.WithToolAnnotation(mcp.ToolAnnotation{
			Title:           "Bash over the knowledge base",
			ReadOnlyHint:    new(write == source.WriteNone),
			DestructiveHint: new(write != source.WriteNone),
			IdempotentHint:  new(write == source.WriteNone),
			OpenWorldHint:   new(s.Source.KB != nil),
		}))
}

func describe(s *session.Session, budget int) string {
	// A model knows the standard tools by name, and needs a line for each of lx's own.
	var standard, own []string
	var known []string
	if bare, err := shell.New(); err == nil {
		known = bare.CommandNames()
	}
	for _, cmd := range s.Commands() {
		if slices.Contains(known, cmd.Name) && !slices.Contains(commands.Pages(), cmd) {
			standard = append(standard, cmd.Name)
		} else {
			own = append(own, fmt.Sprintf("%s %s: %s", cmd.Name, cmd.Usage, cmd.Summary))
		}
	}
	return strings.Join([]string{
		fmt.Sprintf("Run bash in a sealed shell with no network or host access. /kb, where it starts, holds %s. %s", s.Source.Label, describeWrites(s.Source.Write)),
		describeLayout(s.Source),
		fmt.Sprintf("Directory, variables, functions and /tmp persist between calls. Output past %d bytes is cut, and kept whole in /tmp.", budget),
		"Its own commands (see --help):",
		strings.Join(own, "\n"),
		"Also: " + strings.Join(standard, " "),
	}, "\n")
}

// describeLayout says what the skill opens with, as a client of the server may never see that.
func describeLayout(from *source.Source) string {
	if from.Lexiang == nil {
		return "To answer a question, start with search, and read with section."
	}
	return "A page T is T.mdx, and its children are in T/. An attachment's text is NAME.txt. To answer a question, start with search, read with section, and link with cite."
}

func describeWrites(write source.Write) string {
	switch write {
	case source.WriteNone:
		return "It is read-only."
	case source.WriteDraft:
		return "Edits there are drafts (git status, git diff) that a person pushes."
	}
	return "Edits there are drafts until `git push` publishes them."
}
