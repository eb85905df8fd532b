package main

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"mvdan.cc/sh/v3/shell"

	"lx/vfs"
)

func (s *setup) oneShot(script string) process {
	return program("", s.lx, "sh", "--max-age", keepWarm.String(), "-c", script)
}

func (s *setup) onFolder(dir, script string) process {
	return program("", s.lx, "sh", "--path", dir, "-c", script)
}

// native runs a lone command with no shell around it, which is the peer's best case.
func native(dir, script string) contestant {
	if words, err := shell.Fields(script, nil); err == nil && !strings.HasPrefix(script, "echo") && !strings.Contains(script, "/*") {
		return program(dir, words...).contestant()
	}
	return program(dir, "bash", "-c", script).contestant()
}

func (s *setup) justBash(script string) contestant {
	if s.copies > 1 {
		return nil // It would take minutes.
	}
	return program(s.pages, "just-bash", "--root", ".", "-c", script).contestant()
}

func reportSync(s *setup) error {
	index, text, err := indexSize(s.pages)
	if err != nil {
		return err
	}
	printTable("Cold sync", "Calls", "One at a time", "Ideal, 32 at a time", "lx", "Over the ideal", "Peak MB", "Index, of the text")
	serial := time.Duration(s.syncCalls) * s.latency
	ideal := serial / vfs.MaxFetches
	printRow(fmt.Sprint(s.syncCalls), fmt.Sprintf("%.0f s", serial.Seconds()), fmt.Sprintf("%.1f s", ideal.Seconds()),
		fmt.Sprintf("%.1f s", s.coldSync.took.Seconds()), fmt.Sprintf("%.2fx", s.coldSync.took.Seconds()/ideal.Seconds()), fmt.Sprint(s.coldSync.megabytes),
		fmt.Sprintf("%d%%", 100*index/text))
	return nil
}

const rareSearch = "grep -rn Polonius ."

var searches = []string{
	rareSearch,
	"grep -rni deadlock .",
	"grep -rn 悲观事务 .",
	"grep -rnE 'deadlock|livelock|starvation' .",
	"grep -rn the .",
	"grep -rnE '[0-9]{4}-[0-9]{2}-[0-9]{2}' .",
	"grep -rnE '[A-Z][a-z]+[A-Z][a-z]+[0-9]' .",
	"grep -rliw 'time.*out' .",
}

func asRipgrep(script string) string {
	flags, rest, _ := strings.Cut(strings.TrimPrefix(script, "grep -r"), " ")
	return "rg -" + strings.TrimSuffix(flags, "E") + " " + rest
}

// asCsearch returns nil for -w, which csearch lacks.
func asCsearch(dir, script string) contestant {
	flags, rest, _ := strings.Cut(strings.TrimPrefix(script, "grep -r"), " ")
	if strings.Contains(flags, "w") {
		return nil
	}
	command := "csearch "
	for _, flag := range strings.TrimSuffix(flags, "E") {
		command += "-" + string(flag) + " " // It takes them only one by one.
	}
	return native(dir, command+strings.TrimSuffix(rest, " ."))
}

func reportSearch(s *setup) error {
	if index := program("", "cindex", s.pages).contestant(); index != nil {
		if err := index(io.Discard); err != nil {
			return fmt.Errorf("cindex: %w", err)
		}
	}
	printTable("Search, warm cache (ms)", "Script", "lx", "ripgrep", "csearch", "GNU grep", "just-bash", "lx peak MB")
	for _, script := range searches {
		r := s.race(s.oneShot(script).contestant(), native(s.pages, asRipgrep(script)), native(s.pages, script), s.justBash(script), asCsearch(s.pages, script))
		s.agree(script, r[0], r[2])
		if !strings.Contains(script, "w '") { // The two tools have their own ideas of a word.
			s.agree(script, r[0], r[1])
		}
		peak, err := s.oneShot(script).withMemory()
		if err != nil {
			return err
		}
		printRow(code(script), r[0].String(), r[1].against(r[0]), r[4].against(r[0]), r[2].against(r[0]), r[3].against(r[0]), fmt.Sprint(peak.megabytes))
	}
	return nil
}

