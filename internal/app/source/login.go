package source

import (
	"errors"

	"lx/kb/lexiang/account"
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
