package repl

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"lx/commands/command"
	"lx/internal/base/screen"
)

const (
	enterPager = "\x1b[?1049h"
	leavePager = "\x1b[?1049l"
	pagerHint  = "Space, b: page   /: search   q: quit"
	// pagerTick is how often the pager redraws for new input or a new size.
	pagerTick = 50 * time.Millisecond
	// rowCost is the memory that a row takes besides its text.
	rowCost = 32
)

// pager shows text a screen at a time. It reads no further than it must.
type pager struct {
	call *command.Call
	// incoming is nil once the text has ended.
	incoming      <-chan string
	wrapper       screen.Wrapper
	rows          []string
	width, height int
	// top is the first row that is wanted on the screen. It may not have been read yet.
	top int

	pattern *regexp.Regexp
	// seek is the next row that a search will try, and step its direction, or 0 if there is none.
	seek, step int
	// typed is the search that is being typed, with its slash.
	typed   string
	message string
}

// page shows text in the pager, or just prints it if it fits on the screen.
func (r *REPL) page(ctx context.Context, c *command.Call, text io.Reader) error {
	out := r.config.Stdout
	p := &pager{call: c, incoming: feed(ctx, lineReader(text))}
	p.width, p.height = sizeOf(out)
	p.wrapper = screen.Wrapper{Width: p.width, Words: true}
	var start strings.Builder
	for p.incoming != nil && len(p.rows) < p.height {
		line, ok := <-p.incoming
		p.receive(line, ok)
		start.WriteString(line)
	}
	if c.Checkpoint(); p.incoming == nil {
		c.Out.Print(start.String())
		return nil
	}
	restore, err := r.display.raw()
	if err != nil {
		return err
	}
	defer restore()
	claimed := r.keyboard.claim()
	defer claimed.Close()
	fmt.Fprint(out, enterPager)
	defer fmt.Fprint(out, leavePager)
	p.run(ctx, claimed, out)
	return nil
}

// lineReader returns a function that reads filtered lines. A very long one comes in parts.
func lineReader(text io.Reader) func() (string, error) {
	var line strings.Builder
	reader, filter := bufio.NewReaderSize(text, 64<<10), screen.NewFilter(&line)
	return func() (string, error) {
		data, err := reader.ReadSlice('\n')
		if len(data) == 0 {
			return "", err
		}
		line.Reset()
		_, err = filter.Write(data)
		return line.String(), err
	}
}

// feed sends what read returns, until that fails or ctx ends.
func feed(ctx context.Context, read func() (string, error)) <-chan string {
	values := make(chan string, 256)
	go func() {
		defer close(values)
		for value, err := read(); err == nil; value, err = read() {
			select {
			case values <- value:
			case <-ctx.Done():
				return
			}
		}
	}()
	return values
}

func (p *pager) receive(line string, ok bool) {
	if !ok {
		p.incoming = nil
		return
	}
	for _, row := range p.wrapper.Rows(strings.TrimRight(line, "\r\n")) {
		p.call.Reserve(len(row) + rowCost)
		p.rows = append(p.rows, row)
	}
}

func (p *pager) run(ctx context.Context, keyboard *claim, out *os.File) {
	// One key is read at a time, so that what is typed after q is left for the prompt.
	keys := make(chan string, 1)
	readKey := func() {
		key, _ := keyboard.key()
		keys <- key
	}
	go readKey()
	ticker := time.NewTicker(pagerTick)
	defer ticker.Stop()
	for drawn, due := "", true; ; {
		p.search()
		var wanted <-chan string
		if p.step > 0 || len(p.rows)-p.height < p.top {
			wanted = p.incoming
		}
		if due || wanted == nil {
			p.width, p.height = sizeOf(out)
			if picture := p.picture(); picture != drawn {
				fmt.Fprint(out, picture)
				drawn = picture
			}
		}
		select {
		case line, ok := <-wanted:
			p.receive(line, ok)
			due = false
		case key := <-keys:
			if quit := p.press(key); quit {
				return
			}
			go readKey()
		case <-ticker.C:
			due = true
		case <-ctx.Done():
			return
		}
	}
}

