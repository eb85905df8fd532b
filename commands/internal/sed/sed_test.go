package sed

import (
	"context"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"lx/commands/command"
	"lx/internal/dev/oracle"
)

const sample = "one two\nthree\n\nCafé 网关 three\nfive/5\r\nsix & seven\nlast"

var bench = oracle.Bench{Commands: Commands, Files: oracle.Files{
	"a": "1\n2\n3\n", "b": "x\ny", "empty": "", "d/f": "f\n", "script": "#n\n/t/{\n  p # why\n}\n", "bad": "p\n\nk\n",
}}

func compareExactly(t *testing.T, stdin string, args ...string) {
	t.Helper()
	args = append([]string{"sed"}, args...)
	if !bench.Compare(t, stdin, args...) {
		return
	}
	if want, got := bench.Real(t, stdin, args...).Stderr, bench.Run(t, stdin, args...).Stderr; got != want {
		t.Errorf("%q\nreal: %q\nours: %q", args, want, got)
	}
}

func TestScripts(t *testing.T) {
	for _, script := range []string{
		`s/e/E/2g`, `1s/x*/-/g`, `s/\b./\u&/g`, `s/\(.\)\(.*\)/\U\1\E\2\l\UAB/`, `s/.*/\L\u&/`, `s/\(x*\)\(.\)/\u\1\2/`, `s/[/]/|/`,
		`s|e\|o|X|g`, `s.e\..X.`, `s&e&\&&`, `s/e/\x26\n\t\d065\o101\cA\q/`, "s/e/a\\\nb/", `N;s/^/>/Mg`, `N;N;s/$/</mg`, `s/E/x/Ip`, `s/e/x/w out`,
		`y/eo/\n\\/`, `y/é网/e关/`, `y/ee/ab/`, `y,\,e,12,`, `y/\q/ab/`, `2,4d`, `2,1p`, `0,/e/d`, `1,/e/d`, `0~3p`, `2~0p`, `2,+1d`, `2,~4d`, `2,~2d`, `2,+0d`, `/three/,3p`, `2,3~2p`,
		`$!N;P;D`, `n;d`, `$!{h;d};G`, `x`, `G`, `H;$!d;x`, `2q5`, `$q`, `2Q`, `=`, `F`, `z`, `l`, `l 5`, `l 1`, `l 0`, `\,five/,p`, `/ONE/I,+1 ! p`,
		`a foo`, `a\  foo`, "a\\\n  foo\\\nbar", `$a\`, `i\`, `c\`, `a\\tx\ty\q`, `a\tx`, `a x\`, "a\np", `2i\foo`, `2,4c x`, `2,4!c x`, `2,4{c x` + "\n}", `$!N;c x`, `2,99c x`,
		`r b`, `0r a`, `R a`, "R b\nR b", `r nope`, `r d`, `w /dev/stdout`, `N;W out`, `:a;s/e/E/;ta`, `s/e/E/;T;p`, `/e/{s//X/;b};d`, `/e/ba;p;:a`, `{b x};p;:x`, `v 4.2`, "#n\np", `#np`,
		`s/a/b`, `s/a/b/q`, `s/a/b/gg`, `s/a/b/0`, `s/a/b/1g2`, `s/a/\1/`, `s/\(/b/`, `s/[/b/`, `k`, `1`, `1,p`, `0p`, `+1p`, `{p`, `p}`, `1{p;2}`, `pp`, `1!!p`, `a`, `:`, `1:a`, `1#`,
		`bx`, `y/ab/c/`, `y/a/b`, `/a`, `//p`, `//Ip`, `1,2q`, `w`, `w d/x/y`, `v 9`, `sé`, `s/a\{2/x/;p`, `/\(/p`,
	} {
		compareExactly(t, sample, script)
	}
}

func TestCommandLines(t *testing.T) {
	for _, line := range []string{
		"-n $p a b", "-n $p a empty", "-s $p;=;F a empty b", "p b a", "-n $= a nope", "p d a", "-s N;s/\\n/+/ a b", "-s H;$!d;x a a", "-s 2,/y/d a b", "-s R\ta a b",
		"-i s/1/x/ a b", "-i.bak 1d a d/f", "-i*.old 1d a", "-i 2q a b", "-i 2Q a", "-i -n $= a b empty", "-i p nope a", "-i p d a", "-i p", "-i w/dev/stdout a", "-i 1i\\x a b", "-i //p a", "-id/* 1d a",
		"-f script", "-f bad", "-f nope", "-e a\\ -e x -e p", "-e ax\\ -e y", "-e /e/{ -e p -e }", "-e p -e k", "-E s/(e+)|o/<\\1>/g", "-E s|e\\|o|X|g", "-E s+e\\++X+", "-z s/\\n/,/g;=;l;ix", "-z $!d;ax", "-l 4 l",
		"--posix N;N;N;N", "--posix z", "--sandbox wx", "-u 2q", "-n p - a -", "1r/dev/stdin a", "R/dev/stdin a", "--expression=p --quiet",
	} {
		compareExactly(t, sample, strings.Split(line, " ")...)
	}
}

func TestBytesInPatterns(t *testing.T) {
	const text = "a.b*^$ (café)\u00a0中 \\ \xa0\xff\n"
	patterns := strings.Fields(`\xc3\xa9 \xc3\(.\) \xa9) \xa0. \xa0中* \o303 [\x80-\xff] [^\x80-\xff] [\d128-\d255]\+ [^\x00-\x7f] [\x7f-\xff]
		[\xc3\xa9] \xc3\|\xad \xa0\s \x2e ab\x2a \x5e \x24 \x5ba\x2dc\x5d \x5c\x5c \\x2e \x28 \x5b`)
	for b := 0x80; b <= 0xff; b += 3 {
		patterns = append(patterns, `\x`+strconv.FormatInt(int64(b), 16))
	}
	for _, pattern := range patterns {
		bench.Compare(t, text, "sed", "s/"+pattern+"/<&>/g")
	}
}

func TestLinesLongerThanTheBuffer(t *testing.T) {
	text := strings.Repeat(strings.Repeat("ab ", 30000)+"\nshort\n", 4)
	for _, script := range []string{`$!N;s/b/c/9000`, `$!{x;G}`, `$!N;P;D`} {
		bench.Compare(t, text, "sed", script)
	}
}

type echoShell struct{}

func (echoShell) Exec(_ context.Context, child command.Child) (int, error) {
	_, err := io.WriteString(child.Stdout, strings.TrimPrefix(child.Args[2], "echo ")+"\n")
	return 0, err
}

func TestEvaluate(t *testing.T) {
	bench := oracle.Bench{Commands: Commands, Shell: echoShell{}}
	for _, script := range []string{`e`, `1e echo x`, `s/a/b/e`, `s/a/b/pe`, `s/a/b/ep`} {
		bench.Compare(t, "echo a\necho c\n", "sed", script)
	}
}

func TestRunawayGrowthIsStoppedAndLosesNothing(t *testing.T) {
	got := bench.Run(t, "", "sed", "-i", "2{:a;H;G;ba}", "a")
	if got.Status == 0 || got.Stderr == "" || got.Files["a"] != bench.Files["a"] {
		t.Errorf("%v, left %q", got, got.Files["a"])
	}
}

func randomScript(r *rand.Rand, depth int) string {
	regex := func() string {
		return oracle.OneOf(r, "a", "b*", "^a", "c$", `\(a\|b\)\+`, ".", "^$", `\n`, "[^a]", `\<.`, "é")
	}
	var script strings.Builder
	for range 1 + r.IntN(4) {
		if r.IntN(2) == 0 {
			script.WriteString(oracle.OneOf(r, "1", "2", "3", "$", "1~2", "/"+regex()+"/") + oracle.OneOf(r, "", "", ",4", ",2", ",$", ",+1", ",~2", ",/"+regex()+"/") + oracle.OneOf(r, "", "", "!"))
		}
		switch kind := r.IntN(8); {
		case kind == 0 && depth < 2:
			script.WriteString("{" + randomScript(r, depth+1) + "}")
		case kind < 3:
			script.WriteString("s/" + regex() + "/" + oracle.OneOf(r, "", "X", "[&]", `\n`, `\U&x`, "&&") + "/" + oracle.OneOf(r, "", "g", "2", "p", "2g", "I"))
		default:
			script.WriteString(oracle.OneOf(r, "p", "P", "d", "n", "N", "g", "G", "h", "H", "x", "z", "l", "=", "a A", "i I", "c C", "y/ab/ba/", "b", "t", "T", "r b", "R a", "w out"))
		}
		script.WriteByte('\n')
	}
	return script.String()
}

func TestRandomScripts(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range oracle.Rounds(400) {
		text := ""
		for range 1 + r.IntN(6) {
			text += oracle.OneOf(r, "a", "ab c", "", "bba", "Ac", "c") + "\n"
		}
		bench.Compare(t, text+oracle.OneOf(r, "", "", "cab"), "sed", oracle.OneOf(r, "-n", "-u", "-s"), randomScript(r, 0)+oracle.OneOf(r, "", "", "3q"), "-", oracle.OneOf(r, "a", "b", "empty"))
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`1,/a/I!{s/[[:alpha:]/]\(a\)/\U\1\x41/2gw f` + "\n}", "a\\\nb\\", `y/a\n/é\\/;:a;ta`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		p := parser{sed: new(sed)}
		if p.parse("", script) != nil {
			return
		}
		code, _ := p.link()
		for _, in := range code {
			if strings.IndexByte("{btT", in.name) >= 0 && in.number > len(code) {
				t.Errorf("%c jumps out of the script", in.name)
			}
		}
	})
}
