package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/rogpeppe/go-internal/testscript"

	"lx/internal/dev/embedtest"
	"lx/kb/lexiang/emulator"
)

func TestMain(m *testing.M) {
	var tests testscript.TestingM = m
	if runtime.GOOS == "windows" && os.Getenv("WINEPREFIX") != "" {
		tests = withoutCleanup{m}
	}
	testscript.Main(tests, map[string]func(){"lx": main})
}

// withoutCleanup exits before testscript can call os.RemoveAll, which fails under wine 8. .ci/wine clears up instead.
type withoutCleanup struct{ *testing.M }

func (w withoutCleanup) Run() int {
	os.Exit(w.M.Run())
	return 0
}

// scriptCommands are what the scripts can use besides testscript's own. Other test files add to it.
var scriptCommands = map[string]func(ts *testscript.TestScript, negated bool, args []string){
	"emulate": emulate,
	"service": service,
	"calls":   calls,
	"exits":   exits,
}

// TestScripts runs the transcripts in testdata/script, each with a home of its own.
func TestScripts(t *testing.T) { runScripts(t, "testdata/script") }

// TestEras runs the transcripts in testdata/eras against both kinds of service, which $ERA names.
func TestEras(t *testing.T) {
	for _, era := range []string{"early", "later"} {
		t.Run(era, func(t *testing.T) { runScripts(t, "testdata/eras", "ERA="+era) })
	}
}

func runScripts(t *testing.T, dir string, vars ...string) {
	testscript.Run(t, testscript.Params{Dir: dir, Cmds: scriptCommands, RequireExplicitExec: true, Setup: func(env *testscript.Env) error {
		env.Vars = append(env.Vars, vars...)
		home := filepath.Join(env.WorkDir, ".home")
		for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"} {
			env.Setenv(name, home)
		}
		// No test may fall back on the public endpoint.
		env.Setenv("HTTPS_PROXY", "http://127.0.0.1:1")
		env.Values[emulatorKey{}] = new(*emulator.Server)
		env.Values[embedderKey{}] = new(embedtest.Server)
		env.Values[agentKey{}] = new(*client.Client)
		return os.Mkdir(home, 0o700)
	}})
}

type emulatorKey struct{}

func emulatorOf(ts *testscript.TestScript) *emulator.Server {
	return *ts.Value(emulatorKey{}).(**emulator.Server)
}

// emulate DIR [SWITCH]... serves DIR, and points LX_MCP_URL and LX_ACCESS_TOKEN at it.
func emulate(ts *testscript.TestScript, _ bool, args []string) {
	options := emulator.Options{Name: args[0], Token: "lxmcp_test"}
	for _, name := range args[1:] {
		setSwitch(ts, &options, name)
	}
	server, err := emulator.New(os.DirFS(ts.MkAbs(args[0])), options)
	ts.Check(err)
	listener := httptest.NewServer(server)
	ts.Defer(listener.Close)
	*ts.Value(emulatorKey{}).(**emulator.Server) = server
	ts.Setenv("LX_MCP_URL", listener.URL+"/mcp")
	ts.Setenv("LX_ACCESS_TOKEN", options.Token)
}

func setSwitch(ts *testscript.TestScript, options *emulator.Options, text string) {
	switch name, value, _ := strings.Cut(text, "="); name {
	case "early", "later":
		options.Early = name == "early"
	case "short-pages":
		options.PageSize = 1
	case "sse":
		options.SSE = true
	case "no-delete":
		options.NoDelete = true
	case "no-import":
		options.NoImport = true
	case "lenient":
		options.Lenient = true
	case "spec-login":
		options.SpecLogin = true
	case "gone-is-denied":
		options.GoneIsDenied = true
	case "moves-last":
		options.MovesLast = true
	case "no-downloads":
		options.NoDownloads = true
	case "lose-reply":
		options.Hook = func(call emulator.Call) (fault emulator.Fault) {
			if call.Tool == value {
				fault = emulator.Fault{Kind: emulator.CutReply, After: true}
			}
			return fault
		}
	case "down", "up":
		options.Down = name == "down"
	case "flaky":
		options.FailureRate = 0.1
	case "token":
		options.Token = value
	case "user":
		options.User = value
	default:
		ts.Fatalf("unknown switch %q", text)
	}
}

// service VERB ARG... acts on the emulator, as a colleague or an operator would.
// An entry is named by its titles, as in space/folder/page.
func service(ts *testscript.TestScript, _ bool, args []string) {
	server := emulatorOf(ts)
	switch args[0] {
	case "set":
		server.Configure(func(options *emulator.Options) { setSwitch(ts, options, args[1]) })
	case "edit":
		server.SetPage(server.ID(args[1]), ts.ReadFile(args[2]))
	case "rename":
		server.Rename(server.ID(args[1]), args[2])
	case "move":
		server.Move(server.ID(args[1]), server.ID(args[2]))
	case "add":
		server.AddPage(server.ID(args[1]), args[2], ts.ReadFile(args[3]))
	case "delete":
		server.Delete(server.ID(args[1]))
	case "revoke":
		server.Revoke(server.ID(args[1]))
	case "leave":
		server.LeaveTeam(args[1])
	case "id":
		ts.Setenv("ID", server.ID(args[1]))
	case "show":
		fmt.Fprint(ts.Stdout(), server.Content(server.ID(args[1])))
	default:
		ts.Fatalf("unknown verb %q", args[0])
	}
}

// calls prints "total N", "writes N" and a line for each tool, and starts the counts again.
func calls(ts *testscript.TestScript, _ bool, _ []string) {
	counts := emulatorOf(ts).Calls()
	emulatorOf(ts).ResetCalls()
	fmt.Fprintf(ts.Stdout(), "total %d\nwrites %d\n", counts.Total, counts.Writes)
	for tool, count := range counts.Tools {
		fmt.Fprintln(ts.Stdout(), tool, count)
	}
}

// exits STATUS PROGRAM ARG... is exec for a program that must end with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if exit, ok := ts.Exec(args[1], args[2:]...).(interface{ ExitCode() int }); ok {
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}
