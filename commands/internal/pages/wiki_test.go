package pages

import (
	"runtime"
	"strings"
	"testing"

	"lx/internal/dev/oracle"
)

func wiki() oracle.Files {
	return oracle.Files{
		"Main Page.wiki": `# A list item, and no heading
== Getting ''started'' ==
See [[guide/Setup#Max_conn|the guide]], [[help:contents]] and [[Gone]].
{{note|[[Help:Gone]]}} [[File:A.png|thumb|[[de:Berlin]]]] <nowiki>[[No]]</nowiki>
=== Notes ===
[[Setup]] [[Star Wars: Gone]] [[#Notes_2]] [[#Notes_3]] [[Old#Any]]
== Notes ==
The zebra is striped.
`,
		"Guide/Setup.wiki":   "== Max conn ==\n[[../]] [[../Other#x]] [[Main_Page#Getting started]]\n",
		"Guide/Other.wiki":   "<span id=x></span>[https://example.com/a site]\n",
		"Guide.wiki":         "[[/Setup/]]\n",
		"Old.wiki":           "#REDIRECT [[Guide]]\n",
		"Help:Contents.wiki": "Help.\n",
		"Template:Note.wiki": "{{{1}}}\n",
		"readme.md":          "[a](Main%20Page.wiki#notes) [b](Guide/Setup)\n",
	}
}

func TestReadingWikitext(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a file's name cannot hold a colon")
	}
	for line, want := range map[string]string{
		"outline|Main Page.wiki":                "2-6: ## Getting started\n5-6: ### Notes\n7-8: ## Notes\n",
		"outline|-H|Guide":                      "Guide/Setup.wiki:1-2: ## Max conn\n",
		"section|Main Page.wiki#Notes_2":        "== Notes ==\nThe zebra is striped.\n",
		"section|-b|Main Page.wiki|== Notes ==": "The zebra is striped.\n",
		"section|-n|Guide/Setup.wiki|max":       "1:== Max conn ==\n2:[[../]] [[../Other#x]] [[Main_Page#Getting started]]\n",
		"search|zebras":                         "Main Page.wiki:8: [Notes] The zebra is striped.\n",
		"links|Guide":                           "Guide/Other.wiki:1: https://example.com/a\nGuide/Setup.wiki:2: Guide.wiki\nGuide/Setup.wiki:2: Guide/Other.wiki#x\nGuide/Setup.wiki:2: Main Page.wiki#Getting started\n",
		"links|--back|Guide/Setup.wiki":         "Guide.wiki:1: Guide/Setup.wiki\nMain Page.wiki:3: Guide/Setup.wiki#Max_conn\nreadme.md:1: Guide/Setup.wiki\n",
		"links|--back|Guide":                    "Guide/Setup.wiki:2: Guide.wiki\nOld.wiki:1: Guide.wiki\n",
		"links|--back|Template:Note.wiki":       "Main Page.wiki:4: Template:Note.wiki\n",
		"links|--back|Help:Contents.wiki":       "Main Page.wiki:3: Help:Contents.wiki\n",
		"links|--broken": "Main Page.wiki:3: Gone (no such page)\nMain Page.wiki:4: Help:Gone (no such page)\nMain Page.wiki:6: Setup (no such page)\n" +
			"Main Page.wiki:6: Star Wars: Gone (no such page)\nMain Page.wiki:6: #Notes_3 (no such heading)\n",
	} {
		for _, save := range []func(string) string{strings.Clone, asWindowsSaves, withoutFinalNewline} {
			files := wiki()
			for name, text := range files {
				files[name] = save(text)
			}
			result := bench(files).Run(t, "", strings.Split(line, "|")...)
			if strings.HasPrefix(line, "outline") {
				result.Stdout = withoutSizes(result.Stdout)
			}
			if result.Stdout != want || result.Status != 0 {
				t.Errorf("%s: status %d, %s\ngot  %q\nwant %q", line, result.Status, result.Stderr, result.Stdout, want)
			}
		}
	}
}

func TestEditingWikitext(t *testing.T) {
	for _, test := range []struct{ flag, text, before, after string }{
		{"-r", "# one", "== B ==\nold\n=== C ===\nc\n\n== D ==\n", "== B ==\n# one\n\n== D ==\n"},
		{"-r", "== E ==\nnew", "== B ==\nold\n== D ==\n", "== E ==\nnew\n== D ==\n"},
		{"-r", "new", "[a]\n== B ==\n[a]: /x\n<pre>\n== C ==\n</pre>\n", "[a]\n== B ==\nnew\n"},
		{"-a", "# two", "== B ==\n# one\n\n== D ==\n", "== B ==\n# one\n# two\n\n== D ==\n"},
		{"-a", "|-\n| b", "== B ==\n{|\n| a\n|}\n", "== B ==\n{|\n| a\n|-\n| b\n|}\n"},
		{"-a", "new", "== B ==\nold", "== B ==\nold\n\nnew"},
		{"-d", "", "a\n\n== B ==\nb\n=== C ===\n\n== D ==\n", "a\n\n== D ==\n"},
	} {
		for _, save := range []func(string) string{strings.Clone, asWindowsSaves} {
			args := []string{"section", test.flag, "--", "p.wiki", "B"}
			if test.text != "" {
				args = append(args, test.text)
			}
			result := bench(oracle.Files{"p.wiki": save(test.before)}).Run(t, "", args...)
			if result.Files["p.wiki"] != save(test.after) {
				t.Errorf("%q on %q: got %q, %s", args, save(test.before), result.Files["p.wiki"], result.Stderr)
			}
		}
	}
}
