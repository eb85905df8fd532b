package main

import (
	"bufio"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"lx/internal/app/session"
	"lx/shell"
)

func (s *setup) openSession(ctx context.Context) (*session.Session, error) {
	return session.Open(ctx, session.Options{Source: s.sourceOptions(), Limits: shell.DefaultLimits()})
}

func library(sh *session.Session, script string) contestant {
	return func(answer io.Writer) error {
		sh.Run(context.Background(), shell.Script{Text: script, Stdout: answer})
		return nil
	}
}

func (s *setup) startServer(ctx context.Context) (*client.Client, error) {
	server, err := client.NewStdioMCPClient(s.lx, nil, "mcp", "serve", "--max-age", keepWarm.String())
	if err == nil {
		_, err = server.Initialize(ctx, mcp.InitializeRequest{})
	}
	return server, err
}

// tool calls the server's bash tool, in the session that name gives.
func tool(server *client.Client, script string, name func() string) contestant {
	return func(answer io.Writer) error {
		arguments := map[string]string{"command": script, "session": name()}
		reply, err := server.CallTool(context.Background(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "bash", Arguments: arguments}})
		if err != nil {
			return err
		}
		stdout, _, _ := strings.Cut(mcp.GetTextFromContent(reply.Content[0]), "[stderr]\n")
		stdout, _, _ = strings.Cut(stdout, "[exit status ")
		_, err = io.WriteString(answer, stdout)
		return err
	}
}

//go:embed just-bash.mjs
var justBashDriver string

// warmJustBash runs scripts in just-bash's library, which holds every page in memory, until ctx ends.
func (s *setup) warmJustBash(ctx context.Context) func(script string) contestant {
	program, err := exec.LookPath("just-bash")
	if err != nil || s.copies > 1 {
		return absent
	}
	return driver(exec.CommandContext(ctx, "node", "--input-type=module", "-e", justBashDriver, program, s.pages))
}

func absent(string) contestant { return nil }

// driver starts a peer that answers each line of its input with a JSON string.
func driver(peer *exec.Cmd) func(script string) contestant {
	scripts, _ := peer.StdinPipe() // These fail only after Start.
	out, _ := peer.StdoutPipe()
	if peer.Start() != nil {
		return absent
	}
	answers := json.NewDecoder(bufio.NewReader(out))
	return func(script string) contestant {
		return func(answer io.Writer) error {
			var stdout string
			fmt.Fprintln(scripts, script)
			err := answers.Decode(&stdout)
			fmt.Fprint(answer, stdout)
			return err
		}
	}
}

// interfaces is the ways to run a script, each ready for one.
type interfaces struct {
	oneShot func(script string) process
	prompt  func(script string) contestant
	server  *client.Client
	session *session.Session
}

func (s *setup) openInterfaces(ctx context.Context) (*interfaces, error) {
	sh, err := s.openSession(ctx)
	if err != nil {
		return nil, err
	}
	server, err := s.startServer(ctx)
	if err != nil {
		sh.Close()
		return nil, err
	}
	return &interfaces{s.oneShot, s.prompt(ctx), server, sh}, nil
}

// run returns the contestants in the order of the tables: one-shot, prompt, MCP tool and library.
func (i *interfaces) run(script string) []contestant {
	same := func() string { return "bench" }
	return []contestant{i.oneShot(script).contestant(), i.prompt(script), tool(i.server, script, same), library(i.session, script)}
}

func (i *interfaces) close() {
	i.server.Close()
	i.session.Close()
}

func reportInterfaces(s *setup) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	ways, err := s.openInterfaces(ctx)
	if err != nil {
		return err
	}
	defer ways.close()
	justBash := s.warmJustBash(ctx)
	printTable("One script through each interface (ms)", "Script", "One-shot", "Prompt", "MCP tool", "Library", "just-bash's library, against the tool")
	for _, script := range []string{"echo hi", rareSearch, "grep -rl 悲观事务 .", "grep -rc the . | wc -l", searchFor(questions[2])} {
		peer := justBash(script)
		if strings.HasPrefix(script, "search ") {
			peer = nil // It has no such command.
		}
		r := s.race(append(ways.run(script), peer)...)
		s.agree(script, r[0], r[1:4]...)
		printRow(code(script), r[0].String(), r[1].String(), r[2].String(), r[3].String(), r[4].against(r[2]))
	}
	sessions := 0
	fresh := s.race(tool(ways.server, "echo hi", func() string { sessions++; return fmt.Sprint("new", sessions) }))
	printRow(code("echo hi")+" in a new session each time", "", "", fresh[0].String(), "", "")
	return nil
}
