package source

import (
	"context"
	"errors"
	"fmt"
	"os"

	"lx/kb/lexiang/account"
	"lx/vfs"
)

// ErrNoServer is the failure to log in to what has no address.
var ErrNoServer = errors.New("that source has no address, so it takes no login; a server that lx starts finds its token in the environment")

// Login returns the account that a login to the source is saved for. It reads no saved login, so a damaged one does not stop it.
func (o Options) Login() (account.Account, error) {
	switch {
	case o.Damage != "":
		return account.Account{}, errors.New(o.Damage)
	case o.Demo || o.Path != "" || o.MCP != "" && !isAddress(o.MCP):
		return account.Account{}, ErrNoServer
	case o.MCP != "":
		return account.OfServer(o.MCP, o.Account.Source), nil
	case o.Profile != "":
		return account.OfServer(o.Account.URL, o.Account.Source), nil
	}
	return account.Locate(o.Account)
}

// SaveToken saves a static token for the source, unless its server refuses it.
func (o Options) SaveToken(ctx context.Context, token string) (receipt account.Receipt, err error) {
	user, err := o.Login()
	switch {
	case err != nil:
		return receipt, err
	case !user.Other:
		return user.SaveToken(ctx, token)
	case o.MCP != "" && user.Refuses(ctx, token):
		return receipt, fmt.Errorf("%s does not accept the token", account.Endpoint(user.URL))
	}
	// Not every server can be told to have refused a token. So one that fails is saved only where it replaces none that works.
	trial := o
	trial.Account.Token, trial.FromSaved = token, true
	failure := trial.TryReading(ctx)
	if earlier, _ := user.WithToken(""); failure != nil && earlier.Tokens != nil && o.TryReading(ctx) == nil {
		return receipt, fmt.Errorf("the earlier login works and is kept, since this token does not: %w", failure)
	}
	receipt, err = user.SaveToken(ctx, token)
	receipt.Unchecked = failure
	return receipt, err
}

// TryReading lists the top of the source, from its server.
func (o Options) TryReading(ctx context.Context) error {
	o.MaxAge = 0
	s, err := Open(ctx, o)
	if err != nil {
		return err
	}
	if _, err = vfs.ReadDir(vfs.Bind(ctx, s.FS()), "/"); err != nil {
		err = errors.New(vfs.Reason(err))
	}
	return errors.Join(err, s.Close())
}

// signIn returns the account that a server other than Lexiang is called with: token, or else the saved login.
// A server that lx starts has none.
func (o Options) signIn(token string) (account.Account, error) {
	user, err := o.Login()
	if errors.Is(err, ErrNoServer) {
		return account.Account{}, nil
	} else if err != nil {
		return user, err
	} else if o.Tenant != nil {
		return o.Tenant.lend(user), nil
	}
	return user.WithToken(token)
}

// UnusedVariable names a variable that is set, and would give the source its token were it named by flags, but does not now that it is saved.
func (o Options) UnusedVariable() string {
	name := TokenVariable
	if o.Profile != "" {
		name = profileTokenVariable
	} else if o.MCP != "" {
		name = resourcesTokenVariable
	}
	if user, err := o.signIn(""); err != nil || user.URL == "" || user.Tokens != nil || os.Getenv(name) == "" {
		return ""
	}
	return name
}
