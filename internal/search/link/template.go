package link

import (
	"regexp"
	"sync"

	"lx/mdx"
)

var pathInTemplate = sync.OnceValue(func() *regexp.Regexp {
	const variable, word = `\{\{[^"'{}]*\}\}`, `[^"'{}\s]+`
	const quoted, bare = `\{[{%][^"'{}]*["'](` + word + `)["'][^"'{}]*[%}]\}`, `\{%-?\s*link\s+(` + word + `)\s+-?%\}`
	return regexp.MustCompile(`^(?:` + variable + `/?)?(?:` + quoted + `|` + bare + `)|^` + variable + `(/` + word + `)$`)
})

// InTemplate returns the path within a templated link, as a link of its own. That is the one quoted
// word of {% page "/a/" %} or {{< ref "a.md" >}}, the path of {% link a.md %}, or what follows {{ base }}.
// It has no place if the link has none, or is not written as it reads.
func InTemplate(l mdx.PlacedLink) (inner mdx.PlacedLink, ok bool) {
	if l.Kind != mdx.TemplatedLink {
		return inner, false
	}
	match := pathInTemplate().FindStringSubmatchIndex(l.Target)
	if match == nil {
		return inner, false
	}
	start, end := max(match[2], match[4], match[6]), max(match[3], match[5], match[7])
	inner.Link, inner.Setting = mdx.Link{Kind: mdx.TextLink, Target: l.Target[start:end], Text: l.Text, Line: l.Line}, l.Setting
	if l.End-l.Start == len(l.Target) {
		inner.Range = mdx.Range{Start: l.Start + start, End: l.Start + end}
	}
	return inner, true
}
