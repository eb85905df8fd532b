package main

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"lx/internal/dev/pgtest"
	"lx/kb/lexiang/emulator"
)

func TestReplicas(t *testing.T) {
	f := newFleet(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, caller)
	}{
		{"sessions", sessionsFollowTheirCaller},
		{"parallel calls", parallelCallsTakeTurns},
		{"connections", connectionsFollowTheirClient},
		{"pushes", aPushShowsOnEveryReplica},
		{"round trips", aWarmSearchTakesOneRoundTrip},
		{"kill during writes", killDuringWrites},
		{"kill during a push", killDuringAPush},
		{"outage", anOutageLosesNothing},
		{"users", usersAreShared},
	} {
		if !t.Run(test.name, func(t *testing.T) { test.run(t, f.addUser(t)) }) {
			break // It may have left a server down.
		}
	}
	for _, r := range f.replicas {
		log, err := os.ReadFile(filepath.Join(r.home, "log"))
		if err != nil || strings.Contains(string(log), pgtest.Password) || strings.Contains(string(log), "DATA RACE") {
			t.Errorf("the log has the password or a race, or %v", err)
		}
		if t.Failed() {
			t.Logf("%s", log)
		}
		if kept, _ := filepath.Glob(filepath.Join(r.home, ".local/state/lx/[su]*")); len(kept) > 0 {
			t.Errorf("a replica keeps state of its own: %q", kept)
		}
	}
}

func sessionsFollowTheirCaller(t *testing.T, c caller) {
	c.want("a", `cd docs; n=0; f() { echo "f $1 $PWD"; }; echo 你好 >/tmp/x; chmod 400 /tmp/x; mkdir ~/d; shopt -s nullglob; set -o pipefail -- 'a b'; umask 077`, "")
	for i := range 4 {
		c.want("a", `echo $((++n))`, fmt.Sprintln(i+1))
	}
	for range 2 {
		c.want("a", `f "$1" none*; cat /tmp/x; stat -c %a /tmp/x; ls ~; umask; echo none*; false | true || echo failed`, "f a b /kb/docs\n你好\n400\nd\n0077\n\nfailed\n")
	}
	c.want("b", `echo "[$n]"; ls /tmp`, "[]\n")
	c.want("a", `unset n; rm -f /tmp/x`, "")
	for range 2 {
		c.want("a", `echo "[$n]"; ls /tmp`, "[]\n")
	}
	c.want(c.run("", "x=minted").Session, "echo $x", "minted\n")

	got := c.run("a", "n=large; head -c 33M /dev/zero >/tmp/large")
	if got.Status == 0 || !strings.Contains(got.Stderr, "not saved: /tmp and /home/user hold more than 32") {
		t.Errorf("got %+v", got)
	}
	for range 2 {
		c.want("a", `echo "[$n]"; ls /tmp`, "[]\n")
	}
}

func parallelCallsTakeTurns(t *testing.T, c caller) {
	c.want("a", `for i in 0 1 2 3 4 5; do yes $i | head -n 20000 >/tmp/$i; done; n=0`, "")
	var calls sync.WaitGroup
	for i := range 6 {
		calls.Go(func() { c.run("a", `n=$((n+1))`) })
		calls.Go(func() { // This only reads, but what is cut from its output goes in /tmp.
			_, kept, _ := strings.Cut(c.run("a", fmt.Sprint("cat /tmp/", i)).Stderr, "all of it is in ")
			if got := c.run("a", "uniq "+kept); got.Stdout != fmt.Sprintln(i) {
				t.Errorf("the output of call %d: %+v", i, got)
			}
		})
	}
	calls.Wait()
	c.want("a", `echo $n`, "6\n")
}

func connectionsFollowTheirClient(t *testing.T, c caller) {
	connect := func(client string) caller {
		_, header, _ := c.send(http.MethodPost, "/mcp",
			`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"`+client+`","version":"1"}}}`)
		connected := c
		connected.connection = header.Get("Mcp-Session-Id")
		return connected
	}
	first, hider := connect("any"), connect("claude-code")
	first.want("", `x=kept; echo one >docs/one.mdx`, "")
	first.want("", `echo $x; echo two >docs/two.mdx`, "kept\n")
	first.want("", `git clean -fq; ls docs`, "") // It takes only its own author's drafts.
	for range 2 {
		if _, text := hider.call("", `echo "[$x]"`); !strings.Contains(text, "[]") || strings.Contains(text, "structuredContent") {
			t.Errorf("a client that hides text got %s", text)
		}
	}
	if status, _, text := first.send(http.MethodDelete, "/mcp", ""); status != http.StatusOK {
		t.Fatal(status, text)
	}
	for range 2 {
		if status, text := first.call("", ":"); status != http.StatusNotFound {
			t.Errorf("after its end: %d %s", status, text)
		}
	}
}

