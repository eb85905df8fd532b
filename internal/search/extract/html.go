package extract

import (
	"bytes"
	"context"
	stdhtml "html"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Only the tokenizer's Raw and TagName are used here. Its other methods, and
// html/charset, link a table of entities that is built each time lx starts.

// htmlLine is the text of one line of the source.
type htmlLine struct {
	text  []byte
	level int    // of the heading that fills the line, or 0
	apart string // what comes before the next text on this line
}

func (l *htmlLine) add(level int, text string) {
	if strings.TrimSpace(text) == "" {
		if l.apart == "" && text != "" {
			l.apart = " "
		}
		return
	}
	if len(l.text) == 0 {
		l.level, l.apart = level, ""
	} else if l.level != level {
		l.level = 0
	}
	l.text, l.apart = append(append(l.text, l.apart...), text...), ""
}

func readHTML(ctx context.Context, data []byte, out *markdown) error {
	declared, hasH1 := surveyHTML(ctx, data)
	tokens := html.NewTokenizer(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(declared.NewDecoder())))
	var (
		line             htmlLine
		level, templates int
		unseen           bool // inside a script, or the like
	)
	for ctx.Err() == nil && !out.full() {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			break
		}
		for piece := range bytes.Lines(tokens.Raw()) {
			if kind == html.TextToken && !unseen && templates == 0 {
				line.add(level, stdhtml.UnescapeString(string(piece)))
			}
			if piece[len(piece)-1] == '\n' {
				if len(line.text) > 0 {
					level = 0 // a wrapped heading is still one heading
				}
				out.line(line.level, string(line.text))
				line = htmlLine{}
			}
		}
		if kind == html.SelfClosingTagToken {
			tokens.NextIsNotRawText() // XHTML's <script/>
		}
		name, _ := tokens.TagName()
		opens := kind == html.StartTagToken
		switch tag := atom.Lookup(name); tag {
		case atom.Script, atom.Style, atom.Noscript, atom.Iframe, atom.Noembed, atom.Noframes:
			unseen = opens
		case atom.Template:
			if opens {
				templates++
			} else if kind == html.EndTagToken {
				templates = max(templates-1, 0)
			}
		case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Title:
			level, line.apart = 0, " "
			if opens && tag != atom.Title {
				level = int(name[1] - '0')
			} else if opens && !hasH1 {
				level, hasH1 = 1, true
			}
		case atom.Td, atom.Th:
			if opens {
				line.apart = " | "
			}
		default:
			if line.apart == "" && partsWords(tag) {
				line.apart = " "
			}
		}
	}
	if len(line.text) > 0 {
		out.line(line.level, string(line.text))
	}
	return nil
}

func partsWords(tag atom.Atom) bool {
	return slices.Contains([]atom.Atom{
		atom.P, atom.Div, atom.Br, atom.Hr, atom.Li, atom.Ul, atom.Ol, atom.Dl, atom.Dt, atom.Dd,
		atom.Table, atom.Tr, atom.Caption, atom.Pre, atom.Blockquote, atom.Address, atom.Center,
		atom.Section, atom.Article, atom.Aside, atom.Header, atom.Footer, atom.Nav, atom.Main,
		atom.Figure, atom.Figcaption, atom.Details, atom.Summary, atom.Dialog, atom.Img, atom.Rt,
		atom.Form, atom.Fieldset, atom.Legend, atom.Option, atom.Button, atom.Input, atom.Textarea,
	}, tag)
}

// surveyHTML finds the declared charset, UTF-8 by default, and whether there is an h1.
func surveyHTML(ctx context.Context, data []byte) (declared encoding.Encoding, hasH1 bool) {
	tokens := html.NewTokenizer(bytes.NewReader(data))
	for !hasH1 && ctx.Err() == nil && tokens.Next() != html.ErrorToken {
		raw := strings.ToLower(string(tokens.Raw()))
		hasH1 = strings.HasPrefix(raw, "<h1")
		if declared != nil || !strings.HasPrefix(raw, "<meta") && !strings.HasPrefix(raw, "<?xml") {
			continue
		}
		words := strings.FieldsFunc(raw, func(r rune) bool { return isBlank(r) || strings.ContainsRune(`="';/>?`, r) })
		i := max(slices.Index(words, "charset"), slices.Index(words, "encoding")) + 1
		// A declaration that can be read as ASCII is not in UTF-16, whatever it says.
		if i > 0 && i < len(words) && !strings.HasPrefix(words[i], "utf-16") {
			declared, _ = htmlindex.Get(words[i])
		}
	}
	if declared == nil {
		declared = unicode.UTF8
	}
	return declared, hasH1
}
