package passage

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// chunkSize is about 140 tokens, in English or Chinese. Small models see little more, and are vague about longer texts.
const chunkSize = 600

// maxLabel bounds the title and headings that are repeated in each chunk.
const maxLabel = 160

// Chunk is a part of a passage, as it is given to a model that embeds it.
type Chunk struct {
	// Passage is the place in [Split]'s result.
	Passage int
	Text    string
}

// Chunks cuts a page into texts for a model. Each starts with the page's title and its own headings.
func Chunks(name string, text []byte) (chunks []Chunk) {
	title := Title(name, text)
	if title == "" {
		title = strings.NewReplacer("-", " ", "_", " ").Replace(Stem(name))
	}
	for i, p := range Split(name, text) {
		label := slices.Compact(append([]string{title}, p.Trail[max(len(p.Trail)-2, 0):]...))
		start := strings.Join(label, " - ")
		start = strings.ToValidUTF8(start[:min(len(start), maxLabel)], "") + ": "
		body := bytes.Join(bytes.Fields(tags().ReplaceAll(Uncluttered(text[p.Body:p.End]), []byte(" "))), []byte(" "))
		for len(body) > 0 {
			end := chunkEnd(body)
			chunks = append(chunks, Chunk{i, start + strings.ToValidUTF8(string(body[:end]), "")})
			body = body[end:]
		}
	}
	return chunks
}

// chunkEnd shares a text evenly among the fewest chunks, and ends the first with a sentence if it can.
func chunkEnd(text []byte) int {
	if len(text) <= chunkSize {
		return len(text)
	}
	even := len(text) / (len(text)/chunkSize + 1)
	from, end := even*3/4, 0
	for _, stop := range []string{". ", "? ", "。", "？", "；"} {
		if at := bytes.LastIndex(text[from:min(even*5/4, chunkSize)], []byte(stop)); at >= 0 {
			end = max(end, from+at+len(stop))
		}
	}
	if end == 0 {
		return cutBefore(text, even)
	}
	return end
}

// tags matches a tag, a template's directive or an address, none of which says anything to a model.
var tags = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`</?[A-Za-z][^<>]*>|\{%[^%]*%\}|https?://[!-~]+|\*\*|(?m:^---$)`)
})

// clutter matches a link, whose text alone is kept, and lines' marks: of a fence, a quote, a table's rule and a link's definition.
var clutter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`!?\[([^\[\]]*)\]\((?:[^()\s]*|\{[%{][^()\n]*)\)|(?m:^[ \t]*(?:` + "```+" + `[\w+-]*\r?$|>(?: |\r?$)|\|[ :|-]+\r?$|\\?\[[^\[\]]+\]: (?:#|https?:)\S+\r?$))`)
})

// Uncluttered is Markdown without the marks that only get in a reader's way.
func Uncluttered(text []byte) []byte { return clutter().ReplaceAll(text, []byte("$1")) }
