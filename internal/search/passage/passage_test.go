package passage

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func randomPage(random *rand.Rand) (text []byte) {
	pieces := []string{
		"# One\n", "## *Two* &amp; `more`\n", "### 三\n", "Four\n----\n", "> ## Five\n", "<h2>Six</h2> beside\n", "\n", "\n", "```\n", "---\n",
		"A [link](x.md) in a sentence. ", strings.Repeat("word ", 150), strings.Repeat("词语。", 200), "#\n",
	}
	for range random.IntN(25) {
		text = append(text, pieces[random.IntN(len(pieces))]...)
	}
	return Clean(text)
}

func TestPassagesCoverThePageAndItsOutlineHasThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		text := randomPage(random)
		all, end := Split("p.md", text), 0
		outline := NewOutline(text, all)
		for place, want := range append(all, Passage{Start: len(text), End: len(text)}) {
			if want.Start < end || len(bytes.TrimSpace(text[end:want.Start])) > 0 {
				t.Fatalf("%q: passage %d is %+v, after %d", text, place, want, end)
			}
			end = want.End
			got, ok := outline.Passage(text, place)
			if ok != (place < len(all)) || ok && (got.Start != want.Start || got.Body != want.Body || got.End != want.End || !slices.Equal(got.Trail, want.Trail)) {
				t.Fatalf("%q: passage %d is %+v, and in the outline %+v", text, place, want, got)
			}
		}
	}
}

func TestChunksAreShortAndLoseNoWord(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		text, found := randomPage(random), 0
		for _, c := range Chunks("p.txt", text) {
			if len(c.Text) > chunkSize+maxLabel+2 || !utf8.ValidString(c.Text) {
				t.Fatalf("a chunk is %q", c.Text)
			}
			found += strings.Count(c.Text, "word") + strings.Count(c.Text, "词")
		}
		if want := bytes.Count(text, []byte("word")) + bytes.Count(text, []byte("词")); found != want {
			t.Fatalf("%q: %d of %d words", text, found, want)
		}
	}
}
