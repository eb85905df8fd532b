package emulator

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

const oauthPath = "/oauth/"

// authority is the OAuth server. It approves every login at once, demands
// PKCE, and accepts a code or a refresh token only once.
type authority struct {
	mu sync.Mutex
	// redirects holds the registered addresses of each client.
	redirects map[string][]string
	// codes holds the request that each unspent code answered.
	codes map[string]url.Values
	// refreshable holds the client of each unspent refresh token.
	refreshable map[string]string
	expiries    map[string]time.Time
	renewals    int
}

// ExpireTokens ends the life of every access token that OAuth has issued.
func (s *Server) ExpireTokens() {
	s.authority.mu.Lock()
	defer s.authority.mu.Unlock()
	clear(s.authority.expiries)
}

// Renewals counts the refresh tokens that have been sent, spent ones included.
func (s *Server) Renewals() int {
	s.authority.mu.Lock()
	defer s.authority.mu.Unlock()
	return s.authority.renewals
}

// accepts reports whether the request bears a token that the server takes.
func (s *Server) accepts(req *http.Request, options *Options) bool {
	token, bearer := strings.CutPrefix(req.Header.Get("Authorization"), "Bearer ")
	if !options.OAuth {
		return options.Token == "" || bearer && token == options.Token
	}
	s.authority.mu.Lock()
	defer s.authority.mu.Unlock()
	return bearer && (token != "" && token == options.Token || options.Now().Before(s.authority.expiries[token]))
}

func (a *authority) serve(req *http.Request, options *Options) reply {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.codes == nil {
		a.redirects, a.codes, a.refreshable, a.expiries = map[string][]string{}, map[string]url.Values{}, map[string]string{}, map[string]time.Time{}
	}
	switch strings.TrimPrefix(req.URL.Path, oauthPath) {
	case "register":
		return a.register(req)
	case "authorize":
		return a.authorize(req, options)
	case "token":
		return a.token(req, options)
	}
	return metadata(req, options)
}

func oauthError(code string) reply {
	refusal := jsonReply(object{"error": code})
	refusal.status = http.StatusBadRequest
	return refusal
}

func (a *authority) register(req *http.Request) reply {
	var client struct {
		Redirects []string `json:"redirect_uris"`
	}
	if body, err := readBody(req); err != nil || json.Unmarshal(body, &client) != nil || len(client.Redirects) == 0 {
		return oauthError("invalid_client_metadata")
	}
	id := rand.Text()
	a.redirects[id] = client.Redirects
	return jsonReply(object{"client_id": id})
}

func (a *authority) authorize(req *http.Request, options *Options) reply {
	query := req.URL.Query()
	if options.SpecLogin && query.Get("resource") != resourceOf(req) {
		return oauthError("invalid_target")
	}
	if options.SpecLogin && !slices.Contains(strings.Fields(query.Get("scope")), resourceScope) {
		return oauthError("invalid_scope")
	}
	redirect := query.Get("redirect_uri")
	if !slices.Contains(a.redirects[query.Get("client_id")], redirect) || query.Get("response_type") != "code" || query.Get("code_challenge_method") != "S256" {
		return oauthError("invalid_request")
	}
	code := rand.Text()
	a.codes[code] = query
	approval := textReply(http.StatusFound, "approved")
	approval.location = redirect + "?" + url.Values{"code": {code}, "state": {query.Get("state")}}.Encode()
	return approval
}

func (a *authority) token(req *http.Request, options *Options) reply {
	if options.SpecLogin && req.PostFormValue("resource") != resourceOf(req) {
		return oauthError("invalid_target")
	}
	client, valid := req.PostFormValue("client_id"), false
	switch form := req.PostForm; form.Get("grant_type") {
	case "authorization_code":
		asked, proof := a.codes[form.Get("code")], sha256.Sum256([]byte(form.Get("code_verifier")))
		delete(a.codes, form.Get("code"))
		valid = asked.Get("client_id") == client && asked.Get("redirect_uri") == form.Get("redirect_uri") &&
			asked.Get("code_challenge") == base64.RawURLEncoding.EncodeToString(proof[:])
	case "refresh_token":
		a.renewals++
		valid = client != "" && a.refreshable[form.Get("refresh_token")] == client
		delete(a.refreshable, form.Get("refresh_token"))
	}
	if !valid {
		return oauthError("invalid_grant")
	}
	access, refresh, life := "lxoat_"+rand.Text(), "lxort_"+rand.Text(), cmp.Or(options.TokenLife, time.Hour)
	a.expiries[access], a.refreshable[refresh] = options.Now().Add(life), client
	return jsonReply(object{"access_token": access, "refresh_token": refresh, "token_type": "Bearer", "expires_in": int(life.Seconds())})
}
