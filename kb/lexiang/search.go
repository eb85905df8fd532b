package lexiang

import (
	"cmp"
	"context"
	"html"
	"regexp"
	"sync"

	"lx/kb"
)

const defaultHits = 20

// hit is a doc of the keyword search or a chunk of the semantic one.
type hit struct {
	EntryID       string `json:"entry_id"`
	TargetID      string `json:"target_id"`
	TargetType    string `json:"target_type"`
	Title         string `json:"title"`
	OriginalTitle string `json:"original_title"`
	Content       string `json:"content"`
}

// entryID is empty for a hit that is not an entry. Unlike an entry's target_id, a hit's is the entry's id.
func (h hit) entryID() string {
	if h.TargetType == "disknode" || h.TargetType == "ai_external_doc" {
		return ""
	}
	return cmp.Or(h.EntryID, h.TargetID)
}

type hitList struct {
	Docs   []hit  `json:"docs"`
	Chunks []hit  `json:"chunks"`
	Token  string `json:"page_token"`
	Next   string `json:"next_page_token"`
}

// Search implements kb.Searcher. An entry is given once, with its best
// excerpt. The service sends no title with a semantic hit.
func (b *Backend) Search(ctx context.Context, search kb.Search) ([]kb.Hit, error) {
	want := cmp.Or(max(search.Limit, 0), defaultHits)
	tool := "search_kb_search"
	if search.Semantic {
		tool = "search_kb_embedding_search"
	}
	var hits []kb.Hit
	seen := map[string]bool{"": true}
	key := func(h hit) string { return h.EntryID + h.TargetID + h.Content }
	_, err := collect(tool, key, func(token string) ([]hit, string, error) {
		list, err := call[hitList](ctx, b.client, tool, searchArgs(search, min(want, pageSize), token))
		found := append(list.Docs, list.Chunks...)
		for _, h := range found {
			if id := h.entryID(); !seen[id] {
				seen[id] = true
				hits = append(hits, kb.Hit{EntryID: id, Title: cmp.Or(h.OriginalTitle, withoutHighlights(h.Title)), Excerpt: withoutHighlights(h.Content)})
			}
		}
		if len(hits) >= want {
			return found, "", err
		}
		return found, cmp.Or(list.Next, list.Token), err
	})
	if err != nil {
		return nil, err
	}
	return hits[:min(len(hits), want)], nil
}

func searchArgs(search kb.Search, limit int, token string) Args {
	args := with(with(Args{"limit": limit}, "space_id", search.SpaceID), "page_token", token)
	if search.Semantic {
		args["filters"] = Args{"keyword": search.Words}
	} else {
		args["keyword"] = search.Words
	}
	return args
}

// highlightTag matches only the tags that mark a match, so that Vec<T> survives.
var highlightTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)</?(em|b|strong|mark|span|font)(\s[^<>]*)?>`)
})

func withoutHighlights(markup string) string {
	return html.UnescapeString(highlightTag().ReplaceAllString(markup, ""))
}
