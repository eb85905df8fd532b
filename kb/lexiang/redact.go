package lexiang

import (
	"context"
	"strings"
)

// Redact hides the token in text from the service, which could echo it.
func (c *Client) Redact(ctx context.Context, text string) (string, error) {
	token, err := c.config.Tokens.Token(ctx)
	if err != nil {
		return "", err
	}
	return redact(text, token), nil
}

func redact(text, token string) string {
	const shortest = 4 // Anything shorter is a placeholder, and occurs in ordinary words.
	if len(token) < shortest {
		return text
	}
	return strings.ReplaceAll(text, token, "[token]")
}