func aPushShowsOnEveryReplica(_ *testing.T, c caller) {
	folder := c.source.AddFolder(c.root, "shown")
	c.source.AddPage(folder, "a", "Old")
	c.source.AddPage(folder, "b", "Gone")
	for i := range 2 {
		c.at(i).want("a", `cd /kb/docs/shown; grep -r . .`, "./a.mdx:Old\n./b.mdx:Gone\n")
	}
	c.at(0).want("a", `sed -i s/Old/New/ a.mdx; rm b.mdx; echo Added >c.mdx; git add .; git commit -qm Renew`, "")
	c.at(1).want("a", `git push -q`, "")
	for i := range 2 {
		c.at(i).want("a", `grep -r . .; git status --short; git log --oneline | cut -d' ' -f2`, "./a.mdx:New\n./c.mdx:Added\nRenew\n")
	}
}

func aWarmSearchTakesOneRoundTrip(t *testing.T, c caller) {
	c = c.at(0)
	trips := func() (count int) {
		_, _, text := c.send(http.MethodGet, "/metrics", "")
		_, text, _ = strings.Cut(text, "\nlx_database_round_trips ")
		_, _ = fmt.Sscan(text, &count)
		return count
	}
	c.want("a", `cd docs; echo 'A needle in a draft' >needle.mdx`, "")
	for _, script := range []string{`search needle | head -n 20`, `grep -r needle .`} {
		took := 0
		for i := 0; i < 50 && took != 1; i++ { // The first is not warm, and the server has chores too.
			before := trips()
			if got := c.run("a", script); !strings.Contains(got.Stdout, "A needle") {
				t.Fatalf("got %+v", got)
			}
			took = trips() - before
		}
		if took != 1 {
			t.Errorf("%s takes %d round trips", script, took)
		}
	}
}

func killDuringWrites(t *testing.T, c caller) {
	c.want("a", `: >docs/appended.mdx; echo END >docs/edited.mdx`, "")
	var acknowledged sync.Map
	var count atomic.Int64
	var stop atomic.Bool
	var writers sync.WaitGroup
	for w := range 4 {
		writers.Go(func() {
			for i := 0; !stop.Load(); i++ {
				word := fmt.Sprintf("w%d-%d", w, i)
				script := strings.ReplaceAll(`echo W >>docs/appended.mdx && sed -i 's/^END$/W\nEND/' docs/edited.mdx && echo W >>/tmp/mine`, "W", word)
				if got := c.run(fmt.Sprint("s", w%2), script); got.Status == 0 {
					acknowledged.Store(word, true)
					count.Add(1)
				} else if got.Status != -1 {
					t.Errorf("a call that was answered has failed: %+v", got)
				}
			}
		})
	}
	awaitWrites := func() {
		for start, goal := time.Now(), count.Load()+12; count.Load() < goal && !t.Failed(); time.Sleep(time.Millisecond) {
			if time.Since(start) > 2*time.Minute {
				t.Error("the writes have stopped")
			}
		}
	}
	for round := range 4 {
		awaitWrites()
		c.replicas[round%2].kill()
		awaitWrites()
		c.replicas[round%2].start()
	}
	stop.Store(true)
	writers.Wait()
	for where, text := range map[string]string{
		"appended": c.run("a", "cat docs/appended.mdx").Stdout, "edited": c.run("a", "cat docs/edited.mdx").Stdout,
		"in the sessions": c.run("s0", "cat /tmp/mine").Stdout + c.run("s1", "cat /tmp/mine").Stdout,
	} {
		found := map[string]bool{}
		for word := range strings.FieldsSeq(text) {
			if found[word] {
				t.Errorf("%s is doubled among the words %s", word, where)
			}
			found[word] = true
		}
		for word := range acknowledged.Range {
			if !found[word.(string)] {
				t.Errorf("%s is lost among the words %s", word, where)
			}
		}
	}
}

