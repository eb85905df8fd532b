package repl

import (
	"fmt"
	"os"
	"strings"
	"unicode"

	"lx/internal/base/screen"
)

// continuation is the prompt of a command's later lines.
const continuation = "> "

// frame is a prompt and a command, laid out in the rows of a terminal.
type frame struct {
	width int
	// rows each end with what takes the cursor to the next, if the terminal does not do that itself.
	rows   []string
	column int

	cursorRow, cursorColumn int
}

func layOut(prompt string, line []rune, cursor, width int) frame {
	f := frame{width: width, rows: []string{""}}
	f.add(screen.Unstyled(prompt))
	if len(f.rows) == 1 { // A prompt that wraps goes without its colours.
		f.rows[0] = prompt
	}
	for i, r := range line {
		if i == cursor {
			f.markCursor(screen.RuneWidth(r))
		}
		switch {
		case r == '\n':
			f.endRow("\r\n")
			f.add(continuation)
		case r == '\t':
			f.add("    ")
		case unicode.IsControl(r):
			f.add(screen.Inert(string(r)))
		default:
			f.add(string(r))
		}
	}
	if f.column == f.width {
		f.endRow(" \r") // A terminal wraps only when there is one more character.
	}
	if cursor >= len(line) {
		f.markCursor(1)
	}
	return f
}

func (f *frame) endRow(ending string) {
	f.rows[len(f.rows)-1] += ending
	f.rows, f.column = append(f.rows, ""), 0
}

func (f *frame) add(text string) {
	for _, r := range text {
		if f.column+screen.RuneWidth(r) > f.width {
			f.endRow("")
		}
		f.rows[len(f.rows)-1] += string(r)
		f.column += screen.RuneWidth(r)
	}
}

// markCursor puts the cursor where a character of that width would go next.
func (f *frame) markCursor(width int) {
	if f.cursorRow, f.cursorColumn = len(f.rows)-1, f.column; f.column+max(width, 1) > f.width {
		f.cursorRow, f.cursorColumn = len(f.rows), 0
	}
}

// cropped keeps the rows around the cursor, since those that scroll off cannot be drawn again.
func (f frame) cropped(height int) frame {
	if len(f.rows) > height {
		top := min(max(0, f.cursorRow-height/2), len(f.rows)-height)
		f.rows, f.cursorRow = f.rows[top:top+height], f.cursorRow-top
		f.rows[height-1] = strings.TrimSuffix(strings.TrimSuffix(f.rows[height-1], "\r\n"), " \r")
	}
	return f
}

// painter draws the command that is being edited, on a terminal in raw mode.
type painter struct {
	out *os.File
	// row is how far the cursor is below the top of what is drawn.
	row int
	// drawn is what is on the screen, if the cursor is at its end.
	drawn string
}

func (p *painter) write(text string) { fmt.Fprint(p.out, text) }

func move(count int, direction byte) string {
	if count <= 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%d%c", count, direction)
}

func (p *painter) draw(prompt string, line []rune, cursor int) {
	width, height := sizeOf(p.out)
	p.show(layOut(prompt, line, cursor, width).cropped(height), cursor >= len(line))
}

func (p *painter) show(f frame, atEnd bool) {
	text := strings.Join(f.rows, "")
	update, appends := strings.CutPrefix(text, p.drawn)
	if !appends || p.drawn == "" {
		update = move(p.row, 'A') + "\r" + eraseDown + text
	}
	if p.drawn, p.row = text, f.cursorRow; !atEnd {
		p.drawn = ""
		update += move(len(f.rows)-1-f.cursorRow, 'A') + "\r" + move(f.cursorColumn, 'C')
	}
	p.write(update)
}

// leave draws the whole command, and moves below it.
func (p *painter) leave(prompt string, line []rune) {
	width, _ := sizeOf(p.out)
	p.show(layOut(prompt, line, len(line), width), true)
	p.write("\r\n")
	p.row, p.drawn = 0, ""
}

func (p *painter) clear() {
	p.write(clearScreen)
	p.row, p.drawn = 0, ""
}

// list prints choices in columns, as many as fit on the screen.
func (p *painter) list(choices []string) {
	const gap = 2
	width, height := sizeOf(p.out)
	widest := 0
	for i, choice := range choices {
		choices[i] = screen.Inert(choice)
		widest = max(widest, screen.Width(choices[i])+gap)
	}
	columns := max(1, width/widest)
	shown := choices[:min(len(choices), columns*max(1, height-3))]
	rows := make([]string, (len(shown)+columns-1)/columns)
	for i, choice := range shown {
		rows[i%len(rows)] += choice
		if i+len(rows) < len(shown) {
			rows[i%len(rows)] += strings.Repeat(" ", widest-screen.Width(choice))
		}
	}
	if hidden := len(choices) - len(shown); hidden > 0 {
		rows = append(rows, fmt.Sprintf("(and %d more)", hidden))
	}
	p.write(strings.Join(rows, "\r\n") + "\r\n")
}
