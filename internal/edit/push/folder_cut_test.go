package push_test

import (
	"errors"
	"maps"
	"math/rand/v2"
	"testing"

	"lx/internal/edit/push"
	"lx/kb/publish"
)

// dying is a tree whose process is killed between a write to the source and its record.
type dying struct {
	push.Tree
	settles *int
}

func (d dying) Settle(job *publish.Job, result publish.Result) error {
	if *d.settles--; *d.settles < 0 {
		return errors.New("killed")
	}
	return d.Tree.Settle(job, result)
}

func TestAFolderPushKilledAtEveryStepEndsTheSame(t *testing.T) {
	t.Parallel()
	for seed := range seedCount(8) {
		for step, settles := 0, -1; settles < 0; step++ {
			repo, disk := folderRepo(t, map[string]string{"/a/a": "1", "/a/b": "2", "/b": "3", "/c/a": "4", "/x": "5", "/y": "6"})
			files := repo.Tree.Files()
			check(t, files.Rename("/x", "/z"), files.Rename("/y", "/x"), files.Rename("/z", "/y"))
			shuffle(rand.New(rand.NewPCG(seed, 0)), files, "")
			want := filesOf(files)
			settles = step
			pushAll(t, &push.Repo{Tree: dying{repo.Tree, &settles}, Target: repo.Target, State: repo.State})
			if failed := pushAll(t, repo); failed != "" || !maps.Equal(filesOf(disk), want) {
				t.Fatalf("seed %d, step %d: %sgot  %q\nwant %q", seed, step, failed, filesOf(disk), want)
			}
		}
	}
}
