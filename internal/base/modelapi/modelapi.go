// Package modelapi has what the clients of model servers share: where their
// settings come from, and the rules that keep a key from going astray.
package modelapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"unicode"

	"lx/internal/base/home"
	"lx/internal/base/jsonfile"
)

// Settings names a model. It is an object of the config file.
type Settings struct {
	Model string `json:"model"`
	URL   string `json:"url"`
	Key   string `json:"key"`
}

// ReadConfig reads the user's config file, if there is one.
func ReadConfig[T any](into *T) error {
	name, err := home.Config("config.json")
	if err != nil {
		return nil
	}
	return jsonfile.Read(name, into)
}

// Either returns a variable's value, or else the saved one.
func Either(variable, saved string) string {
	return strings.TrimSpace(cmp.Or(os.Getenv(variable), saved))
}

// Overridden returns saved settings with the variables PREFIX_MODEL, PREFIX_URL and PREFIX_KEY in their place.
func (s Settings) Overridden(prefix string) Settings {
	chosen := Settings{Model: Either(prefix+"_MODEL", s.Model), URL: Either(prefix+"_URL", s.URL)}
	if chosen.URL != strings.TrimSpace(s.URL) {
		s.Key = "" // It is for the saved address alone.
	}
	chosen.Key = Either(prefix+"_KEY", s.Key)
	return chosen
}

// Address returns that of a call such as "/embeddings". given, the value of
// a variable, is a server's address, its API's base, or the call's whole address.
func Address(variable, given, call string) (*url.URL, error) {
	address, err := url.Parse(given)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
		return nil, errors.New(variable + " is not an http or https address")
	}
	switch address.Path = strings.TrimRight(address.Path, "/"); {
	case address.Path == "":
		address.Path = "/v1" + call
	case !strings.HasSuffix(address.Path, call):
		address.Path += call
	}
	return address, nil
}

// Client follows no redirect, which would take the key and the texts to a server that the user has not named.
func Client() http.Client {
	return http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// Quote makes one short line of what a server has said, without the key or any secret of its address.
func Quote(said, key string, address *url.URL) string {
	password, _ := address.User.Password()
	for _, secret := range []string{key, password, address.RawQuery} {
		if secret != "" {
			said = strings.ReplaceAll(said, secret, "…")
		}
	}
	said = strings.Join(strings.FieldsFunc(said, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
	return fmt.Sprintf("%.200s", said)
}
