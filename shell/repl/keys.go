package repl

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chzyer/readline"
)

// Stand-ins for keys that readline lacks, or that it gets wrong by knowing only English
// words, or by taking a combining mark for a character. It inserts them as text, and replace then acts on them.
const (
	keyPaste rune = unicode.MaxRune - iota
	keyNewline
	keyLeft
	keyRight
	keyBackspace
	keyDelete
	keyTranspose
	keyCutWordLeft
	keyCutWordRight
	keyWordLeft
	keyWordRight
	keyRubWord
	keyYank

	firstStandIn = keyYank
)

// translate spells a key as readline knows it, and returns "" for one that it would misread.
func translate(key string) string {
	switch key {
	case "\x1b[1;5D", "\x1b[1;3D":
		return "\x1bb"
	case "\x1b[1;5C", "\x1b[1;3C":
		return "\x1bf"
	case "\x1b[1~", "\x1b[7~":
		return "\x01"
	case "\x1b[4~", "\x1b[8~":
		return "\x05"
	case "\x1b[3~":
		return string(keyDelete)
	}
	const bound = "\x01\x02\x03\x04\x05\x06\a\b\t\n\v\f\r\x0e\x10\x12\x13\x14\x15\x17\x19\x7f"
	r, _ := utf8.DecodeRuneInString(key)
	if r >= firstStandIn || len(key) == 1 && unicode.IsControl(r) && !strings.Contains(bound, key) {
		return ""
	}
	return key
}

// pressed sees a key before readline does, and says what it means.
func (e *lineEditor) pressed(key rune) (rune, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	meaning := e.meaning
	if e.searching {
		meaning = e.meaningInSearch
	}
	meant := meaning(key)
	switch key {
	case readline.CharEnter, readline.CharCtrlJ, readline.CharInterrupt, readline.CharDelete:
		if meant != key {
			e.readline.Terminal.KickRead() // It stops reading at these keys.
		}
	}
	return meant, true
}

func (e *lineEditor) meaning(key rune) rune {
	switch key {
	case readline.CharEnter, readline.CharCtrlJ:
		if e.display.config.incomplete(string(e.line)) {
			return keyNewline
		}
	case readline.CharBackward:
		return keyLeft
	case readline.CharForward:
		return keyRight
	case readline.CharBackspace, readline.CharCtrlH:
		return keyBackspace
	case readline.CharDelete:
		if len(e.line) > 0 {
			return keyDelete
		}
	case readline.CharTranspose:
		return keyTranspose
	case readline.MetaBackspace:
		return keyCutWordLeft
	case readline.MetaDelete:
		return keyCutWordRight
	case readline.MetaBackward:
		return keyWordLeft
	case readline.MetaForward:
		return keyWordRight
	case readline.CharCtrlW:
		return keyRubWord
	case readline.CharCtrlU, readline.CharKill:
		e.rubbed = ""
	case readline.CharCtrlY:
		if e.rubbed != "" {
			return keyYank
		}
	}
	return key
}

// meaningInSearch makes some keys do no more than end the search.
func (e *lineEditor) meaningInSearch(key rune) rune {
	switch key {
	case readline.CharInterrupt:
		return readline.CharBell
	case keyPaste:
		e.pastes = e.pastes[1:]
		return readline.CharLineEnd
	case readline.CharDelete, readline.CharTab, keyDelete:
		return readline.CharLineEnd
	}
	return key
}

// replace acts on a key that readline has only inserted, given the text on each side of the cursor.
func (e *lineEditor) replace(key rune, before, after string) (newBefore, newAfter string) {
	switch key {
	case keyPaste:
		before, e.pastes = before+e.pastes[0], e.pastes[1:]
	case keyNewline:
		before, after = before+after+"\n", ""
	case keyLeft:
		rest, character := cutLastCharacter(before)
		before, after = rest, character+after
	case keyRight:
		character, rest := cutFirstCharacter(after)
		before, after = before+character, rest
	case keyBackspace:
		before, _ = cutLastCharacter(before)
	case keyDelete:
		_, after = cutFirstCharacter(after)
	case keyTranspose:
		before, after = transpose(before, after)
	case keyWordLeft:
		rest, word := cutLastWord(before)
		before, after = rest, word+after
	case keyWordRight:
		word, rest := cutFirstWord(after)
		before, after = before+word, rest
	case keyCutWordLeft:
		before, e.rubbed = cutLastWord(before)
	case keyCutWordRight:
		e.rubbed, after = cutFirstWord(after)
	case keyRubWord:
		kept := before[:strings.LastIndexAny(strings.TrimRight(before, " \t\n"), " \t\n")+1]
		before, e.rubbed = kept, before[len(kept):]
	case keyYank:
		before += e.rubbed
	case readline.CharTab:
		before = e.tab(before)
	}
	return before, after
}

// tab completes a word, or else lists the choices, or indents a line of a script.
func (e *lineEditor) tab(before string) string {
	if strings.HasSuffix(strings.TrimRight(before, " \t"), "\n") {
		return before + "\t"
	}
	found := e.complete(before)
	if found.before == before && len(found.choices) > 0 {
		e.painter.leave(e.prompt, e.line)
		e.painter.list(found.choices)
	} else if found.before == before {
		e.painter.write(bell)
	}
	return found.before
}
