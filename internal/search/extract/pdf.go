package extract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"
)

// The library parses the file and decodes its fonts. Its own page text lacks
// spaces, forms and the widths of Chinese glyphs, so the text is placed here.

// pdfText follows the drawing commands of the pages, in the order of the file.
type pdfText struct {
	ctx      context.Context
	out      *markdown
	left     int64 // bytes that may still be unpacked
	pages    int
	fonts    map[string]*font
	line     []byte
	lastX    float64 // where the last text ended, on the page
	lastY    float64
	lastSize float64
}

// stoppable fails once ctx is done, which ends the library's loops over a damaged file.
type stoppable struct {
	ctx  context.Context
	data io.ReaderAt
	left int // bytes that may still be read
}

func (s *stoppable) ReadAt(p []byte, offset int64) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	if s.left -= len(p); s.left < 0 {
		return 0, errors.New("its tables form a loop")
	}
	// An object that leads to itself has the library recurse until the process dies.
	const maxCalls = 2000
	if runtime.Callers(maxCalls, make([]uintptr, 1)) > 0 {
		return 0, errors.New("its objects form a loop")
	}
	return s.data.ReadAt(p, offset)
}

func readPDF(ctx context.Context, data []byte, out *markdown) (err error) {
	t := pdfText{ctx: ctx, out: out, left: maxUnpacked, fonts: map[string]*font{}}
	defer func() { // the library reports damage by panicking
		if cause := recover(); t.left < 0 {
			err = errUnpacked
		} else if cause != nil {
			err = fmt.Errorf("damaged PDF: %.100q", fmt.Sprint(cause))
		}
	}()
	source := &stoppable{ctx, bytes.NewReader(data), 4*len(data) + 16<<20}
	file, err := pdf.NewReader(source, int64(len(data)))
	if errors.Is(err, pdf.ErrInvalidPassword) {
		return errors.New("encrypted PDF: it needs a password")
	} else if err != nil {
		return fmt.Errorf("damaged or unsupported PDF: %.100q", err.Error())
	}
	source.left = math.MaxInt // pages share objects, which are read each time
	t.walk(file.Trailer().Key("Root").Key("Pages"), pdf.Value{}, 0)
	return nil
}

func (t *pdfText) walk(node, resources pdf.Value, depth int) {
	if depth > 64 {
		panic("the pages form a loop")
	}
	if own := node.Key("Resources"); !own.IsNull() {
		resources = own
	}
	if kids := node.Key("Kids"); !kids.IsNull() {
		for i := range kids.Len() {
			t.walk(kids.Index(i), resources, depth+1)
		}
		return
	}
	t.pages++
	t.out.gap()
	t.out.text = fmt.Appendf(t.out.text, "## Page %d\n\n", t.pages)
	t.draw(node.Key("Contents"), resources, textState{page: identity(), stretch: 1}, 0)
	t.endLine()
}

// spend counts a stream, or an array of them, against the limit before the library parses it.
func (t *pdfText) spend(v pdf.Value) {
	var check streamCheck
	for i := range max(v.Len(), 1) {
		stream := v
		if v.Kind() == pdf.Array {
			stream = v.Index(i)
		}
		if stream.Kind() == pdf.Stream {
			n, _ := io.CopyN(&check, stream.Reader(), t.left+1) // damage shows when it is parsed
			t.left -= n
		}
		if t.left < 0 || t.out.full() || t.ctx.Err() != nil {
			panic("stopped")
		}
	}
	if check.inHex {
		panic("a stream ends inside a string")
	} else if check.brackets > 500_000 {
		panic("a page is too complex")
	}
}

// streamCheck looks for what the library cannot survive: a hexadecimal string
// that is never closed, and enough brackets to overflow the stack.
type streamCheck struct {
	inHex    bool
	brackets int
}

func (c *streamCheck) Write(p []byte) (int, error) {
	for _, b := range p {
		if b == '[' || b == '<' && c.inHex {
			c.brackets++
		}
		c.inHex = b == '<' || c.inHex && (b <= ' ' || strings.IndexByte("0123456789abcdefABCDEF", b) >= 0)
	}
	return len(p), nil
}

// matrix is a PDF transformation: a b c d e f.
type matrix [6]float64

func identity() matrix { return shift(0, 0) }

func shift(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y} }

func (m matrix) then(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3],
		m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

type textState struct {
	page, pen, lineStart                         matrix
	font                                         *font
	size, leading, charSpace, wordSpace, stretch float64
}

