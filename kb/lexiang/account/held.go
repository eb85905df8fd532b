package account

// SavedTokens returns the tokens of the account's saved logins, its own and its endpoint's, for whoever must keep them out of a text.
// It makes no request, and a login that cannot be read has none.
func (a Account) SavedTokens() (tokens []string) {
	shared := a
	shared.Source = ""
	for _, from := range []store{a.store(), shared.store()} {
		if saved, err := from.load(); err == nil {
			tokens = append(tokens, saved.AccessToken, saved.RefreshToken)
		}
	}
	return tokens
}
