package store

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"lx/vfs"
)

var (
	edited  = time.Unix(1_700_000_000, 0)
	fetched = edited.Add(time.Hour)
	anyTime = Period{Until: fetched.Unix()}
)

const noLimit = 1 << 40

func pageID(n int) string { return fmt.Sprintf("page%04d", n) }

func putRoot(s *Store, pages int) {
	rows := make([]Row, pages)
	for n := range rows {
		rows[n] = Row{Name: pageID(n), ID: pageID(n), Version: edited}
	}
	s.PutListing("/", rows, fetched, time.Now)
}

func putPage(s *Store, n int, text string) {
	s.PutText(pageID(n), Stamp{Version: edited, Fetched: fetched, Settled: true}, []byte(text))
}

// readPage tries the quick way first, as package kb does.
func readPage(s *Store, n int) (string, bool) {
	text, _, ok := s.Text(pageID(n), edited)
	if listing, listed := s.Listing("/"); listed {
		if linked, found := s.Linked(listing, n, anyTime); found {
			text.Copy, ok = linked, true
		}
	}
	data, intact := text.Bytes()
	return string(data), ok && intact
}

func compactNow(t *testing.T, s *Store) {
	t.Helper()
	s.writing.Lock()
	defer s.writing.Unlock()
	unlock, err := s.lock(true)
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	s.refresh()
	s.compact()
}

func open(t *testing.T, dir string, limit int64) *Store {
	s := Open(dir, limit)
	t.Cleanup(func() { s.Close() })
	return s
}

var words = strings.Fields("deadlock Livelock 悲观事务 超时 the a STARVATION queue index 分区表 lock dead")

func randomText(random *rand.Rand) string {
	var text strings.Builder
	for range random.IntN(6) {
		text.WriteString(words[random.IntN(len(words))] + " ")
	}
	return text.String()
}

// Whatever the mix of writers, compactions and edits, every text reads back
// and the index never rules out a page that holds the words.
func TestRandomHistory(t *testing.T) {
	const pages = 150
	random, dir := rand.New(rand.NewPCG(1, 1)), t.TempDir()
	stores, want := []*Store{open(t, dir, noLimit), open(t, dir, noLimit)}, map[int]string{}
	putRoot(stores[0], pages)
	ruledOut := 0
	for range 60 {
		writer := stores[random.IntN(2)]
		for range 1 << random.IntN(7) {
			n := random.IntN(pages)
			if want[n] = randomText(random); random.IntN(10) > 0 {
				putPage(writer, n, want[n])
			} else {
				writer.DropText(pageID(n))
				delete(want, n)
			}
		}
		if random.IntN(3) > 0 {
			compactNow(t, writer)
		}
		reader := stores[random.IntN(2)]
		reader.Refresh()
		word := strings.ToLower(words[random.IntN(len(words))])
		listing, _ := reader.Listing("/")
		kept := reader.Filter(vfs.Query{Op: vfs.QueryText, Text: word}, anyTime).Keep(listing, nil)
		ruledOut += pages - len(kept)
		for n := range pages {
			text, ok := readPage(reader, n)
			wanted, stored := want[n]
			if ok != stored || text != wanted {
				t.Fatalf("page %d is %q, %v; want %q, %v", n, text, ok, wanted, stored)
			}
			if (!stored || strings.Contains(strings.ToLower(wanted), word)) && !slices.Contains(kept, n) {
				t.Fatalf("a search for %q passes over page %d, %q", word, n, wanted)
			}
		}
	}
	if ruledOut < 1000 {
		t.Errorf("the index ruled out only %d pages", ruledOut)
	}
}

func filledDir(t *testing.T, pages int) (dir string, text func(int) string) {
	dir, text = t.TempDir(), func(n int) string { return strings.Repeat(fmt.Sprintf("text%d. ", n), 40) }
	s := Open(dir, noLimit)
	putRoot(s, pages)
	for n := range pages {
		if putPage(s, n, text(n)); n == pages*3/4 {
			compactNow(t, s)
		}
	}
	s.Close()
	return dir, text
}

