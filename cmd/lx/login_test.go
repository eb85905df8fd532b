package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"lx/kb/lexiang/emulator"
)

func init() {
	scriptCommands["oauth"] = oauth
	scriptCommands["login"] = login
}

// oauth on|expire|renewals acts on the emulator's login server. "on" also unsets LX_ACCESS_TOKEN.
func oauth(ts *testscript.TestScript, _ bool, args []string) {
	switch server := emulatorOf(ts); args[0] {
	case "on":
		server.Configure(func(options *emulator.Options) { options.OAuth = true })
		ts.Setenv("LX_ACCESS_TOKEN", "")
	case "expire":
		server.ExpireTokens()
	case "renewals":
		fmt.Fprintln(ts.Stdout(), server.Renewals())
	default:
		ts.Fatalf("unknown verb %q", args[0])
	}
}

// login [paste] runs lx login, and is the browser. With "paste" it is one on another machine.
func login(ts *testscript.TestScript, _ bool, args []string) {
	cmd := lxCommand(ts, "login")
	cmd.Stderr = ts.Stderr()
	stdin, err := cmd.StdinPipe()
	ts.Check(err)
	stdout, err := cmd.StdoutPipe()
	ts.Check(err)
	ts.Check(cmd.Start())
	ts.Defer(func() { _ = cmd.Process.Kill() })
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if fmt.Fprintln(ts.Stdout(), lines.Text()); strings.HasPrefix(lines.Text(), "http://127.0.0.1:") {
			ts.Check(browse(lines.Text(), len(args) > 0, stdin))
		}
	}
	ts.Check(cmd.Wait())
}

func browse(address string, paste bool, stdin io.Writer) error {
	browser := http.Client{CheckRedirect: func(request *http.Request, _ []*http.Request) error {
		if !paste {
			return nil
		}
		fmt.Fprintf(stdin, "http://127.0.0.1/?code=1&state=another\n%s\n", request.URL)
		return http.ErrUseLastResponse
	}}
	response, err := browser.Get(address)
	if err != nil {
		return err
	}
	return response.Body.Close()
}
