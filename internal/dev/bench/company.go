package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"lx/internal/app/source"
)

const (
	sessionsEach = 5
	// halfLoad is the searches a second at which waits are measured, and loadTime how long each measure takes.
	halfLoad = 250
	loadTime = 10 * time.Second
)

// office is a server for many users, and their keys.
type office struct {
	server *exec.Cmd
	url    string
	keys   []string
	client http.Client
}

func reportCompany(s *setup) error {
	o, err := s.openOffice()
	if err != nil {
		return err
	}
	defer func() {
		_ = o.server.Process.Signal(syscall.SIGTERM)
		_ = o.server.Wait()
	}()
	printTable(fmt.Sprintf("One server, %d users with %d sessions each", s.users, sessionsEach), "Measure", "Figure")
	for user, label := range []string{"The first user's first search", "The next user's first search"} {
		before, _ := s.calls()
		start := time.Now()
		if err := o.search(user, 0); err != nil {
			return err
		}
		took := time.Since(start)
		after, _ := s.calls()
		printRow(label, fmt.Sprintf("%d calls (%.1f%% of a cold sync), %.1f s", after-before, 100*float64(after-before)/float64(s.syncCalls), took.Seconds()))
		time.Sleep(5 * time.Second) // The cache is indexed once its writes pause.
	}
	var warming errgroup.Group
	warming.SetLimit(4)
	for user := range o.keys {
		warming.Go(func() (err error) {
			for session := 0; session < sessionsEach && err == nil; session++ {
				err = o.search(user, session)
			}
			return err
		})
	}
	if err := warming.Wait(); err != nil {
		return err
	}
	time.Sleep(5 * time.Second)
	rate, err := o.saturate()
	printRow("Warm searches a second", fmt.Sprintf("%.0f", rate))
	quiet := o.steady(&err)
	printRow(fmt.Sprintf("Median and 99th percentile at %d a second", halfLoad), percentile(quiet, 50).String()+" and "+percentile(quiet, 99).String()+" ms")
	printRow("Memory of all processes after that (PSS)", fmt.Sprintf("%d MB", o.megabytes("Pss")))
	printRow("The part of that which is not mapped files", fmt.Sprintf("%d MB", o.megabytes("Pss_Anon")))
	for _, nuisance := range []struct{ name, script string }{
		{"an endless loop", "while :; do :; done"},
		{"a memory bomb", "for ((i=0;;i++)); do declare v$i=$(seq 100000); done"},
		{"searches of every page", "grep -rc the ."},
		{"a flood of calls", ":"},
	} {
		stop := o.disturb(nuisance.script)
		disturbed := percentile(o.steady(&err), 50)
		stop()
		printRow("That median, beside "+nuisance.name+" in 16 sessions of one user", disturbed.against(percentile(quiet, 50)))
	}
	return err
}

func (s *setup) openOffice() (*office, error) {
	opened, err := source.Connect(context.Background(), s.sourceOptions())
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	spaces, err := opened.Lexiang.Spaces(context.Background())
	if err != nil {
		return nil, err
	}
	o := &office{client: http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}}
	for user := range s.users + 1 { // The last is the nuisance.
		add := exec.Command(s.lx, "user", "add", fmt.Sprint("user", user))
		add.Stdin = strings.NewReader(fmt.Sprint("token", user))
		key, err := add.Output()
		if err != nil {
			return nil, err
		}
		o.keys = append(o.keys, strings.TrimSpace(string(key)))
	}
	o.server = exec.Command(s.lx, "mcp", "serve", "--http", "0", "--multi-user", "--source-rate", "0", "--max-age", keepWarm.String())
	for _, space := range spaces {
		o.server.Args = append(o.server.Args, "--shared-space", space.ID)
	}
	out, err := o.server.StdoutPipe()
	if err == nil {
		err = o.server.Start()
	}
	if err == nil {
		_, err = fmt.Fscanln(bufio.NewReader(out), &o.url)
	}
	return o, err
}

func (o *office) call(ctx context.Context, user, session int, script string) ([]byte, error) {
	arguments, _ := json.Marshal(map[string]string{"command": script, "session": fmt.Sprint("s", session)})
	body := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"bash","arguments":%s}}`, arguments)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, o.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + o.keys[user]}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	response, err := o.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

func (o *office) search(user, session int) error {
	reply, err := o.call(context.Background(), user, session, searchFor(questions[rand.N(len(questions))]))
	if err == nil && (!bytes.Contains(reply, []byte(`"status":0`)) || !bytes.Contains(reply, []byte("the local store"))) {
		err = fmt.Errorf("a search failed: %.500s", reply)
	}
	return err
}

func (o *office) anySearch() error { return o.search(rand.N(len(o.keys)-1), rand.N(sessionsEach)) }

// saturate returns how many searches a second are served to clients that never pause.
func (o *office) saturate() (float64, error) {
	var count atomic.Int64
	var clients errgroup.Group
	start := time.Now()
	for range 8 {
		clients.Go(func() (err error) {
			for ; err == nil && time.Since(start) < loadTime; count.Add(1) {
				err = o.anySearch()
			}
			return err
		})
	}
	err := clients.Wait()
	return float64(count.Load()) / time.Since(start).Seconds(), err
}

// steady starts searches on time, however slow the earlier ones are, and returns their waits in order. A failure goes in failure.
func (o *office) steady(failure *error) []time.Duration {
	waits := make([]time.Duration, int(loadTime.Seconds())*halfLoad)
	var clients errgroup.Group
	start := time.Now()
	for i := range waits {
		due := start.Add(time.Duration(i) * time.Second / halfLoad)
		time.Sleep(time.Until(due))
		clients.Go(func() error {
			defer func() { waits[i] = time.Since(due) }()
			return o.anySearch()
		})
	}
	if err := clients.Wait(); err != nil {
		*failure = err
	}
	slices.Sort(waits)
	return waits
}

func percentile(sorted []time.Duration, percent int) result {
	return result{median: sorted[len(sorted)*percent/100]}
}

// disturb has the last user run a script again and again, in all their sessions.
func (o *office) disturb(script string) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var clients sync.WaitGroup
	for session := range 16 {
		clients.Go(func() {
			for ctx.Err() == nil {
				_, _ = o.call(ctx, len(o.keys)-1, session, script) // It is meant to fail.
			}
		})
	}
	return func() {
		cancel()
		clients.Wait()
	}
}

// megabytes adds up a field of smaps_rollup for the server and its workers, with each page that they share counted once. It is 0 but on Linux.
func (o *office) megabytes(field string) int {
	pids := []string{fmt.Sprint(o.server.Process.Pid)}
	lists, _ := filepath.Glob("/proc/" + pids[0] + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		pids = append(pids, strings.Fields(string(children))...)
	}
	total := 0
	for _, pid := range pids {
		summary, _ := os.ReadFile("/proc/" + pid + "/smaps_rollup")
		_, rest, _ := strings.Cut(string(summary), "\n"+field+":")
		var kibibytes int
		_, _ = fmt.Sscan(rest, &kibibytes) // A process that has just ended counts for nothing.
		total += kibibytes
	}
	return total * 1024 / 1e6
}
