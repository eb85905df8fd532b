// Package launch says how an agent's client is to start 'lx mcp serve', so that
// the server shares the person's drafts and settings even if it inherits no
// environment. Clients keep this in plain files, so it never holds a secret.
package launch

import (
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"

	"lx/internal/base/home"
	"lx/internal/search/embed"
	"lx/internal/search/static"
)

// Server is a command line with its environment, in the shape that clients store.
type Server struct {
	Name    string            `json:"name,omitempty"`
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
}

// Flag is a flag of 'lx mcp serve', without its dashes.
type Flag struct{ Name, Value string }

// settings are the variables that say which server lx calls, and how it gets there.
// LX_SESSION is not one: an agent writes under a name of its own.
var settings = []string{
	"LX_MCP_URL", embed.ModelVariable, embed.URLVariable, "SSL_CERT_FILE", "SSL_CERT_DIR",
	"HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy",
}

// tokens are the variables that hold a secret, each with another way for the server to get it.
var tokens = []struct{ name, instead string }{
	{"LX_ACCESS_TOKEN", "run 'lx login', or put the token in lx's config file"},
	{"LX_RESOURCES_TOKEN", passOn},
	{embed.KeyVariable, "put it in lx's config file"},
}

const passOn = "have the client pass it on from its own environment"

// Describe returns the server that program is with those flags, and a note on each variable that it had to leave out.
func Describe(program string, flags []Flag) (server Server, notes []string, err error) {
	server = Server{Command: program, Args: []string{"mcp", "serve"}, Env: map[string]string{}}
	for _, flag := range flags {
		switch {
		case flag.Name == "token":
			return Server{}, nil, fmt.Errorf("a client would store --token in the clear; %s", tokens[0].instead)
		case holdsToken(flag.Value), (flag.Name == "url" || flag.Name == "mcp") && HoldsLogin(flag.Value):
			return Server{}, nil, fmt.Errorf("--%s seems to hold a token or a password, which a client would store in the clear", flag.Name)
		}
		server.Args = append(server.Args, "--"+flag.Name+"="+flag.Value)
	}
	for _, name := range home.Variables() {
		if value := os.Getenv(name); value != "" {
			server.Env[name] = value
		}
	}
	for _, name := range settings {
		switch value := os.Getenv(name); {
		case value == "":
		case holdsToken(value), !strings.HasPrefix(name, "SSL_") && HoldsLogin(value):
			notes = append(notes, fmt.Sprintf("%s is left out, as it seems to hold a token or a password; %s", name, passOn))
		case server.Env[strings.ToUpper(name)] == "": // The name in capitals wins, and on Windows is the same variable.
			server.Env[name] = value
		}
	}
	// The server starts in another directory.
	if chosen, _ := embed.UserSettings(); chosen.Model != "" && chosen.URL == "" {
		if folder, ok := static.Folder(chosen.Model); ok && folder != chosen.Model {
			server.Env[embed.ModelVariable] = folder
		}
	}
	for _, token := range tokens {
		if os.Getenv(token.name) != "" {
			notes = append(notes, fmt.Sprintf("%s is left out, as it is a secret; %s", token.name, token.instead))
		}
	}
	return server, notes, nil
}

func holdsToken(text string) bool {
	for _, token := range tokens {
		if value := strings.TrimSpace(os.Getenv(token.name)); value != "" && strings.Contains(text, value) {
			return true
		}
	}
	return false
}

// HoldsLogin reports whether an address has a user part, or an address or a
// command gives a value to something that is named like a secret.
func HoldsLogin(text string) bool {
	if unescaped, err := url.QueryUnescape(text); err == nil {
		text = unescaped
	}
	const userPart, namedSecret = `^(\w+://)?[^/\s]*@|://[^/\s]*@`, `[-_?&\s]\w*(token|key|secret|password|auth\w*|sig\w*)[=:]|\s--?[\w-]*(token|key|secret|password)\s|\bbearer\s`
	return regexp.MustCompile(`(?i)` + userPart + `|` + namedSecret).MatchString(text)
}
