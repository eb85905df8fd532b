package account

import (
	"context"
	"errors"
	"strings"

	"lx/kb/lexiang"
)

// Receipt describes a login that has been saved.
type Receipt struct {
	// User is who the server says that the token belongs to.
	User lexiang.Profile
	// Unchecked, unless nil, is why the server could not be asked.
	Unchecked error
}

// SaveToken saves a static token for this endpoint, unless the server refuses it.
func (a Account) SaveToken(ctx context.Context, token string) (Receipt, error) {
	if token = strings.TrimSpace(token); token == "" {
		return Receipt{}, errors.New("the token is empty")
	}
	return a.keep(ctx, login{grant: grant{AccessToken: token}})
}

func (a Account) keep(ctx context.Context, l login) (receipt Receipt, err error) {
	l.Version, l.Endpoint, l.Company = loginVersion, Endpoint(a.URL), a.Company
	save := func() error { return a.store().save(l) }
	if a.Other {
		return receipt, a.store().locked(ctx, save)
	}
	a.Tokens, a.Origin = lexiang.StaticToken(l.AccessToken), FromFlag
	backend, err := a.Connect()
	if err != nil {
		return receipt, err
	}
	defer backend.Client().Close()
	if receipt.User, receipt.Unchecked = backend.Profile(ctx); receipt.Unchecked == nil {
		_, receipt.Unchecked = a.Key(ctx, backend.Identity)
	}
	if lexiang.TokenRefused(receipt.Unchecked) || ctx.Err() != nil {
		return receipt, receipt.Unchecked
	}
	return receipt, a.store().locked(ctx, save)
}

// Logout removes the login that is saved for this endpoint, the Rust tool's
// included. It returns the keys of that user and of the one whose token overrules it.
func (a Account) Logout(ctx context.Context) (keys []string, found bool, err error) {
	saved := a
	saved.Tokens = nil
	saved, _ = saved.withLoginFrom(a.store()) // A damaged login is removed all the same.
	users := []Account{saved}
	if a.Source == "" { // Nothing overrules a source's own login.
		users = append(users, a)
	}
	for _, user := range users {
		if key := user.keyIfAny(ctx); key != "" {
			keys = append(keys, key)
		}
	}
	err = a.store().locked(ctx, func() (err error) {
		found, err = a.store().remove()
		return err
	})
	return keys, found, err
}

// keyIfAny is Key, or "" if that cannot be learnt.
func (a Account) keyIfAny(ctx context.Context) string {
	if a.Tokens == nil {
		return ""
	} else if a.Other {
		return a.KnownKey()
	}
	backend, err := a.Connect()
	if err != nil {
		return ""
	}
	key, _ := a.Key(ctx, backend.Identity)
	return key
}
