package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"lx/kb/lexiang/emulator"
	"lx/vfs"
)

func (a *app) emulateCommand() *cobra.Command {
	var options emulator.Options
	var listen string
	cmd := &cobra.Command{
		Use:   "emulate DIR",
		Short: "Serve a folder of Markdown as if it were Lexiang",
		Long: `Serve a folder of Markdown as if it were Lexiang, for trials and tests.

Each top-level folder is a space. Writes are kept in memory and never reach DIR.
With --token, only that token is accepted. GET /calls gives the counts of calls.`,
		Example: `  lx emulate ./docs --listen 127.0.0.1:8765 --latency 50ms &
  lx sh --url http://127.0.0.1:8765/mcp -c 'ls /kb'`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if options.FailureRate < 0 || options.FailureRate > 1 {
				return usageError("--failure-rate is a share from 0 to 1, such as 0.1")
			}
			options.OAuth = options.OAuth || options.SpecLogin
			options.Token = a.Source.Account.Token
			return emulate(cmd.Context(), args[0], listen, options)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&listen, "listen", "127.0.0.1:0", "the `ADDRESS` to serve at; port 0 picks a free one")
	flags.Var(duration{&options.Latency}, "latency", "the least time that a call takes")
	flags.IntVar(&options.RateLimit, "rate-limit", 0, "the most calls accepted in a second; 0 is no limit")
	flags.Float64Var(&options.FailureRate, "failure-rate", 0, "the share of calls that fail, from 0 to 1")
	flags.Uint64Var(&options.Seed, "seed", 0, "chooses which calls fail")
	flags.Var(duration{&options.ReadLag}, "read-lag", "how long after a write reads still miss it")
	flags.BoolVar(&options.Early, "early", false, "behave as the service did in spring 2026")
	flags.BoolVar(&options.OAuth, "oauth", false, "demand a login, and approve each 'lx login' at once")
	flags.BoolVar(&options.SpecLogin, "spec-login", false, "like --oauth, but shaped as the MCP authorization specification says")
	flags.Var(duration{&options.TokenLife}, "token-life", "how long a token from --oauth lasts; 0 is an hour")
	flags.BoolVar(&options.SSE, "sse", false, "frame replies as an event stream")
	flags.BoolVar(&options.NoDelete, "no-delete", false, "have no tool that deletes an entry")
	flags.BoolVar(&options.NoImport, "no-import", false, "have no tool that imports into an existing page")
	flags.BoolVar(&options.Lenient, "lenient", false, "check no block against the schema, and fill in no defaults")
	flags.BoolVar(&options.UselessFeed, "useless-feed", false, "report no changes")
	return cmd
}

func emulate(ctx context.Context, dir, address string, options emulator.Options) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return fmt.Errorf("%s: %s", dir, vfs.Reason(err))
	}
	defer root.Close()
	if absolute, err := filepath.Abs(dir); err == nil {
		options.Name = filepath.Base(absolute)
	}
	service, err := emulator.New(root.FS(), options)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	fmt.Printf("http://%s/mcp\n", listener.Addr())
	return serveHTTP(ctx, listener, service)
}

// serveHTTP serves until Ctrl-C or SIGTERM.
func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	ctx, stop := interruptible(ctx)
	defer stop()
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
