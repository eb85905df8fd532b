package kb_test

import (
	"net/http"
	"testing"
	"time"

	"lx/kb"
	"lx/kb/lexiang"
	"lx/kb/lexiang/emulator"
)

// dated is a server whose replies show how far its clock is from this machine's.
type dated struct {
	http.RoundTripper
	ahead time.Duration
}

func (d dated) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := d.RoundTripper.RoundTrip(request)
	if err == nil {
		response.Header.Set("Date", time.Now().Add(d.ahead).UTC().Format(http.TimeFormat))
	}
	return response, err
}

func skewed(t *testing.T, serverAhead time.Duration) *world {
	w := newWorld(t, emulator.Options{})
	serverNow := w.options.Now
	w.options.Now = func() time.Time { return serverNow().Add(-serverAhead) }
	w.connect = func() kb.Backend {
		config := w.ClientConfig()
		config.Transport = dated{config.Transport, serverAhead}
		client, err := lexiang.NewClient(config)
		if err != nil {
			t.Fatal(err)
		}
		return lexiang.NewBackend(client)
	}
	w.run("ls")
	w.wait(time.Hour)
	return w
}

func TestEditTimesAreJudgedByTheServersClock(t *testing.T) {
	for _, serverAhead := range []time.Duration{-8 * time.Hour, 8 * time.Hour} {
		w := skewed(t, serverAhead)
		page := w.AddPage(w.root, "page", "first")
		w.expect("cat page.mdx", "first\n")
		w.SetPage(page, "second")
		w.wait(time.Minute)
		w.expect("cat page.mdx", "second\n")
		w.wait(time.Minute)
		if w.run("cat page.mdx"); w.pagesFetched() != 0 {
			t.Errorf("with the server %v ahead, a page never settles", serverAhead)
		}
	}
}

func TestAClockSetBackRevivesNothing(t *testing.T) {
	w := handbook(t, emulator.Options{UselessFeed: true})
	w.Delete(w.ID("Space/guides/setup"))
	w.wait(-5 * time.Minute)
	w.expect(everything, "./index.mdx:word two\n")
	w.run(everything)
	w.expectCalls(0)
	w.wait(5*time.Minute + time.Second)
	w.expect(everything, "./index.mdx:word two\n")
}

func TestNoAgeAllowedIgnoresCopiesFromTheFuture(t *testing.T) {
	w := handbook(t, emulator.Options{})
	w.wait(-20 * time.Minute)
	w.options.MaxAge = 0
	if w.run(everything); w.pagesFetched() != 4 {
		t.Errorf("the calls are %v", w.Calls().Tools)
	}
}
