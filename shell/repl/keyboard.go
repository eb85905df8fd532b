package repl

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// keyboard shares the terminal's input between the prompt, the running command
// and the pager. A read of a terminal cannot be cancelled, so it is made here,
// and what it brings goes to whoever holds the newest claim by then.
type keyboard struct {
	source io.Reader

	mu      sync.Mutex
	changed sync.Cond
	claims  []*claim
	unread  []byte
	// reading says that a read of the source is under way.
	reading bool
	// ended is Ctrl-D, which ends one read. unplugged ends them all.
	ended, unplugged bool
}

func newKeyboard(source io.Reader) *keyboard {
	k := &keyboard{source: source}
	k.changed.L = &k.mu
	return k
}

func (k *keyboard) change(do func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	do()
	k.changed.Broadcast()
}

func (k *keyboard) unplug() { k.change(func() { k.unplugged = true }) }

// hasTextWaiting reports whether the next key is here already, and is a plain character.
func (k *keyboard) hasTextWaiting() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	r, _ := utf8.DecodeRune(k.unread)
	return r != utf8.RuneError && unicode.IsGraphic(r)
}

func (k *keyboard) fill() {
	buffer := make([]byte, 4096)
	n, err := k.source.Read(buffer)
	typed := bytes.ReplaceAll(buffer[:n], []byte("\r\n"), []byte("\r")) // Windows ends a line with both.
	k.change(func() {
		k.unread, k.reading = append(k.unread, typed...), false
		k.ended = errors.Is(err, io.EOF)
		k.unplugged = k.unplugged || err != nil && !k.ended
	})
}

// claim is the right to read the keyboard. Older claims wait until it is closed.
type claim struct{ *keyboard }

func (k *keyboard) claim() *claim {
	c := &claim{k}
	k.change(func() { k.claims, k.ended = append(k.claims, c), false })
	return c
}

// Close ends the claim, and any read that waits on it.
func (c *claim) Close() error {
	c.change(func() { c.claims = slices.DeleteFunc(c.claims, func(other *claim) bool { return other == c }) })
	return nil
}

// take waits for input, and returns as much of it as measure says: 0 is to wait for more.
func (c *claim) take(measure func(unread []byte) int) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for ; !c.unplugged && slices.Contains(c.claims, c); c.changed.Wait() {
		if c.claims[len(c.claims)-1] != c {
			continue
		}
		if length := measure(c.unread); length > 0 {
			taken := string(c.unread[:length])
			c.unread = c.unread[length:]
			return taken, nil
		}
		if c.ended {
			c.ended = false
			break
		}
		if !c.reading {
			c.reading = true
			go c.fill()
		}
	}
	return "", io.EOF
}

// Read returns a line at most, so that a command leaves what is typed ahead to the prompt.
// What was typed while the prompt was up still has its raw Enter and Ctrl-D.
func (c *claim) Read(p []byte) (int, error) {
	const ctrlD = "\x04"
	text, err := c.take(func(unread []byte) int {
		unread = unread[:min(len(unread), len(p))]
		if end := bytes.IndexAny(unread, "\r\n"+ctrlD); end >= 0 {
			return end + 1
		}
		return len(unread)
	})
	if text == ctrlD {
		return 0, io.EOF
	}
	return copy(p, strings.Replace(strings.TrimSuffix(text, ctrlD), "\r", "\n", 1)), err
}

// line reads a line that the terminal itself edits, and drops its newline.
func (c *claim) line() (string, error) {
	text, err := c.take(func(unread []byte) int { return bytes.IndexAny(unread, "\r\n") + 1 })
	return strings.TrimRight(text, "\r\n"), err
}

// key reads one character, one escape sequence or one whole paste.
func (c *claim) key() (string, error) { return c.take(keyLength) }

// The marks that a terminal puts around pasted text.
const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

func keyLength(unread []byte) int {
	switch {
	case !utf8.FullRune(unread) || string(unread) == "\x1b":
		return 0
	case bytes.HasPrefix(unread, []byte(pasteStart)):
		if end := bytes.Index(unread, []byte(pasteEnd)); end >= 0 {
			return end + len(pasteEnd)
		}
		return 0
	case bytes.HasPrefix(unread, []byte("\x1b[")), bytes.HasPrefix(unread, []byte("\x1bO")):
		if end := bytes.IndexFunc(unread[2:], func(r rune) bool { return r < ' ' || r > '?' }); end >= 0 {
			return end + 3
		}
		return 0
	case unread[0] == 0x1b && strings.IndexByte("bfd\x7f", unread[1]) >= 0:
		return 2
	}
	_, size := utf8.DecodeRune(unread)
	return size
}
