package main

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"lx/internal/app/source"
	"lx/internal/dev/embedtest"
	"lx/internal/search/embed"
	"lx/internal/search/rank"
	"lx/kb"
)

var questions = []string{"deadlock", "悲观事务 锁超时", "async fn in traits", "how to use the file", "why does a backup to object storage fail with a timeout"}

func searchFor(question string) string { return "search '" + question + "'" }

// withModel runs p with a model named.
func withModel(p process, url string) process {
	p.env = []string{embed.ModelVariable + "=words", embed.URLVariable + "=" + url}
	return p
}

// reportRanking uses a stand-in for the model, which answers at once with vectors of a real one's size.
func reportRanking(s *setup) error {
	model := httptest.NewServer(new(embedtest.Server))
	defer model.Close()
	if err := withModel(program("", s.lx, "sync", "--max-age", keepWarm.String()), model.URL).run(io.Discard, nil); err != nil {
		return fmt.Errorf("embedding: %w", err)
	}
	_, _, page, err := s.landmarks()
	if err != nil {
		return err
	}
	echo := s.oneShot("echo hi").contestant()
	starts := func(r, start result) string { return fmt.Sprintf("%s (%.2f)", r, r.times(start)) }
	printTable("Ranked search, one-shot (ms, and in starts)", "Script", "By words", "With meaning, less the model's time", "`rg -n deadlock`")
	for _, question := range questions {
		ask := func(answer io.Writer) error {
			reply, err := http.Post(model.URL+"/v1/embeddings", "application/json", strings.NewReader(`{"input": ["probe", "`+question+`"]}`))
			if err == nil {
				defer reply.Body.Close()
				_, err = io.Copy(answer, reply.Body)
			}
			return err
		}
		search := s.oneShot(searchFor(question))
		r := s.race(echo, search.contestant(), withModel(search, model.URL).contestant(), ask, native(s.pages, "rg -n deadlock ."))
		r[2].median -= r[3].median
		printRow(code(searchFor(question)), starts(r[1], r[0]), starts(r[2], r[0]), r[4].against(r[1]))
	}
	r := s.race(echo, s.oneShot("links --back "+page).contestant())
	printRow(code("links --back "+page), starts(r[1], r[0]), "", "")
	return nil
}

//go:embed engines.py
var enginesDriver string

func reportEngines(s *setup) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	sh, err := s.openSession(ctx)
	if err != nil {
		return err
	}
	defer sh.Close()
	var engines []func(string) contestant
	for _, name := range []string{"fts5", "tantivy"} {
		index, err := os.MkdirTemp(s.scratch, name)
		if err != nil {
			return err
		}
		engines = append(engines, driver(exec.CommandContext(ctx, "python3", "-c", enginesDriver, name, s.pages, index)))
	}
	printTable("Eight hits with snippets, in process (ms)", "Script", "lx", "SQLite FTS5", "tantivy")
	for _, question := range questions {
		keywords := strings.Join(rank.NewQuestion(question).Keywords, " ")
		r := s.race(library(sh, searchFor(question)), engines[0](keywords), engines[1](keywords))
		printRow(code(searchFor(question)), r[0].String(), r[1].against(r[0]), r[2].against(r[0]))
	}
	return nil
}

// indexSize is what the caches take beyond a copy of the text, vectors aside.
func indexSize(pages string) (index, text int64, err error) {
	root, err := source.CacheRoot()
	if err != nil {
		return 0, 0, err
	}
	size := func(dir string) (sum int64) {
		_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() && entry.Name() == kb.VectorsDir && dir == root {
				return fs.SkipDir
			}
			if info, err := entry.Info(); err == nil && !entry.IsDir() {
				sum += info.Size()
			}
			return nil
		})
		return sum
	}
	return size(root) - size(pages), size(pages), nil
}
