package account

import (
	"context"

	"lx/kb/lexiang"
)

// Grant is a login that its holder keeps, as JSON, and renews.
type Grant struct{ login }

// StaticGrant is a token that cannot be renewed.
func StaticGrant(token string) Grant { return Grant{login{grant: grant{AccessToken: token}}} }

// Due reports whether the token is about to expire, and can be renewed.
func (g Grant) Due() bool { return g.due() }

// Renewed asks for a new token. The refresh token may be single-use, so one holder alone may ask, and must keep the result.
func (g Grant) Renewed(ctx context.Context) (Grant, error) {
	token, err := g.refresh(withClient(ctx))
	if err != nil {
		return g, tokenError(err, g.RefreshToken, g.ClientSecret)
	}
	return Grant{g.with(token)}, nil
}

// Lent is the tokens of a login that another process holds.
type Lent struct {
	lexiang.TokenSource
	// Holder is the same for as long as the tokens are one user's.
	Holder string
}
