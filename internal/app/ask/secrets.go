package ask

import (
	"context"
	"os"
	"strings"

	"lx/internal/app/source"
)

// shortestSecret keeps a placeholder, such as "ollama", from being hidden in ordinary text.
const shortestSecret = 8

// secrets keeps tokens from the provider. No command prints one, but a page or a question may hold one.
type secrets struct {
	known   []string
	sources source.Set
}

func secretsOf(options source.Options, sources source.Set) secrets {
	s := secrets{[]string{options.Account.Token}, sources}
	for _, one := range sources {
		s.known = append(s.known, one.Options.Account.Token)
	}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if strings.HasPrefix(name, "LX_") && (strings.HasSuffix(name, "_TOKEN") || strings.HasSuffix(name, "_KEY")) {
			s.known = append(s.known, value)
		}
	}
	return s
}

func (s secrets) hide(ctx context.Context, text string) string {
	for _, secret := range s.known {
		if secret = strings.TrimSpace(secret); len(secret) >= shortestSecret {
			text = strings.ReplaceAll(text, secret, "[token]")
		}
	}
	for _, one := range s.sources {
		if one.Lexiang == nil || one.Endpoint == source.DemoEndpoint || one.Options.Offline || text == "" {
			continue
		}
		// A login's token changes as it is renewed, which takes a call. With an error there is none to hide.
		if hidden, err := one.Lexiang.Client().Redact(ctx, text); err == nil {
			text = hidden
		}
	}
	return text
}
