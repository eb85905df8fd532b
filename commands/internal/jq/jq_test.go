package jq

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"testing"

	"lx/internal/dev/oracle"
)

const sample = `{"z":1,"m":{"y":[3,1.50,{"q":null,"b":true}],"c":"Café <网关> 'x'\t"},"a":[{"n":"b","k":2},{"k":1,"n":"a"}],"e":{}}` + "\n"

var bench = oracle.Bench{Commands: Commands, Files: oracle.Files{
	"a": "{\"b\":1,\"a\":2}\n[1,[2]]\n", "b": "x\ny", "bad": "1 {\"a\" 2}", "bom": "\uFEFF{\"a\":\r\n1}", "latin": "\"\xff\xfe\"", "f": "# keys\nkeys_unsorted",
}}

// The real jq takes long to start, so many filters share one run.
func compareFilters(t *testing.T, filters []string, onError string) {
	t.Helper()
	program := "(try [" + strings.Join(filters, "\n] catch "+onError+"), (try [") + "] catch " + onError + ")"
	real, ours := bench.Real(t, sample, "jq", "-c", program), bench.Run(t, sample, "jq", "-c", program)
	want, got := strings.Split(real.Stdout, "\n"), strings.Split(ours.Stdout, "\n")
	if len(want) != len(filters)+1 || len(got) != len(want) {
		t.Fatalf("%d and %d results of %d\nreal: %s\nours: %s", len(want)-1, len(got)-1, len(filters), real.Stderr, ours.Stderr)
	}
	for i, filter := range filters {
		if got[i] != want[i] {
			t.Errorf("%s\nreal: %s\nours: %s", filter, want[i], got[i])
		}
	}
}

func TestFilters(t *testing.T) {
	compareFilters(t, strings.Split(`.
{b:1,a:2,b:3}, {z,"e"}, {(.a[].n):(1,2),"x\(1,2)":0}, (1 as $v | {$v})
.x=1, .m.w.v=.z, .a[].k|=.+1, .a[3].k+=1, .m.y[1:]=[0], .z//=3, .n//=3, (.b,.a)=(1,2), .m.y[-1].a=1, .m.y[:2]|=reverse
(.m.k,.m,.m.u.v)|={u:.,t:.}
.+{b:1,z:2}, .*{m:{a:1,y:2}}, ([.m,.a[]]|add), (.a|add|add?)
to_entries, with_entries(.key|=ascii_upcase), keys, keys_unsorted, length, (.e|length,keys), map(type), map_values(type), any, all
.[], [..], [paths], [leaf_paths], [paths(type=="number")], [tostream], fromstream(tostream), [1|truncate_stream([[0,1],2])], path(.a[1:])
tojson, tostring, @json, @text, "<\(.m)>", @base64, (@base64|@base64d|fromjson), @html, @uri, @json "a\(.m)", format("text")
del(.z), del(.a[0,1].k, .m.y[:2]), del(.[]), del(..|nulls), delpaths([["m","c"],["e"]]), setpath(["k",1,"j"];1), (del(.z)|.z=1), del(.)
{a:1,b:2}=={b:2,a:1}, ({a:1}|del(.a))=={}, ([{b:1},{a:1,b:1},{a:2},{},{a:1},{"":1}]|sort,unique,min,.-[{a:1}],index({a:2}))
.a|sort_by(.k), group_by(.k), unique_by(.n), max_by(.k), INDEX(.n), (.[0]|flatten,join("-")), (map([.[]])|transpose)
contains({m:{c:"Caf"}}), contains({}), ({z:1}|inside({y:2,z:1})), has("z"), ("z"|in({z:1}))
. as {a:[{$n}],"m":{$c}} | $n,$c
reduce .a[] as $x ({}; .[$x.n]+=$x.k), foreach .a[] as $x ({}; .+$x; keys_unsorted), [limit(2;.[])], first(.[]), .a[][("k","n")], .m.y[.z:], .a[.z].n
1.0, 1e3, 1e15, 1e16, 1e17, 12345678901234567890, 123456789012345678, 1e-4, 1e-5, 0.1+0.2, 1e1000, -0, 0*-1, nan, 7/2, 7%-3, (-6)%3, 9007199254740993+1, 1.5e300, (3.7|floor), pow(2;70), ("1.50"|tonumber)
"ab"*2.5, "ab"*0, "a,b"/",", (""|split(",")), ([1,null,"a",true]|join("-"),@csv,@tsv,@sh), (.m.c|@sh,ltrimstr("C"),rtrimstr("\t"),.[2:7],explode,utf8bytelength), (1|ltrimstr("a")), "\u007f\u0001😀"
.m.c|test("caf";"i"), match("(?<w>\\w+)(z)?";"g"), capture("(?<z>.)(?<a>.)"), [scan("\\w")], [splits(" +")], sub("(?<x>é)";"[\(.x)]"), gsub("\\W";""), test("(?<=<)网"), test("C a";"x"), ascii_downcase
1700000000|todate, gmtime, localtime, strftime("%A %d %b %Y"), strflocaltime("%H %Z"), (todate|fromdate)
env.TZ, $ENV.HOME, input_filename, input_line_number, $ARGS
def _f(_g; $_h): _g, $_h, _h; _f(1; 2), ([1,2,3]|_nwise(2)), ((1,2)<(2,1))
([1]+[2]) as $a | ($a+[3]) as $b | $a+[4], $b+[5], $b[:2]+[6], $b[1:]+[7], ($b|.[0]=0|.+[8]), $a+[]+[9], $a, $b
("a"*2000+"b") as $a | ($a+"c") as $b | $a+"d", $b+"e", $a, $b | .[1999:]
.m as $m | reduce .a[] as $x ($m; .+{($x.n):.y}), reduce (1,2) as $i (null,[]; .+=[$i]), reduce .a[] as $x (.e; .+($x,$m)), $m, .e
def map(f): 1; def length: 2; map(.), length, with_entries(.)
.e as $e | reduce .a[] as $x ($e; .[$x.n]=.), reduce (1,2,3) as $i (.; .m.k+=($i,9)), reduce (1,2,3) as $i (.m; .["k\($i)"]=[.y,.k1]), reduce (1,2) as $i (($e,.m); .k.j|=[.]), $e, .
(null,.a|reverse), (.a|flatten(1)), ([[1,[2,[]]]]|flatten,flatten(0),flatten(1)), "\(1,2)-\(3,4)"
("a 'x' x"|index("x"),rindex("'"),index("?")), ("aaaa"|indices("aa")), ([1,2,1]|indices(1),rindex(1),index([2,1])), (null|index("a"))
"a\u0000b"|@html, @sh, ([.]|@csv,@tsv)
[fromstream((.m,.a,.m)|tostream)], [fromstream(([[0],.m],[[0,"k"],1],[[0]]))], .m
reduce (1,2,3) as $x (10; select($x!=2)|.+$x), reduce (1,2) as $x ({}; .a=($x|select(.<2))), [foreach (1,2,3) as $x (10; select($x!=2)|.+$x)], [foreach (1,2) as $x (0; null, false; [.])]
"Mar 14"|strptime("%Y")
.e+{a:1}|sort
.z.a
.a.k
.[0]
.m.c[0]
.z[]
.z.a?, .z[]?, (.z.a)?, .nope.a[0]
{}+1
.m-1
1/(.z-1)
{(.z):1}
true|length
.z|keys
"x"|tonumber
"{"|fromjson
[{}]|join(",")
[[1]]|@csv
error({b:1,a:2})
.a[-5]=1`, "\n"), ".")
}

