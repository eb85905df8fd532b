package passage

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// chunkSize is about 100 tokens, in English or Chinese. With its label that is all that a small model reads.
const chunkSize = 400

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

// inlineLink matches a link, whose text alone is kept.
var inlineLink = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[([^\[\]]*)\]\((?:[^()\s]*|\{[%{][^()\n]*)\)`)
})

// lineMark matches the start of a quote, and the whole of a fence, a table's rule or a link's definition.
var lineMark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[ \t]*(?:> |(?:` + "```+" + `[\w+-]*|>|\|[ :|-]+|\\?\[[^\[\]]+\]: (?:#|https?:)\S+)\n?$)`)
})

// Uncluttered is Markdown without the marks that only get in a reader's way.
func Uncluttered(text []byte) (plain []byte) {
	for line := range bytes.Lines(text) {
		plain = append(plain, line[len(lineMark().Find(line)):]...)
	}
	for _, at := range slices.Backward(inlineLink().FindAllSubmatchIndex(plain, -1)) {
		start := len(bytes.TrimSuffix(plain[:at[0]], []byte("!")))
		plain = slices.Delete(slices.Delete(plain, at[3], at[1]), start, at[2])
	}
	return plain
}
