package calc

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"lx/commands/command"
	"lx/internal/dev/oracle"
	"lx/vfs"
)

var bench = oracle.Bench{Commands: Commands, Files: oracle.Files{"lib.bc": "define twice(x) { return 2*x }\n", "ask.bc": "x = read(); x * 2\n"}}

var bcPrograms = []string{
	"1/0\n2\nx=;3\n4\nf(1)\n5;1/0;6\n2^1.5\nsqrt(-1)\n7%0\n0^-1",
	"obase=17;100;1.5;-300;0\nobase=1000;123456789.5;1000;10^30\nobase=2;.1;0.50\nobase=16;255.99;-1.0",
	"ibase=16;FF;1.8;.F;1.08;A;ibase=A;1A;Z;ZZ;A.5;0A;.A;A.",
	"ibase=1\nibase=A\nobase=1\nobase=10;scale=-1;scale",
	"length(0);length(0.00);length(.001);length(100.10);scale(1.50);0.000;-0.0;scale=3;sqrt(1.0000);sqrt(0.0);sqrt(4)",
	"x=3<5;x;(x=4);!0+1;-2^2;2^2^3;1<2<3;1&&2;0||3;2&&0.0;last;.;x++;++x;x+=1;x;x^=2;x--;x=1+y=3;x;- -1;a[1.9]=4;a[1]++;a[1]",
	`print "a\tb\q\z\\", 1, "\n"; "s\n` + "\n" + `"; last`,
	`"abcdefghij"; 2^300; print 2^300, "\n"`,
	"1 /* a\nb */ +2 # c\n12\\\n34 + \\\n1",
	"if (0) 1 else 2\nif (1) {\n 3\n} else {\n 4\n}\nif (0) 1\nelse 2",
	"for (i=0;i<9;i++) { if (i==1) continue; if (i>3) break; i }; while (i)\n--i\nfor (;;) break",
	"define f(x)\n{\nauto a, b[];\nif (x<2) return (1); return x*f(x-1)\n}\nf(30)\ndefine g() { return }\ng()",
	"define void v() { 1 }\nv()\ndefine g(a[],*b[]) { a[0]=1; b[0]=2 }\ng(x[],y[]);x[0];y[0];g(1)\nx[-1]",
	"define inner() { return x }\ndefine outer(x) { return inner() }\nx=1;outer(2);x\ndefine h() { ibase=16; return 10 }\nh();10",
	"1;quit;2", "1\nif (0) quit\n2", "1;halt;2", "A=1\n1e3\n$\n1 2\n3", "(1", "break\nreturn 1\n2",
}

func TestBC(t *testing.T) {
	for _, program := range bcPrograms {
		bench.Compare(t, program+"\n", "bc")
	}
	bench.Compare(t, "1+1", "bc")
	bench.Compare(t, "twice(4)\n", "bc", "-q", "lib.bc")
	bench.Compare(t, "21\n", "bc", "ask.bc")
	bench.Compare(t, "1\n", "bc", "gone")
	bench.Compare(t, strings.Repeat("1.5+", 50000)+"1\n", "bc")
}

func arithmetic(random *rand.Rand, depth int) string {
	if depth == 0 {
		return oracle.OneOf(random, "1", "2", "7", "10", "0.5", "1.50", ".125", "199.99", "123456789012345678901", "3.14159")
	}
	a, b := arithmetic(random, depth-1), arithmetic(random, random.IntN(depth))
	return oracle.OneOf(random, a+"+"+b, a+" - "+b, a+"*"+b, a+"/"+b, a+"%"+b, "("+a+")^"+oracle.OneOf(random, "0", "2", "3", "-2"), "-("+a+")", "("+a+"<"+b+")", "sqrt("+a+")", "length("+a+")")
}

func TestGeneratedArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range oracle.Rounds(200) {
		program := "scale=" + oracle.OneOf(random, "0", "2", "5", "20") + ";obase=" + oracle.OneOf(random, "10", "10", "10", "2", "16", "60") + "\n"
		for range 4 {
			program += arithmetic(random, 3) + "\n"
		}
		bench.Compare(t, program, "bc")
	}
}

func TestMathLibrary(t *testing.T) {
	for _, scale := range strings.Fields("6 10 20 50") {
		for _, call := range strings.Fields("e( l( s( c( a( j(0, j(-3,") {
			// The true digits are those that GNU gets when it is asked for many more.
			ours, finer := "scale="+scale+"\n", ""
			for _, x := range strings.Fields("0 1 -1 2 .5 10 .01 3.14159 -7.25 100") {
				ours += call + x + ")\n"
				more := "+20"
				if x == "0" || call == "l(" && x[0] == '-' {
					more = "" // The answer is exact, or there is none.
				}
				finer += fmt.Sprintf("scale=%s%s; v=%s%s); scale=%[1]s; v/1\n", scale, more, call, x)
			}
			if got, want := bench.Run(t, ours, "bc", "-l"), bench.Real(t, finer, "bc", "-l"); got.Stdout != want.Stdout {
				t.Errorf("%s\nreal: %s\nours: %s", ours, want, got)
			}
		}
	}
}

func runLimited(ctx context.Context, program string) (status int, stderr string) {
	var messages strings.Builder
	process := command.Process{Stdin: strings.NewReader(program), Stdout: io.Discard, Stderr: &messages, Env: oracle.Env{}, Memory: vfs.NewQuota(32 << 20)}
	return bcCommand.Invoke(ctx, process, []string{"bc", "-l"}), messages.String()
}

func TestBCLimits(t *testing.T) {
	for _, program := range []string{"9^999999999", "scale=999999999;1/3", "e(10^9)", "define f() { return f() }\nf()", "x=9^9999;while (1) a[i++]=x"} {
		if status, stderr := runLimited(t.Context(), program+"\n"); status == 0 || !strings.Contains(stderr, "limit") {
			t.Errorf("%s: status %d, %q", program, status, stderr)
		}
	}
}

func FuzzBC(f *testing.F) {
	for _, program := range bcPrograms {
		f.Add(program + "\n")
	}
	f.Fuzz(func(t *testing.T, program string) {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		if _, stderr := runLimited(ctx, program); strings.Contains(stderr, "internal error") {
			t.Error(stderr)
		}
	})
}

func TestExpr(t *testing.T) {
	for line := range strings.Lines(`
		-- -1 + 2
		99999999999999999999 * 3 % 7
		1 | 1 / 0
		0 & a + 1
		网关abc : .*b
		v1.20 : v\([0-9]*\)
		abc : b
		abc : \(x\)*
		abc : \(
		match abc a\|ab
		index 网关abc c关
		substr 网关abc 2 99999999999999999999
		length + length
		( 1 + 2 ) * 3`) {
		bench.Compare(t, "", append([]string{"expr"}, strings.Fields(line)...)...)
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range oracle.Rounds(300) {
		args := []string{"expr"}
		for i := range 1 + 2*random.IntN(3) + random.IntN(8)/7 {
			if i%2 == 0 {
				args = append(args, oracle.OneOf(random, "0", "1", "-7", "10", "3", "007", "-0", "", "a", "+1", "-", "(", "length"))
			} else {
				args = append(args, oracle.OneOf(random, "|", "&", "<", "=", "!=", ">=", "+", "-", "*", "/", "%", ":", ")"))
			}
		}
		bench.Compare(t, "", args...)
	}
}
