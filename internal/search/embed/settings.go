package embed

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"strings"

	"lx/internal/base/home"
	"lx/internal/base/jsonfile"
)

// The variables that name a model. They come before the config file.
const (
	ModelVariable = "LX_EMBED_MODEL"
	URLVariable   = "LX_EMBED_URL"
	KeyVariable   = "LX_EMBED_KEY"
)

// Settings is the "embed" object of the config file.
type Settings struct {
	Model string `json:"model"`
	URL   string `json:"url"`
	Key   string `json:"key"`
}

// UserSettings returns what the environment and the config file say.
func UserSettings() (Settings, error) {
	var config struct {
		Embed Settings `json:"embed"`
	}
	if name, err := home.Config("config.json"); err == nil {
		if err := jsonfile.Read(name, &config); err != nil {
			return Settings{}, err
		}
	}
	either := func(variable, saved string) string { return strings.TrimSpace(cmp.Or(os.Getenv(variable), saved)) }
	saved := config.Embed
	chosen := Settings{Model: either(ModelVariable, saved.Model), URL: either(URLVariable, saved.URL)}
	if chosen.URL != strings.TrimSpace(saved.URL) {
		saved.Key = "" // It is for the saved address alone.
	}
	chosen.Key = either(KeyVariable, saved.Key)
	return chosen, nil
}

// address takes a server's address, its API's base, or the whole address of its embeddings.
func (s Settings) address() (*url.URL, error) {
	address, err := url.Parse(s.URL)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
		return nil, errors.New(URLVariable + " is not an http or https address")
	}
	switch address.Path = strings.TrimRight(address.Path, "/"); {
	case address.Path == "":
		address.Path = "/v1/embeddings"
	case !strings.HasSuffix(address.Path, "/embeddings"):
		address.Path += "/embeddings"
	}
	return address, nil
}
