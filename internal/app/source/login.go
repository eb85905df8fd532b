package source

import (
	"context"
	"errors"
	"fmt"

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
	if err != nil {
		return receipt, err
	} else if o.MCP != "" && user.Refuses(ctx, token) {
		return receipt, fmt.Errorf("%s does not accept the token", account.Endpoint(user.URL))
	}
	if receipt, err = user.SaveToken(ctx, token); err == nil && user.Other {
		receipt.Unchecked = o.tryReading(ctx)
	}
	return receipt, err
}

// tryReading lists the top of the source, from its server.
func (o Options) tryReading(ctx context.Context) error {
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
	}
	return user.WithToken(token)
}
