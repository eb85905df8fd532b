package kb_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"lx/kb"
	"lx/kb/lexiang"
	"lx/kb/lexiang/emulator"
)

func TestALossOfAccessOnceSeenIsSeenEverywhere(t *testing.T) {
	for name, test := range map[string]struct {
		revoked string
		// spaces and script are the run that meets the loss.
		spaces []string
		script string
	}{
		"folder":                     {"Space/guides", []string{"Space"}, "ls guides"},
		"space, by name":             {"Space", []string{"Space"}, "ls"},
		"space, with another choice": {"Space", nil, "ls"},
	} {
		t.Run(name, func(t *testing.T) {
			w := handbook(t, emulator.Options{})
			usual := w.options
			w.options.Spaces = test.spaces
			w.run("ls")
			w.Revoke(w.ID(test.revoked))
			w.wait(time.Second)
			w.options.MaxAge = 0
			w.run(test.script)
			w.options = usual
			for _, w.options.Offline = range []bool{true, false} {
				w.expectFailure("cat guides/setup.mdx", "")
			}
		})
	}
}

func TestTroubleWithTheWholeSourceIsOneLine(t *testing.T) {
	for reason, spoil := range map[string]func(*world){
		"no space":     func(w *world) { w.options.Spaces = []string{"Nowhere"} },
		"cannot reach": func(w *world) { w.Configure(func(o *emulator.Options) { o.Down = true }) },
		"not accepted": func(w *world) { w.Configure(func(o *emulator.Options) { o.TokenExpiry = o.Now() }) },
	} {
		t.Run(reason, func(t *testing.T) {
			w := handbook(t, emulator.Options{})
			w.wait(time.Minute)
			spoil(w)
			w.expectFailure("grep -rs word /kb/guides /kb/bulk", reason)
		})
	}
}

func TestATokenThatExpiresInMidWalk(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	for range 200 {
		w.AddPage(w.root, "page", "text")
	}
	w.Configure(func(o *emulator.Options) {
		o.TokenExpiry = o.Now().Add(time.Second)
		o.Hook = func(call emulator.Call) emulator.Fault {
			if call.N == 50 {
				w.wait(2 * time.Second)
			}
			return emulator.Fault{}
		}
	})
	w.expectFailure(everything, "lx login")
}

// circular puts a folder inside its own child.
type circular struct {
	*lexiang.Backend
	outer, inner string
}

func (b circular) Children(ctx context.Context, parent kb.Entry) ([]kb.Entry, error) {
	children, err := b.Backend.Children(ctx, parent)
	if parent.ID == b.inner {
		children = append(children, kb.Entry{ID: b.outer, Name: "again", HasChildren: true})
	}
	return children, err
}

func TestACircleInTheTreeIsNamed(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	outer := w.AddFolder(w.root, "a")
	inner := w.AddFolder(outer, "b")
	w.connect = func() kb.Backend { return circular{w.Backend(), outer, inner} }
	w.expectFailure("find >/dev/null", "a/b/again")
}

// bottomless has a new folder in every folder.
type bottomless struct{ *lexiang.Backend }

func (bottomless) Children(_ context.Context, parent kb.Entry) ([]kb.Entry, error) {
	return []kb.Entry{{ID: parent.ID + "1", Name: "d", HasChildren: true}}, nil
}

func TestATreeWithNoBottomIsRefused(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	w.options.CacheDir = nil
	w.connect = func() kb.Backend { return bottomless{w.Backend()} }
	w.expectFailure(everything, "1000 deep")
}

func TestTextThatNeverComesStopsBeingAFailure(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	w.run("ls")
	w.wait(time.Hour)
	scan := w.AddFile(w.root, "scan.pdf", []byte("\x00"))
	w.AddFile(w.root, "empty.pdf", nil)
	w.expect("cat empty.pdf.txt", "")
	w.expectFailure("cat scan.pdf.txt", "not extracted")

	w.wait(time.Hour)
	if got := w.run(everything); strings.Contains(got, "grep:") || !strings.HasSuffix(got, "status 1") {
		t.Errorf("got %q", got)
	}
	w.wait(time.Minute)
	w.run(everything)
	w.expectCalls(3)

	w.SetText(scan, "late")
	w.wait(time.Hour)
	w.expect("cat scan.pdf.txt", "late")
}

