package cli

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"lx/internal/app/source"
	"lx/internal/serve/agent"
)

func (a *app) mcpServeCommand() *cobra.Command {
	config := agent.Config{Budget: agent.DefaultBudget, MaxIdle: agent.DefaultMaxIdle, Version: release}
	var address string
	var access agent.Access
	var multiUser bool
	company := newCompanyFlags()
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the shell to agents, as an MCP server with one bash tool",
		Long: `Serve the shell to agents, as an MCP server with one bash tool.

It speaks on standard input and output, or with --http at ADDRESS/mcp. Over HTTP
--write defaults to none, and every request needs a bearer token: LX_HTTP_TOKEN,
or else one that lx makes and keeps in a private file, which it names.

With --multi-user, each user signs in at ADDRESS/login and gets a key of their own,
--write defaults to draft, and the limits hold for each user.`,
		Example: "  lx mcp serve --demo\n  lx mcp serve --space Handbook --http 8765",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			overHTTP := cmd.Flags().Changed("http")
			if overHTTP && address == "" {
				return usageError("--http needs a port or an address, such as 8765")
			} else if !overHTTP && len(access.Hosts)+len(access.Origins) > 0 {
				return usageError("--allow-host and --allow-origin need --http")
			}
			if name := company.given(); name != "" && !multiUser {
				return usageError("--" + name + " needs --multi-user")
			} else if multiUser && !overHTTP {
				return usageError("--multi-user needs --http")
			} else if multiUser && !cmd.Flags().Changed("max-sessions") {
				config.MaxSessions = sessionsPerUser
			}
			if overHTTP && !multiUser && !cmd.Flags().Changed("write") {
				a.Source.Write = source.WriteNone
			}
			program, err := os.Executable()
			if err != nil {
				return err
			}
			config.Source, config.Limits, config.Worker = a.Source, a.Limits, []string{program, "mcp", "worker"}
			if multiUser {
				return company.serve(cmd.Context(), config, address, access)
			}
			return serveAgents(cmd.Context(), config, address, access)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&address, "http", "", "serve over HTTP at `ADDRESS`; a port alone is on loopback, and 0 picks a free one")
	flags.StringArrayVar(&access.Hosts, "allow-host", nil, "a `NAME` that HTTP clients reach the server by, besides its address")
	flags.StringArrayVar(&access.Origins, "allow-origin", nil, "the `ORIGIN` of a web page that may call the server")
	flags.Var(size[int]{&config.Budget}, "max-output", "the output in one result; the rest is kept in /tmp")
	flags.BoolVar(&config.TextOnly, "text-only", false, "give no structured content, for a client that would show that in place of the text")
	flags.IntVar(&config.MaxSessions, "max-sessions", agent.DefaultMaxSessions, "sessions alive at once; under --multi-user, 16 for each user")
	flags.Var(duration{&config.MaxIdle}, "session-idle", "how long an unused session lasts")
	flags.BoolVar(&multiUser, "multi-user", false, "serve many users, each with their own key, login, cache and drafts")
	flags.AddFlagSet(company.FlagSet)
	a.sourceFlags(flags)
	a.scriptFlags(flags)
	return cmd
}

// mcpWorkerCommand is what the server runs for each session.
func mcpWorkerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "worker",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   func(*cobra.Command, []string) error { return agent.Work(os.Stdin, os.Stdout) },
	}
}

func serveAgents(ctx context.Context, config agent.Config, address string, access agent.Access) error {
	ctx, stop := interruptible(ctx)
	defer stop()
	server, err := agent.New(ctx, config)
	if err != nil {
		return err
	}
	defer server.Close()
	if address == "" {
		if terminal().Stdin {
			note("waiting for an MCP client on standard input; for a prompt, run 'lx sh'")
		}
		return server.ServeStdio(ctx, os.Stdin, os.Stdout)
	}
	var tokenFile string
	if access.Token = strings.TrimSpace(os.Getenv(agent.TokenVariable)); access.Token == "" {
		if access.Token, tokenFile, err = agent.SavedToken(); err != nil {
			return err
		}
	}
	listener, err := listenForAgents(address, &access)
	if err != nil {
		return err
	}
	note("clients must send the bearer token in %s", cmp.Or(tokenFile, agent.TokenVariable))
	fmt.Printf("http://%s%s\n", listener.Addr(), agent.Endpoint)
	return serveHTTP(ctx, listener, server.Handler(access))
}

// listenForAgents also lets clients reach the server by its own address.
func listenForAgents(address string, access *agent.Access) (net.Listener, error) {
	address = agent.ListenAddress(address)
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	access.Hosts = append(access.Hosts, listener.Addr().String(), address)
	if bound, ok := listener.Addr().(*net.TCPAddr); ok && !bound.IP.IsLoopback() {
		note("other machines can connect, unencrypted; put TLS in front, and name it with --allow-host")
	}
	return listener, nil
}
