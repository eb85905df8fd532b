package source

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"lx/internal/base/atomicfile"
	"lx/internal/base/home"
	"lx/internal/edit/worktree"
	"lx/kb"
	"lx/kb/lexiang"
	"lx/kb/lexiang/account"
	"lx/kb/profile"
)

// Tenant is one user of a server for many. Their cache, drafts and history are their
// own, and the source is called with their tokens alone, never with the operator's.
type Tenant struct {
	// ID starts the name of each of their directories.
	ID string
	// Holder changes whenever the tokens may have become another person's.
	Holder string
	// Advice says where to sign in again.
	Advice string
	// Shared is the same for all tenants; see [Options.Share].
	Shared kb.Shared
	// Tokens must be set before the source is read.
	Tokens lexiang.TokenSource `json:"-"`
}

// What a server for many users needs of a login.
type (
	// Grant is a login that the server keeps and renews.
	Grant = account.Grant
	// Client is one that the operator has registered with the login server.
	Client = account.Client
	// Door is where users sign in to the source.
	Door = account.Door
	// Visit is a sign-in that waits for the browser.
	Visit = account.Visit
)

// StaticGrant is a token that cannot be renewed.
func StaticGrant(token string) Grant { return account.StaticGrant(token) }

func (t *Tenant) lend(user account.Account) account.Account {
	user.Tokens, user.Advice = account.Lent{TokenSource: t.Tokens, Holder: t.Holder}, t.Advice
	return user
}

func (o Options) lexiangAccount() (account.Account, error) {
	if o.Tenant == nil {
		return account.Resolve(o.Account)
	}
	user, err := account.Locate(o.Account)
	return o.Tenant.lend(user), err
}

// ownKey keeps a tenant's directories apart, even from those of another with the same account. With no tenant it changes nothing.
func (t *Tenant) ownKey(key func() (string, error)) func() (string, error) {
	return func() (string, error) {
		shared, err := key()
		return t.own(shared), err
	}
}

func (t *Tenant) own(key string) string {
	if t == nil {
		return key
	}
	return t.ID + "-" + key
}

// ClearTenantCache removes all that is cached for the tenant with an id.
func ClearTenantCache(id string) error {
	root, err := home.Cache()
	if err != nil {
		return err
	}
	kinds, _ := filepath.Glob(filepath.Join(root, "*", id+"-*"))
	for _, dir := range kinds {
		err = errors.Join(err, atomicfile.RemoveAll(dir))
	}
	return err
}

// ForTenants returns the one source that a server can open for many users, and the endpoint
// that their tokens go to. That is empty for a folder or the demo, which take none.
func (o Options) ForTenants() (one Options, endpoint string, err error) {
	parts, err := o.Each()
	if err != nil {
		return o, "", err
	}
	one = parts[0]
	switch {
	case len(parts) > 1:
		return o, "", errors.New("--multi-user serves one source; name it, as with --source")
	case one.Account.Token != "":
		return o, "", errors.New("--multi-user takes no --token: each user has their own")
	case one.MCP != "" && !isAddress(one.MCP):
		return o, "", errors.New("--multi-user needs a source with an address: a server that lx starts would act as one person for all users")
	case one.Path != "" && worktree.Find(one.Path) != "":
		return o, "", errors.New("--multi-user cannot serve a worktree, whose pushes use your own login")
	}
	user, err := one.Login()
	if errors.Is(err, ErrNoServer) {
		return one, "", nil
	}
	return one, account.Endpoint(user.URL), err
}

// ErrNameless is the failure of Identify for a source that does not say whose a token is.
var ErrNameless = errors.New("this source does not say who a token belongs to")

// Identify asks the source whose a token is. The id lasts, and the name is for people.
func (o Options) Identify(ctx context.Context, token string) (id, name string, err error) {
	o.Tenant = &Tenant{Tokens: lexiang.StaticToken(token), Advice: "give a valid one"}
	if o.Profile != "" {
		_, server, _, err := connectProfile(o)
		if err != nil {
			return "", "", err
		}
		defer server.Close()
		if id, err = server.Identity(ctx); err == nil && id == profile.Anyone {
			err = ErrNameless
		}
		return id, strings.TrimPrefix(id, "user "), err
	} else if o.Demo || o.Path != "" || o.MCP != "" {
		return "", "", ErrNameless
	}
	user, err := o.lexiangAccount()
	if err != nil {
		return "", "", err
	}
	backend, err := user.Connect()
	if err != nil {
		return "", "", err
	}
	defer backend.Client().Close()
	who, err := backend.Profile(ctx)
	if err == nil {
		id, err = backend.Identity(ctx)
	}
	return id, who.Name, err
}