func TestCommandLines(t *testing.T) {
	for _, line := range []string{
		".", "-S .", "--tab .", "--indent 1 .", "-C .", "-Cc .", "-a .m.c", "-r .m[]", "-j .z,.m.c", "-s . a a", "-R . b b", "-Rs . b", "-nc [inputs] a", "-c [.,input] a", "-n input,input", "-c --stream . a",
		"-n --seq 1", "-f f a", "-e .nope", "-e empty", "-e .z", ".b a", ".[0] a", ". nope a", ". bad", ". bom", ". latin", ".[", "nope", "$x", "--nope", "input_filename a",
		"-nc --arg b 1 --argjson a {\"z\":1,\"y\":2} --slurpfile s a --rawfile r b $ARGS,$a", "-nc $ARGS --args x y", "-nc --jsonargs $ARGS 1 {}", "--argjson a { .", "debug|stderr|1", "1,halt", ".m|halt_error(3)",
	} {
		bench.Compare(t, sample, strings.Fields("jq "+line)...)
	}
}

func TestRunawayProgramsEnd(t *testing.T) {
	for _, program := range []string{`"a"*1e9`, `.[1e9]=1`, strings.Repeat("1+", maxFilter) + "1", strings.Repeat("1+", maxFilter/3) + "1", "." + strings.Repeat("[0]", maxScopes), `"a"*3e7 | split("")`, `reduce range(6e4) as $i ({}; {a: .}) | . * .`} {
		if got := bench.Run(t, "", "jq", "-n", program); got.Status == 0 || !strings.Contains(got.Stderr, "limit") {
			t.Errorf("%s: %v", program, got)
		}
	}
}

