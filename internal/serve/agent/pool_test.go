package agent

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"lx/internal/app/session"

	"github.com/mark3labs/mcp-go/mcp"
)

// hoard holds more in variables than the process may, though each is within the shell's own limit.
const hoard = `s=$(printf '%01000000d' 0); for ((i = 0; ; i++)); do declare "v$i=$s$i"; done`

func TestFiftySessionsAnswerWhileFiveRunBombs(t *testing.T) {
	s := newServer(t, func(config *Config) { config.Limits.MaxMemory = 16 << 20 })
	url := listen(t, s, Access{})
	var all sync.WaitGroup
	for i, bomb := range []string{hoard, `s=x; while :; do s=$s$s; done`, `yes >/tmp/full`, `:(){ :|:& };:`, `f() { f | f; }; f`} {
		c := connect(t, url, mcp.LATEST_PROTOCOL_VERSION)
		all.Go(func() {
			name := fmt.Sprint("bomb", i)
			for range 2 {
				if got := c.run(name, bomb); got.Status == 0 || !strings.Contains(got.Stderr, "limit of") {
					t.Errorf("%s: got %+v", bomb, got)
				}
			}
			c.want(name, "echo alive", "alive\n")
		})
	}
	const search = "grep -rl 超时 /kb | wc -l"
	count := connect(t, url, mcp.LATEST_LEGACY_PROTOCOL_VERSION).run("", search).Stdout
	if count == "0\n" || count == "" {
		t.Fatalf("the search finds %q", count)
	}
	for i := range 50 {
		c := connect(t, url, mcp.LATEST_LEGACY_PROTOCOL_VERSION)
		all.Go(func() {
			c.want("", fmt.Sprintf("me=%d; echo $me >/tmp/me", i), "")
			for range 3 {
				c.want("", "echo $me; cat /tmp/me; "+search, fmt.Sprintf("%d\n%[1]d\n%s", i, count))
			}
		})
	}
	all.Wait()
}

func TestAKilledSessionSaysSoAndTheNextCallWorks(t *testing.T) {
	s, c := quick(t, func(config *Config) { config.Limits.MaxMemory = 16 << 20 })
	c.want("a", "x=1", "")
	got, isError, err := c.try(t.Context(), "a", hoard)
	if check(t, err); !isError || got.Status != session.StatusOverLimit {
		t.Errorf("got %+v, and isError is %v", got, isError)
	}
	wantText(t, got.Stderr, "memory limit of 16 MiB", "the session was killed")
	c.want("a", "echo $x; x=2", "\n")

	idle := childOf(s, "a")
	check(t, idle.cmd.Process.Kill())
	<-idle.ended
	if got = c.run("a", "echo $x"); got.Stdout != "\n" {
		t.Errorf("got %+v", got)
	}
	wantText(t, got.Stderr, "ran in a new session")
}

func TestSessionsAreCapped(t *testing.T) {
	s, c := quick(t, func(config *Config) { config.MaxSessions = 2 })
	c.want("a", "x=a", "")
	c.want("b", "x=b", "")
	wantText(t, c.run("c", ":").Stderr, "limit of 2 sessions", "--max-sessions")
	inspect(s, "a", func(a *slot) bool {
		a.idleSince = a.idleSince.Add(-evictAfter)
		return true
	})
	c.want("c", "echo $x", "\n")
	c.want("b", "echo $x", "b\n")
}

func TestCallsWithNoSessionDoNotFillTheServer(t *testing.T) {
	s := newServer(t, func(config *Config) { config.MaxSessions = 2 })
	c := connect(t, listen(t, s, Access{}), mcp.LATEST_PROTOCOL_VERSION)
	c.want("named", "x=1", "")
	first := c.run("", "y=1")
	for range 3 {
		if got := c.run("", "echo $x$y"); got.Stdout != "\n" || got.Session == first.Session {
			t.Errorf("got %+v", got)
		}
	}
	c.want("named", "echo $x", "1\n")
	wantText(t, c.run(first.Session, ":").Stderr, "ended to make room")
}

func TestSessionsExpire(t *testing.T) {
	s, c := quick(t, func(config *Config) { config.MaxIdle = time.Millisecond })
	c.want("a", "x=1; sleep 0.05; echo $x", "1\n")
	eventually(t, "expiry", func() bool { return countSessions(s) == 0 })
	got := c.run("a", "echo -n $x")
	if wantText(t, got.Stderr, "expired", "--session-idle"); got.Stdout != "" {
		t.Errorf("got %+v", got)
	}
}

func TestClosingEndsEveryProcess(t *testing.T) {
	s, c := quick(t, nil)
	c.want("idle", ":", "")
	c.want("busy", ":", "")
	children := []*child{childOf(s, "idle"), childOf(s, "busy")}
	go func() { _, _, _ = c.try(context.Background(), "busy", "while :; do :; done") }()
	eventually(t, "the call", func() bool { return inspect(s, "busy", func(s *slot) bool { return s.calls == 1 }) })
	s.Close()
	for _, child := range append(children, s.pool.spare) {
		if child.alive() {
			t.Error("a process is left")
		}
	}
}

// However the server dies, its end of the pipe closes.
func TestABusyChildEndsWithItsInput(t *testing.T) {
	s, c := quick(t, nil)
	c.want("a", ":", "")
	orphan := childOf(s, "a")
	orphan.orders.send(order{Script: new("while :; do :; done")})
	orphan.input.Close()
	<-orphan.ended
	if !orphan.cmd.ProcessState.Exited() {
		t.Errorf("it ended with %v", orphan.cmd.ProcessState)
	}
}

func TestAChildThatIgnoresCancellationIsKilled(t *testing.T) {
	s := newServer(t, func(config *Config) { config.Worker[1] = "stuck" })
	stuck, err := s.pool.take()
	check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got, survived := stuck.run(ctx, ":"); survived || stuck.alive() || got.Status != session.StatusInterrupted {
		t.Errorf("got %+v, and survived is %v", got, survived)
	}
}
