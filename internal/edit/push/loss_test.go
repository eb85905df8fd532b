package push_test

import (
	"strings"
	"testing"

	"lx/internal/edit/push"
	"lx/kb/lexiang/emulator"
	"lx/mdx"
	"lx/mdx/blockapi"
)

func (w *world) ask(request push.Request) string {
	return failures(w.repo(w.t.Context()).Push(w.t.Context(), request))
}

// precious has one of each thing that no client can make.
func precious(t *testing.T) (w *world, page string) {
	w = newWorld(t, emulator.Options{})
	list := must(blockapi.Decode([]byte(`[
		{"block_id":"t","block_type":"table","table":{"row_size":1,"column_size":1},"children":["c"]},
		{"block_id":"c","block_type":"table_cell","table_cell":{},"children":["s"]},
		{"block_id":"s","block_type":"sheet","sheet":{"name":"Orders"}},
		{"block_id":"v","block_type":"video","video":{"file_id":"f1","name":"demo.mp4"}},
		{"block_id":"p","block_type":"p","text":{"elements":[{"text_run":{"content":"So "}},{"equation":{"content":"x^2"}}]}}]`)))
	page = w.AddBlocks(w.root, "P", blockapi.Tree(list))
	w.AddEmbed(page, "child_page", "Minutes")
	w.AddPage(w.root, "plain", "text\n")
	w.AddFile(w.root, "data.csv", []byte("1\n"))
	must(w.backend().Client().UploadFile(t.Context(), w.root, "talk.mp4", []byte("\x00mp4")))
	w.AddEntry(w.root, "smartsheet", "Budget", "cells")
	return w, page
}

func TestALossStopsThePushUntilItIsAccepted(t *testing.T) {
	write := func(name, text string) func(*world) { return func(w *world) { w.write(name, text) } }
	remove := func(name string) func(*world) { return func(w *world) { check(t, w.overlay.Remove(name)) } }
	cut := func(from, to string) func(*world) {
		return func(w *world) {
			before, rest, _ := strings.Cut(w.read("/P.mdx"), from)
			_, after, _ := strings.Cut(rest, to)
			w.write("/P.mdx", before+after)
		}
	}
	for _, c := range []struct {
		edit func(*world)
		loss string
	}{
		{write("/plain.mdx", ""), "empty the page"},
		{write("/plain.mdx", "\ufeff \r\n\u3000\t\n"), "empty the page"},
		{write("/plain.mdx", "<p />\n"), "empty the page"},
		{write("/data.csv", "\n"), "empty the file"},
		{write("/P.mdx", ""), `empty the page, and delete what lx cannot make again: a block of type "sheet"`},
		{cut("<table", "</table>"), `"sheet"`},
		{cut("<video", "/>"), `"video" ("demo.mp4")`},
		{cut("<inline", "/>"), `an inline "equation" ("x^2")`},
		{cut(`<block type="child_page"`, "/>"), `"child_page"`},
		{remove("/P.mdx"), `"video"`},
		{remove("/talk.mp4"), "a video"},
		{remove("/Budget.txt"), `"smartsheet"`},
		{func(w *world) { check(t, w.overlay.Rename("/plain.mdx", "/P.mdx")) }, `"video"`},
	} {
		w, _ := precious(t)
		before := w.state()
		c.edit(w)
		for _, dry := range []bool{true, false} {
			failed := w.ask(push.Request{Dry: dry})
			w.expectIn(failed, c.loss)
			w.expectIn(failed, "--accept-loss")
		}
		w.expect(w.state(), before)
		w.expect(w.ask(push.Request{AcceptLoss: true}), "")
		if w.state() == before || len(w.changes()) > 0 {
			t.Errorf("%s: the accepted loss was not pushed", c.loss)
		}
	}
}

func TestARebuiltTableKeepsItsSheet(t *testing.T) {
	w, page := precious(t)
	w.replace("/P.mdx", "</table>", "<tr><td>more</td></tr>\n</table>")
	want := string(mdx.Render(mdx.Import([]byte(w.read("/P.mdx")))))
	w.push()
	w.expect(w.Content(page), want)
}

func TestAFileInAFolderIsNotEmptiedUnasked(t *testing.T) {
	repo, disk := folderRepo(t, map[string]string{"/a.md": "text\n", "/blank": "\n\n"})
	files := repo.Tree.Files()
	check(t, put(files, "/a.md", " \n"), put(files, "/blank", ""), put(files, "/new", ""))
	if failed := pushAll(t, repo); !strings.HasPrefix(failed, "/a.md: this would empty") || strings.Count(failed, "\n") != 1 || filesOf(disk)["/a.md"] != "text\n" {
		t.Errorf("%s%q", failed, filesOf(disk))
	}
	if failed := failures(repo.Push(t.Context(), push.Request{AcceptLoss: true})); failed != "" || filesOf(disk)["/a.md"] != " \n" {
		t.Errorf("%s%q", failed, filesOf(disk))
	}
}
