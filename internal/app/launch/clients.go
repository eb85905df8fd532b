package launch

import (
	"encoding/json"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"lx/internal/base/quoting"
)

// Clients are those that have a command to register a server.
var Clients = []string{"claude", "codex", "gemini", "vscode"}

const serverName = "lx"

// JSON is the entry for the settings file of most other clients.
func (s Server) JSON() string {
	text, _ := json.MarshalIndent(map[string]map[string]Server{"mcpServers": {serverName: s}}, "", "  ")
	return string(text)
}

// AddCommand is the command that registers the server with one of Clients, for all of the user's projects.
func (s Server) AddCommand(client string) string {
	var env, words []string
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		env = append(env, "--env", name+"="+s.Env[name])
	}
	// An --env may take every plain word that follows it, so none does.
	switch client {
	case "claude":
		words = slices.Concat([]string{"claude", "mcp", "add", "--scope", "user", serverName}, env, []string{"--", s.Command}, s.Args)
	case "codex":
		words = slices.Concat([]string{"codex", "mcp", "add", serverName}, env, []string{"--", s.Command}, s.Args)
	case "gemini":
		words = slices.Concat([]string{"gemini", "mcp", "add", "--scope", "user", serverName, s.Command}, env, []string{"--"}, s.Args)
	case "vscode":
		s.Name = serverName
		entry, _ := json.Marshal(s)
		words = []string{"code", "--add-mcp", string(entry)}
	}
	for i, word := range words {
		words[i] = quote(word)
	}
	return strings.Join(words, " ")
}

// quote spells a word for a POSIX shell, or on Windows for PowerShell.
func quote(word string) string {
	switch {
	case regexp.MustCompile(`^[\w/.:=-]+$`).MatchString(word):
		return word
	case runtime.GOOS == "windows":
		// PowerShell takes the curly quotes for straight ones.
		return "'" + regexp.MustCompile(`['‘’‚‛]`).ReplaceAllString(word, "$0$0") + "'"
	}
	return quoting.Single(word)
}
