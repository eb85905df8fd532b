package lexiang_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"lx/kb/lexiang"
	"lx/kb/lexiang/emulator"
	"lx/mdx"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWritesAreNotRepeatedBlindly(t *testing.T) {
	for kind := emulator.HTTPError; kind <= emulator.Firewall; kind++ {
		synctest.Test(t, func(t *testing.T) {
			turnedAway := kind >= emulator.TooManyHTTP
			f := newFixture(emulator.Options{Hook: failing("entry_create_entry", emulator.Fault{Kind: kind, After: !turnedAway}, 1)})
			_, err := f.backend.Client().CreateFolder(t.Context(), f.rootID, "new")
			if (err == nil) != turnedAway || lexiang.OutcomeUnknown(err) == turnedAway || len(f.Snapshot()) != 3 {
				t.Errorf("fault %d: %v; %q", kind, err, f.Snapshot())
			}
		})
	}
}

func TestFailedWritesWithKnownOutcome(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(emulator.Options{NoDelete: true})
		client := f.backend.Client()
		if err := client.DeleteEntry(t.Context(), f.page.ID); !errors.Is(err, errors.ErrUnsupported) || lexiang.OutcomeUnknown(err) {
			t.Errorf("no delete tool: %v", err)
		}
		f.Configure(func(o *emulator.Options) { o.Down = true })
		if err := client.RenameEntry(t.Context(), f.page.ID, "x"); err == nil || lexiang.OutcomeUnknown(err) {
			t.Errorf("dead server: %v", err)
		}
	})
}

func TestEntryAndFileWrites(t *testing.T) {
	for _, early := range []bool{false, true} {
		f := newFixture(emulator.Options{Early: early, Token: token})
		ctx, client := t.Context(), connect(lexiang.Config{URL: listen(t, f), Tokens: lexiang.StaticToken(token)}).Client()
		folder := must(client.CreateFolder(ctx, f.rootID, "dir"))
		page := must(client.CreatePage(ctx, f.rootID, "draft"))
		check(t, client.RenameEntry(ctx, page.ID, "final"))
		check(t, client.MoveEntry(ctx, page.ID, folder.ID))
		check(t, client.DeleteEntry(ctx, f.page.ID))
		must(client.UploadFile(ctx, folder.ID, "empty", nil))
		file := must(client.UploadFile(ctx, folder.ID, "a.csv", []byte("one")))
		must(client.UploadRevision(ctx, file, "a.csv", []byte("two")))
		must(client.UploadFile(ctx, folder.ID, "talk.mp3", []byte("sound")))
		film := must(client.UploadFile(ctx, folder.ID, "film.MP4", []byte("take 1")))
		must(client.UploadRevision(ctx, film, "film.MP4", []byte("take 2")))
		if _, err := client.UploadRevision(ctx, file, "a.txt", nil); err == nil {
			t.Error("a revision changed the extension")
		}
		want := []string{
			`docs (folder) ""`, `docs/dir (folder) ""`, `docs/dir/a.csv (file) "two"`, `docs/dir/empty (file) ""`,
			`docs/dir/film.MP4 (video) "take 2"`, `docs/dir/final (page) ""`, `docs/dir/talk.mp3 (audio) "sound"`,
		}
		if got := f.Snapshot(); !slices.Equal(got, want) {
			t.Errorf("early %v: %q", early, got)
		}
	}
}

