package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"lx/vfs"
)

func lineWith(text string) vfs.Query {
	return vfs.Query{Op: vfs.QueryLine, Sub: []vfs.Query{{Op: vfs.QueryText, Text: text}}}
}

func TestSkimReadsLittleOfALongPage(t *testing.T) {
	filler := strings.Repeat("a line of filler\n", 3000)
	text := filler + "first deadlock\n" + filler + "last deadlock"
	s := open(t, t.TempDir(), noLimit)
	putRoot(s, 1)
	putPage(s, 0, text)
	compactNow(t, s)
	listing, _ := s.Listing("/")
	var found vfs.Excerpts
	if !s.Filter(lineWith("deadlock"), anyTime).ReadExcerpts(listing, 0, &found) || len(found.Runs) != 2 {
		t.Fatalf("got %d runs, want 2", len(found.Runs))
	}
	for _, run := range found.Runs {
		before, rest := text[:run.Offset], text[run.Offset:]
		if len(run.Text) > 2*partSize || !strings.Contains(string(run.Text), "deadlock") || !strings.HasPrefix(rest, string(run.Text)) ||
			!strings.HasSuffix(before, "\n") || strings.Count(before, "\n") != run.Lines {
			t.Errorf("a run of %d bytes is at offset %d, after %d lines", len(run.Text), run.Offset, run.Lines)
		}
	}
	if kept := s.Filter(vfs.Query{Op: vfs.QueryText, Text: "deadlock\na line"}, anyTime).Keep(listing, nil); len(kept) != 1 {
		t.Error("a text of two lines is ruled out")
	}
}

func TestADirectoryIsPassedOverOnlyWhileAllBelowItIsKnown(t *testing.T) {
	list := func(s *Store, id string, at time.Time, children ...string) {
		var rows []Row
		for _, child := range children {
			rows = append(rows, Row{Name: child, ID: child, Version: edited})
		}
		s.PutListing(id, rows, at, time.Now)
	}
	later := fetched.Add(time.Minute)
	for name, test := range map[string]struct {
		change func(*Store)
		kept   bool
	}{
		"nothing":        {func(*Store) {}, false},
		"listed again":   {func(s *Store) { list(s, "inner", later, pageID(0)) }, false},
		"listed too far": {func(s *Store) { list(s, "inner", later.Add(time.Second), pageID(0)) }, true},
		"invalidated":    {func(s *Store) { s.InvalidateListing("inner", later) }, true},
		"a new page":     {func(s *Store) { list(s, "inner", later, pageID(0), pageID(1)) }, true},
		"a circle":       {func(s *Store) { list(s, "inner", later, "outer", pageID(0)) }, true},
		"an edit":        {func(s *Store) { s.NoteEdit(pageID(0), later, "") }, true},
		"a match":        {func(s *Store) { putPage(s, 0, "deadlock") }, true},
	} {
		s := open(t, t.TempDir(), noLimit)
		list(s, "/", fetched, "outer")
		list(s, "outer", fetched, "inner")
		list(s, "inner", fetched, pageID(0))
		putPage(s, 0, "other words")
		compactNow(t, s)
		filter := s.Filter(lineWith("deadlock"), anyTime)
		test.change(s)
		for _, when := range []string{"in mid-search", "once compacted"} {
			root, _ := s.Listing("/")
			kept := filter.Keep(root, func(checked time.Time) bool { return !checked.Before(fetched) && !checked.After(later) })
			if slices.Contains(kept, 0) != test.kept {
				t.Errorf("%s, %s: kept %v", name, when, kept)
			}
			compactNow(t, s)
			filter = s.Filter(lineWith("deadlock"), anyTime)
		}
	}
}

func TestDamageIsNeverSkimmed(t *testing.T) {
	filler := strings.Repeat("a line of filler\n", 3000)
	text, dir := filler+"deadlock\n"+filler, t.TempDir()
	s := open(t, dir, noLimit)
	putRoot(s, 1)
	putPage(s, 0, text)
	compactNow(t, s)
	s.Close()
	names, _ := filepath.Glob(filepath.Join(dir, "texts-*"))
	intact, _ := os.ReadFile(names[0])
	for at := 0; at < len(intact); at += blockSize / 2 {
		damaged := slices.Clone(intact)
		damaged[at] ^= 1
		if err := os.WriteFile(names[0], damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		s := Open(dir, noLimit)
		var found vfs.Excerpts
		if listing, ok := s.Listing("/"); ok && s.Filter(lineWith("deadlock"), anyTime).ReadExcerpts(listing, 0, &found) {
			matches := 0
			for _, run := range found.Runs {
				if matches += strings.Count(string(run.Text), "deadlock"); !strings.HasPrefix(text[run.Offset:], string(run.Text)) {
					t.Errorf("damage at %d is served", at)
				}
			}
			if matches != 1 {
				t.Errorf("damage at %d hides the match", at)
			}
		}
		s.dir = "" // Closing would repair it.
		s.Close()
	}
}

func TestAnEditThatArrivesWhileADirectoryIsJudgedKeepsIt(t *testing.T) {
	s := open(t, t.TempDir(), noLimit)
	s.PutListing("/", []Row{{Name: "dir", ID: "dir"}}, fetched, time.Now)
	s.PutListing("dir", []Row{{Name: "page", ID: pageID(0), Version: edited}}, fetched, time.Now)
	putPage(s, 0, "other words")
	compactNow(t, s)
	root, _ := s.Listing("/")
	confirmedByTheFeed := func(time.Time) bool {
		s.NoteEdit(pageID(0), fetched, "")
		return true
	}
	if kept := s.Filter(lineWith("deadlock"), anyTime).Keep(root, confirmedByTheFeed); len(kept) != 1 {
		t.Error("the directory is passed over")
	}
}
