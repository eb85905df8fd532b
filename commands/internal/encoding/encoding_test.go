package encoding

import (
	"strings"
	"testing"

	"lx/commands/internal/filter/filtertest"
	"lx/internal/dev/oracle"
)

type generator = filtertest.Generator

func TestGenerated(t *testing.T) {
	const sumOfNothing = "d41d8cd98f00b204e9800998ecf8427e"
	list := []string{sumOfNothing + "  /dev/no\n", sumOfNothing + " *b\r\n", "MD5 (a) = " + sumOfNothing + "\n", "junk\n", "# note\n", "\n"}
	filtertest.Generate(t, Commands,
		generator{Name: "base64", Most: 90, Choices: []string{"|-w0|-w4|-w7", "|a"}},
		generator{Name: "base32", Choices: []string{"|-w0|-w8"}},
		generator{Name: "base64", Pieces: []string{"YWJj", "YWJj", "YQ==", "YWI=", "Y", "YW", "=", "\n", "*"}, Most: 7, Choices: []string{"-d|-di"}},
		generator{Name: "base32", Pieces: []string{"MFRGGZDF", "ME======", "MFRGG===", "\n"}, Most: 7, Choices: []string{"-d|-di"}},
		generator{Name: "cksum", Choices: []string{"||-a md5|-a sha1 --untagged|-a sha384", "|a b|no -"}},
		generator{Name: "md5sum", Pieces: list, Most: 4, Choices: []string{"-c", "|--quiet|--status|-w", "|--strict|--ignore-missing"}},
		generator{Name: "iconv", Pieces: []string{"a", "b\n", "网关", "é", "“", "🌱"}, Most: 8, Shape: func(text string) string { return "a" + text }, Choices: []string{
			"-f UTF-8 -t", "utf8|UTF-16|UTF-16BE|UTF-32LE|latin1|ASCII|GBK|GB18030|ASCII//TRANSLIT|CP1252|ASCII//IGNORE", "|-c",
		}},
		generator{Name: "iconv", Pieces: []string{"a", "\xcd\xf8", "\xb9\xd8", "\xff\xfe", "\n\x00"}, Most: 8, Choices: []string{"-t UTF-8 -f", "GBK|GB18030|UTF-16|UTF-16LE|ISO-8859-1|ASCII|UTF-8"}},
	)
}

func TestTable(t *testing.T) {
	bench := oracle.Bench{Commands: Commands, Files: oracle.Files{
		"a": "网\n", "b\\c": "", "d/": "", "sums": "\\d41d8cd98f00b204e9800998ecf8427e  b\\\\c\n", "tagged": "MD5 (b\\c) = d41d8cd98f00b204e9800998ecf8427e\n",
	}}
	filtertest.Table(t, bench, "abc",
		"md5sum", `md5sum a b\c d no`, `sha1sum --tag a b\c`, "sha224sum -b a", `sha256sum -z b\c`, "sha384sum -", "sha512sum a", "md5sum -c sums", "cksum -c tagged",
		"sha1sum -c sums", "md5sum --quiet a", "base64 no", "base64 a a", "base64 -wx", "iconv -f nosuch", "iconv -t GBK -o out a", "iconv no a",
	)
	filtertest.Table(t, bench, strings.Repeat("网关a", 30000), "iconv -t GB18030", "base64", "cksum")
}

func TestLineEndings(t *testing.T) {
	const mixed = "\ufeffa\r\nb\nc\rd"
	bench := oracle.Bench{Commands: Commands, Files: oracle.Files{"a": mixed, "binary": "\x00\r\n"}}
	for _, test := range []struct{ line, file, want string }{
		{"dos2unix a", "a", "a\nb\nc\rd"},
		{"dos2unix -b -n a b", "b", "\ufeffa\nb\nc\rd"},
		{"dos2unix -O a", "a", mixed},
		{"unix2dos a", "a", "\ufeffa\r\nb\r\nc\rd"},
		{"dos2unix binary", "binary", "\x00\r\n"},
		{"dos2unix -f binary", "binary", "\x00\n"},
	} {
		if got := bench.Run(t, "", filtertest.Words(test.line)...); got.Status != 0 || got.Files[test.file] != test.want {
			t.Errorf("%s: %v, left %q", test.line, got, got.Files[test.file])
		}
	}
}

func TestIconvKeepsTheOutputOnFailure(t *testing.T) {
	got := oracle.Bench{Commands: Commands, Files: oracle.Files{"a": "a网"}}.Run(t, "", "iconv", "-t", "ASCII", "-o", "a", "a")
	if got.Status != 1 || got.Files["a"] != "a网" {
		t.Errorf("%v, left %q", got, got.Files)
	}
}
