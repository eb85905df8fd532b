package skills

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func skillText(name, description string) string {
	return "---\nname: " + name + "\ndescription: " + description + "\n---\nSteps.\n"
}

func TestProposalsAreValidated(t *testing.T) {
	for text, want := range map[string]string{
		skillText("a-1", "x"): "",
		skillText(strings.Repeat("a", 64), strings.Repeat("中", 1024)):    "",
		"\ufeff" + strings.ReplaceAll(skillText("a", "x"), "\n", "\r\n"): "",
		skillText(strings.Repeat("a", 65), "x"):                          "invalid name",
		skillText("", "x"):                                               "invalid name",
		skillText("A", "x"):                                              "invalid name",
		skillText("a--b", "x"):                                           "invalid name",
		skillText("-a", "x"):                                             "invalid name",
		skillText("a-", "x"):                                             "invalid name",
		skillText("a/../b", "x"):                                         "invalid name",
		skillText("a", `" "`):                                            "1 to 1024 characters",
		skillText("a", strings.Repeat("x", 1025)):                        "1 to 1024 characters",
		skillText("a", "[x]"):                                            "front matter",
		"# No front matter\n":                                            "no front matter",
		skillText("a", "x") + "\xff":                                     "not UTF-8",
		skillText("a", "x") + "shown\rhidden":                            "U+000D",
		skillText("a", "x") + "\x1b[8m":                                  "U+001B",
		skillText("a", "x") + strings.Repeat("x", maxProposal):           "at most 64 KiB",
		skillText("lx", "x"):                                             "already",
	} {
		skill, err := at(t.TempDir()).Propose([]byte(text))
		if want == "" && (err != nil || !strings.HasPrefix(skill.Body(), "Steps.")) || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%.90q: got %v, want %q", text, err, want)
		}
	}
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// These bytes are format 1, which every later release must read.
func TestStoredFormat(t *testing.T) {
	dir := t.TempDir()
	for name, record := range map[string]string{
		"by-hand": "", "damaged": "{", "newer": `{"version":2,"origin":"user","state":"enabled"}`,
		"waiting": `{"version":1,"origin":"agent","state":"pending"}`, "approved": `{"version":1,"origin":"agent","state":"enabled"}`,
	} {
		if write(t, filepath.Join(dir, name, fileName), skillText(name, "x")); record != "" {
			write(t, recordPath(dir, name), record)
		}
	}
	write(t, filepath.Join(dir, "spoilt", fileName), "no front matter")
	var names []string
	for _, skill := range at(dir).Enabled() {
		names = append(names, skill.Name+":"+string(skill.Origin))
	}
	if got, want := strings.Join(names, " "), "approved:agent by-hand:user lx:built-in lx-plugin:built-in lx-profile:built-in"; got != want {
		t.Errorf("enabled: %s, want %s", got, want)
	}
	if err := at(dir).Enable("newer"); err == nil || !strings.Contains(err.Error(), "needs a newer lx") {
		t.Errorf("enabling a newer record: %v", err)
	}
}

func TestOnlyAnUntouchedCopyIsReplaced(t *testing.T) {
	older := string(sealed([]byte("an older guide\n")))
	for text, want := range map[string]Condition{
		older: Current, strings.ReplaceAll(older, "\n", "\r\n"): Current,
		older + "mine\n": Changed, "mine\n" + older: Changed, "mine\n": Changed, "": Changed,
	} {
		installed := CopyIn(t.TempDir())
		write(t, string(installed), text)
		if _, err := installed.Update(); err != nil {
			t.Fatal(err)
		}
		after, _ := os.ReadFile(string(installed))
		if got, _ := installed.Condition(); got != want || want == Changed && string(after) != text {
			t.Errorf("%q is %s, and holds %.40q; want %s", text, got, after, want)
		}
	}
}

// at is the library stored in dir.
func at(dir string) *Library { return &Library{func() (string, error) { return dir, nil }} }