// screenful is how many rows of text the screen has.
func (p *pager) screenful() int { return p.height - 1 }

// shownTop is top, within the rows that have been read.
func (p *pager) shownTop() int { return max(0, min(p.top, len(p.rows)-p.screenful())) }

func (p *pager) scroll(rows int) { p.top = max(0, p.shownTop()+rows) }

func (p *pager) press(key string) (quit bool) {
	if p.message, p.step = "", 0; p.typed != "" && key != "" {
		p.typeSearch(key)
		return false
	}
	switch key {
	case "q", "Q", "\x03", "":
		return true
	case " ", "f", "\x06", "\x1b[6~":
		p.scroll(p.screenful())
	case "b", "\x02", "\x1b[5~":
		p.scroll(-p.screenful())
	case "d", "\x04":
		p.scroll(p.screenful() / 2)
	case "u", "\x15":
		p.scroll(-p.screenful() / 2)
	case "j", "\r", "\n", "\x1b[B", "\x1bOB":
		p.scroll(1)
	case "k", "\x1b[A", "\x1bOA":
		p.scroll(-1)
	case "g", "<", "\x1b[H", "\x1b[1~":
		p.top = 0
	case "G", ">", "\x1b[F", "\x1b[4~":
		p.top = math.MaxInt
	case "/":
		p.typed = key
	case "n":
		p.seek, p.step = min(p.top, len(p.rows))+1, 1
	case "N":
		p.seek, p.step = min(p.top, len(p.rows))-1, -1
	}
	return false
}

func (p *pager) typeSearch(key string) {
	switch key {
	case "\r", "\n":
		text := p.typed[1:]
		if !strings.ContainsFunc(text, unicode.IsUpper) {
			text = "(?i)" + text
		}
		var err error
		if p.pattern, err = regexp.Compile(text); err != nil {
			p.message = err.Error()
		}
		p.typed, p.seek, p.step = "", p.shownTop(), 1
	case "\x7f", "\b":
		_, size := utf8.DecodeLastRuneInString(p.typed)
		p.typed = p.typed[:len(p.typed)-size]
	case "\x03", "\x1b":
		p.typed = ""
	default:
		p.typed += strings.TrimSuffix(strings.TrimPrefix(key, pasteStart), pasteEnd)
	}
}

// search goes on through the rows that have been read.
func (p *pager) search() {
	if p.pattern == nil {
		p.step = 0
	}
	for ; p.step != 0 && 0 <= p.seek && p.seek < len(p.rows); p.seek += p.step {
		if p.pattern.MatchString(screen.Unstyled(p.rows[p.seek])) {
			p.top, p.step = p.seek, 0
		}
	}
	if p.step < 0 || p.step > 0 && p.incoming == nil {
		p.message, p.step = "Pattern not found", 0
	}
}

// picture draws the whole screen.
func (p *pager) picture() string {
	const reverse = "7"
	var picture strings.Builder
	picture.WriteString("\x1b[H")
	top, fit := p.shownTop(), screen.Wrapper{Width: p.width}
	for i := top; i < top+p.screenful(); i++ {
		row := "~"
		if i < len(p.rows) {
			row = p.rows[i]
		}
		if plain := screen.Unstyled(row); p.pattern != nil && p.pattern.MatchString(plain) {
			row = p.pattern.ReplaceAllStringFunc(plain, func(match string) string { return screen.Paint(reverse, match) })
		}
		picture.WriteString(eraseRight + fit.Rows(row)[0] + "\r\n")
	}
	status := fmt.Sprintf("lines %d-%d", top+1, min(top+p.screenful(), len(p.rows)))
	if p.incoming == nil && top+p.screenful() >= len(p.rows) {
		status += " (END)"
	}
	fit.Width--
	status = fit.Rows(screen.Inert(cmp.Or(p.typed, p.message, status+"   "+pagerHint)))[0]
	return picture.String() + eraseRight + screen.Paint(reverse, status)
}
