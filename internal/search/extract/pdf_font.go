package extract

import (
	"strings"

	"github.com/ledongthuc/pdf"
)

// font gives the text and width of a PDF font's codes.
type font struct {
	codeSize int // in bytes
	decode   func(code string) string
	widths   map[int]float64 // in thousandths of the font's size
	usual    float64         // the width of the other codes
	glyphs   map[string]glyph
}

type glyph struct {
	text  string
	width float64
}

func (t *pdfText) font(v pdf.Value) *font {
	key := v.String()
	if f := t.fonts[key]; f != nil {
		return f
	}
	t.spend(v.Key("ToUnicode"))
	f := &font{codeSize: 1, usual: 500, widths: map[int]float64{}, glyphs: map[string]glyph{}}
	f.decode = (&pdf.Font{V: v}).Encoder().Decode
	t.fonts[key] = f
	if v.Key("Subtype").Name() != "Type0" {
		unit := 1.0
		if m := v.Key("FontMatrix"); !m.IsNull() {
			unit = 1000 * m.Index(0).Float64()
		}
		f.setWidths(int(v.Key("FirstChar").Int64()), v.Key("Widths"), unit)
		return f
	}
	f.codeSize, f.usual = 2, 1000
	if name := v.Key("Encoding").Name(); strings.Contains(name, "UCS2") || strings.Contains(name, "UTF16") {
		f.decode = func(code string) string { return string(rune(number(code))) }
		return f
	} else if v.Key("ToUnicode").Kind() != pdf.Stream {
		f.decode = func(string) string { return "" } // glyph numbers say nothing of the text
	}
	inner := v.Key("DescendantFonts").Index(0)
	if usual := inner.Key("DW"); !usual.IsNull() {
		f.usual = usual.Float64()
	}
	// W holds "first [width ...]" and "first last width".
	for w, i := inner.Key("W"), 0; i+1 < w.Len() && t.ctx.Err() == nil; i += 2 {
		first, next := int(w.Index(i).Int64()), w.Index(i+1)
		if next.Kind() == pdf.Array {
			f.setWidths(first, next, 1)
			continue
		}
		i++
		for code := max(first, 0); code <= min(int(next.Int64()), 0xffff); code++ {
			f.widths[code] = w.Index(i + 1).Float64()
		}
	}
	return f
}

func (f *font) setWidths(first int, widths pdf.Value, unit float64) {
	for i := range widths.Len() {
		f.widths[first+i] = widths.Index(i).Float64() * unit
	}
}

func (f *font) glyph(code string) glyph {
	g, ok := f.glyphs[code]
	if !ok {
		width, ok := f.widths[number(code)]
		if !ok {
			width = f.usual
		}
		g = glyph{strings.ReplaceAll(f.decode(code), "\ufffd", ""), width / 1000}
		f.glyphs[code] = g
	}
	return g
}

func number(code string) (n int) {
	for i := range len(code) {
		n = n<<8 | int(code[i])
	}
	return n
}
