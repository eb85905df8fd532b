package kb_test

import (
	"strings"
	"testing"
	"time"

	"lx/kb/lexiang/emulator"
)

func TestEveryEntryHasOnePath(t *testing.T) {
	w := newWorld(t, emulator.Options{PageSize: 3})
	add := func(name, text string) string {
		w.wait(time.Second)
		return w.AddPage(w.root, name, text)
	}
	w.AddPage(add("Plan", "oldest"), "Child", "child")
	second, long := add("Plan", "second"), add(strings.Repeat("长", 100), "long")
	add("a/b", "slash")
	add("..", "dots")
	add(" ", "blank")
	add("red\x1b[31m", "escape")
	w.AddEntry(w.root, "smartsheet", "Budget", "sheet")
	w.AddEntry(w.root, "hologram", "Odd", "unknown")
	want := []string{
		"Budget.txt:sheet", "Odd.txt:unknown", "Plan/Child.mdx:child", "Plan.mdx:oldest", "Plan~" + second[:6] + ".mdx:second",
		"__.mdx:dots", "a_b.mdx:slash", "red_[31m.mdx:escape", "untitled.mdx:blank", strings.Repeat("长", 63) + "~" + long[:6] + ".mdx:long",
	}
	w.expect("grep -r .", strings.Join(want, "\n")+"\n")
}

func TestListingFetchesNoPageAndSizesAreTrue(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	w.AddPage(w.root, "page", "12345")
	w.SetText(w.AddFile(w.root, "scan.pdf", []byte("%PDF\x00bytes")), "scanned words\n")
	w.wait(time.Hour)
	w.expect("ls; find . -name '*.mdx'; test -f page.mdx", "page.mdx\nscan.pdf\nscan.pdf.txt\n./page.mdx\n")
	if w.pagesFetched() != 0 {
		t.Errorf("listing made the calls %v", w.Calls().Tools)
	}
	w.expect("stat -c '%s %n' *", "6 page.mdx\n10 scan.pdf\n14 scan.pdf.txt\n")
	if got := w.run("grep -r words"); !strings.Contains(got, "scan.pdf.txt:scanned words\n") || !strings.Contains(got, "lx: note:") || w.Calls().Tools["download"] != 0 {
		t.Errorf("got %q after %v", got, w.Calls().Tools)
	}
	w.expect("cat scan.pdf", "%PDF\x00bytes")
}

func TestAnUnreadablePageIsNamed(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	w.Revoke(w.AddPage(w.root, "a", "word"))
	w.AddPage(w.root, "b", "word")
	if got := w.run("grep -r word"); !strings.HasPrefix(got, "grep: a.mdx: ") || !strings.HasSuffix(got, "b.mdx:word\nstatus 2") || w.pagesFetched() != 2 {
		t.Errorf("got %q after %v", got, w.Calls().Tools)
	}
}

func TestAPageAndItsChildrenAreOneEntry(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	w.AddPage(w.AddPage(w.root, "T", "parent"), "C", "child")
	w.AddFolder(w.root, "dir")
	if got := w.run("rm T.mdx"); !strings.Contains(got, "still has children") {
		t.Errorf("got %q", got)
	}
	w.expect("mv T.mdx dir/U.mdx; grep -r .", "lx: note: mv rewrites no links, as 'git mv' does; 'links --fix' mends any that this has broken\ndir/U/C.mdx:child\ndir/U.mdx:parent\n")
	w.expect("mv dir/U T; grep -r .", "T/C.mdx:child\nT.mdx:parent\n")
	if left := w.drafts.All(); len(left) != 0 {
		t.Errorf("moving back leaves the drafts %+v", left)
	}
	w.expect("rm -r T*; ls", "dir\n")
}

func TestADraftFollowsItsEntry(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	page, dir := w.AddPage(w.root, "old", "text"), w.AddFolder(w.root, "dir")
	w.run("echo more >> old.mdx")
	w.Rename(page, "new")
	w.Move(page, dir)
	w.wait(time.Hour)
	w.expect("grep -r more", "dir/new.mdx:more\n")
}

func TestSeveralSpacesAreFoundInOneList(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	w.AddSpace("Second")
	w.AddSpace("Third")
	w.options.Spaces = []string{"Space", "Second"}
	if w.expect("ls", "Second\nSpace\n"); w.Calls().Tools["team_list_teams"] > 2 {
		t.Errorf("the calls are %v", w.Calls().Tools)
	}
}