// killDuringAPush kills the pusher just as the source takes its first write, then its second, and so on.
func killDuringAPush(t *testing.T, c caller) {
	defer c.source.Configure(func(o *emulator.Options) { o.Hook = nil })
	for round := range 5 {
		name := fmt.Sprint("round", round)
		folder := c.source.AddFolder(c.root, name)
		c.source.AddPage(folder, "a", "First")
		c.source.AddPage(folder, "b", "Second")
		c.want("a", "cd /kb; git pull -q; cd docs/"+name+`; printf '\nMore\n' | tee -a a.mdx >>b.mdx; mkdir d; echo Third >c.mdx; echo Fourth >d/e.mdx; git add .`, "")
		victim := c.replicas[round%2]
		var writes atomic.Int64
		dead := make(chan struct{})
		c.source.Configure(func(o *emulator.Options) {
			o.Hook = func(call emulator.Call) emulator.Fault {
				if call.Write && writes.Add(1) == int64(round+1) {
					victim.kill()
					close(dead)
				}
				return emulator.Fault{}
			}
		})
		if got := c.at(round%2).run("a", "git push -q"); got.Status != -1 {
			t.Fatalf("the push was not cut short: %+v", got)
		}
		<-dead
		c.want("a", "git push -q; git status --short", "")
		victim.start()
		for i := range 2 {
			c.at(i).want("a", "grep -r . .", "./a.mdx:First\n./a.mdx:More\n./b.mdx:Second\n./b.mdx:More\n./c.mdx:Third\n./d/e.mdx:Fourth\n")
		}
		c.want("a", "git pull -q; find . -mindepth 1 | xargs; cat a.mdx b.mdx | xargs", "./a.mdx ./b.mdx ./c.mdx ./d ./d/e.mdx\nFirst More Second More\n")
	}
}

func anOutageLosesNothing(t *testing.T, c caller) {
	c.want("a", `x=kept; echo Acknowledged >docs/kept.mdx`, "")
	// The database goes down while this script waits for a page.
	c.source.AddPage(c.root, "slow", "Slow")
	crash := sync.OnceFunc(c.database.Crash)
	c.source.Configure(func(o *emulator.Options) {
		o.Hook = func(call emulator.Call) emulator.Fault {
			if call.Tool == "block_list_block_children" {
				crash()
			}
			return emulator.Fault{}
		}
	})
	got := c.run("a", `x=lost; git pull -q; cat docs/slow.mdx; echo Refused >docs/kept.mdx`)
	c.source.Configure(func(o *emulator.Options) { o.Hook = nil })
	if got.Status <= 0 || !strings.Contains(got.Stderr, "docs/kept.mdx: cannot") || !strings.Contains(got.Stderr, "PostgreSQL") || !strings.Contains(got.Stderr, "not saved") {
		t.Errorf("a write with the database down: %+v", got)
	}
	for i := range 2 {
		health, _, _ := c.at(i).send(http.MethodGet, "/healthz", "")
		if status, text := c.at(i).call("a", `echo Refused >docs/kept.mdx`); status != http.StatusServiceUnavailable || health != status {
			t.Errorf("with the database down, the health is %d, and a call gets %d %s", health, status, text)
		}
	}
	response, err := http.PostForm("http://"+c.at(0).address+"/login", url.Values{"token": {"token"}})
	c.must(err)
	if response.Body.Close(); response.StatusCode != http.StatusServiceUnavailable {
		t.Errorf("with the database down, a sign-in gets %d", response.StatusCode)
	}
	c.database.Resume()
	for i := range 2 {
		c.at(i).want("a", `echo $x; head -n 1 docs/kept.mdx; echo More >>docs/kept.mdx`, "kept\nAcknowledged\n")
	}
}

func usersAreShared(t *testing.T, c caller) {
	other := c.replicas[1]
	for i := range 2 {
		c.at(i).want("a", "x=mine; echo mine >/tmp/f", "")
	}
	// Whoever is given the name next gets none of its sessions.
	c = c.addUser(t)
	for i := range 2 {
		c.at(i).want("a", `echo "[$x]"; ls /tmp`, "[]\n")
	}
	if out, err := other.command("user", "remove", t.Name()).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for i := range 2 {
		if status, text := c.at(i).call("a", ":"); status != http.StatusUnauthorized {
			t.Errorf("a revoked key got %d %s", status, text)
		}
	}
	for setting, want := range map[string]string{
		"LX_SERVER_SECRET=": "needs LX_SERVER_SECRET",
		"LX_SERVER_SECRET=another one that is long enough":                       "not the one",
		"LX_STATE=postgres://lx:" + pgtest.Password + "@" + pgtest.FreeAddress(): "connection refused",
	} {
		list := other.command("user", "list")
		list.Env = append(list.Env, setting)
		if out, err := list.CombinedOutput(); err == nil || !strings.Contains(string(out), want) || strings.Contains(string(out), pgtest.Password) {
			t.Errorf("with %s: %v: %s", setting, err, out)
		}
	}
}
