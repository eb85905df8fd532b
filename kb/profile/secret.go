package profile

import (
	"context"
	"strings"
)

// shortestSecret is the length below which a token is too likely to be an ordinary word to be hidden.
const shortestSecret = 6

// secret is the part of the token that must not be shown, or empty.
func (s *Server) secret(ctx context.Context) string {
	if s.config.Token == nil {
		return ""
	}
	token, _ := s.config.Token(ctx) // No call was made with a token that cannot be had.
	if s.profile.Has("login") || s.profile.auth == "basic" {
		_, token, _ = strings.Cut(token, ":")
	}
	return token
}

// hide takes a secret out of a text, and also any start of it, since a message may quote only the start of a reply.
func hide(text, secret string) string {
	if len(secret) < shortestSecret {
		return text
	}
	var shown strings.Builder
	for {
		before, after, found := strings.Cut(text, secret[:shortestSecret])
		shown.WriteString(before)
		if !found {
			return shown.String()
		}
		shown.WriteString("[token]")
		rest := secret[shortestSecret:]
		for rest != "" && after != "" && rest[0] == after[0] {
			rest, after = rest[1:], after[1:]
		}
		text = after
	}
}

// withoutToken is for every error of a step, since a server may repeat the token in any reply.
// Replies themselves stay whole: a page that holds the token is the user's own text.
func (s *Server) withoutToken(ctx context.Context, err error) error {
	if err == nil {
		return nil
	} else if text := hide(err.Error(), s.secret(ctx)); text != err.Error() {
		return reworded{text, err}
	}
	return err
}

type reworded struct {
	text  string
	cause error
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.cause }
