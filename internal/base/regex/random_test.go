package regex

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"lx/internal/dev/oracle"
)

// randomPattern writes what Go's regexp, Perl and Extended all read alike.
func randomPattern(r *rand.Rand, depth int, lazy bool) string {
	var pattern strings.Builder
	for range 1 + r.IntN(4) {
		switch kind := r.IntN(12); {
		case kind == 0:
			pattern.WriteString(oracle.OneOf(r, "^", "$"))
			continue
		case kind == 1 && lazy:
			pattern.WriteString(oracle.OneOf(r, `\b`, `\B`))
			continue
		case kind < 4 && depth > 0:
			pattern.WriteString("(" + randomPattern(r, depth-1, lazy) + ")")
		default:
			pattern.WriteString(oracle.OneOf(r, "a", "b", "Q", "ab", "xyz", "网", "网关", "é", "-", ".", "[ab]", "[^a]", "[0-9]", "[é网Q]", " "))
		}
		if quantifier := oracle.OneOf(r, "", "", "", "", "*", "+", "?", "{2}", "{1,3}", "{2,}"); quantifier != "" {
			pattern.WriteString(quantifier)
			if lazy && r.IntN(4) == 0 {
				pattern.WriteString("?")
			}
		}
	}
	if r.IntN(3) == 0 {
		return pattern.String() + "|" + randomPattern(r, depth, lazy)
	}
	return pattern.String()
}

func randomText(r *rand.Rand) []byte {
	var text []byte
	for range r.IntN(1 << r.IntN(8)) {
		text = append(text, oracle.OneOf(r, "a", "a", "b", "A", "q", "Q", "xyz", "网", "关", "é", "É", "-", "7", " ", "\n")...)
	}
	return text
}

func admits(all []Requirement, text []byte) bool {
	lower := func(text []byte) []byte {
		return bytes.Map(func(r rune) rune {
			if 'A' <= r && r <= 'Z' {
				return r | 0x20
			}
			return r
		}, text)
	}
	lacks := func(literal string) bool { return !bytes.Contains(lower(text), lower([]byte(literal))) }
	for _, either := range all {
		if !slices.ContainsFunc(either, func(l Literals) bool { return !slices.ContainsFunc(l, lacks) }) {
			return false
		}
	}
	return true
}

// compareWithGo checks one seeded pattern on several texts.
func compareWithGo(t *testing.T, seed uint64) {
	r := rand.New(rand.NewPCG(seed, 0))
	options := Options{Syntax: []Syntax{Perl, Extended}[r.IntN(2)], IgnoreCase: r.IntN(4) == 0, DotAll: true}
	pattern := randomPattern(r, 2, options.Syntax == Perl)
	theirs := regexp.MustCompile(map[bool]string{false: "(?s)", true: "(?si)"}[options.IgnoreCase] + pattern)
	if options.Syntax == Extended {
		theirs.Longest()
	}
	ours, err := Compile(pattern, options)
	if err != nil {
		t.Fatal(pattern, err)
	}
	options.Lines = true
	byLine, _ := Compile(pattern, options)
	for range 8 {
		text := randomText(r)
		want := theirs.FindSubmatchIndex(text)
		got, _ := ours.Submatch(text, 0)
		if want != nil && got != nil && ours.emptyLoops {
			got, want = got[:2], want[:2] // Engines disagree on groups that repeat emptily.
		}
		if matched, _ := ours.Match(text); !slices.Equal(got, want) || matched != (want != nil) {
			t.Fatalf("%q %+v on %q: got %v and %v, want %v", pattern, options, text, got, matched, want)
		}
		if want != nil && !admits(ours.Requirements(), text) {
			t.Fatalf("%q: query %v rules out %q", pattern, ours.Requirements(), text)
		}
		compareEngines(t, pattern, ours, text, len(string([]rune(string(text))[:r.IntN(bytes.Count(text, nil))])))
		compareLines(t, byLine, theirs, text)
	}
}

