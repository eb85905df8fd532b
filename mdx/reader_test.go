package mdx_test

import (
	"bytes"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"

	"lx/mdx"
)

// view is what a reader gets from a page: its words, and marks for list numbers,
// cells, images and the start of each link.
type view struct {
	tokens []string
	lines  []int // where the block of each token starts, if it comes from blocks
	// Only a view of HTML has these.
	headings, targets []string

	line       int
	link, word string
}

func (v *view) mark(token string) {
	v.endWord()
	v.tokens, v.lines = append(v.tokens, token), append(v.lines, v.line)
}

func (v *view) endWord() {
	word := v.word
	v.word = ""
	if number, ok := strings.CutSuffix(word, ")"); ok && strings.Trim(number, "0123456789") == "" {
		word = number + "." // HTML has one way to show a list's number.
	}
	if word != "" {
		v.mark(word)
	}
}

func (v *view) endBlock() {
	v.endWord()
	v.link = ""
}

func (v *view) text(s, link string) {
	for _, r := range s {
		if unicode.IsSpace(r) {
			v.endWord()
			continue
		}
		if link != v.link && link != "" {
			v.mark("<link " + decoded(link) + ">")
		}
		v.link, v.word = link, v.word+string(r)
	}
}

// decoded undoes the percent signs that a renderer adds to an address.
func decoded(address string) string {
	return percents.ReplaceAllStringFunc(address, func(s string) string {
		s, _ = url.PathUnescape(s)
		return s
	})
}

func viewOfBlocks(blocks []*mdx.Block) *view {
	var v view
	v.blocks(blocks)
	return &v
}

func (v *view) blocks(blocks []*mdx.Block) {
	number := 0
	for _, b := range blocks {
		v.line, number = b.Line, number+1
		if b.Type != mdx.Numbered {
			number = 0
		}
		switch b.Type {
		case mdx.Numbered:
			v.mark(fmt.Sprint(number, "."))
		case mdx.Task:
			v.mark(fmt.Sprint("<box ", b.Done, ">"))
		case mdx.Image:
			v.mark("<image " + b.FileID + ">")
			continue
		}
		for _, span := range b.Text {
			v.text(span.Content, span.Style.Link)
		}
		v.endBlock()
		if b.Type == mdx.TableCell {
			v.cell(b)
		} else {
			v.blocks(b.Children)
		}
	}
}

// cell marks the end of a cell that is not empty. Empty ones stand under spans, and for no header.
func (v *view) cell(b *mdx.Block) {
	before := len(v.tokens)
	v.blocks(b.Children)
	if len(v.tokens) > before {
		v.line = b.Line
		v.mark("</cell>")
	}
}

var (
	percents = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)
	// htmlMarkup matches what a browser does not show as text.
	htmlMarkup = regexp.MustCompile(`(?is)<!--->|<!-->|<!--.*?(?:-->|$)|<script\b.*?(?:</script>|$)|<style\b.*?(?:</style>|$)|<[!?][^>]*>?|` +
		`<(/?)([a-z][^\s/>]*)((?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*)>?`)
	htmlAttr  = regexp.MustCompile(`(?i)([a-z-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))`)
	htmlBreak = regexp.MustCompile(`^(?:p|br|hr|h[1-6]|ul|ol|li|dl|dt|dd|pre|div|center|section|figure|figcaption|blockquote|table|caption|tr|td|th|details|summary)$`)
)

// viewOfMarkdown asks goldmark, with GitHub's tables, tasks and strikethrough.
func viewOfMarkdown(source []byte) *view {
	var rendered bytes.Buffer
	renderer := goldmark.New(goldmark.WithExtensions(extension.Table, extension.TaskList, extension.Strikethrough), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	if err := renderer.Convert(source, &rendered); err != nil {
		panic(err)
	}
	var b browser
	page, done := rendered.String(), 0
	for _, at := range htmlMarkup.FindAllStringSubmatchIndex(page, -1) {
		b.show(html.UnescapeString(page[done:at[0]]))
		done = at[1]
		if at[4] < 0 {
			continue
		}
		attrs := map[string]string{}
		for _, a := range htmlAttr.FindAllStringSubmatch(page[at[6]:at[7]], -1) {
			attrs[strings.ToLower(a[1])] = html.UnescapeString(a[2] + a[3] + a[4])
		}
		name := strings.ToLower(page[at[4]:at[5]])
		if htmlBreak.MatchString(name) && name != "br" {
			b.endBlock()
		}
		if at[3] > at[2] {
			b.close(name)
		} else {
			b.open(name, attrs)
		}
	}
	b.show(html.UnescapeString(page[done:]))
	b.endBlock()
	return &b.view
}

// browser makes a view of HTML.
type browser struct {
	view
	href, heading string
	numbers       []int // of the next item in each open list; below 0 for bullets
	cellStart     int
}

func (b *browser) show(text string) {
	b.text(text, b.href)
	if b.heading != "" {
		b.heading += text
	}
}

func (b *browser) open(name string, attrs map[string]string) {
	switch name {
	case "br":
		b.show("\n")
	case "a":
		b.href = attrs["href"]
		if b.href != "" {
			b.targets = append(b.targets, decoded(b.href))
		}
	case "img":
		b.mark("<image " + decoded(attrs["src"]) + ">")
		b.targets = append(b.targets, decoded(attrs["src"]))
	case "video", "audio", "source", "iframe":
		if attrs["src"] != "" {
			b.targets = append(b.targets, decoded(attrs["src"]))
		}
	case "input":
		_, done := attrs["checked"]
		b.mark(fmt.Sprint("<box ", done, ">"))
	case "ul":
		b.numbers = append(b.numbers, -1)
	case "ol":
		start, err := strconv.Atoi(attrs["start"])
		if err != nil {
			start = 1
		}
		b.numbers = append(b.numbers, start)
	case "li":
		if last := len(b.numbers) - 1; last >= 0 && b.numbers[last] >= 0 {
			b.mark(fmt.Sprint(b.numbers[last], "."))
			b.numbers[last]++
		}
	case "td", "th":
		b.cellStart = len(b.tokens)
	case "h1", "h2", "h3", "h4", "h5", "h6":
		b.heading = name[1:] + " "
	}
}

func (b *browser) close(name string) {
	switch name {
	case "a":
		b.href = ""
	case "ul", "ol":
		b.numbers = b.numbers[:max(len(b.numbers)-1, 0)]
	case "td", "th":
		if len(b.tokens) > b.cellStart {
			b.mark("</cell>")
		}
	case "h1", "h2", "h3", "h4", "h5", "h6":
		b.headings, b.heading = append(b.headings, strings.Join(strings.Fields(b.heading), " ")), ""
	}
}
