package profile

import (
	"context"
	"encoding/base64"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"
)

// shortestSecret is the length below which a token is too likely to be an ordinary word to be hidden.
const shortestSecret = 6

// hide takes the token out of a text.
func (s *Server) hide(ctx context.Context, text string) string {
	if s.config.Token == nil {
		return text
	}
	token, _ := s.config.Token(ctx) // No call was made with a token that cannot be had.
	if s.profile.auth == "basic" {
		text = hideSecret(text, base64.StdEncoding.EncodeToString([]byte(token)))
	}
	if s.profile.Has("login") || s.profile.auth == "basic" {
		_, token, _ = strings.Cut(token, ":")
	}
	return hideSecret(text, token)
}

// hideSecret also hides any start of a secret, since a message may quote only the start of a reply.
func hideSecret(text, secret string) string {
	var characters [][]string
	for _, r := range secret {
		characters = append(characters, spellings(r))
	}
	var shown strings.Builder
	for text != "" {
		rest, matched := text, 0
		for _, spelled := range characters {
			i := slices.IndexFunc(spelled, func(spelling string) bool { return strings.HasPrefix(rest, spelling) })
			if i < 0 {
				break
			}
			rest, matched = rest[len(spelled[i]):], matched+len(spelled[len(spelled)-1])
		}
		if matched >= shortestSecret {
			shown.WriteString("[token]")
			text = rest
		} else {
			shown.WriteByte(text[0])
			text = text[1:]
		}
	}
	return shown.String()
}

// spellings are the ways in which JSON, an address or HTML write a character. The last is the character itself.
func spellings(r rune) []string {
	itself := string(r)
	quoted, escaped := encode(itself), url.QueryEscape(itself)
	all := []string{fmt.Sprintf(`\u%04x`, r), fmt.Sprintf(`\u%04X`, r), quoted[1 : len(quoted)-1], html.EscapeString(itself)}
	if escaped != itself {
		all = append(all, escaped, strings.ToLower(escaped), url.PathEscape(itself), `\`+itself)
	}
	slices.SortFunc(all, func(a, b string) int { return len(b) - len(a) }) // One may be the start of another.
	return append(all, itself)
}

// withoutToken is for every error of a step, since a server may repeat the token in any reply.
// Replies themselves stay whole: a page that holds the token is the user's own text.
func (s *Server) withoutToken(ctx context.Context, err error) error {
	if err == nil {
		return nil
	} else if text := s.hide(ctx, err.Error()); text != err.Error() {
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
