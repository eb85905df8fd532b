package mdx_test

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"lx/internal/base/linediff"
	"lx/internal/dev/oracle"
	"lx/mdx"
)

type sample struct{ name, text string }

func TestCommonMarkExamples(t *testing.T) {
	spec, err := os.ReadFile("../testdata/interop/node_modules/commonmark-spec/spec.txt")
	if err != nil {
		oracle.Missing(t, "commonmark-spec, which 'npm install' puts in testdata/interop,")
	}
	var samples []sample
	for i, example := range regexp.MustCompile("(?ms)^`{32} example\n(.*?)^\\.$").FindAllSubmatch(spec, -1) {
		samples = append(samples, sample{fmt.Sprint("example ", i+1), strings.ReplaceAll(string(example[1]), "→", "\t")})
	}
	checkMeaning(t, samples)
}

// TestCorpus takes 2,000 pages, evenly spread, from the folder that LX_CORPUS names.
func TestCorpus(t *testing.T) {
	root := os.Getenv("LX_CORPUS")
	if root == "" {
		t.Skip("set LX_CORPUS to a folder of Markdown")
	}
	var names []string
	err := filepath.WalkDir(root, func(name string, _ fs.DirEntry, err error) error {
		if filepath.Ext(name) == ".md" {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	samples := make([]sample, min(len(names), 2000))
	for i := range samples {
		name := names[i*len(names)/len(samples)]
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		samples[i] = sample{name, string(text)}
	}
	checkMeaning(t, samples)
}

// checkMeaning stores each sample as a new page and as an addition to one, and
// compares what a reader gets with what goldmark makes of the sample.
func checkMeaning(t *testing.T, samples []sample) {
	t.Helper()
	if len(samples) == 0 {
		t.Fatal("no samples")
	}
	for _, base := range []string{"", "# Title\n\nSome text.\n\n"} {
		counts := map[outcome]int{}
		for _, s := range samples {
			result, detail := store(t, base, base+s.text)
			counts[result]++
			if result == silent {
				t.Errorf("%s changes without a word: %s", s.name, detail)
			} else if detail != "" {
				t.Logf("%s is %s: %s", s.name, result, detail)
			}
		}
		t.Logf("of %d, after %q: %v", len(samples), base, counts)
		if counts[refused]*100 > 2*len(samples) {
			t.Errorf("%d of %d are refused", counts[refused], len(samples))
		}
	}
	checkScans(t, samples)
}

type outcome string

const (
	same     outcome = "the same"
	listed   outcome = "changed and listed"
	verbatim outcome = "kept verbatim as a formula, which goldmark does not know"
	chinese  outcome = "read by the dialect's rules for ** and ~ in Chinese"
	refused  outcome = "refused"
	silent   outcome = "changed silently"
)

func store(t *testing.T, base, text string) (outcome, string) {
	t.Helper()
	blocks, err := mdx.ParseLinkingImages([]byte(text))
	if err != nil {
		return refused, err.Error()
	}
	checkRoundTrip(t, blocks)
	saved, err := mdx.ParseLinkingImages([]byte("\uFEFF" + strings.ReplaceAll(strings.TrimSuffix(strings.ReplaceAll(text, "\r", ""), "\n"), "\n", "\r\n")))
	if !strings.HasSuffix(text, "\n\n") && (err != nil || !mdx.Equal(saved, blocks)) {
		t.Errorf("%.200q reads differently as Windows saves it", text)
	}
	differences := mdx.Differences([]byte(base), []byte(text))
	written, stored := viewOfMarkdown(withFrontMatterAsCode([]byte(text))), viewOfBlocks(blocks)
	join := func(tokens []string) []byte { return []byte(strings.Join(tokens, "\n") + "\n") }
	result, known, detail := same, outcome(""), ""
	for _, change := range linediff.Compare(t.Context(), join(written.tokens), join(stored.tokens), linediff.Options{}).Changes {
		// A difference accounts only for a change in its own block, or beside it.
		first, last := stored.linesAround(change.New.Start, change.New.End)
		was, is := part(written.tokens, change.Old.Start, change.Old.End), part(stored.tokens, change.New.Start, change.New.End)
		message := fmt.Sprintf("near line %d, %.200q is stored as %.200q", first, was, is)
		switch {
		case slices.ContainsFunc(differences, func(d mdx.Difference) bool { return first <= d.Line && d.Line <= last }):
			result = cmp.Or(known, listed)
		case isFormula(is, linesOf(text, first, last)):
			result, known, detail = verbatim, verbatim, message
		case differOnlyInChineseEmphasis(was, is, linesOf(text, first, last)):
			result, known, detail = chinese, chinese, message
		default:
			return silent, message
		}
	}
	if known != "" {
		return known, detail
	}
	// Goldmark can judge the text that comes back too, unless that has MDX's Markdown inside a tag.
	back := mdx.Render(blocks)
	isMDX := bytes.Contains(back, []byte("</details>\n")) || bytes.Contains(back, []byte("</table>\n"))
	if len(differences) == 0 && !isMDX && !slices.Equal(viewOfMarkdown(back).tokens, written.tokens) {
		return silent, fmt.Sprintf("it is stored well, but in the text that comes back goldmark finds %.300q", without(viewOfMarkdown(back).tokens, written.tokens))
	}
	return result, ""
}

func part[T any](tokens []T, start, end int) []T {
	return tokens[min(start, len(tokens)):min(end, len(tokens))]
}

func linesOf(text string, first, last int) string {
	return strings.Join(part(strings.Split(text, "\n"), max(first-1, 0), last), "\n")
}

func differOnlyInChineseEmphasis(a, b []string, lines string) bool {
	bare := func(words []string) string {
		return strings.NewReplacer("*", "", "~", "").Replace(strings.Join(words, " "))
	}
	return bare(a) == bare(b) && strings.ContainsFunc(lines, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

// isFormula reports whether words are as they were written, in lines that have a formula's delimiter.
func isFormula(words []string, lines string) bool {
	return regexp.MustCompile(`\$|\\[(\[]`).MatchString(lines) && len(words) > 0 &&
		!slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(lines, word) })
}

// linesAround returns the lines of the blocks from the token before start to the one at end.
func (v *view) linesAround(start, end int) (first, last int) {
	if start > 0 && len(v.lines) > 0 {
		first = v.lines[min(start, len(v.lines))-1]
	}
	if start < min(end, len(v.lines)) {
		first = min(first, slices.Min(part(v.lines, start, end)))
	}
	for _, line := range v.lines[min(end, len(v.lines)):] {
		if line > v.lines[end] {
			return first, line - 1
		}
	}
	return first, 1 << 30
}

// withFrontMatterAsCode spares goldmark, which would take the closing line for a heading's.
func withFrontMatterAsCode(text []byte) []byte {
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	if at := regexp.MustCompile(`(?s)\A---\r?\n(\w[^\n]*:.*?\n)---\r?\n`).FindSubmatchIndex(text); at != nil {
		return slices.Concat([]byte("~~~~~\n"), text[at[2]:at[3]], []byte("~~~~~\n"), text[at[1]:])
	}
	return text
}

func checkScans(t *testing.T, samples []sample) {
	t.Helper()
	var outlines, links int
	for _, s := range samples {
		want := viewOfMarkdown(withFrontMatterAsCode([]byte(s.text)))
		var headings, targets []string
		for _, h := range mdx.Outline([]byte(s.text)) {
			headings = append(headings, strings.Join(strings.Fields(fmt.Sprint(h.Level, " ", h.Text)), " "))
		}
		for _, l := range mdx.Links([]byte(s.text)) {
			if l.Target != "" {
				targets = append(targets, decoded(l.Target))
			}
		}
		if slices.Equal(headings, want.headings) {
			outlines++
		} else {
			t.Logf("%s has the headings %.200q, not %.200q", s.name, without(headings, want.headings), without(want.headings, headings))
		}
		if slices.Equal(targets, want.targets) {
			links++
		} else {
			t.Logf("%s has the links %.200q, not %.200q", s.name, without(targets, want.targets), without(want.targets, targets))
		}
	}
	t.Logf("of %d, the outline agrees on %d and the links on %d", len(samples), outlines, links)
	if min(outlines, links)*100 < 99*len(samples) {
		t.Error("that is less than 99%")
	}
}

func without(all, others []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(others, s) })
}
