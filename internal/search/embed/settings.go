package embed

import (
	"net/url"

	"lx/internal/base/modelapi"
)

// The variables that name a model. They come before the config file.
const (
	variablePrefix = "LX_EMBED"
	ModelVariable  = variablePrefix + "_MODEL"
	URLVariable    = variablePrefix + "_URL"
	KeyVariable    = variablePrefix + "_KEY"
)

// Settings is the "embed" object of the config file.
type Settings modelapi.Settings

// UserSettings returns what the environment and the config file say.
func UserSettings() (Settings, error) {
	var config struct {
		Embed modelapi.Settings `json:"embed"`
	}
	if err := modelapi.ReadConfig(&config); err != nil {
		return Settings{}, err
	}
	return Settings(config.Embed.Overridden(variablePrefix)), nil
}

func (s Settings) address() (*url.URL, error) {
	return modelapi.Address(URLVariable, s.URL, "/embeddings")
}
