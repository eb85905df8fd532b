package repl

import (
	"slices"
	"strings"

	"lx/commands/command"
	"lx/internal/base/quoting"
)

// typing is a reading of an unfinished command line. The real parser has no
// tree for one, and completion needs only the last word and its command.
type typing struct {
	// words are the earlier words of the same command, unquoted.
	words []string
	// word is the last one, unquoted, and start is where it begins in the line.
	word  string
	start int
	// quote is the quotation mark that is open, or 0.
	quote rune
	// isTarget says that the word follows < or >.
	isTarget bool
}

func readTyping(line string) (t typing) {
	var outer []typing // what each open parenthesis interrupted
	escaped := false
	for i, r := range line {
		switch {
		case escaped:
			if escaped = false; t.quote == '"' && !strings.ContainsRune("\"\\$`\n", r) {
				t.word += `\`
			}
			t.word += strings.Trim(string(r), "\n")
		case r == '\\' && t.quote != '\'':
			escaped = true
		case r == t.quote:
			t.quote = 0
		case r == '(' && (t.quote == 0 || t.quote == '"' && line[i-1] == '$'):
			outer, t = append(outer, t), typing{start: i + 1}
		case t.quote != 0:
			t.word += string(r)
		case r == '\'' || r == '"':
			t.quote = r
		case r == ')' && len(outer) > 0:
			t, outer = outer[len(outer)-1], outer[:len(outer)-1]
		case strings.ContainsRune("|&;)`\n", r):
			t = typing{start: i + 1}
		case strings.ContainsRune(" \t<>", r):
			t.endWord(i)
			t.isTarget = t.isTarget || r == '<' || r == '>'
		default:
			t.word += string(r)
		}
	}
	return t
}

func (t *typing) endWord(at int) {
	if at > t.start && !t.isTarget {
		t.words = append(t.words, t.word)
	}
	t.isTarget = t.isTarget && at == t.start
	t.word, t.start = "", at+1
}

// commandName is the command that the word is an argument of, or "" if the word names one.
func (t typing) commandName() string {
	leadIns := strings.Fields("! { if then elif else while until do time command builtin exec env xargs help type which")
	for _, word := range t.words {
		if !slices.Contains(leadIns, word) && !strings.Contains(word, "=") {
			return word
		}
	}
	return ""
}

// spell writes text as a word that the shell reads back, in the given quotes if
// any. Those stay open unless the word is finished.
func spell(text string, quote rune, finished bool) string {
	if !quoting.Printable(text) {
		return command.Quote(text)
	}
	if rest, ok := strings.CutPrefix(text, "~/"); ok && quote == 0 {
		return "~/" + spell(rest, quote, finished)
	}
	word, special := "", " !\"#$&'()*;<>?[\\]^`{|}~"
	switch quote {
	case '\'':
		word, text = "'"+strings.ReplaceAll(text, "'", `'\''`), ""
	case '"':
		word, special = `"`, "\"\\$`"
	}
	for _, r := range text {
		if strings.ContainsRune(special, r) {
			word += `\`
		}
		word += string(r)
	}
	if finished && quote != 0 {
		word += string(quote)
	}
	return word
}
