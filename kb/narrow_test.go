package kb_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"lx/kb/lexiang/emulator"
)

// library is a tree of short and long pages, in which each word is rare.
type library struct {
	*world
	random         *rand.Rand
	folders, pages []string
}

var rareWords = strings.Fields("deadlock Livelock STARVATION 悲观事务 超时 时间 queue Straße KELVIN 2024-01-02 xy")

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func (l *library) word() string { return pick(l.random, rareWords) }

func (l *library) text() string {
	var text strings.Builder
	for range pick(l.random, []int{1, 1, 3, 120}) {
		if text.WriteString(strings.Repeat("filler ", l.random.IntN(60)) + "end"); l.random.IntN(25) == 0 {
			text.WriteString(" " + l.word() + pick(l.random, []string{"", " " + l.word(), "\n\n" + l.word()}))
		}
		text.WriteString("\n\n")
	}
	return text.String()
}

func newLibrary(t *testing.T, seed uint64) *library {
	l := &library{world: newWorld(t, emulator.Options{}), random: rand.New(rand.NewPCG(seed, 3))}
	l.folders = []string{l.root}
	for n := range 20 {
		l.folders = append(l.folders, l.AddFolder(pick(l.random, l.folders), fmt.Sprint("d", n)))
	}
	for n := range 50 {
		l.pages = append(l.pages, l.AddPage(pick(l.random, l.folders), fmt.Sprint("p", n), l.text()))
	}
	long := strings.Repeat("filler\n", 2000)
	for n, text := range []string{"\uFEFF" + long + "queue\n", "\x00" + long + "queue\n", long + "\uFEFFqueue\r\n" + long + "deadlock"} {
		l.AddFile(pick(l.random, l.folders), fmt.Sprint("f", n, ".txt"), []byte(text))
	}
	l.wait(time.Hour)
	l.run("grep -rc x .")
	return l
}

// change does one of the things that the index does not know of.
func (l *library) change(round int) {
	const somewhere = `page=$(find . -name '*.mdx' | sed -n %dp); dir=$(find . -type d | sed -n %dp); `
	at := fmt.Sprintf(somewhere, 1+l.random.IntN(len(l.pages)), 1+l.random.IntN(len(l.folders)))
	switch l.random.IntN(12) {
	case 0:
		l.SetPage(pick(l.random, l.pages), l.word())
	case 1:
		l.AddPage(pick(l.random, l.folders), fmt.Sprint("new", round), l.word())
	case 2:
		l.Move(pick(l.random, l.pages), pick(l.random, l.folders))
		l.wait(10 * time.Minute)
	case 3:
		l.run(at + "echo " + l.word() + ` >> "$page"`)
	case 4:
		l.run(at + fmt.Sprintf(`mkdir -p "$dir/made"; mv "$page" "$dir/made/m%d.mdx"`, round))
	}
	l.wait(time.Duration(31+l.random.IntN(100)) * time.Second)
}

// Naming every file cannot use the index, so the two must agree.
func TestTheIndexChangesNoAnswer(t *testing.T) {
	t.Parallel()
	l := newLibrary(t, 3)
	for round := range 250 {
		l.change(round)
		pattern := pick(l.random, []string{
			l.word(), l.word(), l.word() + "|" + l.word(), l.word() + ".*" + l.word(), strings.ToUpper(l.word()), `[0-9]{4}-01`, l.word() + `\s+` + l.word(), "^.?queue",
		})
		search := pick(l.random, []string{
			"grep -rE", "grep -rnE", "grep -rnibE", "grep -rlE", "grep -rcE", "grep -rLE", "grep -rnobwE", "grep -rvcE", "grep -rnC2 -E", "grep -rnC0 -E", "grep -rnm1 -E", "grep -rzcE", "grep -rzlE",
			"rg -nb", "rg -c", "rg --count-matches", "rg -nU", "rg -nA1", "rg --vimgrep", "rg --files-without-match", "rg -c --include-zero", "rg -n --stop-on-nonmatch",
		})
		if strings.HasPrefix(search, "rg") {
			search += " --binary"
		}
		got := l.run(fmt.Sprintf("%s '%s' .", search, pattern))
		if want := l.run(fmt.Sprintf("%s '%s' $(find . -type f ! -name '*.txt.txt')", search, pattern)); got != want {
			t.Fatalf("round %d: %s '%s'\ngot  %.2000q\nwant %.2000q", round, search, pattern, got, want)
		}
	}
}
