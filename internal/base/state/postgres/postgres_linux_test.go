package postgres_test

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"lx/internal/base/state"
	"lx/internal/base/state/postgres"
	"lx/internal/dev/pgtest"
	"lx/internal/dev/statetest"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// twoReplicas opens one new database twice, at the same moment.
func twoReplicas(t *testing.T, server *pgtest.Server) (a, b *postgres.DB) {
	url := server.NewURL()
	var opening errgroup.Group
	for _, db := range []**postgres.DB{&a, &b} {
		opening.Go(func() (err error) {
			if *db, err = postgres.Open(t.Context(), url); err == nil {
				t.Cleanup((*db).Close)
			}
			return err
		})
	}
	must(t, opening.Wait())
	return a, b
}

func TestPostgres(t *testing.T) {
	server := pgtest.Start(t)
	t.Run("two replicas", func(t *testing.T) {
		statetest.Run(t, func(t *testing.T) (_, _ state.Store) {
			a, b := twoReplicas(t, server)
			return a.Store(), b.Store()
		})
	})
	t.Run("two workers of one replica", func(t *testing.T) {
		statetest.Run(t, func(t *testing.T) (_, _ state.Store) {
			db, _ := twoReplicas(t, server)
			return db.Store().Sub("u"), db.Store().Sub("u")
		})
	})
	for name, test := range map[string]func(*testing.T, *pgtest.Server){"lost lock": lostLock, "outage": outage, "bad URLs": badURLs, "looks": looks} {
		t.Run(name, func(t *testing.T) { test(t, server) })
	}
}

func lostLock(t *testing.T, server *pgtest.Server) {
	first, second := twoReplicas(t, server)
	for i, change := range []func(s state.Store) error{
		func(s state.Store) error { return s.Write("d/e/x", []byte("stale")) },
		func(s state.Store) error { return s.AppendAt("d/e/x", 0, []byte("stale")) },
		func(s state.Store) error { _, err := s.Append("d/e/x", []byte("stale")); return err },
		func(s state.Store) error { return s.Remove("d/e/x") },
		func(s state.Store) error { return s.Sub("d").RemoveAll() },
	} {
		a, b := first.Store(), second.Store()
		unlockA, err := a.Lock(t.Context(), "d/lock")
		must(t, err)
		server.Exec(`SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory'`)
		unlockB, err := b.Lock(t.Context(), "d/lock")
		must(t, err, b.Write("d/e/x", []byte("new")))
		if i%2 == 0 {
			unlockB()
		}
		if err := change(a); !errors.Is(err, state.ErrUnavailable) {
			t.Errorf("change %d, with a lost lock: %v", i, err)
		}
		if got, err := b.Read("d/e/x"); string(got) != "new" {
			t.Errorf("change %d has left %q, %v", i, got, err)
		}
		unlockA()
		must(t, a.Write("elsewhere", nil), b.Write("d/y", nil))
		unlockB()
	}
}

func looks(t *testing.T, server *pgtest.Server) {
	db, other := twoReplicas(t, server)
	s, elsewhere := db.Store(), other.Store()
	must(t, elsewhere.Write("user", []byte("ann")), elsewhere.Write("log", []byte("h\n"+strings.Repeat("x", 9998))))
	read := func() (got string, trips int64) {
		before := s.Trips()
		lookErr := s.Look()
		user, readErr := s.Read("user")
		news, _, logErr := s.Tail("log", []byte("h\n"), 10000)
		late, _, lateErr := s.Tail("late", nil, 0)
		must(t, lookErr, readErr, logErr, lateErr)
		return string(user) + string(news) + string(late), s.Trips() - before
	}
	for _, step := range []struct {
		change func() error
		want   string
	}{
		{func() error { return nil }, "ann"},
		{func() error { return elsewhere.Write("user", []byte("bob")) }, "bob"},
		{func() error { return s.Write("late", []byte("!")) }, "bob!"},
		{func() error { return elsewhere.Remove("late") }, "bob"},
		{func() error { return elsewhere.AppendAt("log", 10000, []byte("+")) }, "bob+"},
		{func() error { return elsewhere.AppendAt("log", 10000, nil) }, "bob"},
	} {
		must(t, step.change())
		if got, _ := read(); got != step.want {
			t.Errorf("read %q, want %q", got, step.want)
		}
	}
	var trips int64
	for i := 0; i < 10 && trips != 1; i++ { // A busy machine may let a look run out.
		_, trips = read()
	}
	if trips != 1 {
		t.Errorf("reading what has not changed takes %d round trips", trips)
	}
}

func outage(t *testing.T, server *pgtest.Server) {
	db, _ := twoReplicas(t, server)
	s := db.Store()
	unlock, err := s.Lock(t.Context(), "d/lock")
	must(t, err, s.Write("d/x", []byte("acknowledged")))
	server.Crash()
	_, readErr := s.Read("d/x")
	_, lockErr := s.Lock(t.Context(), "other")
	for _, err := range []error{s.Write("y", nil), readErr, lockErr} {
		if !errors.Is(err, state.ErrUnavailable) || !strings.HasSuffix(err.Error(), "PostgreSQL: connection refused") {
			t.Errorf("with the database down: %v", err)
		}
	}
	server.Resume()
	if err := s.Write("d/x", nil); !errors.Is(err, state.ErrUnavailable) {
		t.Errorf("with a lock from before the crash: %v", err)
	}
	unlock()
	for range 2 { // The second time, nothing has told the connections that they are dead.
		if got, err := s.Read("d/x"); string(got) != "acknowledged" {
			t.Errorf("read %q, %v", got, err)
		}
		unlock, err = s.Lock(t.Context(), "d/lock")
		must(t, err, s.Write("d/y", nil))
		unlock()
		server.Crash()
		server.Resume()
	}
}

func badURLs(t *testing.T, server *pgtest.Server) {
	later := server.NewURL()
	db, err := postgres.Open(t.Context(), later)
	must(t, err)
	db.Close()
	server.Exec("UPDATE " + later[strings.LastIndex(later, "=")+1:] + ".lx_schema SET version = 2")
	login := "postgres://lx:" + pgtest.Password
	for url, want := range map[string]string{
		later: "from a later lx",
		login + "x@" + server.Address + "/postgres":                "password authentication failed",
		login + "@" + server.Address + "/nothing":                  `database "nothing" does not exist`,
		login + "@" + server.Address + "/postgres?sslmode=require": "sslmode",
		login + "@" + pgtest.FreeAddress() + "/postgres":           "connection refused",
		login + "%zz@" + server.Address + "/postgres":              "not valid",
		"mysql://lx:" + pgtest.Password + "@" + server.Address:     "postgres://USER@HOST",
	} {
		if _, err := postgres.Open(t.Context(), url); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), pgtest.Password) {
			t.Errorf("%s: %v", url, err)
		}
	}
}
