package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"lx/internal/base/state"
	"lx/internal/base/state/postgres"
	"lx/internal/serve/agent"
)

// stateFlag is where a server for many users keeps them.
type stateFlag struct{ url string }

func (f *stateFlag) declare(flags *pflag.FlagSet) {
	flags.StringVar(&f.url, "state", "", "the postgres:// `URL` of the database that replicas share, in place of files (or "+agent.StateVariable+")")
}

func (f *stateFlag) open(ctx context.Context) (store state.Store, closeStore func(), err error) {
	url := cmp.Or(f.url, os.Getenv(agent.StateVariable))
	if url == "" {
		store, err = state.Home()
		return store, func() {}, err
	}
	db, err := postgres.Open(ctx, url)
	if err != nil {
		return store, nil, fmt.Errorf("--state: %w", err)
	}
	return db.Store(), db.Close, nil
}
