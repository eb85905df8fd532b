// Package statetest holds every backend of package state to one contract.
package statetest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"lx/internal/base/state"
)

// Run tests a backend. open returns an empty store as two processes would each see it.
func Run(t *testing.T, open func(*testing.T) (a, b state.Store)) {
	for name, test := range map[string]func(t *testing.T, a, b state.Store){
		"missing": missing, "names": names, "failed fill": failedFill, "tail": tail, "times": times,
		"random changes": randomChanges, "whole writes": wholeWrites, "appends": appends, "locks": locks, "counter": counter,
		"neighbouring locks": neighbouringLocks, "read after a lock": readAfterLock,
	} {
		t.Run(name, func(t *testing.T) {
			a, b := open(t)
			test(t, a, b)
		})
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func holds(t *testing.T, s state.Store, name, want string) {
	t.Helper()
	if got, err := s.Read(name); err != nil || string(got) != want {
		t.Fatalf("%s holds %.40q, %v; want %.40q", name, got, err, want)
	}
}

func lists(t *testing.T, s state.Store, want ...string) {
	t.Helper()
	if got, err := s.List(); err != nil || !slices.Equal(got, want) {
		t.Fatalf("listed %q, %v; want %q", got, err, want)
	}
}

func missing(t *testing.T, a, _ state.Store) {
	_, read := a.Read("x")
	_, open := a.Open("x")
	_, _, mapped := a.Map("x")
	_, stat := a.Stat("d/x")
	for i, err := range []error{read, open, mapped, stat, a.Touch("x"), a.AppendAt("x", 0, []byte("x"))} {
		if !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("call %d: %v", i, err)
		}
	}
	must(t, a.Remove("x"), a.Sub("d").RemoveAll(), a.Sync("x", "."))
	lists(t, a)
}

func names(t *testing.T, a, b state.Store) {
	for _, name := range []string{"d/会话", "d/Z", "d/a/1", "d/a/2", "d/a.b", "d%/x", "d_", "d0", "d.x/y"} {
		must(t, a.Write(name, []byte(name)))
	}
	lists(t, b, "d", "d%", "d.x", "d0", "d_")
	lists(t, b.Sub("d"), "Z", "a", "a.b", "会话")
	if infos, err := b.Sub("d/a").StatAll(); err != nil || len(infos) != 2 || infos["2"].Size != 5 {
		t.Errorf("described %v, %v", infos, err)
	}
	holds(t, b.Sub("d").Sub("a"), "1", "d/a/1")
	if a.Sub("d").Sub("a") != a.Sub("d/a") {
		t.Error("two stores of the same names differ")
	}
	if _, err := b.Sub("d").Read("../d0"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a name led out of its store: %v", err)
	}
	must(t, b.Sub("d").RemoveAll(), b.Remove("d_"))
	lists(t, a, "d%", "d.x", "d0")
}

func failedFill(t *testing.T, a, b state.Store) {
	must(t, a.Write("x", []byte("old")))
	failure := errors.New("no more")
	_, err := a.Fill("x", func(out io.Writer) error { return errors.Join(state.Bytes([]byte("new"))(out), failure) }, true)
	if !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	holds(t, b, "x", "old")
	lists(t, b, "x")
}

func tail(t *testing.T, a, b state.Store) {
	check := func(header string, offset int64, want string, wantReplaced bool) {
		t.Helper()
		got, replaced, err := b.Tail("log", []byte(header), offset)
		if err != nil || string(got) != want || replaced != wantReplaced {
			t.Errorf("after %q and %d: %q, %v, %v", header, offset, got, replaced, err)
		}
	}
	check("", 0, "", false)
	check("h1\n", 3, "", true)
	must(t, a.Write("log", []byte("h1\none\n")), a.AppendAt("log", 7, []byte("torn")), a.AppendAt("log", 7, []byte("two\n")))
	check("", 0, "h1\none\ntwo\n", true)
	check("h1\n", 5, "e\ntwo\n", false)
	check("h1\n", 11, "", false)
	check("h1\n", 12, "h1\none\ntwo\n", true)
	check("h2\n", 7, "h1\none\ntwo\n", true)
	check("h1\none\nt", 9, "o\n", false)
}

func times(t *testing.T, a, b state.Store) {
	must(t, a.Write("x", nil))
	first, err := b.Stat("x")
	time.Sleep(30 * time.Millisecond)
	must(t, err, a.Touch("x"))
	second, err := b.Stat("x")
	if err != nil || !second.Modified.After(first.Modified) || time.Since(first.Modified).Abs() > time.Minute {
		t.Errorf("written at %v, touched at %v, %v", first.Modified, second.Modified, err)
	}
}

// randomChanges compares every way of reading with a slice that has had the same changes.
func randomChanges(t *testing.T, a, b state.Store) {
	seed := rand.NewChaCha8([32]byte{1})
	random := rand.New(seed)
	want := []byte{}
	must(t, a.Write("x", nil))
	for range 150 {
		data := make([]byte, []int{0, 1, 100, 5000, 300_000}[random.IntN(5)])
		_, _ = seed.Read(data)
		var size int64
		var err error
		switch random.IntN(6) {
		case 0:
			want = data
			size, err = a.Fill("x", state.Bytes(data), false)
		case 1, 2:
			offset := random.IntN(len(want) + 1)
			want = append(want[:offset], data...)
			size, err = int64(len(want)), a.AppendAt("x", int64(offset), data)
		default:
			want = append(want, data...)
			size, err = a.Append("x", data)
		}
		info, statErr := b.Stat("x")
		must(t, err, statErr, a.Sync("x"), b.Look())
		if info.Size != int64(len(want)) || size != info.Size && len(data) > 0 {
			t.Fatalf("sizes %d and %d, want %d", size, info.Size, len(want))
		}
		readsAs(t, b, want, random.IntN(len(want)+1))
		a, b = b, a
	}
}

func readsAs(t *testing.T, s state.Store, want []byte, offset int) {
	t.Helper()
	holds(t, s, "x", string(want))
	body, err := s.Open("x")
	must(t, err)
	opened, err := io.ReadAll(body)
	mapped, release, mapErr := s.Map("x")
	rest, _, tailErr := s.Tail("x", want[:min(offset, 40)], int64(offset))
	must(t, err, mapErr, tailErr, body.Close())
	defer release()
	if !bytes.Equal(opened, want) || !bytes.Equal(mapped, want) || !bytes.Equal(rest, want[offset:]) {
		t.Fatalf("read %d, %d and %d bytes; want %d, and %d", len(opened), len(mapped), len(rest), len(want), len(want)-offset)
	}
}

// together runs four goroutines, two on each store, that each do something 25 times.
func together(t *testing.T, a, b state.Store, do func(s state.Store, who byte) error) {
	t.Helper()
	var group errgroup.Group
	for who, s := range []state.Store{a, b, a, b} {
		group.Go(func() (err error) {
			for i := 0; i < 25 && err == nil; i++ {
				err = do(s, byte(who))
			}
			return err
		})
	}
	must(t, group.Wait())
}

func wholeWrites(t *testing.T, a, b state.Store) {
	const size = 300_000
	together(t, a, b, func(s state.Store, who byte) error {
		if _, err := s.Fill("x", state.Bytes(bytes.Repeat([]byte{who}, size+int(who))), false); err != nil {
			return err
		}
		got, err := s.Read("x")
		if err == nil && (len(got) < size || !bytes.Equal(got, bytes.Repeat(got[:1], size+int(got[0])))) {
			return errors.New("read a mix of two writes")
		}
		return err
	})
}

func appends(t *testing.T, a, b state.Store) {
	together(t, a, b, func(s state.Store, who byte) error {
		_, err := s.Append("d/x", []byte{'<', who, '>'})
		return err
	})
	got, err := a.Read("d/x")
	for who := range byte(4) {
		if count := bytes.Count(got, []byte{'<', who, '>'}); count != 25 || err != nil {
			t.Errorf("%d of a writer's 25 appends are there: %v", count, err)
		}
	}
}

func locks(t *testing.T, a, b state.Store) {
	unlock, err := a.Lock(t.Context(), "d/lock")
	must(t, err)
	for _, s := range []state.Store{a, b} {
		ctx, stop := context.WithTimeout(t.Context(), 30*time.Millisecond)
		if _, err := s.Sub("d").Lock(ctx, "lock"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a second holder got %v", err)
		}
		stop()
	}
	other, err := b.Lock(t.Context(), "d/other")
	must(t, err)
	other()
	time.AfterFunc(20*time.Millisecond, unlock)
	unlock, err = b.Lock(context.Background(), "d/lock")
	must(t, err)
	unlock()
}

// neighbouringLocks has locks come and go that guard what another goroutine is changing.
func neighbouringLocks(t *testing.T, a, _ state.Store) {
	together(t, a, a, func(s state.Store, who byte) error {
		name := strconv.Itoa(int(who))
		unlock, err := s.Lock(t.Context(), name+".lock")
		if err != nil {
			return err
		}
		defer unlock()
		_, err = s.Append(name, []byte{who})
		return err
	})
}

func readAfterLock(t *testing.T, a, b state.Store) {
	must(t, a.Write("x", []byte("old")))
	holds(t, a, "x", "old")
	unlock, err := a.Lock(t.Context(), "lock")
	must(t, err)
	unlock()
	must(t, b.Write("x", []byte("new")))
	holds(t, a, "x", "new")
}

func counter(t *testing.T, a, b state.Store) {
	must(t, a.Write("count", []byte("0")))
	together(t, a, b, func(s state.Store, _ byte) error {
		unlock, err := s.Lock(t.Context(), "lock")
		if err != nil {
			return err
		}
		defer unlock()
		text, err := s.Read("count")
		count, _ := strconv.Atoi(string(text))
		_, fillErr := s.Fill("count", state.Bytes([]byte(strconv.Itoa(count+1))), false)
		return errors.Join(err, fillErr)
	})
	holds(t, b, "count", "100")
}
