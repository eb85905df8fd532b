package ask

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"lx/internal/app/output"
	"lx/internal/app/session"
	"lx/internal/base/plural"
	"lx/internal/base/screen"
	"lx/shell"
)

const (
	// maxRemark is the longest text that is taken for a remark before a command, and so kept out of a pipe or file.
	maxRemark = 200
	// The most lines that are shown of a command, and of its errors.
	commandLines, errorLines = 8, 2
)

// Printer shows events to a person: the answer and the diff on Stdout, and the steps on Stderr.
// Nothing that the model or a page says can drive a terminal, or set a colour.
type Printer struct {
	Stdout, Stderr io.Writer
	Terminal       shell.Terminal

	// held is the start of a reply that is not yet shown, and shown says that the reply has gone to Stdout.
	held           string
	shown, midLine bool
	err            error
}

// Print shows an event. The error is the first from Stdout.
func (p *Printer) Print(event Event) error {
	switch e := event.(type) {
	case Text:
		if p.held += e.Text; p.shown || p.Terminal.Stdout || len(p.held) > maxRemark {
			p.release()
		}
	case Step:
		p.endRemark()
		p.aside("$ " + strings.Join(firstLines(e.Command, commandLines), "\n> "))
	case Output:
		p.aside("  " + summary(e))
	case Retry:
		again := "trying again"
		if p.held = ""; p.shown {
			p.endReply()
			p.write("[this reply is incomplete, and starts again]\n")
		}
		if e.Seconds > 0 {
			again += fmt.Sprintf(" in %gs", e.Seconds)
		}
		p.say("note: " + e.Message + "; " + again)
	case Answer:
		p.endReply()
		p.printFailed(e.Citations)
		if e.Unread {
			p.say("note: the model has run no command, so this answer does not come from your pages")
		}
	case Diff:
		p.endRemark()
		p.printDiff(e)
	case End:
		if e.Status == session.StatusInterrupted && p.Terminal.Stderr && !p.midLine {
			fmt.Fprintln(p.Stderr) // The terminal has echoed ^C.
		}
		if p.endRemark(); e.Message != "" {
			p.say(e.Message)
		}
	}
	return p.err
}

func (p *Printer) write(text string) {
	if p.Terminal.Stdout {
		text = output.Text(text)
	}
	p.writeRaw(text)
}

func (p *Printer) writeRaw(text string) {
	if text != "" && p.err == nil {
		_, p.err = io.WriteString(p.Stdout, text)
		p.midLine = !strings.HasSuffix(text, "\n")
	}
}

// release shows what is held, but for a carriage return whose newline may be yet to come.
func (p *Printer) release() {
	if !p.shown {
		p.held = strings.TrimLeft(p.held, "\r\n")
	}
	text := strings.TrimSuffix(p.held, "\r")
	p.write(text)
	p.held, p.shown = p.held[len(text):], p.shown || text != ""
}

func (p *Printer) endReply() {
	if p.release(); p.midLine {
		p.write("\n")
	}
	p.held, p.shown = "", false
}

// endRemark ends a reply that has proved not to be the answer.
func (p *Printer) endRemark() {
	if !p.shown {
		if remark := strings.TrimSpace(p.held); remark != "" {
			p.aside(remark)
		}
		p.held = ""
	}
	p.endReply()
}

func (p *Printer) aside(text string) {
	if text = output.Text(text); p.Terminal.Color && p.Terminal.Stderr {
		text = screen.Paint("2", text)
	}
	fmt.Fprintln(p.Stderr, text)
}

func (p *Printer) say(message string) { fmt.Fprintln(p.Stderr, "lx:", output.Text(message)) }

func firstLines(text string, most int) []string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if len(lines) > most {
		lines = append(lines[:most], "… and "+plural.Count(len(lines)-most, "more line", "more lines"))
	}
	for i, line := range lines {
		if short := fmt.Sprintf("%.300s", line); short != line {
			lines[i] = short + "…"
		}
	}
	return lines
}

func summary(e Output) string {
	text := "no output"
	if e.Stdout != "" {
		text = plural.Count(strings.Count(strings.TrimSuffix(e.Stdout, "\n"), "\n")+1, "line", "lines")
	}
	if e.Truncated {
		text += ", cut"
	}
	if e.Status != 0 {
		text += fmt.Sprintf(", exit status %d", e.Status)
		if e.Stderr != "" {
			text += "\n  " + strings.Join(firstLines(e.Stderr, errorLines), "\n  ")
		}
	}
	return text
}

// printFailed puts the marks below the answer, which has gone out before they could be known.
func (p *Printer) printFailed(citations []Citation) {
	var marks []string
	for _, c := range citations {
		if mark := fmt.Sprintf("[unverified: %s: %s]", output.Line(c.Text), c.Problem); !c.Verified && !slices.Contains(marks, mark) {
			marks = append(marks, mark)
		}
	}
	if len(marks) == 0 {
		return
	}
	text := strings.Join(marks, "\n")
	if p.Terminal.Color {
		text = screen.Paint("33", text)
	}
	p.writeRaw("\n" + text + "\n")
}

func (p *Printer) printDiff(e Diff) {
	if len(e.Refused) > 0 {
		p.say("note: the model was kept from undoing a change made by hand in " + output.Line(someNames(e.Refused)) + "; if you want that, do it yourself")
	}
	if len(e.Files) == 0 {
		p.say("note: the model has changed nothing")
		return
	}
	p.write("\n" + e.Text)
	for _, name := range e.Undone {
		p.say("warning: the model has undone what you changed by hand in " + output.Line(name))
	}
	p.say("note: the model has drafted changes to " + plural.Count(len(e.Files), "file", "files") + ", and pushed nothing; see 'git status'")
}
