//go:build !amd64

package regex

func (s *scanner) find(text []byte, from int) int { return s.findPortably(text, from) }
