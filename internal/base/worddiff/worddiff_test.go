package worddiff

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"lx/internal/base/linediff"
)

func show(t *testing.T, mode Mode, old, edited string) string {
	t.Helper()
	var out strings.Builder
	d := linediff.Compare(t.Context(), []byte(old), []byte(edited), linediff.Options{Horizon: 3})
	if err := (Printer{Mode: mode, Context: 3}).Write(t.Context(), &out, "f", d); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestModes(t *testing.T) {
	const long = "one two three four five six seven eight nine ten "
	for _, c := range []struct {
		mode              Mode
		old, edited, want string
	}{
		{Plain, "每年有五天假期。\n", "每年有十天假期。\n", "@@ -1 +1 @@\n每年有[-五-]{+十+}天假期。\n"},
		{Plain, "用TiKV存储\n", "用TiFlash存储\n", "@@ -1 +1 @@\n用[-TiKV-]{+TiFlash+}存储\n"},
		{Brief, "k\n" + long + "old, " + long + "\n", "k\n" + long + "new, " + long + "\n", "f:2: …five six seven eight nine ten [-old-]{+new+}, one two three four five six…\n"},
		{Brief, "a " + long + long + "b\n", "x " + long + long + "y\n", "f:1: [-a-]{+x+} one two three four five six…\nf:1: …five six seven eight nine ten [-b-]{+y+}\n"},
		{Brief, "a big dog barks\n", "a small cat barks\n", "f:1: a [-big dog-]{+small cat+} barks\n"},
		{Brief, "- item\n", "  - item\n", "f:1: {+  +}- item\n"},
		{Brief, "a\nz\n", "a\nb\n\nc\nz\n", "f:2: {+b↵↵+}\nf:4: {+c↵+}\n"},
		{Brief, "a\r\n", "a", "f:1: a[-␍↵-]\n"},
	} {
		if got := show(t, c.mode, c.old, c.edited); got != c.want {
			t.Errorf("%s of %q and %q:\n%s\nwant\n%s", c.mode, c.old, c.edited, got, c.want)
		}
	}
}

// randomEdit makes two texts in which no word comes twice, so that only one diff of them is shortest.
func randomEdit(random *rand.Rand) (old, edited string) {
	for i := range 1 + random.IntN(30) {
		word := "w" + strconv.Itoa(i) + []string{" ", " ", "  ", ",\t", "\n", "\r\n", "\n  "}[random.IntN(7)]
		switch random.IntN(9) {
		case 0:
			old += word
		case 1:
			edited += word
		case 2:
			old, edited = old+word, edited+"é"+word
		default:
			old, edited = old+word, edited+word
		}
	}
	return old, edited
}

func TestAgreesWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("git is not installed")
	}
	random, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	for i := range 120 {
		old, edited := randomEdit(random)
		if os.WriteFile(filepath.Join(dir, "a"), []byte(old), 0o600) != nil || os.WriteFile(filepath.Join(dir, "b"), []byte(edited), 0o600) != nil {
			t.Fatal("cannot write")
		}
		mode := []Mode{Plain, Porcelain}[i%2]
		git := exec.CommandContext(t.Context(), "git", "diff", "--no-index", "--word-diff="+string(mode), "a", "b")
		git.Dir, git.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1"}
		output, _ := git.Output() // Its status is 1 for a difference.
		_, want, _ := strings.Cut(string(output), "+++ b/b\n")
		want = regexp.MustCompile(`(?m)^(@@ .* @@).*`).ReplaceAllString(want, "$1")
		if got := show(t, mode, old, edited); got != want {
			t.Fatalf("%q to %q:\n%s\nwant\n%s", old, edited, got, want)
		}
	}
}

func TestBriefHidesNoChange(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	parts := []string{"a", "b", " ", "\n", "\r\n", "字", "\u0301", "\xff", ".", strings.Repeat("x", 40)}
	text := func() (all string) {
		for range random.IntN(12) {
			all += parts[random.IntN(len(parts))]
		}
		return all
	}
	marked := func(out, open, end string) (size int) {
		for _, part := range strings.Split(out, open)[1:] {
			inside, _, _ := strings.Cut(part, end)
			size += len(strings.NewReplacer("↵", "\n", "␍", "\r").Replace(inside))
		}
		return size
	}
	for range 3000 {
		old, edited := text(), text()
		out := show(t, Brief, old, edited)
		if (out == "") != (old == edited) || marked(out, "{+", "+}")-marked(out, "[-", "-]") != len(edited)-len(old) {
			t.Fatalf("%q to %q:\n%s", old, edited, out)
		}
	}
}

func TestNearest(t *testing.T) {
	page := "# Leave\n\nYou may carry over five unused days into the next year.\nAsk your **manager** first.\n\n每年最多可以结转五天假期。\n"
	for wanted, want := range map[string]string{
		"carry over 5 unused days into":        "carry over five unused days into",
		"next year. Ask your manager first":    "next year.\nAsk your **manager** first",
		"unusde":                               "unused",
		"YOU  MAY":                             "You may",
		"最多可结转5天假期":                            "最多可以结转五天假期",
		"five unused days into the next month": "five unused days into the next year",
		"nothing here is like that at all":     "",
		" ":                                    "",
	} {
		for _, text := range []string{page, strings.Repeat("| 1 | 2 |\n", 1000) + page} {
			if found, _ := Nearest(t.Context(), []byte(text), []byte(wanted)); text[found.Start:found.End] != want {
				t.Errorf("%q: got %q, want %q", wanted, text[found.Start:found.End], want)
			}
		}
	}
	var long strings.Builder
	for i := range 60000 {
		long.WriteString(strconv.Itoa(i) + " ")
	}
	want := long.String()[strings.Index(long.String(), "30000"):][:6*1000-1]
	if found, _ := Nearest(t.Context(), []byte(long.String()), []byte(strings.Replace(want, "30500", "x", 1))); long.String()[found.Start:found.End] != want {
		t.Errorf("got %v in a long text", found)
	}
}