func TestBlockWrites(t *testing.T) {
	f := newFixture(emulator.Options{})
	ctx, client, page := t.Context(), f.backend.Client(), must(f.backend.Entry(t.Context(), f.page.ID))
	hello := f.Blocks(page.ID)[0]
	made := must(client.CreateBlocks(ctx, page.ID, "", lexiang.AtEnd, mdx.Import([]byte("# Title\n\n- [ ] do\n\n| a |\n| --- |\n| b |\n\nspare\n"))))
	hello.Text = mdx.Text{{Content: "bye", Style: mdx.Style{Bold: true}}}
	made[1].Done = true
	made[2].Children[1].Children[0].Text = nil
	check(t, client.UpdateBlocks(ctx, page.ID, []*mdx.Block{hello, made[1], made[2].Children[1].Children[0]}))
	check(t, client.MoveBlocks(ctx, page.ID, page.Target, "", []string{made[0].ID}))
	check(t, client.DeleteBlocks(ctx, page.ID, "", []string{made[3].ID}))
	if want := mdx.Import([]byte("# Title\n\n**bye**\n\n- [x] do\n\n| a |\n| --- |\n| |\n")); !mdx.Equal(f.Blocks(page.ID), want) {
		t.Errorf("got\n%s", f.Content(page.ID))
	}

	session := must(client.UploadToPage(ctx, page.ID, "dot.png", []byte("pixels")))
	must(client.CreateBlocks(ctx, page.ID, "", lexiang.AtStart, []*mdx.Block{{Type: mdx.Image, Attrs: mdx.Attrs{SessionID: session}}}))
	body := must(client.DownloadFile(ctx, f.Blocks(page.ID)[0].FileID))
	defer body.Close()
	if got := must(io.ReadAll(body)); string(got) != "pixels" {
		t.Errorf("the image holds %q", got)
	}

	err := client.UpdateBlocks(ctx, page.ID, []*mdx.Block{hello, {ID: "gone", Type: mdx.Paragraph}})
	if !lexiang.OutcomeUnknown(err) {
		t.Errorf("half of a batch: %v", err)
	}
}

func TestBlocksGoFirstWhateverNoPositionMeans(t *testing.T) {
	for movesLast, calls := range map[bool]int{false: 1, true: 3} {
		f := newFixture(emulator.Options{MovesLast: movesLast})
		page := must(f.backend.Entry(t.Context(), f.AddPage(f.rootID, "Letters", "a\n\nb\n\nc\n\nd\n\ne\n")))
		blocks := f.Blocks(page.ID)
		check(t, f.backend.Client().MoveBlocks(t.Context(), page.ID, page.Target, "", []string{blocks[3].ID, blocks[2].ID}))
		if got := f.Content(page.ID); got != "d\n\nc\n\na\n\nb\n\ne\n" || f.Calls().Writes != calls {
			t.Errorf("moves last %v: %q after %d calls", movesLast, got, f.Calls().Writes)
		}
	}
}

func TestALostUploadSessionIsAskedForAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(emulator.Options{Hook: failing("file_apply_upload", emulator.Fault{Kind: emulator.CutReply, After: true}, 1)})
		if file := must(f.backend.Client().UploadFile(t.Context(), f.rootID, "a.txt", []byte("text"))); f.Content(file.ID) != "text" || len(f.Snapshot()) != 3 {
			t.Errorf("got %q", f.Snapshot())
		}
	})
}

func TestMovesInALongPageDeclineTheListOfSiblings(t *testing.T) {
	for _, early := range []bool{false, true} {
		declined := 0
		f := newFixture(emulator.Options{Early: early, Hook: func(call emulator.Call) emulator.Fault {
			declined += bytes.Count(call.Args, []byte("-parent.children"))
			return emulator.Fault{}
		}})
		rest := strings.Repeat("\nmore\n", 1000)
		page := must(f.backend.Entry(t.Context(), f.AddPage(f.rootID, "Long", "a\n\nb\n\nc\n"+rest)))
		blocks := f.Blocks(page.ID)
		for _, b := range blocks[:2] {
			check(t, f.backend.Client().MoveBlocks(t.Context(), page.ID, page.Target, blocks[2].ID, []string{b.ID}))
		}
		if got := f.Content(page.ID); got != "c\n\nb\n\na\n"+rest || declined != 1 {
			t.Errorf("early %v: %.20q, declined %d times", early, got, declined)
		}
	}
}
