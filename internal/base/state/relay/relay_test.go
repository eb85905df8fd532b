package relay_test

import (
	"context"
	"testing"
	"time"

	"lx/internal/base/state"
	"lx/internal/base/state/relay"
	"lx/internal/dev/statetest"
)

func relayed(life context.Context, store state.Store) state.Store {
	host := relay.NewHost(life, store)
	return relay.Store(func(question []byte) ([]byte, error) { return host.Answer(question), nil })
}

func TestContract(t *testing.T) {
	statetest.Run(t, func(t *testing.T) (a, b state.Store) {
		store := state.Dir(t.TempDir())
		return relayed(t.Context(), store), relayed(t.Context(), store)
	})
}

func TestADeadWorkerLetsGoAndWritesNoMore(t *testing.T) {
	store := state.Dir(t.TempDir())
	life, die := context.WithCancel(t.Context())
	worker := relayed(life, store)
	if _, err := worker.Lock(t.Context(), "lock"); err != nil {
		t.Fatal(err)
	}
	die()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	unlock, err := store.Lock(ctx, "lock")
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	if worker.Write("x", nil) == nil {
		t.Error("a question that was still on its way has changed the store")
	}
}
