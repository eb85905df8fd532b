package plugins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"lx/internal/app/plugins/sandbox"
	"lx/internal/base/screen"
	"lx/vfs"
)

const (
	filesPrefix = "files-"
	// downloadsDir, among those files, lasts only from one step to the next.
	downloadsDir = ".downloads"
)

// The limits of an install.
const (
	installTime      = 20 * time.Minute
	installMemory    = 4 << 30
	installSize      = 8 << 30
	installProcesses = 512
)

// Check tries a sandbox, and says why this machine can have none.
func Check(ctx context.Context) error {
	if err := sandbox.Supported(); err != nil {
		return err
	}
	return runAlone(ctx, sandbox.Spec{Args: []string{"/bin/sh", "-c", ":"}})
}

// install fills in the plugin's commands and files.
func (p *Plan) install(ctx context.Context, dir string, report func(string)) error {
	var programs []string
	for _, one := range p.programs {
		programs = append(programs, pathInside(one.path))
	}
	if p.from.registry == nil {
		p.Commands = map[string]string{p.Name: programs[0]}
		const try = `[ -x "$0" ] || { echo "the sandbox's user may not run $0"; exit 1; }`
		return runAlone(ctx, sandbox.Spec{Args: []string{"/bin/sh", "-c", try, programs[0]}, Binds: p.binds(dir)})
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	files, err := os.MkdirTemp(dir, filesPrefix)
	if err != nil {
		return err
	}
	p.Files = filepath.Base(files)
	ctx, stop := boundInstall(ctx, files)
	defer stop()
	for _, next := range p.from.registry.steps(programs, p.from.wanted, p.Grants.Network) {
		report(next.doing)
		if err := runAlone(ctx, p.sandboxFor(next, dir)); err != nil {
			return fmt.Errorf("%s: %w%s", next.doing, err, p.adviceOn(err))
		}
	}
	if err := removeTree(filepath.Join(files, downloadsDir)); err != nil {
		return err
	}
	installed, err := vfs.OpenHost(files) // The package has made these, so no link of theirs may lead out.
	if err != nil {
		return err
	}
	defer installed.Close()
	p.Commands, err = p.from.registry.commands(installed, p.Name)
	return err
}

func (p *Plan) adviceOn(err error) string {
	if errors.Is(err, context.Canceled) {
		return ""
	} else if p.Grants.Network {
		return "\nRun the command again to retry."
	}
	return "\nRun the command again to retry. A package that is built from source, or whose own scripts download, needs --network."
}

// boundInstall ends an install that takes too long, or too much of the disk.
func boundInstall(ctx context.Context, files string) (context.Context, func()) {
	ctx, stop := context.WithCancelCause(ctx)
	go func() {
		for late, tick := time.After(installTime), time.Tick(time.Second); ; {
			select {
			case <-ctx.Done():
				return
			case <-late:
				stop(&vfs.LimitError{Limit: fmt.Sprint("time limit of ", installTime)})
			case <-tick:
				if sizeOf(files) > installSize {
					stop(&vfs.LimitError{Limit: "size limit of " + vfs.FormatBytes(installSize)})
				}
			}
		}
	}()
	return ctx, func() { stop(nil) }
}

// sandboxFor gives a step no session, and no grant but the network.
func (p *Plan) sandboxFor(next step, dir string) sandbox.Spec {
	spec := sandbox.Spec{
		Args: next.args, Binds: p.binds(dir), Network: next.fetches || p.Grants.Network, Scratch: installMemory,
		Env: map[string]string{"HOME": "/tmp", "LANG": "C.UTF-8", "PATH": p.searchPath("/usr/local/bin:/usr/bin:/bin")},
	}
	spec.Binds[len(spec.Binds)-1].Writable = true
	if !next.fetches {
		return spec
	}
	// These say how the host reaches a registry.
	for _, name := range strings.Fields("HTTPS_PROXY HTTP_PROXY NO_PROXY NPM_CONFIG_REGISTRY PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST") {
		for _, name := range []string{name, strings.ToLower(name)} {
			if value, isSet := os.LookupEnv(name); isSet {
				spec.Env[name] = value
			}
		}
	}
	for _, name := range []string{"NODE_EXTRA_CA_CERTS", "PIP_CERT", "SSL_CERT_FILE"} {
		if file, err := realPath(os.Getenv(name)); err == nil && isRegular(file) {
			spec.Env[name] = "/plugin/certificates/" + name
			spec.Binds = append(spec.Binds, sandbox.Bind{Host: file, Inside: spec.Env[name]})
		}
	}
	return spec
}

func isRegular(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// runAlone runs a program with no session. If it fails, the error ends with its last words.
func runAlone(ctx context.Context, spec sandbox.Spec) error {
	var said lastWords
	spec.Dir = "/"
	spec.Files = sandbox.Files{View: vfs.NewTable().View(ctx, "/"), Log: log.New(io.Discard, "", 0)}
	spec.Limits = sandbox.Limits{Memory: vfs.NewQuota(installMemory), MaxMemory: installMemory, Processes: new(atomic.Int64), MaxProcesses: installProcesses}
	var pipes plumbing
	err := errors.Join(pipes.feed(ctx, 0, strings.NewReader("")), pipes.drain(&said, 1, 2))
	status := 0
	if spec.Streams = pipes.ends; err == nil {
		status, err = sandbox.Run(ctx, spec)
	}
	if err = cmp.Or(err, pipes.close()); err == nil && status != 0 {
		err = fmt.Errorf("exit status %d", status)
	}
	if limit, ok := errors.AsType[*vfs.LimitError](err); ok {
		limit.Flag = "" // No flag raises those of an install.
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w%s", err, said.indented())
}

// lastWords keeps the end of a program's output.
type lastWords []byte

func (w *lastWords) Write(p []byte) (int, error) {
	const kept = 2000
	*w = append(*w, p...)
	*w = (*w)[max(len(*w)-kept, 0):]
	return len(p), nil
}

func (w *lastWords) indented() (text string) {
	for line := range strings.Lines(strings.TrimSpace(string(*w))) {
		text += "\n    " + screen.Inert(strings.TrimSpace(line))
	}
	return text
}
