package lexiang_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"lx/kb"
	"lx/kb/lexiang"
	"lx/kb/lexiang/emulator"
)

func TestSpacesAcrossTeams(t *testing.T) {
	for _, early := range []bool{false, true} {
		f := newFixture(emulator.Options{Early: early, PageSize: 1})
		f.AddTeamSpace("Sales", "deals")
		_, secret := f.AddTeamSpace("Sales", "secret")
		f.Revoke(secret)
		if spaces := must(f.backend.Spaces(t.Context())); len(spaces) != 2 || f.Calls().Writes > 0 {
			t.Errorf("early %v: %+v; %+v", early, spaces, f.Calls())
		}
		f.AddTeamSpace("", "mine")
		if spaces := must(f.Backend().Spaces(t.Context())); len(spaces) != 3 || spaces[2].Name != "mine" || spaces[0].Stamp == "" {
			t.Errorf("early %v: %+v", early, spaces)
		}
		f.LeaveTeam("Sales")
		if spaces := must(f.Backend().Spaces(t.Context())); len(spaces) != 3 {
			t.Errorf("early %v: a shared space is missing from %+v", early, spaces)
		}
	}
}

func TestSpaceByReference(t *testing.T) {
	f := newFixture(emulator.Options{})
	twin, _ := f.AddSpace("twin")
	f.AddSpace("twin")
	for _, ref := range []string{
		f.spaceID, "docs", "DOCS",
		"https://lexiangla.com/spaces/" + f.spaceID + "?company_from=x",
		"acme.lexiangla.com/wb/spaces/" + f.spaceID + "?entry_id=" + f.page.ID,
		"https://lexiang.tencent.com/pages/" + f.page.ID + "#top",
	} {
		if space, err := f.backend.Space(t.Context(), ref); err != nil || space.RootID != f.rootID {
			t.Errorf("%s: %+v, %v", ref, space, err)
		}
	}
	for ref, says := range map[string]string{"twin": twin, "dogs": `"docs", "twin"`, strings.Repeat("0", 32): "no space"} {
		if _, err := f.backend.Space(t.Context(), ref); !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("%s: %v", ref, err)
		}
	}
}

func TestOddEntries(t *testing.T) {
	for _, early := range []bool{false, true} {
		f := newFixture(emulator.Options{Early: early})
		f.AddFolder(f.rootID, "a/b")
		f.AddEntry(f.rootID, "whiteboard", "Board", "ideas")
		f.AddFile(f.rootID, "scan.pdf", []byte{0})
		f.AddFile(f.rootID, "empty", nil)
		f.Revoke(f.AddPage(f.rootID, "Page", "secret"))
		children := must(f.backend.Children(t.Context(), kb.Entry{ID: f.rootID}))
		var got []string
		for _, child := range children {
			got = append(got, fmt.Sprintf("%d %s %s %v", child.Kind, child.Name, child.Extension, child.EditedAt.IsZero()))
		}
		if want := "1 Page  false|0 a/b  false|3 Board txt false|2 scan pdf false|2 empty  false|1 Page  false"; strings.Join(got, "|") != want {
			t.Fatalf("early %v: %q", early, got)
		}
		if text := must(f.backend.Text(t.Context(), children[2])); string(text) != "ideas" {
			t.Errorf("board: %q", text)
		}
		if _, err := f.backend.Text(t.Context(), children[3]); !errors.Is(err, kb.ErrNotExtracted) {
			t.Errorf("scan: %v", err)
		}
		if size := must(f.backend.Size(t.Context(), children[4])); size != 0 {
			t.Errorf("empty: %d", size)
		}
		if _, err := f.backend.Text(t.Context(), children[5]); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("revoked: %v", err)
		}
	}
}

