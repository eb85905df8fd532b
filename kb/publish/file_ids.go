package publish

import "strings"

// NewFileIDs has the new id of each file in a page that a push has copied, by the old one.
type NewFileIDs map[string]string

// Apply gives a page's text the new ids.
func (r NewFileIDs) Apply(text []byte) []byte {
	if len(r) == 0 {
		return text
	}
	var pairs []string
	for from, to := range r {
		pairs = append(pairs, "]("+from+")", "]("+to+")", `file-id="`+from+`"`, `file-id="`+to+`"`)
	}
	return []byte(strings.NewReplacer(pairs...).Replace(string(text)))
}