func TestAttachmentsDoNotSpoilASearch(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	w.run("ls")
	w.wait(time.Hour)
	w.AddPage(w.root, "P", "needle")
	for _, name := range []string{"a.png", "b.zip", "c.mp4", "d", "e.pdf"} {
		w.AddFile(w.root, name, []byte("\x00"))
	}
	w.AddFile(w.root, "t.csv", []byte("1,needle\n"))
	w.SetText(w.AddFile(w.root, "gbk.csv", []byte("needle,\xd6\xd0\n")), "needle,中\n")
	w.AddFile(w.root, "latin.csv", []byte("needle,\xe9\n"))

	const found = "P.mdx\ngbk.csv.txt\nlatin.csv\nt.csv\n"
	const notes = "lx: note: binary attachments passed over: 5 (any text in one is in NAME.txt beside it)\n" +
		"lx: note: passed over, as the server has not extracted the text yet: e.pdf.txt\n"
	w.expect("grep -rl needle && rg -l needle", found+notes+found)
	w.expect("grep -rl --include='t.*.txt' needle; rg -l -g t.csv needle", "t.csv.txt\nt.csv\n")
	w.expect("cat a.png.txt b.zip.txt && ls -l >/dev/null && du -s >/dev/null", "")
	w.expectFailure("grep needle e.pdf.txt", "not extracted")
	if got := w.run("search -l needle | sort"); !strings.HasSuffix(got, "P.mdx\ngbk.csv.txt\nlatin.csv\nt.csv\n") {
		t.Errorf("search found %q", got)
	}
	if got := w.run("cp -r . /tmp/copy"); !strings.Contains(got, "e.pdf.txt") || strings.Contains(got, "status") {
		t.Errorf("cp said %q", got)
	}
	source := kb.New(w.Backend(), w.options)
	defer source.Close()
	for step := range source.Sync(t.Context()) {
		if step.Err != nil || step.Unextracted != (step.Path == "/e.pdf.txt") {
			t.Errorf("%+v", step)
		}
	}
	w.options.Offline = true
	w.expect("grep -rl needle", found+notes)
	w.options.Offline = false
	w.expect("mv t.csv u.csv; grep -rc needle --include='u.*'; sed -i s/needle/pin/ u.csv; grep -rc needle --include='u.*'", "u.csv:1\nu.csv:0\nstatus 1")
}

func TestAnAttachmentThatMayNotBeDownloadedIsSearchedByItsText(t *testing.T) {
	w := newWorld(t, emulator.Options{NoDownloads: true})
	w.AddFile(w.root, "t.csv", []byte("1,needle\n"))
	w.expect("grep -r needle", "t.csv.txt:1,needle\n")
	w.options.Offline = true
	w.expect("grep -r needle", "t.csv.txt:1,needle\n")
}

func TestSyncSaysWhenPagesCannotBeKept(t *testing.T) {
	blocker := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(blocker, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for reason, dir := range map[string]string{"cannot write the cache": filepath.Join(blocker, "cache"), "--cache-limit": t.TempDir()} {
		w := handbook(t, emulator.Options{})
		w.options.CacheDir, w.options.CacheLimit = func(context.Context) (string, error) { return dir, nil }, 100<<10
		source := kb.New(w.Backend(), w.options)
		steps := slices.Collect(source.Sync(t.Context()))
		if last := steps[len(steps)-1]; last.Err == nil || !strings.Contains(last.Err.Error(), reason) {
			t.Errorf("the last step is %+v", last)
		}
		source.Close()
	}
}
