package account

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"lx/internal/base/atomicfile"
	"lx/internal/base/home"
	"lx/internal/base/jsonfile"
)

// A login is stored as JSON, mode 0600, in logins/KEY.json of the state
// directory, where KEY stands for the endpoint, or for the endpoint and the name
// of a saved source. Times are Unix seconds.
//
// The Rust lx keeps the members of [grant] in ~/.lexiang/auth/token.json, for
// the endpoint of the config file. That file is used when we have none.
const (
	loginVersion = 1
	rustVersion  = 0
)

type login struct {
	Version  int    `json:"version"`
	Endpoint string `json:"endpoint"`
	Company  string `json:"company,omitempty"`
	grant
	// RenewAt is when to renew the token ahead of its expiry.
	RenewAt      int64  `json:"renew_at,omitempty"`
	ClientSecret string `json:"client_secret,omitempty"`
	TokenURL     string `json:"token_url,omitempty"`
	// Resource is what the token was asked for, and AuthMethod how the client proves its identity. Either may be absent.
	Resource   string `json:"resource,omitempty"`
	AuthMethod string `json:"auth_method,omitempty"`
	// SharedClient says that the client was not registered for this login alone.
	SharedClient bool `json:"shared_client,omitempty"`
}

type grant struct {
	AccessToken  string `json:"access_token"`
	RefreshToken string `json:"refresh_token,omitempty"`
	ExpiresAt    int64  `json:"expires_at,omitempty"`
	ClientID     string `json:"client_id,omitempty"`
}

// store is where one endpoint's login is kept. A path is "" if it does not apply.
type store struct{ endpoint, ours, rust string }

func (a Account) store() store {
	s := store{endpoint: Endpoint(a.URL)}
	if a.Source != "" {
		s.ours = orNone(home.State("logins", home.Key(s.endpoint, a.Source)+".json"))
		return s
	}
	s.ours = orNone(home.State("logins", home.Key(s.endpoint)+".json"))
	if dir, err := os.UserHomeDir(); err == nil && a.Usual {
		s.rust = filepath.Join(dir, ".lexiang", "auth", "token.json")
	}
	return s
}

// LoginFiles lists where a login for this endpoint may be saved.
func (a Account) LoginFiles() []string { return a.store().files() }

func (s store) files() []string {
	if s.rust == "" {
		return []string{s.ours}
	}
	// session.json is the web session of the Rust tool's "login --client".
	return []string{s.ours, s.rust, filepath.Join(filepath.Dir(s.rust), "session.json")}
}

// load gives a login with no token if none is saved.
func (s store) load() (saved login, err error) {
	err = jsonfile.Read(s.ours, &saved)
	switch {
	case saved.Version > loginVersion:
		err = fmt.Errorf("%s was saved by a newer lx", s.ours)
	case err != nil:
	case saved == login{}:
		err = jsonfile.Read(s.rust, &saved.grant)
		saved.Endpoint, saved.AccessToken = s.endpoint, strings.TrimSpace(saved.AccessToken)
		if saved.ExpiresAt != 0 {
			saved.RenewAt = saved.ExpiresAt - int64(renewalMargin.Seconds())
		}
	case saved.Version != loginVersion || saved.Endpoint != s.endpoint:
		err = fmt.Errorf("%s is not a login for %s", s.ours, s.endpoint)
	}
	if err != nil {
		return login{}, fmt.Errorf("%w; run 'lx login' again", err)
	}
	return saved, nil
}

// save puts a renewed login of the Rust lx back in that tool's file: its old
// refresh token may now be spent, and both tools must stay logged in.
func (s store) save(l login) error {
	if l.Version == rustVersion {
		return atomicfile.WriteJSON(s.rust, l.grant)
	}
	return atomicfile.WriteJSON(s.ours, l)
}

func (s store) remove() (found bool, err error) {
	for _, name := range s.files() {
		if failure := atomicfile.Remove(name); !errors.Is(failure, fs.ErrNotExist) {
			found, err = true, errors.Join(err, failure)
		}
	}
	return found, err
}

// removed reports whether no login is saved any more. It is cheap while one is.
func (s store) removed(ctx context.Context) bool {
	look := func() error {
		_, err := os.Stat(s.ours)
		if errors.Is(err, fs.ErrNotExist) && s.rust != "" {
			_, err = os.Stat(s.rust)
		}
		return err
	}
	// The second look waits for a process that is just then replacing the file.
	return errors.Is(look(), fs.ErrNotExist) && errors.Is(s.locked(ctx, look), fs.ErrNotExist)
}

// locked runs change while no other process changes the login.
func (s store) locked(ctx context.Context, change func() error) error {
	if s.ours == "" {
		return errors.New("there is no home directory to keep a login in; set HOME")
	}
	ctx, cancel := context.WithTimeout(ctx, 3*requestTimeout)
	defer cancel()
	lock, err := home.Lock(ctx, strings.TrimSuffix(s.ours, ".json")+".lock")
	if err != nil {
		return err
	}
	defer lock.Close()
	return change()
}
