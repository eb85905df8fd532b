package company

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lx/internal/app/source"
	"lx/internal/dev/embedtest"
	"lx/internal/search/embed"
	"lx/kb/lexiang/emulator"
)

// handbook is enough text to be indexed, and some further pages.
func handbook(more ...string) (pairs []string) {
	for i := range 200 {
		pairs = append(pairs, fmt.Sprintf("docs/part%d/page%d.md", i%2, i), fmt.Sprintf("Topic%d is about leave.\n\n%s\n", i, strings.Repeat("Some filler. ", 80+i)))
	}
	return append(pairs, more...)
}

func spaceID(t *testing.T, service *emulator.Server, name string) string {
	space, err := service.Backend().Space(t.Context(), name)
	check(t, err)
	return space.ID
}

// probe is all that a script can learn of a word.
const probe = `for w in zebra zebras leave "leave zebra"; do search --local --json "$w"; search "$w"; done 2>&1; grep -rc zebra . | grep -v :0; links --back docs/part0/page0.mdx; du -s`

func TestNothingDependsOnTextThatAUserCannotRead(t *testing.T) {
	for _, share := range []bool{false, true} {
		var answers []string
		for _, secret := range []string{"A zebra takes leave. [x](../part0/page0.mdx)", "Nothing at all."} {
			pages := handbook("docs/part1/secret.md", secret, "private/secret.md", secret)
			full, partial := emulate(t, emulator.Options{User: "full"}, pages...), emulate(t, emulator.Options{User: "partial"}, pages...)
			partial.Delete(partial.ID("docs/part1/secret"))
			partial.Revoke(partial.ID("private/secret"))
			o := newOffice(t, byToken{"full": full, "partial": partial}, func(c *Config) {
				if share {
					c.Shared = []string{spaceID(t, full, "docs")}
				}
			})
			o.add("full", "full").want("grep -rl zebra . >/dev/null; cat private/secret.mdx docs/part1/secret.mdx | wc -l; sleep 0.5", "2\n")
			user := o.add("partial", "partial")
			first := user.run(probe)
			later := user.run("sleep 0.5;" + probe)
			answers = append(answers, first.Text()+later.Text())
			o.Close()
		}
		if wantText(t, answers[0], "no page has 'zebra'", "Topic"); answers[0] != answers[1] {
			t.Errorf("shared %v: the answers differ:\n%s\n%s", share, answers[0], answers[1])
		}
	}
}

func TestASharedSpaceIsFetchedAndKeptOnce(t *testing.T) {
	model := new(embedtest.Server)
	model.Configure(func(o *embedtest.Options) { o.Synonyms = map[string]string{"car": "parking"} })
	modelServer := httptest.NewServer(model)
	defer modelServer.Close()
	t.Setenv(embed.ModelVariable, "small")
	t.Setenv(embed.URLVariable, modelServer.URL)
	service := emulate(t, emulator.Options{}, handbook("docs/office.md", "Parking is behind the building.\n")...)
	o := newOffice(t, service, func(c *Config) {
		c.Shared, c.Agent.Source.Write = []string{spaceID(t, service, "docs")}, source.WritePush
	})
	first, second := o.add("first", "a"), o.add("second", "b")
	service.ResetCalls()
	first.want("search -ln1 topic7", "docs/part1/page7.mdx\n")
	cold := service.Calls().Total
	eventually(t, "the vectors", func() bool { return first.run("search -ln1 car").Stdout == "docs/office.mdx\n" })

	service.ResetCalls()
	second.want("search -ln1 topic8; search -ln1 car", "docs/part0/page8.mdx\ndocs/office.mdx\n")
	if calls := service.Calls().Total; calls*10 >= cold {
		t.Errorf("a new user's first search took %d calls, and a cold one %d", calls, cold)
	}
	caches := filepath.Join(o.home, "CACHE", "lx", "sources")
	borrowed, _ := filepath.Glob(filepath.Join(caches, User{Name: "second"}.id()+"-*", "*texts-*"))
	for _, name := range borrowed {
		original, _ := filepath.Glob(filepath.Join(caches, "shared-*", strings.TrimPrefix(filepath.Base(name), "borrowed-")))
		ours, _ := os.Stat(name)
		if theirs, _ := os.Stat(append(original, "")[0]); !os.SameFile(ours, theirs) {
			t.Errorf("%s is a copy", name)
		}
	}
	if len(borrowed) == 0 {
		t.Error("the second user has no index")
	}

	// A draft is its writer's alone, and what is pushed is read anew.
	first.want("echo Walrus >docs/office.mdx", "")
	second.want("cat docs/office.mdx", "Parking is behind the building.\n")
	first.want("git push -q; sleep 0.5; grep -rl Walrus .", "./docs/office.mdx\n")
	third := o.add("third", "c")
	third.want("grep -rl -e Walrus -e Parking .; cat docs/office.mdx", "./docs/office.mdx\nWalrus\n")

	// An earlier copy is only for those who had the page then.
	const changes = "git pull >/dev/null; changed --diff docs/office.mdx | grep '^[-+]' || true"
	first.want(changes, "-Parking is behind the building.\n+Walrus\n")
	second.want(changes, "-Parking is behind the building.\n+Walrus\n")
	third.want(changes, "")
}
