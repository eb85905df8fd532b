package files

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"lx/internal/dev/oracle"
	"lx/vfs"
)

func newBench() oracle.Bench {
	return oracle.Bench{Commands: Commands, Unordered: true, Wording: true,
		Files: oracle.Files{"a": "first\n", "b": "second\n", "b.~2~": "", "d/a": "inner\n", "d/e/f": "deep\n", "other/a": "other\n", "empty/": ""}}
}

func TestAgainstGNU(t *testing.T) {
	newBench().CompareLines(t, `
		cp
		cp a
		cp -v a new
		cp a a
		cp a ./d/../a
		cp a new/
		cp a nope/new
		cp a nope/new/
		mv a nope/new/
		cp a b new
		cp a d/a empty
		cp a a empty
		cp d new
		cp -rv d new
		cp -rv d/ empty/
		cp -rv d/. empty
		cp -r d/. other/. empty
		cp -r d a
		cp -rT d empty
		cp -T a d
		cp -t empty a b
		cp -t a b
		cp -n a b
		cp -bv a b
		cp --backup=simple -v a b
		cp --backup=numbered a d/a empty
		cp -S .old b a
		cp -v --parents d/e/f empty
		cp --parents a new
		cp -a d new
		mv -v a new
		mv a a
		mv nope a
		mv a new/
		mv d new/
		mv d d/e
		mv d a
		mv -T empty d
		mv -T d empty
		mv a d/a empty
		mv a a empty
		mv -n a b
		mv -bv a b
		mv . empty
		rm
		rm -f
		rm nope a
		rm -f nope a/x
		rm d
		rm -d d empty
		rm -rv d/ a
		rm -r .
		rm a/
		rmdir d
		rmdir a nope
		rmdir -v empty/
		rmdir --ignore-fail-on-non-empty d
		mkdir d
		mkdir x/y
		mkdir -pv x//y/ d/e/g
		mkdir -p a
		mkdir -p a/b/c
		mkdir -m 9 x
		touch new d a
		touch -c new
		touch nope/new
		touch -d nonsense a
		touch -t 13 a
		touch -r nope a
		truncate -s 3 a new
		truncate -s +1K a
		truncate -s -2 a
		truncate -s %4 a
		truncate -s /4 a
		truncate -c -s 0 new
		truncate -r b -s +1 a
		truncate -s 0 d
		truncate -s x a
		truncate a
		chmod 600
		chmod z a
		chmod -v -x,+w a nope
		chmod -Rc go-rx d
		chmod -v --reference=d a
		mktemp XX
		mktemp nope/XXX
		mktemp --suffix=.a XXXb`)
}

func TestQuestions(t *testing.T) {
	for _, line := range []string{"cp -i a b", "mv -i a b", "rm -i a b", "rm -ri d/e", "rm -rI d"} {
		for _, answers := range []string{"y\ny\ny\n", "n\ny\n"} {
			newBench().Compare(t, answers, oracle.Words(line)...)
		}
	}
}

func TestSequencesAtRandom(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range oracle.Rounds(25) {
		bench := newBench()
		bench.Wording = false
		for range 12 {
			verb := oracle.Pick(random, 1, "cp|cp -r|cp -r|cp -rT|cp -n|cp -b|mv|mv|mv -T|mv -n|rm|rm -rf|rm -d|mkdir -p|rmdir -p|touch")
			paths := oracle.Pick(random, 2+random.IntN(5)/4, "a|b|d|d/|d/a|d/e|d/e/f|empty|empty/|empty/d|new|new/|new/a")
			args := oracle.Words(verb + paths)
			got := bench.Run(t, "", args...)
			if strings.Contains(got.Stderr, "into itself") { // How much GNU copies first depends on the order on disk.
				continue
			}
			if !bench.Compare(t, "", args...) {
				t.Fatalf("in %q", bench.Files)
			}
			bench.Files = got.Files
		}
	}
}

func TestModesAtRandom(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range oracle.Rounds(100) {
		var clauses []string
		for range 1 + random.IntN(3) {
			parts := oracle.Pick(random, 1, "|u|g|o|a|ug|go") + oracle.Pick(random, 1, "+|-|=") + oracle.Pick(random, 1, "|r|w|x|rw|rwx|X|s|t|u|g|r+w")
			clauses = append(clauses, strings.ReplaceAll(parts, " ", ""))
		}
		newBench().Compare(t, "", "chmod", "-v", "--", strings.Join(clauses, ",")+",u+rwX", "a", "empty")
	}
}

// kept is a bench whose files last from one command to the next.
func kept(t *testing.T) (oracle.Bench, func(line string) oracle.Result) {
	bench := newBench()
	bench.Mount = vfs.NewMemory(vfs.NewQuota(1 << 20))
	if err := bench.Files.WriteTo(bench.Mount); err != nil {
		t.Fatal(err)
	}
	return bench, func(line string) oracle.Result { return bench.Run(t, "", oracle.Words(line)...) }
}

func TestTimesAndModesAreSetAndKept(t *testing.T) {
	bench, run := kept(t)
	for _, line := range []string{"touch -t 202003040506.07 a", "chmod 750 a", "cp -p a kept", "cp a fresh", "touch -r a -d +1␣day b", "cp -u kept b", "mkdir -m 700 private"} {
		if got := run(line); got.Status != 0 {
			t.Fatalf("%s: %s", line, got)
		}
	}
	for name, want := range map[string]string{"kept": "-rwxr-x--- 2020-03-04 05:06:07", "b": "-rw-r--r-- 2020-03-05 05:06:07", "fresh": "-rwxr-x--- ", "private": "drwx------ "} {
		info, err := bench.Mount.Stat(name)
		if err != nil {
			t.Fatal(err)
		}
		if got := info.Mode().String() + " " + info.ModTime().UTC().Format(time.DateTime); !strings.HasPrefix(got, want) {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestOwnBehaviour(t *testing.T) {
	for line, want := range map[string]string{
		"mktemp":                     `^/tmp/tmp\.\w{10}\n0$`,
		"mktemp -d -p d x.XXX.y":     `^d/x\.\w{3}\.y\n0$`,
		"mktemp -t --suffix=.z XXXX": `^/tmp/\w{4}\.z\n0$`,
		"ln -s a b":                  `use cp.*\n1$`,
		"cp -r . backup":             `into itself.*\n1$`,
		"rm -r /":                    `dangerous.*\n1$`,
		"mv -v d a /tmp":             `^renamed 'd' -> '/tmp/d'\nrenamed 'a' -> '/tmp/a'\n0$`,
	} {
		got := newBench().Run(t, "", oracle.Words(line)...)
		if text := got.Stdout + got.Stderr + strconv.Itoa(got.Status); !regexp.MustCompile(want).MatchString(text) {
			t.Errorf("%s: got %q, want %s", line, text, want)
		}
	}
}
