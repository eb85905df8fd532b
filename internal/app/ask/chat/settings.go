package chat

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"lx/internal/base/modelapi"
)

// The variables that name a model. They come before the config file.
const (
	variablePrefix   = "LX_CHAT"
	ModelVariable    = variablePrefix + "_MODEL"
	URLVariable      = variablePrefix + "_URL"
	KeyVariable      = variablePrefix + "_KEY"
	ProviderVariable = variablePrefix + "_PROVIDER"
)

// The providers. Each is a protocol, and the service that is meant when no address is given.
const (
	OpenAI    = "openai"
	Anthropic = "anthropic"
)

const anthropicHost = "api.anthropic.com"

// Settings is the "chat" object of the config file.
type Settings struct {
	modelapi.Settings
	Provider string `json:"provider"`
}

// UserSettings returns what the environment and the config file say.
func UserSettings() (Settings, error) {
	var config struct {
		Chat Settings `json:"chat"`
	}
	if err := modelapi.ReadConfig(&config); err != nil {
		return Settings{}, err
	}
	saved := config.Chat
	provider := modelapi.Either(ProviderVariable, saved.Provider)
	if strings.TrimSpace(saved.URL) == "" && !strings.EqualFold(provider, strings.TrimSpace(saved.Provider)) {
		saved.Key = "" // Its address is that of the saved provider.
	}
	return Settings{saved.Overridden(variablePrefix), strings.ToLower(provider)}, nil
}

const howToSet = `ask needs a model of your own, and none is set. Set one of:
  LX_CHAT_PROVIDER=openai     LX_CHAT_MODEL=NAME LX_CHAT_KEY=KEY
  LX_CHAT_PROVIDER=anthropic  LX_CHAT_MODEL=NAME LX_CHAT_KEY=KEY
  LX_CHAT_URL=ADDRESS         LX_CHAT_MODEL=NAME [LX_CHAT_KEY=KEY]
The last is for any server with OpenAI's API, such as DeepSeek, llama.cpp, or Ollama at http://localhost:11434.
Or give "chat": {"provider", "url", "model", "key"} in lx's config.json. What the model reads is sent to it`

// resolve returns the protocol, and the address to call. A key alone names no service, since it could be anyone's.
func (s Settings) resolve() (provider string, address *url.URL, err error) {
	switch {
	case s.URL == "" && s.Provider == "":
		return "", nil, errors.New(howToSet)
	case s.Provider != "" && s.Provider != OpenAI && s.Provider != Anthropic:
		return "", nil, fmt.Errorf("%s is %.40q; use %s, or %s, which with %s is any server that has its API", ProviderVariable, s.Provider, Anthropic, OpenAI, URLVariable)
	case s.Model == "":
		return "", nil, errors.New("set " + ModelVariable + " to the name of the model")
	case s.URL == "" && s.Key == "":
		return "", nil, fmt.Errorf("set %s to your key for %s, or %s to a server that needs none", KeyVariable, s.Provider, URLVariable)
	case strings.ContainsFunc(s.Key, func(r rune) bool { return r < ' ' || r > '~' }):
		return "", nil, errors.New(KeyVariable + " holds a character that no key has")
	}
	given, _ := url.Parse(s.URL) // Address reports a bad one.
	looksAnthropic := given != nil && (given.Host == anthropicHost || strings.HasSuffix(given.Path, "/messages"))
	if s.Provider == Anthropic || s.Provider == "" && looksAnthropic {
		call := "/messages"
		if given != nil && strings.Trim(given.Path, "/") != "" && !strings.Contains(given.Path+"/", "/v1/") && !strings.HasSuffix(given.Path, call) {
			call = "/v1" + call // Gateways give the base of this API without its version.
		}
		address, err = modelapi.Address(URLVariable, cmp.Or(s.URL, "https://"+anthropicHost), call)
		return Anthropic, address, err
	}
	address, err = modelapi.Address(URLVariable, cmp.Or(s.URL, "https://api.openai.com"), "/chat/completions")
	return OpenAI, address, err
}
