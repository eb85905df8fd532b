package find

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"lx/commands/internal/basic"
	"lx/commands/internal/text"
	"lx/internal/dev/oracle"
)

const folder = `
mkdir -p docs/api/v1 docs/api/v2 empty 产品 .git links
n=0
for name in .hidden README.md docs/Guide.mdx 'docs/two words.mdx' docs/api/v1/a.mdx docs/api/v2/b.json docs/run.sh 产品/术语表.mdx skip.log; do
	head -c $((n*n*64)) /dev/zero > "$name"; touch -d "$((n*17+1)) hours ago" "$name"; n=$((n+1))
done
touch -d '2020-02-03 04:05:06.789' README.md
chmod 755 docs/run.sh; chmod 600 skip.log; echo '*.log' > .gitignore
ln -s ../README.md links/file; ln -s ../docs/api links/dir; ln -s nowhere links/broken`

func newBench() oracle.Bench {
	return oracle.Bench{Commands: slices.Concat(Commands, basic.Commands, text.Commands), Unordered: true, RealNames: map[string]string{"fd": "fdfind"}}
}

func TestFind(t *testing.T) {
	bench := newBench().OnDisk(t, folder)
	bench.Wording = true
	bench.CompareLines(t, "find -! -type d -( -name *.md -o -name *.mdx -)\nfind -name -! -, -type d\nfind -fstype nfs -prune -o -print\nfind -fstype")
	bench.CompareLines(t, "find -iname [[:upper:]]*\nfind -name [[=a=]].*\nfind -links 2\nfind -printf %n:%p\\n")
	bench.CompareLines(t, `
		find
		find docs/ nope README.md
		find docs/ -maxdepth 0 -name docs
		find . -mindepth 2 -maxdepth 2
		find -L links
		find -H links/dir links/broken -type d,l
		find links -xtype l
		find links -lname *api -printf %l:%y:%Y\n
		find . -regex .*/[a-z]\.\(mdx\|json\)
		find . -regextype posix-extended -iregex .*/(guide|readme)\.[a-z]{2,3}
		find . -newer docs/Guide.mdx -type f
		find . ! -newermt 2021-01-01
		find . -type f -daystart -mtime +2
		find . -samefile README.md
		find docs/ ./docs/api README.md -printf %p|%f|%h|%H|%P|%d\n
		find README.md -printf %t|%T@|%T+|%TY-%Tm-%Td|%TT|%Tc|%Ts|%TS\n
		find docs -type f -printf %-12f|%6s|%06s|%.3p|%#m|%05m|%M|%k|%b|%3d|%%\t\101\\\n\cgone
		find README.md -printf %z\q\n
		find README.md -printf a%
		find docs -name *.mdx -exec echo <{}> {} ;
		find docs -name a.mdx -exec echo x {} + -print
		find docs -name *.mdx -execdir echo {} +
		find docs -name *.mdx -execdir wc -c {} ;
		find README.md -exec echo + {} x + ;
		find README.md -exec nope {} ; -o -print
		find README.md -exec nope {} +
		find README.md -exec false {} +
		find README.md -exec echo {}x +
		find README.md -exec echo {} {} +
		find README.md -exec echo
		find README.md -exec ;
		find README.md docs -print -quit -print
		find README.md docs -quit
		find README.md -fprint /dev/stdout
		find . -named x
		find . -name
		find . -name a README.md
		find . -type z
		find . -type fd
		find . -size 1x
		find . -perm 999
		find . -mtime x
		find . -maxdepth -1
		find . -newer nope
		find . -newermt nonsense
		find . -user nobody-at-all
		find . -path docs/
		find . ( -true
		find . ( )
		find . -o -true
		find . -true -o
		find . -prune -delete`)
}

func randomExpression(random *rand.Rand, depth int) string {
	switch choice := random.IntN(8); {
	case depth == 0 || choice == 0:
		return oracle.Pick(random, 1, "-name *.mdx|-iname *E*|-name v?|-name [a-d]*|-path */api/*|-ipath *GUIDE*|-type f|-type d|-type l,d|-empty|"+
			"-size +1|-size -2k|-size 256c|-size 1k|-perm 644|-perm -u+x|-perm /077|-mtime 1|-mtime +2|-mtime -3|-mmin +2000|-mmin -100|-executable|"+
			"-regex .*v[12].*|-newer skip.log|-true|-false|-prune|-prune|-print|-printf %f:%s\\n")
	case choice == 1:
		return " !" + randomExpression(random, depth-1)
	case choice == 2:
		return " (" + randomExpression(random, depth-1) + " )"
	}
	return randomExpression(random, depth-1) + oracle.Pick(random, 1, "||-a|-o|-o|-o") + randomExpression(random, depth-1)
}

