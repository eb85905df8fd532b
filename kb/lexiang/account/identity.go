package account

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lx/internal/base/atomicfile"
	"lx/internal/base/home"
	"lx/kb/lexiang"
)

// Key names the cache and the drafts of this endpoint and user. The server is
// asked who the user is only the first time that a token is seen.
func (a Account) Key(ctx context.Context, identity func(context.Context) (string, error)) (string, error) {
	key := a.KnownKey()
	if key == "" {
		user, err := identity(ctx)
		if err != nil {
			return "", err
		}
		key = home.Key(Endpoint(a.URL), user)
		a.memo().write(key) // Asking may have renewed the token.
	}
	if login, saved := a.Tokens.(*renewing); saved {
		login.bind(key)
	}
	return key, nil
}

// KnownKey is Key if that takes no request, and else "".
func (a Account) KnownKey() string { return a.memo().read() }

func (a Account) memo() memo {
	token := a.heldToken()
	if token == "" && strings.ContainsAny(a.URL, "?@") {
		token = a.URL // The address's password or query says who this is.
	}
	return memoOf(a.URL, token)
}

// heldToken is the token as it is, even if it is due for renewal.
func (a Account) heldToken() string {
	switch tokens := a.Tokens.(type) {
	case lexiang.StaticToken:
		return string(tokens)
	case *renewing:
		return tokens.held().AccessToken
	case Lent:
		return tokens.Holder
	}
	return ""
}

// memo is a file that holds the key of one token's user.
type memo string

const memosPerUser = 64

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
	// Without it the next run asks again.
	if m != "" && key != "" && atomicfile.Write(string(m), []byte(key)) == nil {
		m.pruneOthers(key)
	}
}

// pruneOthers removes the oldest memos of a user, who has a new token every hour or two.
func (m memo) pruneOthers(key string) {
	dir := filepath.Dir(string(m))
	entries, _ := os.ReadDir(dir) // Tidying is not worth failing for.
	var others []fs.FileInfo
	for _, entry := range entries {
		if other := memo(filepath.Join(dir, entry.Name())); other != m && other.read() == key {
			if info, err := entry.Info(); err == nil {
				others = append(others, info)
			}
		}
	}
	slices.SortFunc(others, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range others[min(len(others), memosPerUser-1):] {
		os.Remove(filepath.Join(dir, old.Name()))
	}
}
