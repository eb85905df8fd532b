// Package pages holds the commands that understand Markdown and MDX pages:
// their headings, links, front matter and addresses.
//
// They read any mount. What only a knowledge base knows comes through [vfs.Catalog].
package pages

import (
	"encoding/json"

	"lx/commands/command"
)

// Commands is the commands of this package.
var Commands = []*command.Command{
	{
		Name: "changed", Usage: "[--since WHEN] [--before WHEN] [--diff] [PATH]...", Summary: "list the files that were edited lately, newest first",
		Details: "Each line is a time, a tab and a path; a further tab and 'draft' mark an unpushed edit.\nOnly --diff lists what was renamed, moved or deleted, at the time when lx noticed.",
		New:     command.New[changed],
	},
	{
		Name: "cite", Usage: "PATH[:LINE|#ANCHOR]|URL|ID...", Summary: "print a page's web address, or the path for an address or id",
		Details: "With no operand it reads one a line from standard input, where a hit of search or grep -n will do.\nA line or an anchor is cited with its section. A file with no address is cited by its path.",
		New:     command.New[cite],
	},
	{
		Name: "edit", Usage: "[--all] PAGE OLD NEW", Summary: "replace a text that occurs exactly once",
		Details: "OLD and NEW are plain text, and can span lines. Every other byte is kept.\nIf OLD does not occur, the nearest text is shown.",
		New:     command.New[edit],
	},
	{
		Name: "links", Usage: "[--broken|--fix|--orphans] [PATH]... | --back PAGE [PATH]...", Summary: "list links: out of pages, into a page, or broken",
		Details: "Each line is PAGE:LINE: TARGET. A link to a page is shown as its path.\nAddresses on the web are not checked, and a template is never a missing file.",
		New:     command.New[links],
	},
	{
		Name: "meta", Usage: "[PATH]...", Summary: "print front matter and entry fields as JSON Lines",
		Details: "A directory stands for the files below it. The fields are path, title, id, type, url,\nspace_id, parent_id, created_at, edited_at, owner, editor, draft, bytes, lines and front_matter.",
		New:     command.New[metadata],
	},
	{
		Name: "outline", Usage: "[PATH]...", Summary: "list the headings of a page or a tree, with lines and sizes",
		Details: "A heading's lines and size take in its subsections.",
		New:     command.New[outline],
	},
	{
		Name: "search", Usage: "WORDS [PATH]...", Summary: "find the passages that best answer some words, in English or Chinese",
		Details: `Each line is PATH:LINE: [HEADING] SNIPPET, best first; 'section PATH:LINE' shows more.
It ranks the local store where that covers PATH, and otherwise asks the service.
The last note says which, and whether it went by meaning as well as by words.
Use grep or rg to find every match. The status is 1 if nothing is found.`,
		Failure: 2,
		New:     command.New[search],
	},
	{
		Name: "section", ShowsPart: true, Usage: "[--replace|--append|--delete] PAGE HEADING|PAGE:LINE [TEXT]", Summary: "print or edit one section of a page",
		Details: `HEADING is a heading's text, source line or anchor, '## Text' to fix its level, or 'Parent > Text'.
PAGE#ANCHOR, as links prints it, needs none. A section takes in its subsections.
An edit needs it exactly. To print, a part will do, and several pages can be given.
New text that opens with a heading of the same or a higher level replaces the
heading too; otherwise the heading stays. Every other byte is kept, and so are
the link definitions and footnotes that the page still uses.`,
		New: command.New[section],
	},
	{
		Name: "similar", Usage: "[--min PERCENT] [PATH]...", Summary: "list the pages that are near copies of others",
		Details: "Each line is how alike two pages are, and their paths, with tabs between. It goes by\nthe share of three-word phrases that both have; case, punctuation and spacing do not count.",
		New:     command.New[similar],
	},
}

// printJSON prints one line, with <, > and & as they are.
func printJSON[T any](c *command.Call, value T) {
	encoder := json.NewEncoder(c.Out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		c.Failf("%v", err)
	}
}
