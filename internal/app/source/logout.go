package source

import (
	"context"
	"errors"
	"path/filepath"

	"lx/kb"
	"lx/kb/lexiang/account"
)

// Logout removes the saved login and its user's cached pages, and keeps their drafts.
// It reports whether there was a login.
func Logout(ctx context.Context, user account.Account) (found bool, err error) {
	root, err := CacheRoot()
	if err != nil {
		return false, err
	}
	keys, found, err := user.Logout(ctx)
	for _, key := range keys {
		err = errors.Join(err, kb.ClearCache(filepath.Join(root, key)), RemoveCopies(key))
	}
	return found, err
}