func (s *textState) move(x, y float64) {
	s.lineStart = shift(x, y).then(s.lineStart)
	s.pen = s.lineStart
}

func (t *pdfText) draw(content, resources pdf.Value, s textState, depth int) {
	if depth > 32 {
		panic("the forms form a loop")
	}
	if t.spend(content); content.IsNull() {
		return
	}
	var saved []textState
	fonts := map[string]*font{}
	pdf.Interpret(content, func(stack *pdf.Stack, op string) {
		var args [6]pdf.Value
		var n matrix
		for stack.Len() > 0 {
			if v := stack.Pop(); stack.Len() < len(args) {
				args[stack.Len()], n[stack.Len()] = v, v.Float64()
			}
		}
		if len(saved) > 10000 || len(t.line) > maxText || t.ctx.Err() != nil {
			panic("a page is too complex")
		}
		switch op {
		case "q":
			saved = append(saved, s)
		case "Q":
			if last := len(saved) - 1; last >= 0 {
				s, saved = saved[last], saved[:last]
			}
		case "cm":
			s.page = n.then(s.page)
		case "BT":
			s.pen, s.lineStart = identity(), identity()
		case "Tm":
			s.pen, s.lineStart = n, n
		case "TD":
			s.leading = -n[1]
			s.move(n[0], n[1])
		case "Td":
			s.move(n[0], n[1])
		case "T*":
			s.move(0, -s.leading)
		case "TL":
			s.leading = n[0]
		case "Tc":
			s.charSpace = n[0]
		case "Tw":
			s.wordSpace = n[0]
		case "Tz":
			s.stretch = n[0] / 100
		case "Tf":
			name := args[0].Name()
			if fonts[name] == nil {
				fonts[name] = t.font(resources.Key("Font").Key(name))
			}
			s.font, s.size = fonts[name], n[1]
		case `"`:
			s.wordSpace, s.charSpace, args[0] = n[0], n[1], args[2]
			fallthrough
		case "'":
			s.move(0, -s.leading)
			fallthrough
		case "Tj":
			t.show(&s, args[0].RawString())
		case "TJ":
			for i := range args[0].Len() {
				item := args[0].Index(i)
				t.show(&s, item.RawString())
				s.pen = shift(-item.Float64()/1000*s.size*s.stretch, 0).then(s.pen)
			}
		case "Do":
			if form := resources.Key("XObject").Key(args[0].Name()); form.Key("Subtype").Name() == "Form" {
				own := form.Key("Resources")
				if own.IsNull() {
					own = resources
				}
				t.draw(form, own, s, depth+1)
			}
		}
	})
}

// show adds a string's glyphs, after the space or new line that their place calls for.
func (t *pdfText) show(s *textState, codes string) {
	if s.font == nil || codes == "" {
		return
	}
	at := s.pen.then(s.page)
	scale := math.Hypot(at[0], at[1])
	dx, dy := at[4]-t.lastX, at[5]-t.lastY
	along, across := (dx*at[0]+dy*at[1])/scale, math.Abs(dy*at[0]-dx*at[1])/scale
	size := math.Abs(s.size) * scale
	switch em := max(size, t.lastSize); {
	case across > 1.7*em:
		t.endLine()
		t.out.gap()
	case across > 0.6*em && endsInHyphen(t.line): // The word goes on, and is found whole and by its parts.
	case across > 0.6*em:
		t.endLine()
	case along > 2*em && len(t.line) > 0:
		t.line = append(t.line, " | "...)
	case along > 0.14*em || along < -em:
		t.line = append(t.line, ' ')
	}
	width := 0.0
	for step := s.font.codeSize; len(codes) >= step; codes = codes[step:] {
		g := s.font.glyph(codes[:step])
		t.line = append(t.line, g.text...)
		width += g.width*s.size + s.charSpace
		if codes[:step] == " " {
			width += s.wordSpace
		}
	}
	s.pen = shift(width*s.stretch, 0).then(s.pen)
	at = s.pen.then(s.page)
	t.lastX, t.lastY, t.lastSize = at[4], at[5], size
}

func endsInHyphen(line []byte) bool {
	hyphen, size := utf8.DecodeLastRune(line)
	before, _ := utf8.DecodeLastRune(line[:len(line)-size])
	return strings.ContainsRune("-\u2010\u00ad", hyphen) && unicode.IsLetter(before)
}

func (t *pdfText) endLine() {
	if len(t.line) > 0 {
		t.out.line(0, string(t.line))
	}
	t.line = t.line[:0]
}