func TestFindExpressionsAtRandom(t *testing.T) {
	bench := newBench().OnDisk(t, folder)
	random := rand.New(rand.NewPCG(1, 2))
	for range oracle.Rounds(300) {
		start := oracle.Pick(random, 1, ".|docs 产品/|. -maxdepth 2|. -mindepth 2|. -depth")
		bench.Compare(t, "", oracle.Words("find"+start+randomExpression(random, 3))...)
	}
}

func TestFindChangesFiles(t *testing.T) {
	bench := newBench()
	bench.Files = oracle.Files{"a/b/empty": "", "a/c": "text", "d/": "", "list": "a/b\x00d\x00"}
	bench.CompareLines(t, `
		find . -empty -delete
		find . -delete
		find a -type d -delete
		find a -name c -fprint out -fprintf out %s\n -fprint0 other
		find -files0-from list`)
	bench.Compare(t, "y\n", oracle.Words("find a/c -ok echo {} ; -print")...)
}

func TestFindVisitsInSortedOrder(t *testing.T) {
	bench := newBench()
	bench.Files = oracle.Files{"T.mdx": "", "T/b": "", "T/a": ""}
	if got := bench.Run(t, "", "find", "-depth").Stdout; got != "./T/a\n./T/b\n./T\n./T.mdx\n.\n" {
		t.Errorf("got %q", got)
	}
}

func FuzzFind(f *testing.F) {
	for _, seed := range []string{"( -name a -o ! -size +1k ) , -print", `-printf %-5p%T@\101%`, "-exec echo {} + -perm -u=rw -newermt 2020-01-01", "-regex a\\( -type f,"} {
		f.Add(seed)
	}
	bench := newBench()
	bench.Commands, bench.Files = Commands[:1], oracle.Files{"a/b": "text"}
	f.Fuzz(func(t *testing.T, line string) {
		got := bench.Run(t, "", append([]string{"find", "."}, strings.Split(line, " ")...)...)
		if strings.Contains(got.Stderr, "find: internal error") || got.Status != 0 && got.Stderr == "" {
			t.Error(got)
		}
	})
}

func TestFd(t *testing.T) {
	newBench().OnDisk(t, folder).CompareLines(t, `
		fd
		fd . docs/ nope
		fd x nope
		fd docs/api
		fd *.mdx
		fd ^\.hid
		fd -g .hid*
		fd -L . links
		fd --prune ^[av]
		fd -q guide
		fd -q absent
		fd -1 readme
		fd -0 guide
		fd -0 --strip-cwd-prefix guide
		fd --base-directory docs -d 1
		fd --search-path docs api
		fd --path-separator : a.mdx
		fd -pg **/v1/*
		fd -e mdx -x echo {} {/} {//} {.} {/.}
		fd -Hx echo {.} {/.} ; hidden
		fd guide -x echo one ; -x echo two
		fd guide --exec=echo
		fd guide -x false
		fd guide -x nope
		fd guide -X echo a {/} b
		fd -e mdx -X wc -l
		fd -e mdx --batch-size 1 -X echo
		fd absent -X echo
		fd -X echo {} {}
		fd -t z
		fd -S 5
		fd --changed-within soon
		fd --changed-before 2021-01-01`)
}

func TestFdFlagsAtRandom(t *testing.T) {
	bench := newBench().OnDisk(t, folder)
	random := rand.New(rand.NewPCG(3, 4))
	for range oracle.Rounds(60) {
		flags := oracle.Pick(random, 1+random.IntN(3), "-H|-I|-u|-s|-i|-d 2|--min-depth 2|-t f|-td|-t l|-tx|-t e|-e mdx|-e .JSON|-E api|-E *.md|"+
			"-S +1k|-S -256b|--changed-within 2d|--changed-before 1day|--and m")
		bench.Compare(t, "", oracle.Words("fd"+flags+oracle.Pick(random, 1, "|guide|Guide|. docs|^[a-d]|-g *.mdx|-F .m|术语"))...)
	}
}
