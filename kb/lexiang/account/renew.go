package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

const (
	renewalMargin = 5 * time.Minute
	// renewalPause follows an early renewal that failed.
	renewalPause = 30 * time.Second
)

// renewing is a saved login as a lexiang.TokenSource.
type renewing struct {
	store   store
	mu      sync.Mutex
	current login
	// key is the user's, once this process has opened their cache and drafts.
	key string
}

func (r *renewing) bind(key string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.key = key
}

func (r *renewing) held() login {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.current
}

// Token renews a token that is about to expire. If that fails, the old one is
// sent: it may still work, and if the server is down, that is the error to show.
func (r *renewing) Token(ctx context.Context) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// A process that outlasts a logout would otherwise fill the cache again.
	if r.store.removed(ctx) {
		return "", ErrNoLogin
	}
	if r.current.due() && r.renew(ctx) != nil {
		r.current.RenewAt = time.Now().Add(renewalPause).Unix()
	}
	return r.current.AccessToken, nil
}

func (r *renewing) Refresh(ctx context.Context, refused string) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var err error
	if r.current.AccessToken == refused {
		err = r.renew(ctx)
	}
	return r.current.AccessToken, err
}

func (l login) due() bool {
	return l.RefreshToken != "" && l.RenewAt != 0 && time.Now().Unix() >= l.RenewAt
}

func (l login) expired() bool { return l.ExpiresAt != 0 && time.Now().Unix() >= l.ExpiresAt }

func (l login) memo() memo { return memoOf(l.Endpoint, l.AccessToken) }

// renew takes the token that another process has saved, or else asks for a
// new one. A refresh token may be single-use, so only one process asks.
func (r *renewing) renew(ctx context.Context) error {
	return r.store.locked(ctx, func() error {
		saved, err := r.store.load()
		switch {
		case err != nil:
			return err
		case saved.AccessToken == "":
			return errors.New("the login was removed")
		case saved.RefreshToken == "" && saved.AccessToken == r.current.AccessToken:
			return nil
		case saved.AccessToken == r.current.AccessToken:
		case !r.sameUser(saved):
			return errors.New("another user has logged in, so start lx again")
		case !saved.expired() || saved.RefreshToken == "":
			r.current = saved
			return nil
		}
		// To stop halfway could spend the refresh token and lose its successor.
		return r.exchange(context.WithoutCancel(ctx), saved)
	})
}

// sameUser keeps one user's pages out of the cache that a running process opened for another.
// The memo of the old token will not do alone, as it may have been removed since.
func (r *renewing) sameUser(saved login) bool {
	was, is := cmp.Or(r.key, r.current.memo().read()), saved.memo().read()
	return was == "" || was == is || is == "" && !saved.SharedClient && saved.ClientID != "" && saved.ClientID == r.current.ClientID
}

func (r *renewing) exchange(ctx context.Context, old login) error {
	if old.TokenURL == "" {
		server, err := discover(ctx, old.Endpoint)
		if err != nil {
			return err
		}
		old.TokenURL = server.TokenEndpoint
	}
	token, err := old.refresh(withClient(ctx))
	if err != nil {
		return tokenError(err, old.RefreshToken, old.ClientSecret)
	}
	r.current = old.with(token)
	// The new token is the same user's, so the cache stays theirs with no call.
	r.current.memo().write(cmp.Or(r.key, old.memo().read()))
	if err := r.store.save(r.current); err != nil {
		return fmt.Errorf("cannot save the new token: %w", err)
	}
	return nil
}

// refresh goes through package clientcredentials, since package oauth2 cannot add a resource to a renewal.
func (l login) refresh(ctx context.Context) (*oauth2.Token, error) {
	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {l.RefreshToken}}
	if l.Resource != "" {
		form.Set("resource", l.Resource)
	}
	client := clientcredentials.Config{ClientID: l.ClientID, ClientSecret: l.ClientSecret, TokenURL: l.TokenURL, AuthStyle: l.oauth().Endpoint.AuthStyle, EndpointParams: form}
	token, err := client.Token(ctx)
	if err == nil && token.RefreshToken == "" {
		token.RefreshToken = l.RefreshToken
	}
	return token, err
}

func (l login) oauth() *oauth2.Config {
	// Left to guess the style, the library would send a single-use token twice.
	endpoint := oauth2.Endpoint{TokenURL: l.TokenURL, AuthStyle: oauth2.AuthStyleInParams}
	if l.AuthMethod == basicAuth && l.ClientSecret != "" {
		endpoint.AuthStyle = oauth2.AuthStyleInHeader
	}
	return &oauth2.Config{ClientID: l.ClientID, ClientSecret: l.ClientSecret, Endpoint: endpoint}
}

func (l login) with(token *oauth2.Token) login {
	l.AccessToken, l.RefreshToken, l.ExpiresAt, l.RenewAt = token.AccessToken, token.RefreshToken, 0, 0
	if !token.Expiry.IsZero() {
		margin := min(renewalMargin, time.Until(token.Expiry)/2)
		l.ExpiresAt, l.RenewAt = token.Expiry.Unix(), token.Expiry.Add(-margin).Unix()+1
	}
	return l
}
