package inspect

import (
	"archive/zip"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"lx/internal/dev/oracle"
)

const folder = `
mkdir -p docs/api/v1 empty links
head -c 5000 /dev/zero > docs/big; echo text > 'docs/two words'; echo a > docs/api/v1/a.mdx; head -c 70000 /dev/zero > docs/api/b.json
: > blank; chmod 750 blank; chmod 4751 docs/two*; touch -d '2020-02-03 04:05:06.789' blank
ln -s ../blank links/file; ln -s ../docs/api links/dir; ln -s nowhere links/broken; ln -s loop links/loop`

func TestAgainstGNU(t *testing.T) {
	oracle.Bench{Commands: Commands, Unordered: true, Wording: true}.OnDisk(t, folder).CompareLines(t, `
		basename a/b.c .c
		basename .c .c
		basename -az / // a/ ∅
		basename -s .c a.c b.c
		basename a b c
		basename
		dirname a a/b a//b// / /a // ∅ ./
		dirname
		stat -c %h docs docs/api empty blank links/dir
		stat -c %n|%N|%s|%F|%a|%A|%f|%b|%B|%q|%% blank docs docs/two␣words links/file nope
		stat -c %y|%Y|%.3Y|%.Y|%15Y|%-8s|%08s|%#a|%10.3n|% blank
		stat --printf %n\t\x41\101\"\n blank
		stat -L -c %F links/dir links/broken
		stat
		du nope blank
		du docs docs/api docs
		du -c docs/api docs
		du -s -a
		du -aL links/dir
		du --time blank
		readlink links/file blank nope
		readlink -n links/dir
		readlink -v blank
		readlink -e links/broken
		realpath --relative-to=. links/dir/.. links/dir/v1 links/broken nope ./docs//api/
		realpath --relative-to=docs/api docs docs/api blank links/dir/v1/a.mdx
		realpath --relative-base=. -s links/dir/.. nope/x
		realpath --relative-base=. -L links/dir/..
		realpath --relative-to=. -m nope/../x/y blank/x
		realpath -e nope
		realpath nope/x blank/ blank/x links/loop ∅
		file links/file links/broken docs nope blank
		file -iL links/file docs`)
}

func TestDuFlagsAtRandom(t *testing.T) {
	bench := oracle.Bench{Commands: Commands, Unordered: true}.OnDisk(t, folder)
	random := rand.New(rand.NewPCG(1, 2))
	for range oracle.Rounds(100) {
		flags := oracle.Pick(random, 1+random.IntN(4), "-a|-b|-c|-d1|-h|-k|-m|-S|--si|--apparent-size|--inodes|-BK|-B 512|-t 10K|-t -9K|--exclude=*.json|--exclude=api")
		bench.Compare(t, "", oracle.Words("du"+flags+oracle.Pick(random, 1, "|docs/|docs/big empty|-s docs"))...)
	}
}

func TestStatDefaultFormat(t *testing.T) {
	got := oracle.Bench{Commands: Commands, Files: oracle.Files{"a": "text"}}.Run(t, "", "stat", "a").Stdout
	for _, want := range []string{"  File: a\n  Size: 4         \tBlocks: 8          IO Block: 4096   regular file\n", "Access: (0644/-rw-r--r--)  Uid: ( 1000/    user)   Gid: ( 1000/    user)\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want it to hold %q", got, want)
		}
	}
}

func TestFile(t *testing.T) {
	files := oracle.Files{
		"ascii": "plain words\n", "one": "x", "bare": "no newline", "中文": "网关\n", "bom": "\ufeffmarked\n", "crlf": "one\r\ntwo\r\n", "mixed": "one\r\ntwo\n",
		"long": strings.Repeat("word ", 100) + "\n", "codes": "\x1b[1mbold\n", "latin": "caf\xe9 noir\n", "wide": "\xff\xfeh\x00i\x00\n\x00", "binary": "\x01\x02\x03\x04\xf0\x00\x09",
		"json": `{"a": [1]}`, "jsonl": "{\"a\":1}\n{\"a\":2}\n", "broken": "{\"a\": \n", "csv": "a,b\n1,\"x,y\"\n3,4\n", "ragged": "a,b\n1\n3,4\n",
		"bash": "#!/bin/bash\necho\n", "env": "#!/usr/bin/env bash\necho\n", "sh": "#!/bin/sh\necho\n", "py": "#!/usr/bin/env python3\npass\n", "other": "#!/usr/bin/env foo\n",
		"html": "<!DOCTYPE html>\n<p>x</p>\n", "table": "# Title\n<table>\n", "comment": "text\n<!-- c -->\n", "xml": "<?xml version=\"1.0\"?>\n<a/>\n", "svg": "<svg xmlns=\"x\"/>\n",
		"diff": "--- a\n+++ b\n@@ -1 +1 @@\n-x\n+y\n", "pdf": "%PDF-1.7\n%\xe2\xe3\x00\n", "gif": "GIF89a\x02\x00\x03\x00\x00\x00\x00",
		"png":  "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x01\x00\x00\x00\x00\x20\x08\x06\x00\x00\x00\x00\x00\x00\x00",
		"jpeg": "\xff\xd8\xff\xe0\x00\x10JFIF\x00\x01\x01\x01\x00\x48\x00\x48\x00\x00\xff\xc0\x00\x11\x08\x00\x20\x00\x40\x03\x01\x22\x00\x02\x11\x01\x03\x11\x01", "docx": office(t, "word/document.xml"), "xlsx": office(t, "xl/workbook.xml"),
	}
	bench := oracle.Bench{Commands: Commands, Files: files}
	for _, flags := range []string{"", "-bi", "--mime-type -N"} {
		args := append(oracle.Words("file "+flags), slices.Sorted(maps.Keys(files))...)
		want, got := strings.Split(bench.Real(t, "", args...).Stdout, "\n"), strings.Split(bench.Run(t, "", args...).Stdout, "\n")
		if len(got) != len(want) {
			t.Fatalf("got %q, want %q", got, want)
		}
		for i := range want {
			if got[i] != want[i] {
				t.Errorf("got %q, want %q", got[i], want[i])
			}
		}
	}
	bench.Compare(t, "piped\n", "file", "-")
}

func office(t *testing.T, part string) string {
	var archive strings.Builder
	writer := zip.NewWriter(&archive)
	for _, name := range []string{"[Content_Types].xml", "_rels/.rels", part} {
		if _, err := writer.Create(name); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return archive.String()
}
