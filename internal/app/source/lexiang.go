package source

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/spf13/afero"

	"lx/kb"
	"lx/kb/lexiang"
	"lx/kb/lexiang/account"
	"lx/kb/lexiang/demo"
	"lx/kb/lexiang/target"
	"lx/vfs"
)

func (s *Source) openLexiang(ctx context.Context, options Options) (afero.Fs, error) {
	user, err := options.lexiangAccount()
	if err != nil || !user.CanConnect() {
		s.Label = "nothing"
		return nil, err
	}
	user.Transport = options.Transport
	if options.OnReply != nil {
		user.OnCall = func(_ context.Context, call lexiang.CallInfo) {
			if call.Err == nil {
				options.OnReply(call.Elapsed)
			}
		}
	}
	if s.Lexiang, err = user.Connect(); err != nil {
		return nil, err
	}
	s.Label = "Lexiang (a directory for each space)"
	if len(options.Spaces) > 0 {
		s.Label = "the Lexiang space " + strings.Join(options.Spaces, " and the space ")
	}
	s.Endpoint = account.Endpoint(user.URL)
	identity := s.Lexiang.Identity
	if options.Offline {
		identity = func(context.Context) (string, error) {
			return "", errors.New("nothing is cached for this token, and --offline is set")
		}
	}
	s.key = untilKnown(func() (string, error) { return user.Key(ctx, identity) })
	return s.mountCached(target.Backend{Backend: s.Lexiang}, options), nil
}

// untilKnown keeps find's first answer. A failure is kept only briefly: long
// enough that one command does not wait for a dead server twice.
func untilKnown(find func() (string, error)) func() (string, error) {
	var mu sync.Mutex
	var key string
	var err error
	var failed time.Time
	return func() (string, error) {
		mu.Lock()
		defer mu.Unlock()
		if key == "" && time.Since(failed) > time.Second {
			if key, err = find(); err != nil {
				err, failed = vfs.Unavailable(err), time.Now()
			}
		}
		return key, err
	}
}

func (s *Source) openDemo(options Options) (afero.Fs, error) {
	backend, err := demo.Backend(options.DemoTransport)
	if err != nil {
		return nil, err
	}
	s.Label, s.Lexiang, s.key = "the demo handbook", backend, fixedKey("demo")
	s.Endpoint = DemoEndpoint
	s.keepPushesUntilClose()
	if options.DemoTransport != nil {
		options.MaxAge = 0 // With nothing cached, one process's push shows in the others at once.
	}
	return s.mount(target.Backend{Backend: backend}, kb.Options{Spaces: options.Spaces, MaxAge: options.MaxAge, InProcess: true}), nil
}

// DemoServer starts a copy of the demo that several sources can share, as their DemoTransport.
func DemoServer() (http.RoundTripper, error) { return demo.Server() }

// TokenVariable is the environment variable that can hold the source's token.
const TokenVariable = account.TokenVariable

// DemoEndpoint is the Endpoint of the demo.
const DemoEndpoint = "demo"
