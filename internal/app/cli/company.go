package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"lx/internal/base/home"
	"lx/internal/serve/agent"
	"lx/internal/serve/company"
)

// sessionsPerUser is the default of --max-sessions under --multi-user.
const sessionsPerUser = 16

// companyFlags are those of 'lx mcp serve' that need --multi-user.
type companyFlags struct {
	*pflag.FlagSet
	config company.Config
	drain  time.Duration
	state  stateFlag
}

func newCompanyFlags() *companyFlags {
	f := &companyFlags{FlagSet: pflag.NewFlagSet("", pflag.ContinueOnError), drain: 30 * time.Second}
	f.StringVar(&f.config.PublicURL, "public-url", "", "the `ADDRESS` at which users reach the server, such as https://kb.example.com")
	f.StringVar(&f.config.Client.ID, "client-id", "", "the `ID` of an OAuth client that you have registered; its secret, if any, goes in "+clientSecretVariable)
	f.StringArrayVar(&f.config.Shared, "shared-space", nil, "declare the space with this `ID or URL` readable by all who can list it, and keep it once")
	f.StringVar(&f.config.AuditLog, "audit-log", "", "the `FILE` of the audit log, or - for standard output (default: audit.jsonl in the state directory)")
	f.IntVar(&f.config.Quotas.Running, "user-scripts", 4, "scripts that one user runs at once")
	f.IntVar(&f.config.Quotas.ScriptRate, "user-rate", 100, "scripts that one user starts in a second; 0 is no limit")
	f.IntVar(&f.config.SourceRate, "source-rate", 500, "calls to the source in a second, by all users; 0 is no limit")
	f.Var(duration{&f.drain}, "drain", "how long running scripts may go on after SIGTERM")
	f.state.declare(f.FlagSet)
	return f
}

// given names one of the flags that the command line has, or is empty.
func (f *companyFlags) given() (name string) {
	f.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			name = flag.Name
		}
	})
	return name
}

func (f *companyFlags) serve(ctx context.Context, each agent.Config, address string, access agent.Access) (err error) {
	ctx, stop := interruptible(ctx)
	defer stop()
	config := f.config
	config.Agent, config.Client.Secret = each, os.Getenv(clientSecretVariable)
	config.Warn = func(err error) { fmt.Fprintln(os.Stderr, "lx:", err) }
	for i, space := range config.Shared {
		if parsed, err := url.Parse(space); err == nil && parsed.Host != "" {
			config.Shared[i] = path.Base(parsed.Path)
		}
	}
	var closeState func()
	if config.State, closeState, err = f.state.open(ctx); err != nil {
		return err
	}
	defer closeState()
	if config.AuditLog == "" {
		if config.AuditLog, err = home.State("audit.jsonl"); err != nil {
			return err
		}
	}
	listener, err := listenForAgents(address, &access)
	if err != nil {
		return err
	}
	defer listener.Close()
	config.PublicURL = strings.TrimRight(cmp.Or(config.PublicURL, "http://"+reachableAt(listener)), "/")
	public, err := url.Parse(config.PublicURL)
	if err != nil || public.Scheme != "http" && public.Scheme != "https" || public.Host == "" || public.RawQuery != "" || public.User != nil {
		return usageError("--public-url needs an address such as https://kb.example.com")
	}
	config.Access, config.Access.Hosts = access, append(access.Hosts, public.Host)
	server, err := company.New(ctx, config)
	if err != nil {
		return err
	}
	defer server.Close()
	note("users sign in at %s/login", config.PublicURL)
	fmt.Printf("http://%s%s\n", listener.Addr(), agent.Endpoint)
	return f.serveAndDrain(ctx, listener, server)
}

// reachableAt is a listener's address, or one for this machine if it listens on every interface.
func reachableAt(listener net.Listener) string {
	if bound, ok := listener.Addr().(*net.TCPAddr); ok && bound.IP.IsUnspecified() {
		note("only this machine can sign in until you give --public-url")
		return fmt.Sprint("localhost:", bound.Port)
	}
	return listener.Addr().String()
}

// serveAndDrain takes no new request once ctx ends, and answers those that are open.
func (f *companyFlags) serveAndDrain(ctx context.Context, listener net.Listener, server *company.Server) error {
	web := &http.Server{Handler: server.Handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 5 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// A script that outlasts the drain is stopped, and its caller is told so.
	defer time.AfterFunc(f.drain, server.Close).Stop()
	const lastReplies = 10 * time.Second
	waiting, stop := context.WithTimeout(context.WithoutCancel(ctx), f.drain+lastReplies)
	defer stop()
	if err := web.Shutdown(waiting); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return web.Close()
}