// compareEngines checks a search from the middle against the backtracker alone.
func compareEngines(t *testing.T, pattern string, re *Regexp, text []byte, from int) {
	start, end, _ := re.Find(text, from)
	found := re.shortcuts
	re.shortcuts = shortcuts{starts: allBytes()}
	want, _ := new(backtracker).search(re.program, text, from)
	re.shortcuts = found
	if want = append(slices.Clone(want), -1, -1); start != want[0] || end != want[1] {
		t.Fatalf("%q on %q from %d: got %d, %d, want %v", pattern, text, from, start, end, want[:2])
	}
	if s := re.required; s != nil && s.find(text, from) != s.findPortably(text, from) {
		t.Fatalf("%q on %q from %d: the scans disagree", pattern, text, from)
	}
}

func compareLines(t *testing.T, ours *Regexp, theirs *regexp.Regexp, text []byte) {
	var got, want []string
	for line := range bytes.Lines(text) {
		if line = bytes.TrimSuffix(line, []byte("\n")); theirs.Match(line) {
			want = append(want, string(line))
		}
	}
	for start, end, _ := ours.FindLine(text, 0); start >= 0; start, end, _ = ours.FindLine(text, end+1) {
		got = append(got, string(text[start:end]))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%q on %q: got lines %q, want %q", theirs, text, got, want)
	}
}

func TestAgreesWithGo(t *testing.T) {
	for seed := range uint64(4000) {
		compareWithGo(t, seed)
	}
}

func FuzzAgreesWithGo(f *testing.F) {
	f.Add(uint64(0))
	f.Fuzz(compareWithGo)
}

func FuzzAnyPatternIsSafe(f *testing.F) {
	f.Add(`(?i)(a|\p{Han}[^b-d[:alpha:]]){1,2}\1(?<=\x{41})\K\Q.\E`, "a网a\xff", uint8(Perl))
	f.Add(`\(^[[.a.]-z]\{1,\}\)*\|\<\xe7\1$`, "ab\n", uint8(Basic)|0x20)
	f.Fuzz(func(t *testing.T, pattern, text string, bits uint8) {
		re, err := Compile(pattern, Options{
			Syntax: Syntax(bits&7) % (Rust + 1), IgnoreCase: bits&8 != 0, Lenient: bits&0x10 != 0,
			Escapes: bits&0x20 != 0, Lines: bits&0x40 != 0, Bytes: bits&0x80 != 0,
		})
		if err != nil || len(re.code) > 1000 {
			return
		}
		groups, err := re.SubmatchString(text, 0)
		if err != nil {
			return
		}
		if matched, _ := re.MatchString(text); !re.options.Lines && matched != (groups != nil) {
			t.Fatalf("Match says %v, Submatch %v", matched, groups)
		}
		if groups != nil && (groups[0] < 0 || groups[0] > groups[1] || groups[1] > len(text)) {
			t.Fatalf("bad bounds %v", groups)
		}
	})
}

// A text that visits more states than the cache holds must still be read rightly.
func TestFullCacheIsRebuilt(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	text := make([]byte, 300_000)
	for i := range text {
		text[i] = "ae"[r.IntN(2)]
	}
	re, _ := Compile(`a[ae]{24}$`, Options{Syntax: Extended})
	text[len(text)-25] = 'a'
	if matched, _ := re.Match(text); !matched || len(re.dfa.keys) > len(text)/2 {
		t.Errorf("matched %v with %d states", matched, len(re.dfa.keys))
	}
}

func TestManyWords(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	chinese := func(length int) (text string) {
		for range length {
			text += string(rune(0x4E00 + 7*r.IntN(200)))
		}
		return text
	}
	words := make([]string, 2000)
	for i := range words {
		words[i] = chinese(2+r.IntN(2)) + oracle.OneOf(r, "", "", "x")
	}
	ours, err := CompileAny(words, Options{Syntax: Rust})
	if err != nil || !ours.options.Bytes {
		t.Fatal("not spelled in bytes", err)
	}
	theirs := regexp.MustCompile(strings.Join(words, "|"))
	for range 200 {
		text := chinese(30) + "x"
		if got, _ := ours.SubmatchString(text, 0); !slices.Equal(got, theirs.FindStringIndex(text)) {
			t.Fatalf("%q: got %v", text, got)
		}
	}
}

func TestLookBehindSeesTextBeforeTheStart(t *testing.T) {
	re, _ := Compile(`(?<=key=)\w`, Options{Syntax: Perl})
	if start, _, _ := re.FindString("key=v", 4); start != 4 {
		t.Errorf("got %d", start)
	}
}
