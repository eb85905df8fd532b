package draft_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lx/internal/base/state"
	"lx/vfs/draft"
)

func setIn(dir string) *draft.Set {
	return draft.Open(func() (state.Store, error) { return state.Dir(dir), nil })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func placeOf(id string) draft.Place {
	return draft.Place{Parent: id[len(id)-1:], Name: id + "\t\"名\n"}
}

// write saves or appends to the content of a new file.
func write(set *draft.Set, id, text string, appends bool) error {
	return set.Update(func(tx *draft.Tx) (err error) {
		d, exists := set.Get(id)
		if exists && appends {
			d.Content, err = tx.Append(d.Content, []byte(text))
		} else {
			d = draft.Draft{ID: id, Place: placeOf(id)}
			d.Content, err = tx.Save([]byte(text))
		}
		d.Size += int64(len(text))
		tx.PutBy("a", d)
		return err
	})
}

func wantContents(t *testing.T, set *draft.Set, want map[string]string) {
	t.Helper()
	must(t, set.Refresh())
	got, placed := map[string]string{}, 0
	for _, d := range set.All() {
		text, err := set.Read(d.Content)
		must(t, err)
		if at, _ := set.At(d.Place); at.ID == d.ID && d.Size == int64(len(text)) {
			got[d.ID] = string(text)
		}
	}
	for parent := range 10 {
		placed += len(set.Under(fmt.Sprint(parent)))
	}
	if !maps.Equal(got, want) || placed != len(want) || set.Totals().Files != len(want) {
		t.Fatalf("%d placed, totals %+v\ngot  %q\nwant %q", placed, set.Totals(), got, want)
	}
}

// Two processes take turns, for long enough that the drafts move between the log and tables many times.
func TestSetsMatchAModel(t *testing.T) {
	for seed := range uint64(3) {
		random, dir := rand.New(rand.NewPCG(seed, 2)), t.TempDir()
		sets, model := []*draft.Set{setIn(dir), setIn(dir)}, map[string]string{}
		for step := range 600 {
			set, id, text := sets[random.IntN(2)], fmt.Sprint("new:", random.IntN(40)), fmt.Sprint(random.IntN(5))
			switch choice := random.IntN(10); {
			case choice < 2 || step/150%2 == 1 && choice < 9:
				must(t, set.Update(func(tx *draft.Tx) error { tx.Drop(id); return nil }))
				delete(model, id)
			case choice < 6:
				must(t, write(set, id, text, true))
				model[id] += text
			default:
				must(t, write(set, id, text, false))
				model[id] = text
			}
			if step%25 == 0 {
				must(t, set.Flush())
				wantContents(t, sets[0], model)
				wantContents(t, setIn(dir), model)
			}
		}
		must(t, errors.Join(sets[0].Flush(), sets[1].Flush(), sets[0].Refresh()))
		var needed []string
		for _, d := range sets[0].All() {
			files, _, _ := strings.Cut(string(d.Content), " ")
			needed = append(needed, strings.Split(files, "+")...)
		}
		left, _ := os.ReadDir(filepath.Join(dir, "blobs"))
		if slices.Sort(needed); len(left) != len(slices.Compact(needed)) {
			t.Errorf("seed %d leaves %d files, of which %d are needed", seed, len(left), len(slices.Compact(needed)))
		}
	}
}

func manyDrafts(t *testing.T) (dir string, model map[string]string) {
	dir, model = t.TempDir(), map[string]string{}
	set := setIn(dir)
	for i := range 300 {
		model[fmt.Sprint("new:", i)] = "text"
		must(t, write(set, fmt.Sprint("new:", i), "text", false))
	}
	must(t, set.Flush())
	return dir, model
}

func TestManyDraftsLeaveAShortLog(t *testing.T) {
	dir, model := manyDrafts(t)
	if log, _ := os.ReadFile(filepath.Join(dir, "log")); bytes.Count(log, []byte("\n")) != 2 {
		t.Errorf("the log is %s", log)
	}
	set := setIn(dir)
	wantContents(t, set, model)
	if got := strings.Join(set.Touched(), ""); got != "0123456789" {
		t.Errorf("the touched directories are %q", got)
	}
}

func TestADamagedTableIsLoudAndLosesNoText(t *testing.T) {
	dir, _ := manyDrafts(t)
	tables, _ := filepath.Glob(filepath.Join(dir, "table-*"))
	data, _ := os.ReadFile(tables[0])
	must(t, os.WriteFile(tables[0], bytes.Replace(data, []byte(`d"new:7"`), []byte(`d"new:?"`), 1), 0o600))
	set := setIn(dir)
	err := write(set, "new:7", "other", false)
	if err == nil || set.Err() == nil || strings.Contains(err.Error(), dir) {
		t.Errorf("got %v", err)
	}
	must(t, os.WriteFile(tables[0], data[:len(data)/2], 0o600))
	if err := setIn(dir).Refresh(); err == nil {
		t.Error("half a table was taken for whole")
	}
}

func TestAnAppendThatWasCutShortLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	set := setIn(dir)
	must(t, errors.Join(write(set, "new:1", "a", false), write(set, "new:1", "b", true), write(set, "new:1", "lost", true)))
	log, _ := os.ReadFile(filepath.Join(dir, "log"))
	must(t, os.WriteFile(filepath.Join(dir, "log"), log[:len(log)-5], 0o600))
	must(t, write(setIn(dir), "new:1", "c", true))
	wantContents(t, setIn(dir), map[string]string{"new:1": "abc"})
}

func TestTheLimitRefusesOnlyGrowth(t *testing.T) {
	dir := t.TempDir()
	set := setIn(dir)
	must(t, write(set, "new:1", "long text", false))
	set.Limit = 1
	if err := write(set, "new:1", "a longer text", false); !errors.Is(err, draft.ErrOverLimit) {
		t.Errorf("got %v", err)
	}
	if left, _ := os.ReadDir(filepath.Join(dir, "blobs")); len(left) != 1 {
		t.Errorf("%d files are left", len(left))
	}
	must(t, write(set, "new:1", "short", false))
}
