package profile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lx/internal/dev/servers"
	"lx/kb/profile"
)

// between returns the first part of one of the project's files that two texts enclose.
func between(t *testing.T, file, start, end string) string {
	text, err := os.ReadFile(filepath.Join("../..", file))
	must(t, err)
	_, rest, found := strings.Cut(string(text), start)
	if !found {
		t.Fatalf("%s has no %q", file, start)
	}
	part, _, _ := strings.Cut(rest, end)
	return part
}

func TestTheSkillHasTheFormatOfTheManual(t *testing.T) {
	const start, end = "\n## The format\n", "\n## "
	if between(t, "docs/profiles.md", start, end) != between(t, "internal/app/skills/builtin/lx-profile/SKILL.md", start, end) {
		t.Error("copy the section from the manual to the skill")
	}
}

func TestTheProfileOfTheManual(t *testing.T) {
	server := servers.StartFor(t, "filesystem")
	newHome(t)
	options := server.Options()
	options.Profile, options.Spaces = filepath.Join(t.TempDir(), "my.yaml"), nil
	must(t, os.WriteFile(options.Profile, []byte(between(t, "docs/profiles.md", "```yaml\n", "```")), 0o600))
	w := wiki{open(t, options), server}
	w.put("Guide/Setup", "old\n")
	w.run("sed -i s/old/new/ files/Guide/Setup.md && git push")
	w.has("Guide/Setup", "new\n")
}

func TestTheProfileForContributors(t *testing.T) {
	options := serveNotes(t).options(t, notesProfile, between(t, "CONTRIBUTING.md", "```yaml\n", "```"))
	sound := map[string]bool{}
	connect(t, options).Check(t.Context(), profile.CheckOptions{}, func(found profile.Finding) {
		if found.Level == profile.Wrong {
			t.Errorf("%s: %s", found.Step, found.Text)
		}
		sound[found.Step] = sound[found.Step] || found.Level == profile.Sound
	})
	if !sound["update"] || !sound["delete"] {
		t.Errorf("the check has passed only %v", sound)
	}
}
