package list

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/spf13/afero"

	"lx/commands/command"
	"lx/internal/dev/oracle"
	"lx/vfs"
)

const folder = `
mkdir -p docs/api/v1 docs/api/v10 docs/api/v2 empty flat 产品/会议
touch .hidden docs/.keep docs/api/v1/a.mdx docs/api/v2/b.json 产品/会议/周会.mdx 产品/术语表.mdx
cd flat
n=0
for name in a.txt B.md 'two words' "it's" c10 c9 run.sh old~ .dot 网关.mdx 'q"x' -dash $'tab\tbed' 'back\slash' big.tar.gz; do
	n=$((n+1)); head -c $((n*n*n*7%5003*n)) /dev/zero > "./$name"; touch -d "2020-03-$((n*7%28+1)) 10:$n" "./$name"
done
chmod 755 run.sh; touch -d '2 days ago' c9
cd ..; mkdir -p links many/{1..9}; ln -s ../flat/run.sh links/file; ln -s ../产品 links/dir; ln -s nowhere links/broken`

func TestLs(t *testing.T) {
	oracle.Bench{Commands: Commands, Wording: true}.OnDisk(t, folder).CompareLines(t, `
		ls
		ls -R
		ls -a docs empty
		ls nope
		ls nope docs flat/a.txt
		ls -d . docs/ docs/../flat
		ls flat/a.txt/
		ls -go links
		ls -goRA
		ls -god many flat/a.txt
		ls -goF links
		ls -gop links
		ls -F links links/dir
		ls links/dir links/broken
		ls -RL links/dir
		ls -goH links/file
		ls --group-directories-first -r . links
		ls -go --time-style=iso flat
		ls -go --time-style=+%Y flat/a.txt empty
		ls -go --full-time flat
		ls -go --block-size=K flat
		ls -go --si flat
		ls --zero flat
		ls -w0 -C flat
		ls --sort=width flat`)
}

func TestLsFlagsAtRandom(t *testing.T) {
	bench := oracle.Bench{Commands: Commands}.OnDisk(t, folder)
	random := rand.New(rand.NewPCG(1, 2))
	for range oracle.Rounds(200) {
		flags := oracle.Pick(random, 1+random.IntN(5), "-1|-C|-x|-m|-go|-go|-A|-B|-F|-p|-Q|-b|-q|-N|-r|-S|-t|-v|-X|-s|-h|-w 30|-w 47|"+
			"-I *.md|--hide=c*|--file-type|--quoting-style=shell|--quoting-style=shell-escape|--quoting-style=shell-always|--quoting-style=c-maybe")
		bench.Compare(t, "", oracle.Words("ls -T0"+flags+oracle.Pick(random, 1, "flat|flat|flat/a.txt flat/two␣words empty|-R docs/api/v1 产品/会议"))...)
	}
}

func TestTree(t *testing.T) {
	oracle.Bench{Commands: Commands, Wording: true}.OnDisk(t, folder).CompareLines(t, `
		tree
		tree -a docs/ empty
		tree nope docs
		tree flat/a.txt
		tree -L 0
		tree -F links
		tree -l links
		tree -d links
		tree -J links
		tree -X docs links
		tree -JpsD flat
		tree -Ji --du docs 产品
		tree -h --du --sort=size docs 产品 flat
		tree --filelimit 2 docs flat
		tree -P v1 --matchdirs --prune
		tree -P *.MDX|*.json --ignore-case -I v1/
		tree --timefmt %F -t flat
		tree -q flat`)
}

func TestTreeFlagsAtRandom(t *testing.T) {
	bench := oracle.Bench{Commands: Commands}.OnDisk(t, folder)
	random := rand.New(rand.NewPCG(3, 4))
	for range oracle.Rounds(200) {
		flags := oracle.Pick(random, 1+random.IntN(5), "-a|-d|-f|-F|-i|-L 1|-L 2|-p|-s|-h|-Q|-r|-J|--dirsfirst|--filesfirst|--prune|--noreport|"+
			"--charset=ascii|-P *.mdx|-I v*|--du|--sort=size|--metafirst")
		bench.Compare(t, "", oracle.Words("tree"+flags+oracle.Pick(random, 1, "docs|产品 docs|docs/api/|flat"))...)
	}
}

func TestShortForms(t *testing.T) {
	bench := oracle.Bench{Commands: Commands, Files: oracle.Files{".a": "", "b": "12", "c": "1", "d/e/f": ""}}
	for line, want := range map[string]string{
		"l":                         "b\nc\nd\n",
		"la d":                      ".\n..\ne\n",
		"ll --time-style=+ b":       "-rw-r--r-- 1 user user 2  b\n",
		"eza -a --icons":            ".a\nb\nc\nd\n",
		"eza -D":                    "d\n",
		"exa -f -s size":            "c\nb\n",
		"eza -I b|c -F":             "d/\n",
		"eza -RL1 d":                "d:\ne\n",
		"eza --tree --level=1 d":    "d\n└── e\n",
		"ls --color=always d":       "\x1b[01;34me\x1b[0m\n",
		"tree -C --noreport -i d/e": "\x1b[01;34md/e\x1b[0m\nf\n",
	} {
		if got := bench.Run(t, "", oracle.Words(line)...); got.Stdout != want || got.Status != 0 {
			t.Errorf("%s: got %s, want %q", line, got, want)
		}
	}
}

func runOnTerminal(t testing.TB, fsys afero.Fs, cmd *command.Command, args ...string) string {
	table := vfs.NewTable()
	if err := table.Mount("/kb", fsys); err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	cmd.Invoke(t.Context(), command.Process{Stdout: &out, Stderr: &out, FS: table.View(t.Context(), "/kb"), Env: oracle.Env{},
		Memory: vfs.NewQuota(1 << 20), Terminal: command.Terminal{Attached: true, Width: 30}}, args)
	return out.String()
}

func TestTerminalGetsColumnsAndNoControlCodes(t *testing.T) {
	memory := vfs.NewMemory(vfs.NewQuota(1 << 20))
	if err := (oracle.Files{"a b": "", "e\x1b[2J": "", "plain": "", "网关文档": ""}).WriteTo(memory); err != nil {
		t.Fatal(err)
	}
	if got, want := runOnTerminal(t, memory, &lsCommand, "ls"), "'a b'\t\t  plain\n'e'$'\\033''[2J'\t  网关文档\n"; got != want {
		t.Errorf("ls gave %q, want %q", got, want)
	}
	if got := runOnTerminal(t, memory, &treeCommand, "tree"); strings.Contains(got, "\x1b") {
		t.Errorf("tree gave %q", got)
	}
}
