package account

import "lx/internal/base/home"

// config is config.json, which the Rust lx reads too.
type config struct {
	MCP struct {
		URL         string `json:"url"`
		AccessToken string `json:"access_token"`
		Company     string `json:"company"`
	} `json:"mcp"`
}

// ConfigFile is the path of config.json, or "" for a user with no home.
func ConfigFile() string { return orNone(home.Config("config.json")) }

func orNone(path string, err error) string {
	if err != nil {
		return ""
	}
	return path
}
