package plugins

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"lx/internal/dev/oracle"
)

func libraryIn(dir string) *Library { return &Library{func() (string, error) { return dir, nil }} }

func TestOrigins(t *testing.T) {
	for text, want := range map[string]string{
		"python3": "python3", "/opt/x/bin/g++": "g++", "npm:prettier": "prettier", "npm:@scope/name@1.2.3": "name", "npm:a@latest": "a",
		"pypi:PyYAML": "pyyaml", "pypi:name[a,b]==1.2.*": "name",
		"": "", "..": "", "-x": "", "npm:": "", "npm:--global": "", "npm:../x": "", "npm:user/repo": "", "npm:a@file:/x": "", "npm:a@..": "", "npm:a.tgz": "",
		"pypi:-e": "", "pypi:a @ http://x": "", "pypi:a\n": "", "pypi:a.whl": "", "cargo:x": "",
	} {
		if got, err := parseOrigin(text); got.name != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v; want %q", text, got.name, err, want)
		}
	}
}

func TestProposalsAreBoundedAndStayInTheLibrary(t *testing.T) {
	top, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	library := libraryIn(filepath.Join(top, "plugins"))
	for range oracle.Rounds(500) {
		text := oracle.OneOf(random, "", "npm:", "pypi:") + oracle.Pick(random, 1+random.IntN(4), "a b c .. / . @ - \\ \x1b 文")
		_, _ = library.Propose(t.Context(), text, oracle.OneOf(random, "Why.", "Why.", "\x1b[2J", "a\u202eb", strings.Repeat("x", maxReason+1)))
	}
	for n := range maxProposals {
		_, _ = library.Propose(t.Context(), fmt.Sprint("filler", n), "Why.")
	}
	all, err := library.List()
	if beside, _ := os.ReadDir(top); err != nil || len(all) != maxProposals || len(beside) != 1 {
		t.Fatalf("%d proposals, beside %v: %v", len(all), beside, err)
	}
	for _, p := range all {
		if p.State != Proposed || p.Reason != "Why." || strings.ContainsAny(p.Origin, "\x1b\\文") {
			t.Errorf("stored %+v", p)
		}
	}
	if programs := (&Host{Library: library}).Programs(); len(programs) > 0 {
		t.Errorf("a proposal has given the command %s", programs[0].Name)
	}
}

func TestStoredFormat(t *testing.T) {
	const record = `{"version":1,"name":"tool","origin":"npm:tool","state":"enabled","commands":{"tl":"/plugin/files/bin/tl"},"path":["/plugin/files/bin"],
		"installation":["/opt/node/bin"],"files":"files-1","grants":{"network":true,"folders":[{"path":"/srv/desk","writable":true}],"variables":["KEY"]}}`
	dir := t.TempDir()
	for name, text := range map[string]string{"tool": record, "torn": record[:40]} {
		if err := errors.Join(os.Mkdir(filepath.Join(dir, name), 0o700), os.WriteFile(filepath.Join(dir, name, recordName), []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	want := Plugin{
		Version: 1, Name: "tool", Origin: "npm:tool", State: Enabled, Commands: map[string]string{"tl": "/plugin/files/bin/tl"},
		Path: []string{"/plugin/files/bin"}, Installation: []string{"/opt/node/bin"}, Files: "files-1",
		Grants: Grants{Network: true, Folders: []Folder{{"/srv/desk", true}}, Variables: []string{"KEY"}},
	}
	if all, err := libraryIn(dir).List(); err != nil || len(all) != 2 || !reflect.DeepEqual(all[0], want) || all[1].Problem == "" || all[1].State == Enabled {
		t.Errorf("got %+v, %v", all, err)
	}
}
