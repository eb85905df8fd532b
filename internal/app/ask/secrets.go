package ask

import (
	"encoding/base64"
	"encoding/hex"
	"os"
	"slices"
	"strings"
)

const (
	// shortestSecret keeps a placeholder, such as "ollama", from being hidden in ordinary text.
	shortestSecret = 8
	// shortestPiece is how much of a longer secret is hidden by itself, since an output may be cut or folded anywhere.
	shortestPiece = 16
)

// secrets keeps tokens from the provider. No command prints one, but a page or a question may hold one.
// It has their pieces, by length.
type secrets map[int]map[string]bool

func secretsOf(tokens []string) secrets {
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		// A server that lx starts finds its token under a name of its own. There, a short value or a path is likelier a setting.
		if slices.Contains([]string{"TOKEN", "KEY", "SECRET", "PASSWORD"}, name[strings.LastIndexByte(name, '_')+1:]) &&
			(strings.HasPrefix(name, "LX_") || len(value) >= shortestPiece && !strings.HasPrefix(value, "/")) {
			tokens = append(tokens, value)
		}
	}
	s := secrets{}
	for _, token := range tokens {
		if token = strings.TrimSpace(token); len(token) < shortestSecret {
			continue
		}
		s.add(token)
		s.add(hex.EncodeToString([]byte(token)))
		for start := range 3 { // Base64 takes three bytes at a time, from wherever its input starts.
			if whole := token[start : start+(len(token)-start)/3*3]; len(whole) >= 6 {
				s.add(base64.StdEncoding.EncodeToString([]byte(whole)))
			}
		}
	}
	return s
}

func (s secrets) add(secret string) {
	size := min(len(secret), shortestPiece)
	if s[size] == nil {
		s[size] = map[string]bool{}
	}
	for i := 0; i+size <= len(secret); i++ {
		s[size][secret[i:i+size]] = true
	}
}

// hide puts one mark in place of each run of pieces.
func (s secrets) hide(text string) string {
	var hidden strings.Builder
	end := 0
	for i := range len(text) {
		for size, pieces := range s {
			if i+size <= len(text) && pieces[text[i:i+size]] {
				if i >= end {
					hidden.WriteString("[token]")
				}
				end = max(end, i+size)
			}
		}
		if i >= end {
			hidden.WriteByte(text[i])
		}
	}
	return hidden.String()
}
