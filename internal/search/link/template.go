package link

import (
	"regexp"
	"sync"

	"lx/mdx"
)

var pathInTemplate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\{[{%][^"'{}]*["']([^"'{}\s]+)["'][^"'{}]*[%}]\}|^\{\{[^"'{}]*\}\}(/[^"'{}\s]+)$`)
})

// InTemplate returns the path within a templated link, as a link of its own. That
// is the one quoted word of {% page "/a/" %} or {{< ref "a.md" >}}, or what follows {{ base }}.
func InTemplate(page []byte, l mdx.PlacedLink) (inner mdx.PlacedLink, ok bool) {
	match := pathInTemplate().FindSubmatchIndex(page[l.Start:l.End])
	if match == nil {
		return inner, false
	}
	inner = l
	inner.Start, inner.End = l.Start+max(match[2], match[4]), l.Start+max(match[3], match[5])
	inner.Kind, inner.Target = mdx.TextLink, string(page[inner.Start:inner.End])
	return inner, true
}
