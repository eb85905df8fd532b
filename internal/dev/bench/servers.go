package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"lx/internal/dev/servers"
)

const (
	serverPages  = 500
	renamedPages = 100
	newTerm      = "Renamedterm"
)

// trial is a real server that holds a sample of the folder, which lx reads through a built-in profile.
type trial struct {
	*setup
	server *servers.Server
	// texts is what the server itself says that it has, by name.
	texts map[string]string
}

// reportServer fails unless lx's answers, and what it leaves on the server, are right.
func (s *setup) reportServer(profile, dir string) error {
	sample, err := samplePages(dir)
	if err != nil {
		return err
	}
	server, err := servers.Start(profile)
	if err != nil {
		return err
	}
	defer server.Stop()
	if err := server.Load(sample); err != nil {
		return err
	}
	t := &trial{setup: s, server: server}
	if t.texts, err = t.fetch(sample); err != nil {
		return err
	}
	for _, part := range []func() error{t.coldSync, t.search, t.rename} {
		if err := part(); err != nil {
			return err
		}
	}
	return nil
}

// samplePages takes pages at even steps, under names that every server keeps as they are.
func samplePages(dir string) (map[string]string, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".md") {
			names = append(names, name)
		}
		return err
	})
	if err != nil || len(names) < serverPages {
		return nil, cmp.Or(err, fmt.Errorf("the folder has under %d pages", serverPages))
	}
	sample, odd := map[string]string{}, regexp.MustCompile(`[^\pL\pN/]+`)
	for i := range serverPages {
		name := names[i*len(names)/serverPages]
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		sample[fmt.Sprint("Pages/", odd.ReplaceAllString(strings.TrimSuffix(name, ".md"), "-"), "-", i)] = string(text)
	}
	return sample, nil
}

func (t *trial) fetch(pages map[string]string) (texts map[string]string, err error) {
	texts = map[string]string{}
	for name := range pages {
		if texts[name], err = t.server.Get(name); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

func (t *trial) lxOn(server *servers.Server, args ...string) process {
	return program("", slices.Concat([]string{t.lx}, args, server.Flags())...)
}

// succeeds is stricter than run, which takes status 1 for an answer.
func (p process) succeeds() error {
	cmd := exec.Command(p.args[0], p.args[1:]...)
	cmd.Env = append(cmd.Environ(), p.env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%q: %w: %s", p.args[1:], err, output)
	}
	return nil
}

func (t *trial) coldSync() error {
	var failures error
	cold := func(io.Writer) error {
		sync := t.lxOn(t.server, "sync")
		cache, err := os.MkdirTemp(t.scratch, "cache")
		sync.env = []string{"XDG_CACHE_HOME=" + cache}
		failures = errors.Join(failures, err, sync.succeeds())
		return nil
	}
	bare := func(atOnce int) contestant {
		return func(io.Writer) error {
			failures = errors.Join(failures, t.server.ReadAll(atOnce))
			return nil
		}
	}
	r := t.race(cold, bare(4), bare(32))
	printTable(t.server.Profile+": cold sync (ms)", "lx", "A bare client, 4 calls at a time", "32 at a time", "lx over the faster")
	printRow(r[0].String(), r[1].String(), r[2].String(), fmt.Sprintf("%.2fx", r[0].median.Seconds()/min(r[1].median, r[2].median).Seconds()))
	return failures
}

func (t *trial) search() error {
	copied := filepath.Join(t.scratch, t.server.Profile)
	for name, text := range t.texts {
		name = filepath.Join(copied, strings.TrimPrefix(name, "Pages/")+t.server.Extension)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	counted, calls, err := t.server.Counted()
	if err == nil {
		err = t.lxOn(&counted, "sync").succeeds()
	}
	if err != nil {
		return err
	}
	printTable(fmt.Sprintf("%s: search, after a sync of %d calls (ms)", t.server.Profile, calls()), "Script", "Lines", "Calls", "lx", "ripgrep", "GNU grep")
	for _, script := range append([]string{"grep -rn '' ."}, searches...) {
		before, ours := calls(), t.lxOn(&counted, "sh", "--max-age", keepWarm.String(), "-c", "cd Pages; "+script)
		r := t.race(ours.contestant(), native(copied, asRipgrep(script)), native(copied, script))
		t.agree(script, r[0], r[2])
		printRow(code(script), fmt.Sprint(len(r[0].answer)), fmt.Sprint(calls()-before), r[0].String(), r[1].against(r[0]), r[2].against(r[0]))
	}
	return nil
}

// term finds the word that the fewest pages hold, of those that enough do.
func (t *trial) term() (term string, names []string) {
	word, counts := regexp.MustCompile(`[A-Za-z]{5,}`), map[string]int{}
	for _, text := range t.texts {
		for _, found := range slices.Compact(slices.Sorted(slices.Values(word.FindAllString(text, -1)))) {
			counts[found]++
		}
	}
	for _, found := range slices.Sorted(maps.Keys(counts)) {
		if counts[found] >= renamedPages && (term == "" || counts[found] < counts[term]) {
			term = found
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.texts)) {
		if strings.Contains(t.texts[name], term) {
			names = append(names, name)
		}
	}
	return term, names
}

// rename changes a term everywhere, while a colleague adds to every fifth of those pages, and then reverts it.
func (t *trial) rename() error {
	term, names := t.term()
	if term == "" {
		return fmt.Errorf("no word is on %d pages", renamedPages)
	}
	draft := fmt.Sprintf("grep -rlZ %s Pages | xargs -0 sed -i s/%[1]s/%s/g", term, newTerm)
	if err := t.lxOn(t.server, "sh", "-c", draft).succeeds(); err != nil {
		return err
	}
	renamed, reverted, merged := map[string]string{}, map[string]string{}, 0
	for i, name := range names {
		reverted[name] = t.texts[name]
		if i%5 == 0 {
			reverted[name] += "\nA colleague has added this.\n"
			merged++
			if err := t.server.Put(name, reverted[name]); err != nil {
				return err
			}
		}
		renamed[name] = strings.ReplaceAll(reverted[name], term, newTerm)
	}
	printTable(t.server.Profile+": a rename of "+code(term), "Script", "Pages", "With a colleague's edit", "Seconds", "Exactly as expected")
	if err := t.push("git push", renamed, merged); err != nil {
		return err
	}
	return t.push("git revert HEAD && git push", reverted, merged)
}

func (t *trial) push(script string, want map[string]string, merged int) error {
	start := time.Now()
	if err := t.lxOn(t.server, "sh", "--write", "push", "--timeout", "20m", "-c", script).succeeds(); err != nil {
		return err
	}
	took, right := time.Since(start), 0
	got, err := t.fetch(want)
	for name := range got {
		if got[name] == want[name] {
			right++
		} else {
			fmt.Fprintf(os.Stderr, "bench: %s: %s has another text than expected\n", script, name)
			t.disagreements++
		}
	}
	printRow(code(script), fmt.Sprint(len(want)), fmt.Sprint(merged), fmt.Sprintf("%.1f", took.Seconds()), fmt.Sprint(right))
	return err
}