// landmarks finds the directory with the most files, the one with the most bytes, and a page in that.
func (s *setup) landmarks() (widest, heaviest, page string, err error) {
	counts, sizes, first := map[string]int{}, map[string]int64{}, map[string]string{}
	err = fs.WalkDir(os.DirFS(s.pages), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".mdx") {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		dir := filepath.Dir(name)
		counts[dir], sizes[dir], first[dir] = counts[dir]+1, sizes[dir]+info.Size(), cmp.Or(first[dir], name)
		if counts[dir] > counts[widest] {
			widest = dir
		}
		if sizes[dir] > sizes[heaviest] {
			heaviest = dir
		}
		return nil
	})
	return "'" + widest + "'", "'" + heaviest + "'", "'" + first[heaviest] + "'", err
}

func reportShell(s *setup) error {
	widest, heaviest, page, err := s.landmarks()
	if err != nil {
		return err
	}
	printTable("Everyday commands, warm cache (ms)", "Script", "lx", "Over `echo hi`", "bash and GNU", "just-bash")
	const echo, head = "echo hi", "grep -rn the . | head -5"
	for _, script := range []string{
		echo, "cat " + page, "ls " + widest, "find . -name '*async*'", "tree -L 2", head,
		"grep -rlZ lifetime . | xargs -0 cat | wc -l",
		"cat " + heaviest + `/*.mdx | tr -cs A-Za-z '\n' | sort | uniq -c | sort -rn | head`,
		"for i in {1..2000}; do echo $(basename /a/b/p$i.md .md) | tr a-z A-Z; done",
	} {
		r := s.race(s.oneShot(script).contestant(), s.oneShot(echo).contestant(), native(s.pages, script), s.justBash(script))
		if script != head { // The first lines depend on the order of the walk.
			s.agree(script, r[0], r[2])
		}
		printRow(code(script), r[0].String(), fmt.Sprintf("%.2fx", r[0].times(r[1])), r[2].against(r[0]), r[3].against(r[0]))
	}
	return nil
}

func reportText(s *setup) error {
	dir := filepath.Join(s.scratch, "text")
	prepare := `mkdir -p "$0" && find . -type f -print0 | sort -z | xargs -0 cat > "$0/big" && sed '0~500s/e/E/' "$0/big" > "$0/edited"`
	if err := program(s.pages, "bash", "-ec", prepare, dir).run(nil, os.Stderr); err != nil {
		return err
	}
	printTable("Text tools on all pages in one file (ms)", "Script", "lx", "GNU")
	scripts := []string{
		"sed s/the/THE/g big",
		`sed -En 's/^#+ (.*)$/[\1]/p' big`,
		"awk '{ n += NF } END { print n }' big",
		"awk '{ seen[$1]++ } END { for (w in seen) if (seen[w] > 99) print w, seen[w] }' big",
		"sort big", "sort -k2,2 -u big", "wc big", "cut '-d ' -f2,4 big", "cat big | tr a-z A-Z", "diff big edited",
	}
	logSum := 0.0
	for _, script := range scripts {
		r := s.race(s.onFolder(dir, script).contestant(), native(dir, script))
		s.agree(script, r[0], r[1])
		logSum += math.Log(r[1].times(r[0]))
		printRow(code(script), r[0].String(), r[1].against(r[0]))
	}
	printRow("geometric mean", "", fmt.Sprintf("%.2fx", math.Exp(logSum/float64(len(scripts)))))
	return nil
}

func reportFolder(s *setup) error {
	synced, err := program("", s.lx, "sync", "--path", s.pages).withMemory()
	if err != nil {
		return err
	}
	title := fmt.Sprintf("A `--path` folder, whose sync took %.1f s and %d MB (ms)", synced.took.Seconds(), synced.megabytes)
	printTable(title, "Script", "lx", "ripgrep", "GNU grep", "lx with no index")
	for _, script := range append(searches[:6:6], searchFor(questions[2])) {
		ours, unsynced := s.onFolder(s.pages, script), s.onFolder(s.pages, script)
		unsynced.env = []string{"HOME=" + filepath.Join(s.scratch, "unsynced")}
		var ripgrep, grep contestant
		if strings.HasPrefix(script, "grep") {
			ripgrep, grep = native(s.pages, asRipgrep(script)), native(s.pages, script)
		}
		r := s.race(ours.contestant(), ripgrep, grep, unsynced.contestant())
		s.agree(script, r[0], r[1:]...)
		printRow(code(script), r[0].String(), r[1].against(r[0]), r[2].against(r[0]), r[3].against(r[0]))
	}
	return nil
}
