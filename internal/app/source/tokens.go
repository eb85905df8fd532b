package source

// Tokens returns the tokens that lx holds for these sources, for every saved one, and for the usual endpoint.
// It makes no request. Some may be empty.
func (set Set) Tokens() (tokens []string) {
	all := []Options{{}}
	for _, s := range set {
		all = append(all, s.Options)
	}
	names, _ := SavedNames() // What cannot be read gives no token.
	for _, name := range names {
		if saved, err := Load(name); err == nil {
			all = append(all, saved.Options())
		}
	}
	for _, options := range all {
		tokens = append(tokens, options.Account.Token)
		if user, err := options.Login(); err == nil {
			tokens = append(tokens, user.SavedTokens()...)
		}
	}
	return tokens
}
