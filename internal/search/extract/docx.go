package extract

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const maxNesting = 500

// docx reads the parts of a Word file, the styles first.
type docx struct {
	out    *markdown
	levels map[string]int    // heading level by style
	bases  map[string]string // the style that a style is based on
}

// element is an open XML element, with the text of a paragraph, cell or row.
type element struct {
	name, id, style string
	level           int // -1 if the style decides
	text            []byte
}

func readDocx(ctx context.Context, data []byte, out *markdown) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return fmt.Errorf("damaged or encrypted docx: %w", err)
	}
	d := docx{out, map[string]int{}, map[string]string{}}
	left, found := uint64(maxUnpacked), false
	for _, part := range []string{"styles", "document", "footnotes", "endnotes", "header", "footer"} {
		for _, file := range archive.File {
			// Word on the web writes document2.xml, and headers are always numbered.
			if strings.TrimRight(strings.TrimSuffix(file.Name, ".xml"), "0123456789") != "word/"+part {
				continue
			}
			if file.UncompressedSize64 > left { // zip holds a file to its stated size
				return errUnpacked
			}
			left -= file.UncompressedSize64
			found = found || part == "document"
			if err := d.read(ctx, file); err != nil {
				return fmt.Errorf("damaged docx: %s: %w", part, err)
			}
		}
	}
	if !found {
		return errors.New("damaged docx: no word/document.xml")
	}
	return nil
}

func (d *docx) read(ctx context.Context, file *zip.File) error {
	r, err := file.Open()
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	tokens := xml.NewDecoder(r)
	var open []element
	unseen := 0 // depth within what is left out
	for ctx.Err() == nil && !d.out.full() {
		token, err := tokens.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if len(open)+unseen > maxNesting {
				return errors.New("nested too deeply")
			}
			if unseen > 0 || leftOut(token.Name.Local) {
				unseen++
				continue
			}
			open = append(open, element{name: token.Name.Local, id: attribute(token, "styleId"), level: -1})
			start(open, token)
		case xml.CharData:
			if p := innermost(open, "p"); p != nil && unseen == 0 && open[len(open)-1].name == "t" {
				p.text = append(p.text, token...)
			}
		case xml.EndElement:
			if unseen > 0 {
				unseen--
				continue
			}
			d.end(open[:len(open)-1], open[len(open)-1])
			open = open[:len(open)-1]
		}
	}
	return nil
}

// leftOut names tracked deletions and old formats, tab stops, and the second copy of a text box.
func leftOut(name string) bool {
	return name == "del" || name == "moveFrom" || name == "pPrChange" || name == "tabs" || name == "Fallback"
}

func start(open []element, token xml.StartElement) {
	p := innermost(open, "p")
	if p == nil {
		p = innermost(open, "style")
	}
	if p == nil {
		return
	}
	switch token.Name.Local {
	case "pStyle", "basedOn":
		p.style = attribute(token, "val")
	case "name": // built-in styles keep their English names in every language
		name := strings.ToLower(attribute(token, "val"))
		if n, err := strconv.Atoi(strings.TrimPrefix(name, "heading ")); err == nil && strings.HasPrefix(name, "heading ") {
			p.level = n
		} else if name == "title" {
			p.level = 1
		}
	case "outlineLvl": // from 0, and 9 is body text
		if n, err := strconv.Atoi(attribute(token, "val")); err == nil {
			p.level = (n + 1) % 10
		}
	case "tab", "ptab", "br", "cr":
		p.text = append(p.text, ' ')
	case "noBreakHyphen":
		p.text = append(p.text, '-')
	}
}

func (d *docx) end(open []element, e element) {
	switch e.name {
	case "style":
		d.bases[e.id] = e.style
		if e.level >= 0 {
			d.levels[e.id] = e.level
		}
	case "tc":
		if row := innermost(open, "tr"); row != nil {
			if len(row.text) > 0 {
				row.text = append(row.text, " | "...)
			}
			row.text = append(row.text, e.text...)
		}
	case "p", "tr":
		if cell := innermost(open, "tc"); cell != nil {
			cell.text = append(append(cell.text, ' '), e.text...)
			return
		}
		if e.level < 0 {
			e.level = d.levelOf(e.style)
		}
		if len(bytes.TrimSpace(e.text)) > 0 {
			d.out.line(e.level, string(e.text))
		}
		if e.name == "p" {
			d.out.gap()
		}
	case "tbl":
		if innermost(open, "tc") == nil {
			d.out.gap()
		}
	}
}

func (d *docx) levelOf(style string) int {
	for range 20 { // styles may be based on each other in a circle
		if level, ok := d.levels[style]; ok {
			return level
		}
		style = d.bases[style]
	}
	return 0
}

func innermost(open []element, name string) *element {
	for i := len(open) - 1; i >= 0; i-- {
		if open[i].name == name {
			return &open[i]
		}
	}
	return nil
}

func attribute(token xml.StartElement, name string) string {
	for _, a := range token.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
