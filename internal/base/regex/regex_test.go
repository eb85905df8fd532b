package regex

import (
	"errors"
	"strings"
	"testing"
)

// show prints the groups of the first match, or the error.
func show(pattern string, options Options, text string) string {
	re, err := Compile(pattern, options)
	if err != nil {
		return "error: " + err.Error()
	}
	groups, err := re.SubmatchString(text, 0)
	if err != nil {
		return "error: " + err.Error()
	}
	var shown strings.Builder
	for i := 0; i < len(groups); i += 2 {
		if groups[i] < 0 {
			shown.WriteString("?")
		} else {
			shown.WriteString("<" + text[groups[i]:groups[i+1]] + ">")
		}
	}
	return shown.String()
}

func TestDialects(t *testing.T) {
	basic, extended, perl, rust := Options{}, Options{Syntax: Extended}, Options{Syntax: Perl}, Options{Syntax: Rust}
	for _, c := range []struct {
		options             Options
		pattern, text, want string
	}{
		{basic, `\(a*\)b\1`, "xaabaa", "<aabaa><aa>"},
		{basic, `*a+\{2\}`, "*a++", "<*a++>"},
		{basic, `a^b$c`, "a^b$c", "<a^b$c>"},
		{basic, `\<\w\+\>`, "，网关é!", "<网关é>"},
		{basic, `a.b`, "a\xffb a\nb", "<a\nb>"},
		{basic, `a\{1`, "", `error: Unmatched \{`},
		{basic, `\(a`, "", `error: Unmatched ( or \(`},
		{basic, `[z-a]`, "", "error: Invalid range end"},
		{basic, `\1`, "", "error: Invalid back reference"},
		{extended, `a|ab|abc`, "abcd", "<abc>"},
		{extended, `(a|ab)(c|bcd)?(x)?`, "abcd", "<abcd><a><bcd>?"},
		{extended, `(a*)*b`, "aab", "<aab><aa>"},
		{extended, `[]a-]+`, "x]-a", "<]-a>"},
		{extended, `*a`, "", "error: Invalid preceding regular expression"},
		{extended, `((a{999}){999}){999}`, "", "error: " + tooBig},
		{Options{Syntax: Extended, Lenient: true}, `a{1`, "a{1", "<a{1>"},
		{Options{Syntax: Extended, IgnoreCase: true}, `(é)\1[^a]`, "éÉA éÉb", "<éÉb><é>"},
		{Options{Multiline: true}, `^b.*$`, "a\nb1\nc", "<b1>"},
		{Options{Escapes: true}, `[\t]\xe7\xbd\x91\n`, "\t网\n", "<\t网\n>"},
		{Options{Bytes: true}, `^.`, "é", "<\xc3>"},
		{Options{Syntax: Awk}, `\y[a\]]+\/\101`, "xa a]/A", "<a]/A>"},
		{Options{Syntax: Emacs, Whole: true}, `.+\.\(md\|txt\)`, "a.md", "<a.md><md>"},
		{Options{Syntax: Fixed, Word: true}, `a.`, "ba. ab a.", "<a.>"},
		{perl, `a|ab`, "ab", "<a>"},
		{perl, `id=\K\d+?(?=;)`, "id=1 id=23;", "<23>"},
		{perl, `(?<!a|bc)(?<n>\w)\k<n>`, "axx yy", "<yy><y>"},
		{perl, `"[^"]*"(*SKIP)(*F)|\w+`, `"a b" c`, "<c>"},
		{perl, `a++a|\Q.*\E`, "aa.*", "<.*>"},
		{perl, `\((?:[^()]++|(?R))*\)`, "((a)(b(c)) d", "<(a)>"},
		{perl, `^((.)(?1)\2|.?)$`, "abcba", "<abcba><abcba><a>"},
		{perl, `(?<n>\d+)(?-i:\.(?&n)){2}`, "1.2 3.45.6", "<3.45.6><3>"},
		{perl, `(?R)`, "a", "error: " + ErrBacktrackLimit.Error()},
		{Options{Escapes: true}, `[\\n]\+`, "\n\\n", `<\n>`},
		{perl, `(?<=a+)b`, "", "error: lookbehind assertion is not fixed length"},
		{rust, `(?i)[\p{Han}a-c&&[^b]]+`, "b网Ab", "<网A>"},
		{rust, `(a)\1`, "", "error: backreferences are not supported"},
		{Options{Syntax: Rust, SmartCase: true}, `a\S`, "AB", "<AB>"},
		{Options{Syntax: Rust, SmartCase: true}, `aB`, "AB", ""},
	} {
		if got := show(c.pattern, c.options, c.text); got != c.want {
			t.Errorf("%q on %q: got %q, want %q", c.pattern, c.text, got, c.want)
		}
	}
}

func TestRunawayPatternNamesTheLimit(t *testing.T) {
	re, err := Compile(`^(a+)+\1b$`, Options{Syntax: Extended})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := re.MatchString(strings.Repeat("a", 60) + "cb"); !errors.Is(err, ErrBacktrackLimit) {
		t.Errorf("got %v", err)
	}
}
