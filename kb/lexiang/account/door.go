package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"

	"golang.org/x/oauth2"
)

// Door is an endpoint's login server, with a client that is registered there. Any number of logins can go through it.
type Door struct {
	page   string
	scopes []string
	visit  Visit
}

// Visit is a login that waits for the browser to come back. It holds secrets, and can be kept as JSON.
type Visit struct {
	State, Verifier  string
	Issuer, Redirect string
	// Pending has no token yet.
	Pending Grant
}

// FindDoor registers a client, unless the account has one, whose logins end at the address redirect.
func (a Account) FindDoor(ctx context.Context, redirect string) (Door, error) {
	server, err := discover(ctx, Endpoint(a.URL))
	if err != nil {
		return Door{}, err
	}
	client, err := server.register(ctx, a.Client, redirect)
	pending := login{grant: grant{ClientID: client.ID}, ClientSecret: client.Secret, TokenURL: server.TokenEndpoint, Resource: server.resource, AuthMethod: client.AuthMethod}
	pending.SharedClient = a.Client.ID != ""
	return Door{server.AuthorizationEndpoint, server.scopes, Visit{Issuer: server.Issuer, Redirect: redirect, Pending: Grant{pending}}}, err
}

// Enter starts a login with PKCE, and returns the page where the user approves it.
func (d Door) Enter() (page string, v Visit) {
	v = d.visit
	v.State, v.Verifier = rand.Text(), oauth2.GenerateVerifier()
	config := v.config()
	config.Endpoint.AuthURL, config.Scopes = d.page, d.scopes
	return config.AuthCodeURL(v.State, oauth2.S256ChallengeOption(v.Verifier), v.resource()), v
}

func (v Visit) config() *oauth2.Config {
	config := v.Pending.oauth()
	config.RedirectURL = v.Redirect
	return config
}

func (v Visit) resource() oauth2.AuthCodeOption {
	return oauth2.SetAuthURLParam("resource", v.Pending.Resource)
}

// Finish takes the query that the browser has come back with.
func (v Visit) Finish(ctx context.Context, answer url.Values) (Grant, error) {
	code := answer.Get("code")
	if answer.Get("state") != v.State {
		return Grant{}, errors.New("that address does not belong to this login")
	} else if code == "" {
		return Grant{}, fmt.Errorf("the login was not approved: %.200q", cmp.Or(answer.Get("error_description"), answer.Get("error")))
	}
	// A code from another server must not reach this one (RFC 9207).
	if from := answer.Get("iss"); from != "" && v.Issuer != "" && Endpoint(from) != Endpoint(v.Issuer) {
		return Grant{}, fmt.Errorf("the answer came from %.200q, and not from the login server", from)
	}
	token, err := v.config().Exchange(withClient(ctx), code, oauth2.VerifierOption(v.Verifier), v.resource())
	if err != nil {
		return Grant{}, tokenError(err, code, v.Verifier, v.Pending.ClientSecret)
	}
	return Grant{v.Pending.with(token)}, nil
}
