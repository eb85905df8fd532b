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
	if token == "" {
		return text, nil
	}
	return strings.ReplaceAll(text, token, "[token]"), nil
}