func TestDamageIsNeverServed(t *testing.T) {
	const pages = 120
	random := rand.New(rand.NewPCG(2, 2))
	for round := range 60 {
		dir, text := filledDir(t, pages)
		names, _ := filepath.Glob(filepath.Join(dir, []string{"log", "catalog-*", "texts-*"}[round%3]))
		data, _ := os.ReadFile(names[0])
		if at := random.IntN(len(data)); round%4 == 0 {
			data = data[:at]
		} else {
			data[at] ^= 1 << random.IntN(8)
		}
		if err := os.WriteFile(names[0], data, 0o600); err != nil {
			t.Fatal(err)
		}
		s := Open(dir, noLimit)
		if listing, ok := s.Listing("/"); ok {
			if kept := s.Filter(vfs.Query{Op: vfs.QueryText, Text: "text7."}, anyTime).Keep(listing, nil); !slices.Contains(kept, 7) {
				t.Errorf("after damage to %s a search misses its page", names[0])
			}
		}
		for n := range pages {
			if got, ok := readPage(s, n); ok && got != text(n) {
				t.Fatalf("after damage to %s page %d reads %q", names[0], n, got)
			}
		}
		s.Close()
		s = Open(dir, noLimit)
		putRoot(s, pages)
		putPage(s, 0, "again")
		s.Close()
		if got, _ := readPage(open(t, dir, noLimit), 0); got != "again" {
			t.Fatalf("after damage to %s the store keeps nothing new", names[0])
		}
	}
}

func TestManyWritersLoseNothing(t *testing.T) {
	const writers, each = 8, 40
	dir := t.TempDir()
	putRoot(open(t, dir, noLimit), writers*each)
	var group sync.WaitGroup
	for writer := range writers {
		group.Go(func() {
			s := Open(dir, noLimit)
			defer s.Close()
			for n := writer * each; n < (writer+1)*each; n++ {
				if putPage(s, n, pageID(n)); n%13 == 0 {
					compactNow(t, s)
				}
			}
		})
	}
	group.Wait()
	if got := open(t, dir, noLimit).Summary().Texts; got != writers*each {
		t.Errorf("%d texts are left of %d", got, writers*each)
	}
}

func TestLimitDropsTheOldest(t *testing.T) {
	const pages, limit = 200, 400 << 10
	s := open(t, t.TempDir(), limit)
	putRoot(s, pages)
	for n := range pages {
		if putPage(s, n, strings.Repeat(pageID(n), 1000)); n%10 == 9 {
			compactNow(t, s)
		}
	}
	_, _, hasFirst := s.Text(pageID(0), edited)
	_, _, hasLast := s.Text(pageID(pages-1), edited)
	if size := s.Summary().DiskBytes; size > limit || hasFirst || !hasLast {
		t.Errorf("%d bytes; first page kept: %v, last: %v", size, hasFirst, hasLast)
	}
}

func TestEarlierCopiesKeepToTheLimitAndGoWithTheirRows(t *testing.T) {
	const pages, limit = 100, 400 << 10
	s := open(t, t.TempDir(), limit)
	putRoot(s, pages)
	for round, text := range []string{"first ", "second ", "second "} {
		for n := range pages {
			s.PutText(pageID(n), Stamp{Fetched: fetched.Add(time.Duration(round*pages+n) * time.Second)}, []byte(strings.Repeat(text, 250)))
		}
		compactNow(t, s)
	}
	has := func(n int, text string) bool {
		earlier, _ := s.Earlier(pageID(n))
		return strings.HasPrefix(string(earlier.Text), text)
	}
	if size := s.Summary().DiskBytes; size > limit || has(0, "first") || !has(99, "first") || !has(98, "first") {
		t.Fatalf("%d bytes; the oldest is kept: %v, the newest: %v", size, has(0, "first"), has(99, "first"))
	}
	putPage(s, 97, "second") // The limit may have left it no copy.
	s.SetAside(pageID(97))
	if _, served := readPage(s, 97); served {
		t.Error("a text that is set aside is served")
	}
	s.PutText(pageID(97), Stamp{Fetched: fetched.Add(time.Hour)}, []byte("third"))
	s.DropText(pageID(98))
	putRoot(s, pages-1)
	if compactNow(t, s); !has(97, "second") || has(98, "first") || has(99, "first") {
		t.Errorf("kept: %v, dropped: %v, unlisted: %v", has(97, "second"), has(98, "first"), has(99, "first"))
	}
}