// Each filter would need more stack than the test allows, were it to go through the value.
func TestDeepValuesDoNotOverflowTheStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(32 << 20))
	filters := strings.Fields(`.==. .<. [.,.]|sort [.,.]|unique [.,.]|min [.,.]|max [.,.]|sort_by(.) [.,.]|group_by(.)
		[.,.]|unique_by(.) [.,.]|min_by(.) [.,.]|max_by(.) [.]|bsearch(.[0]) [.]|index(.) [.]|.[.] [.]|getpath([.]) IN(.) IN(.;.)
		[.]-[.] contains(.) inside(.) delpaths([[range(3e5)|0]])`)
	program := `reduce range(30) as $i (0; . as $inner | null | setpath([range(1e4) | 0]; $inner)) | `
	got := bench.Run(t, "", "jq", "-nr", program+"(try ("+strings.Join(filters, " | 0) catch .), (try (")+" | 0) catch .), error")
	for i, line := range strings.Split(got.Stdout, "\n")[:len(filters)] {
		if line != tooDeep().Error() {
			t.Errorf("%s: %s", filters[i], line)
		}
	}
	if got := bench.Run(t, "", "jq", "-n", "_equal(1; 1)"); !strings.Contains(got.Stderr, " _equal/2 is not defined") {
		t.Errorf("an unchecked function can be called: %v", got)
	}
}

func randomFilter(r *rand.Rand, depth int) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	if depth == 0 {
		return pick(".", ".", ".m", ".a[0]", ".a[1]", ".e", "{k:1,c:2}", "{y:{b:1},a:null}", "to_entries[0]", "del(.z)", "del(.k,.y)", "with_entries(.key+=\"x\")")
	}
	filter := pick("F|F", "F|F", "F+F", "F*F", "{KEY:F,KEY:F}", ".KEY=F", ".KEY.KEY=F", ".KEY|=F", ".KEY+=F", "[F,F]|add", "[F,F]|sort|.[0]", "F|tojson|fromjson", "{KEY:[F|.[]]}", "{KEY:[F|paths]}", "{KEY:(F==F)}", "F|del(.KEY)")
	for strings.Contains(filter, "KEY") {
		filter = strings.Replace(filter, "KEY", pick("k", "m", "b", "y", "e", "c"), 1)
	}
	for strings.Contains(filter, "F") {
		filter = strings.Replace(filter, "F", "("+randomFilter(r, depth-1)+")", 1)
	}
	return filter
}

func TestRandomFilters(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range oracle.Rounds(10) {
		filters := make([]string, 60)
		for i := range filters {
			filters[i] = randomFilter(r, 1+r.IntN(3))
		}
		compareFilters(t, filters, `"error"`)
	}
}

// A reduce that edits in place must agree with one that does not, which a definition in its body brings about.
func TestRandomReductions(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	choices := map[string][]string{
		"S": {"E", "E", "E|E", "E|E|E", "if C then S else S end", "if C then S end|E", "(V) as $v|S"},
		"E": {"P=V", "P=V", "P+=V", "P|=V", "P|=empty", "P|=[.,.]", ".+V", ".+=V", "P//=V", `setpath(["K","K"];V)`},
		"P": {".K", ".K.K", ".K.K.K", ".l[$i]", ".l[0].K", `.["k\($i)"]`, ".K[{start:0}]"},
		"V": {"$i", "{K:$i}", "{K:{K:$v}}", "$v", "P", "{K:P}", "[P]", "[$i]", "({},{K:1})", "{K:.}"},
		"C": {"$i>1", "P", "(true,false)"},
		"K": {"a", "b"},
	}
	for range oracle.Rounds(30) {
		var checks []string
		for range 100 {
			step := "S"
			for at := 0; at >= 0; at = strings.IndexAny(step, "SEPVCK") {
				options := choices[step[at:at+1]]
				step = step[:at] + options[r.IntN(len(options))] + step[at+1:]
			}
			checks = append(checks, fmt.Sprintf(`([reduce range(4) as $i ($v; def f: 0; %s) | tojson]? as $want |
				select($want != [reduce range(4) as $i ($v; %[1]s) | tojson]) | %[1]q)`, step))
		}
		if got := bench.Run(t, "", "jq", "-nc", "{b:{}} as $v | "+strings.Join(checks, ",")+", $v"); got.Stdout != "{\"b\":{}}\n" {
			t.Fatal(got.Stdout, got.Stderr)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		value, err := decodeOne(text)
		if err != nil {
			if json.Valid([]byte(text)) {
				t.Errorf("refused valid JSON: %v", err)
			}
			return
		}
		var e encoder
		if e.value(value, 0); !json.Valid(e.text) {
			t.Errorf("printed %s", e.text)
		}
	})
}

func FuzzRewrite(f *testing.F) {
	f.Add(`def f($a; g): reduce .[]? as {("a"): [$x], "b\(1)": $y} ({$a, "k"}; .[$x] += g); -f(.a[1:]; @sh "\(..)")?`)
	f.Fuzz(func(t *testing.T, source string) {
		s := session{inputs: new(inputs)}
		if _, err := s.compile(source, []string{"$ENV"}); err != nil && strings.Contains(err.Error(), "_lx") && !strings.Contains(source, "_lx") {
			t.Error(err)
		}
	})
}
