package mdx

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// PicturePrefix starts the file id of a picture that is yet to be uploaded. Such an image may stand
// anywhere in a text. The service has images only as blocks, so it becomes one, with the text round it.
const PicturePrefix = "lx-picture-"

// pictureSpan stands for a picture until liftPictures has run. Its Content is the caption, and its Link the id.
const pictureSpan SpanKind = "lx_picture"

func isPicture(url string) bool { return strings.HasPrefix(url, PicturePrefix) && isMadeOf(url, "-") }

// closePicture puts a picture in place of all that follows its opener.
func (p *inlineParser) closePicture(o opener, id string, offset int) {
	caption := strings.ReplaceAll(joinPieces(p.pieces[o.piece+1:]), "\n", " ")
	if caption == id {
		caption = ""
	}
	p.pieces = append(p.pieces[:o.piece+1], piece{rare: &Span{Kind: pictureSpan, Content: caption, Style: Style{Link: id}}})
	if trim(p.src[:offset]) != "" || trim(p.src[p.start:]) != "" {
		p.differ(offset, "an image within a text gets a line of its own")
	}
}

// liftPictures makes a block of each picture in a text.
func liftPictures(blocks []*Block) (lifted []*Block) {
	for _, b := range blocks {
		b.Children = liftPictures(b.Children)
		if b.Type == Task {
			b.Text = withPictures(b.Text)
		}
		first := slices.IndexFunc(b.Text, func(s Span) bool { return s.Kind == pictureSpan })
		switch {
		case first < 0:
			lifted = append(lifted, b)
		case b.Type == Paragraph:
			rest := blocksOf(b.Text[first:], b)
			if b.Text = trimmed(b.Text[:first]); len(b.Text) > 0 {
				lifted = append(lifted, b)
			} else if len(b.Children) > 0 {
				b.Text, rest = nil, append(rest, b)
			}
			lifted = append(lifted, rest...)
		case b.Type == Bulleted || b.Type == Numbered:
			b.Text, b.Children = trimmed(b.Text[:first]), append(blocksOf(b.Text[first:], b), b.Children...)
			lifted = append(lifted, b)
		default: // A heading or a name stays whole.
			pictures := blocksOf(slices.DeleteFunc(slices.Clone(b.Text), func(s Span) bool { return s.Kind != pictureSpan }), b)
			b.Text = withoutPictures(b.Text)
			if lifted = append(lifted, b); b.Type.Leaf() {
				lifted = append(lifted, pictures...)
			} else {
				b.Children = append(pictures, b.Children...)
			}
		}
	}
	return lifted
}

// blocksOf returns the images and the paragraphs between them, for a text that starts with a picture.
func blocksOf(text Text, in *Block) (blocks []*Block) {
	for len(text) > 0 {
		blocks = append(blocks, &Block{Type: Image, Text: Plain(text[0].Content), Attrs: Attrs{FileID: text[0].Style.Link}, Line: in.Line})
		end := 1
		for end < len(text) && text[end].Kind != pictureSpan {
			end++
		}
		if between := trimmed(text[1:end]); len(between) > 0 {
			blocks = append(blocks, &Block{Type: Paragraph, Text: between, Line: in.Line})
		}
		text = text[end:]
	}
	return blocks
}

// withoutPictures leaves one space where a picture stood between two.
func withoutPictures(text Text) (kept Text) {
	for i, s := range text {
		if i > 0 && text[i-1].Kind == pictureSpan && len(kept) > 0 && strings.HasSuffix(kept[len(kept)-1].Content, " ") {
			s.Content = strings.TrimPrefix(s.Content, " ")
		}
		if s.Kind != pictureSpan {
			kept = append(kept, s)
		}
	}
	return trimmed(kept.joined())
}

// trimmed returns a text without the white space at its ends.
func trimmed(text Text) Text {
	isBlank := func(s Span) bool { return s.Kind == Run && strings.TrimSpace(s.Content) == "" }
	for len(text) > 0 && isBlank(text[0]) {
		text = text[1:]
	}
	for len(text) > 0 && isBlank(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	if len(text) == 0 {
		return nil
	}
	text = slices.Clone(text)
	text[0].Content = strings.TrimLeft(text[0].Content, " \t\n")
	text[len(text)-1].Content = strings.TrimRight(text[len(text)-1].Content, " \t\n")
	return text
}

var pictureInName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(` ?!\[([^\]]*)\]\(<?(` + PicturePrefix + `\w+)[^)]*\)| ?<img\b[^>]*(` + PicturePrefix + `\w+)[^>]*>`)
})

// withPictures finds the pictures in a task's name, which keeps its markup as text.
func withPictures(name Text) Text {
	text := name.String()
	found := pictureInName().FindAllStringSubmatch(text, -1)
	if found == nil {
		return name
	}
	name = Plain(pictureInName().ReplaceAllString(text, ""))
	for _, match := range found {
		name = append(name, Span{Kind: pictureSpan, Content: match[1], Style: Style{Link: match[2] + match[3]}})
	}
	return name
}