func TestALastingProcessKeepsOneCatalog(t *testing.T) {
	s := open(t, t.TempDir(), noLimit)
	for n := range 5 {
		putRoot(s, n)
		compactNow(t, s)
	}
	if len(s.mapped) != 1 {
		t.Errorf("%d files are mapped", len(s.mapped))
	}
}

func TestAnIdleStoreIndexesWhatItHolds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, t.TempDir(), noLimit)
		putRoot(s, 1)
		putPage(s, 0, strings.Repeat("x", maxLogAtClose))
		time.Sleep(2 * idleTime)
		listing, _ := s.Listing("/")
		if kept := s.Filter(vfs.Query{Op: vfs.QueryText, Text: "word"}, anyTime).Keep(listing, nil); len(kept) > 0 {
			t.Error("the page is not indexed")
		}
	})
}

func TestUnlistedTextsAreDropped(t *testing.T) {
	dir, _ := filledDir(t, 20)
	s := open(t, dir, noLimit)
	putRoot(s, 5)
	compactNow(t, s)
	if got := s.Summary().Texts; got != 5 {
		t.Errorf("%d texts are left, want 5", got)
	}
}

func TestAnUnwritableStoreStillServesItsProcess(t *testing.T) {
	blocker := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(blocker, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	s := open(t, filepath.Join(blocker, "cache"), noLimit)
	putPage(s, 1, "kept")
	if got, _ := readPage(s, 1); got != "kept" {
		t.Errorf("got %q", got)
	}
}

// A disk that is nearly full can refuse a listing and still take the few bytes that date it.
func TestAListingThatWasNotSavedDoesNotRenewTheOldOne(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, noLimit)
	putRoot(s, 1)
	s.dir = filepath.Join(dir, "log", "no room")
	putRoot(s, 2)
	if s.dir = dir; s.Err() == nil {
		t.Error("the failure is not reported")
	}
	putRoot(s, 2)
	if listing, _ := open(t, dir, noLimit).Listing("/"); listing.Len() != 2 {
		t.Error("the next process reads the old listing")
	}
}

func TestAStoppedProcessThatHoldsTheLockBlocksNobody(t *testing.T) {
	dir := t.TempDir()
	unlock, err := open(t, dir, noLimit).lock(true)
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	s := open(t, dir, noLimit)
	if _, err := s.lock(false); err == nil || s.stuck {
		t.Errorf("one try at the lock gives %v, and ends all waiting: %v", err, s.stuck)
	}
	s.lockWait = time.Millisecond
	putPage(s, 1, "kept")
	if got, _ := readPage(s, 1); got != "kept" || s.Err() == nil {
		t.Errorf("got %q, %v", got, s.Err())
	}
}

// A kill leaves a torn log, or a compaction's files beside the ones in use.
func TestWhatAKillLeavesIsUsable(t *testing.T) {
	const pages = 40
	dir, text := filledDir(t, pages)
	log, _ := os.ReadFile(filepath.Join(dir, "log"))
	for name, data := range map[string][]byte{"log": log[:len(log)-9], "texts-NEW": log, "catalog-NEW": log, ".partial-1": nil} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s := open(t, dir, noLimit)
	putPage(s, pages-1, text(pages-1))
	compactNow(t, s)
	for n := range pages {
		if got, _ := readPage(open(t, dir, noLimit), n); got != text(n) {
			t.Fatalf("page %d reads %q", n, got)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(dir, "*-NEW")); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
