package source

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/option"
	"lx/kb/lexiang"
	"lx/kb/lexiang/catalog"
	"lx/vfs"
)

// MCPCommand calls the service's tools from a script.
func (set Set) MCPCommand(mountPoint string) *command.Command {
	return &command.Command{
		Name: "mcp", Usage: "TOOL [JSON | -]", Summary: "call a tool of the Lexiang service, and print its reply",
		Details: `JSON is an object of arguments; - reads it from standard input. A tool that is not
known to be read-only needs --write push. Under --space, a call must name a
mounted space or an entry in one. 'mcp list_tool_categories' names the tools that
--list does not, and 'mcp get_tool_schema' describes one. Of several sources, it
calls the one that holds the working directory.`,
		UsageFailure: 2,
		New:          func() command.Program { return &toolCall{among: set, mountPoint: mountPoint} },
	}
}

type toolCall struct {
	among      Set
	mountPoint string
	source     *Source
	list       bool
}

// choose returns the source that holds dir, or else the only one that is Lexiang.
func (t *toolCall) choose(dir string) (*Source, error) {
	for _, s := range t.among {
		if len(t.among) == 1 || vfs.Within(dir, t.mountPoint+s.Dir()) {
			return s, nil
		}
	}
	served := slices.DeleteFunc(slices.Clone(t.among), func(s *Source) bool { return s.Lexiang == nil })
	switch len(served) {
	case 0:
		return nil, errors.New("no source has a Lexiang service behind it")
	case 1:
		return served[0], nil
	}
	return nil, fmt.Errorf("several sources are Lexiang; cd into the one to call, such as %s", t.mountPoint+served[0].Dir())
}

func (t *toolCall) Flags(set *option.Set) {
	set.Bool(&t.list, "-l, --list", "list the tools that the service shows")
}

func (t *toolCall) Run(ctx context.Context, c *command.Call) (err error) {
	if t.source, err = t.choose(c.FS.Dir()); err != nil {
		return err
	}
	switch {
	case t.list != (len(c.Args) == 0) || len(c.Args) > 2:
		return command.Usagef("name one tool, with its arguments as one quoted JSON object")
	case t.source.Overlay == nil:
		return t.source.down
	case t.source.Lexiang == nil:
		return fmt.Errorf("%s is %s, which has no Lexiang service behind it", t.mountPoint+t.source.Dir(), t.source.Label)
	case t.source.offline:
		return errors.New("the service cannot be called while --offline is set")
	}
	answer := t.call
	if t.list {
		answer = t.tools
	}
	text, err := answer(ctx, c)
	if err == nil {
		text, err = t.source.Lexiang.Client().Redact(ctx, text)
	}
	if err == nil {
		c.Out.Println(strings.TrimRight(text, "\n"))
	}
	return err
}

func (t *toolCall) tools(ctx context.Context, _ *command.Call) (string, error) {
	tools, err := t.source.Lexiang.Client().Tools(ctx)
	var text strings.Builder
	for _, tool := range tools {
		summary, _, _ := strings.Cut(strings.TrimSpace(tool.Description), "\n")
		fmt.Fprintf(&text, "%s\t%s\n", tool.Name, summary)
	}
	return text.String(), err
}

func (t *toolCall) call(ctx context.Context, c *command.Call) (string, error) {
	args, err := readArguments(c)
	if err != nil {
		return "", err
	}
	tool, args, err := unwrap(c.Args[0], args)
	if err != nil {
		return "", err
	}
	writes := !lexiang.ReadOnly(tool, args)
	if writes && t.source.Write < WritePush {
		return "", fmt.Errorf("%s is not known to be read-only, so it needs --write push", command.QuoteIfNeeded(tool))
	}
	if len(t.source.Options.Spaces) > 0 {
		if err := confine(t.source.KB.WithContext(ctx), tool, args); err != nil {
			return "", err
		}
	}
	reply, err := t.source.Call(ctx, tool, args)
	if writes && (err == nil || lexiang.OutcomeUnknown(err)) {
		// Any tool can be named here, and it may change entries that it does not name.
		if err := t.source.KB.WithContext(context.WithoutCancel(ctx)).ForgetListings(); err != nil {
			c.Note("the cache may be out of date: %v", err)
		}
	}
	var indented bytes.Buffer
	if json.Indent(&indented, []byte(reply.Text), "", "  ") != nil {
		return reply.Text, err
	}
	return indented.String(), err
}

func readArguments(c *command.Call) (args lexiang.Args, err error) {
	text := []byte(append(c.Args, "{}")[1])
	if string(text) == "-" {
		if text, err = c.ReadAll("-"); err != nil {
			return nil, err
		}
	}
	if args, err = catalog.ParseArgs(bytes.TrimPrefix(text, []byte("\ufeff"))); err != nil {
		return nil, command.Usagef("invalid arguments: %v", err)
	}
	return args, nil
}

// unwrap returns the call inside call_tool, so that what is judged is what is
// sent. The client wraps it again for a server that hides its tools.
func unwrap(tool string, args lexiang.Args) (string, lexiang.Args, error) {
	for tool == "call_tool" {
		name, _ := args["tool_name"].(string)
		inner, isObject := args["arguments"].(lexiang.Args)
		if name == "" || !isObject && len(args) > 1 || len(args) > 2 {
			return "", nil, command.Usagef(`call_tool takes {"tool_name": NAME, "arguments": OBJECT}`)
		}
		if tool, args = name, inner; inner == nil {
			args = lexiang.Args{}
		}
	}
	return tool, args, nil
}
