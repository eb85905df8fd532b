package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sync/errgroup"
)

func init() {
	scriptCommands["agent"] = agent
	scriptCommands["holding"] = holding
	scriptCommands["repeat"] = repeat
}

// lxCommand is lx with the script's directory, home and endpoint.
func lxCommand(ts *testscript.TestScript, args ...string) *exec.Cmd {
	cmd := exec.Command("lx", args...)
	cmd.Dir = ts.MkAbs(".")
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "HTTPS_PROXY", "LX_MCP_URL"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	return cmd
}

// repeat WIDTH COUNT ARG... runs lx COUNT times, WIDTH at once, with each RUN in the arguments made the run's number.
func repeat(ts *testscript.TestScript, _ bool, args []string) {
	width, widthErr := strconv.Atoi(args[0])
	count, countErr := strconv.Atoi(args[1])
	ts.Check(errors.Join(widthErr, countErr))
	var runs errgroup.Group
	runs.SetLimit(width)
	for run := range count {
		cmd := lxCommand(ts)
		for _, arg := range args[2:] {
			cmd.Args = append(cmd.Args, strings.ReplaceAll(arg, "RUN", strconv.Itoa(run)))
		}
		runs.Go(func() error {
			if output, err := cmd.CombinedOutput(); err != nil {
				return fmt.Errorf("run %d: %w: %s", run, err, output)
			}
			return nil
		})
	}
	ts.Check(runs.Wait())
}

// agentKey finds a script's client.
type agentKey struct{}

// agent start|run SCRIPT|stop is a client of 'lx mcp serve', which stays alive between its calls.
func agent(ts *testscript.TestScript, _ bool, args []string) {
	ctx, current := context.Background(), ts.Value(agentKey{}).(**client.Client)
	switch args[0] {
	case "start":
		start := func(context.Context, string, []string, []string) (*exec.Cmd, error) {
			return lxCommand(ts, "mcp", "serve"), nil
		}
		c, err := client.NewStdioMCPClientWithOptions("lx", nil, nil, transport.WithCommandFunc(start))
		ts.Check(err)
		ts.Defer(func() { c.Close() })
		_, err = c.Initialize(ctx, mcp.InitializeRequest{})
		ts.Check(err)
		*current = c
	case "run":
		reply, err := (*current).CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: "bash", Arguments: map[string]string{"command": args[1]}}})
		ts.Check(err)
		fmt.Fprint(ts.Stdout(), mcp.GetTextFromContent(reply.Content[0]))
	case "stop":
		ts.Check((*current).Close())
	default:
		ts.Fatalf("unknown verb %q", args[0])
	}
}

// holding TEXT prints the names of the files in the script's home that hold a text, and then "end".
func holding(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(filepath.WalkDir(ts.Getenv("HOME"), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(name)
		if bytes.Contains(data, []byte(args[0])) {
			fmt.Fprintln(ts.Stdout(), entry.Name())
		}
		return err
	}))
	fmt.Fprintln(ts.Stdout(), "end")
}