func TestListsThatDoNotEnd(t *testing.T) {
	for name, test := range map[string]struct {
		page    func(call int64) (id, token int64)
		entries int
	}{
		"repeated token": {func(n int64) (int64, int64) { return n, 1 }, 2},
		"tokens in turn": {func(n int64) (int64, int64) { return n, n % 3 }, 4},
		"repeated page":  {func(n int64) (int64, int64) { return 1, n }, 0},
		"shifted list":   {func(n int64) (int64, int64) { return max(n, 2), min(n, 3) }, 3},
		"endless":        {func(n int64) (int64, int64) { return n, n }, 0},
	} {
		var calls atomic.Int64
		url := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			id, token := test.page(calls.Add(1))
			toolReply(fmt.Sprintf(`{"code":0,"data":{"entries":[{"id":"%d","edited_at":1}],"next_page_token":"%d"}}`, id, token))(w, r)
		}))
		children, err := connect(lexiang.Config{URL: url}).Children(t.Context(), kb.Entry{ID: "root"})
		if len(children) != test.entries || (err != nil) != (test.entries == 0) {
			t.Errorf("%s: %d entries, %v", name, len(children), err)
		}
	}
}

func TestChanges(t *testing.T) {
	f := newFixture(emulator.Options{})
	before := must(f.backend.Space(t.Context(), f.spaceID))
	since := time.Now()
	changes := func() kb.Changes {
		f.ResetCalls()
		changes := must(f.backend.Changes(t.Context(), f.spaceID, since))
		if f.Calls().Total > 3 {
			t.Errorf("calls: %+v", f.Calls())
		}
		return changes
	}
	if got := changes(); got.Stamp != before.Stamp || len(got.Edited) > 0 {
		t.Errorf("untouched: %+v", got)
	}
	f.SetPage(f.page.ID, "changed")
	if got := changes(); got.Stamp == before.Stamp || len(got.Edited) != 1 || got.Overflow {
		t.Errorf("one edit: %+v", got)
	}
	for range 200 {
		f.AddFolder(f.rootID, "more")
	}
	if got := changes(); !got.Overflow {
		t.Errorf("201 edits gave %d and no overflow", len(got.Edited))
	}
}

func TestSearchGivesPlainText(t *testing.T) {
	f := newFixture(emulator.Options{})
	id := f.AddPage(f.rootID, "Vec<T> growth", "A Vec<T> & its growth")
	_, elsewhere := f.AddSpace("elsewhere")
	f.AddPage(elsewhere, "growth", "")
	hits := must(f.backend.Search(t.Context(), kb.Search{Words: "growth", SpaceID: f.spaceID}))
	if want := (kb.Hit{EntryID: id, Title: "Vec<T> growth", Excerpt: "A Vec<T> & its growth"}); len(hits) != 1 || hits[0] != want {
		t.Errorf("hits %+v", hits)
	}
	hits = must(f.backend.Search(t.Context(), kb.Search{Words: "why growth", SpaceID: f.spaceID, Semantic: true}))
	if len(hits) != 1 || hits[0].EntryID != id {
		t.Errorf("semantic hits %+v", hits)
	}
}

func TestURL(t *testing.T) {
	for early, want := range map[bool]string{false: "https://kb.example/pages/%s", true: "https://lexiangla.com/pages/%s?company_from=demo"} {
		f := newFixture(emulator.Options{Early: early})
		if got := must(f.backend.URL(t.Context(), f.page)); got != fmt.Sprintf(want, f.page.ID) {
			t.Errorf("early %v: %s", early, got)
		}
	}
}

func TestDownloadOutlivesFaults(t *testing.T) {
	content := strings.Repeat("0123456789", 10_000)
	for _, test := range []struct {
		kind  emulator.FaultKind
		times int
	}{{emulator.CutReply, 3}, {emulator.HTTPError, 3}, {emulator.CutReply, always}} {
		f := newFixture(emulator.Options{Token: token, Hook: failing("download", emulator.Fault{Kind: test.kind}, test.times)})
		backend := connect(lexiang.Config{URL: listen(t, f), Tokens: lexiang.StaticToken(token)})
		file := must(backend.Entry(t.Context(), f.AddFile(f.rootID, "big.bin", []byte(content))))
		body := must(backend.Download(t.Context(), file))
		got, err := io.ReadAll(body)
		body.Close()
		if (err != nil) != (test.times == always) || err == nil && string(got) != content {
			t.Errorf("%+v: %d bytes, %v", test, len(got), err)
		}
	}
}
