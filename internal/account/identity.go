package account

import (
	"context"
	"os"

	"lx/internal/atomicfile"
	"lx/internal/home"
	"lx/kb/lexiang"
)

// Key names the cache and the drafts of this endpoint and user. The server is
// asked who the user is only the first time that a token is seen.
func (a Account) Key(ctx context.Context, identity func(context.Context) (string, error)) (string, error) {
	if key := a.KnownKey(); key != "" {
		return key, nil
	}
	user, err := identity(ctx)
	if err != nil {
		return "", err
	}
	key := home.Key(Endpoint(a.URL), user)
	memoOf(a.URL, a.heldToken()).write(key) // Asking may have renewed the token.
	return key, nil
}

// KnownKey is Key if that takes no request, and else "".
func (a Account) KnownKey() string { return memoOf(a.URL, a.heldToken()).read() }

// heldToken is the token as it is, even if it is due for renewal.
func (a Account) heldToken() string {
	switch tokens := a.Tokens.(type) {
	case lexiang.StaticToken:
		return string(tokens)
	case *renewing:
		return tokens.held().AccessToken
	}
	return ""
}

// memo is a file that holds the key of one token's user.
type memo string

func memoOf(address, token string) memo {
	return memo(orNone(home.Cache("identities-1", home.Key(Endpoint(address), token))))
}

func (m memo) read() string {
	if key, _ := os.ReadFile(string(m)); len(key) == len(home.Key()) {
		return string(key)
	}
	return ""
}

func (m memo) write(key string) {
	if m != "" && key != "" {
		_ = atomicfile.Write(string(m), []byte(key)) // Without it the next run asks again.
	}
}
