# One program a line. Each runs on the same input in gawk and in our awk.
# Fields and records
{ print NF, $1, $NF, $(NF+1) "|" }
{ $2 = "X"; print; print NF }
{ $7 = 1.5; print; $0 = "p q"; print NF, $2 }
BEGIN { OFS = "-" } { NF = 2; print; NF++; print; $1 = $1 }
{ $1 = $1; OFS = ":"; print; $1 = $1; print }
{ FS = ":"; print $1 }
{ FS = ":"; $0 = $0; print $2 }
BEGIN { FS = "" } { print NF, $2 }
BEGIN { FS = "[ ,]+" } { print $2, $1, $5, NF }
BEGIN { FS = "[ ]" } { print NF }
BEGIN { FS = "|" } { print $2 }
BEGIN { FS = "." } { print $2, NF }
BEGIN { FS = "x*" } { print NF }
BEGIN { FS = "网" } { print $2 }
BEGIN { FS = "^ +" } { print NF, $2 }
BEGIN { FIELDWIDTHS = "2 1:3 *" } { print NF, $1 "|" $2 "|" $3, PROCINFO["FS"] }
BEGIN { FPAT = "([^,]*)|(\"[^\"]+\")" } { print NF; for (i = 1; i <= NF; i++) printf "<%s>", $i }
BEGIN { FPAT = "[0-9]+" } { print NF, $2 }
BEGIN { FIELDWIDTHS = "x" }
BEGIN { RS = "" } { print NR, NF, $NF, length(RT) }
BEGIN { RS = ""; FS = ":" } { print NF, $2 }
BEGIN { RS = ""; FS = "\n" } { print NF, $2 }
BEGIN { RS = "[0-9]+" } { print NR, $0, RT }
BEGIN { RS = "," } { print $1 RT }
BEGIN { RS = "^$" } { print NR, length($0) }
BEGIN { RS = "^a" } { print NR, length($0) }
BEGIN { RS = "\0" } { print NR, NF }
NR == 2 { RS = " " } { print NR ":" $0 }
END { print NR, NF, $0, FILENAME }
{ print $(-1) }
{ NF = -1 }
{ i = 1; print $i++, i, $++i, $NF-1, -$2, $(1)(2) }
{ $2++; $3 += 2; --$1; print }
{ $3 = 0.1 + 0.2; CONVFMT = "%.2f"; print; print $3 }
{ $0 = 3; print $0 + 1, NF; $0 = "10"; print ($0 < 9), ($1 < 9) }
{ print ($1 == 0), ($9 == 0), ($9 == ""), ($2 < 9), ($2 < "9"), ($1 < $2), !$1, !$0 }
NR == 2, NR == 4
/apple/, /a/ { print "in", NR }
NR % 2
!/a/; /b/
length > 12
{ NR = 10 * NR } END { print NR, FNR }
# Numbers
BEGIN { print 2^53, 2^63, 2^64, 1e30, -2^63, 0.1 + 0.2, 1e6, -0, 1/3, 1e-5, 123456789.5, 100000 * 100000 }
BEGIN { print 011, 0x11, 08, 1e, 1., .5e1, "011" + 0, "0x11" + 0, " 1 " + 1, "1e3x" + 0, ".e" + 0, "+5" + 0, "-.5" + 0, "1e" + 0 }
BEGIN { print "nan" + 0, "+nan" + 0, "-inf" + 0, "+infinity" + 0, 2^1024, -2^1024, sqrt(-1), log(0), exp(1), sin(1), cos(1), atan2(0, -1) }
BEGIN { n = "+nan" + 0; print (n == n), (n < 1), (n > 1), (n != n), (n <= 1), (n >= 1) }
BEGIN { print -2^2, 2^3^2, 2**-1, 1 -1, 1 " " -1, !0 + 1, -7 % 3, 7.5 % 2, 1.1^30, 2^0.5, int(-3.9), int("4x"), - - 1, 1 - -1, !x++ }
BEGIN { x = 5; x += x++; x ^= 2; x %= 7; x /= 2; x **= 2; x -= 1; x *= 3; print x; y = z = 3; print y z; print a ? b = 1 : c = 2 }
BEGIN { OFMT = "%.2f"; CONVFMT = "%.3f"; x = 3.14159; print x, x "", 17; a[x]; for (k in a) print k; OFMT = "%d"; print 2.5 }
BEGIN { x = 0; print 1 / x }
BEGIN { x = 0; print 1 % x }
BEGIN { print "before"; print 1 / 0 }
BEGIN { print strtonum("0x1F"), strtonum("017"), strtonum("1.5x"), strtonum("018"), strtonum("0.5"), strtonum(12), strtonum("-0x1"), strtonum("0") }
BEGIN { print and(12, 10), or(12, 10, 1), xor(12, 10), lshift(1, 40), rshift(256, 4), compl(0), compl(1), compl(42) }
BEGIN { print and(-1, 1) }
BEGIN { srand(5); a = rand(); print srand(5), (a == rand()), (a >= 0 && a < 1) }
BEGIN { print (x == 0), (x == ""), ("a" < "B"), (10 < 9), ("10" < "9"), ("10" < 9), (x < "a"), length(x), length(12.50) }
BEGIN { t = mktime("2025 03 14 09 15 00"); print t, strftime("%F %T %j", t), strftime("%H", t, 1), mktime("x"), mktime("2025 14 1 0 0 0"), (systime() > t) }
BEGIN { ENVIRON["TZ"] = "CST-8"; print strftime("%H %Z", 0), mktime("1970 1 1 8 0 0") }
# printf
BEGIN { printf "%d %i %5d|%-5d|%05d %+d % d %.3d %x %X %#o %u %c%c%c\n", 1.9, "3x", 42, 42, 42, 1, 1, 5, 255, 255, 8, -3, 65, "hello", 32593 }
BEGIN { printf "%e %G %g %10.3f|%-10.2e|%#g %.0f %.0f %.2f %a\n", 1234.5, 1e-10, 1e6, 3.14159, 100, 1, 0.5, 1.5, 2.675, 1.5 }
BEGIN { printf "%5s|%-5s|%.1s|%5c|%05s|%*d|%-*d|%.*f|%*s|\n", "网关", "网关", "网关", "网", "a", 4, 1, 4, 1, 1, 2.55, -3, "a" }
BEGIN { printf "%d %d %x %d %5f %F|%s %s %c|\n", 1e30, -2^63, 2^64, -0.5, -log(0), log(0), 1e6, 0.1, "" }
BEGIN { printf "%y %5% %ld %'d 100%", 1, 1000; printf("%2$s %1$s\n", "a", "b") }
BEGIN { printf "%s %s\n", 1 }
BEGIN { printf }
BEGIN { printf "%s\n", 1, 2; printf("%s-%s\n", 1, 2) > "/dev/stdout"; print(1)(2); print(1, 2); print (1 > 2) ? "a" : "b" }
{ printf "%c|%s\n", $2, sprintf("%5s", sprintf("%d", NR)) }
# Strings
BEGIN { s = "hello"; print substr(s, 0, 2), substr(s, 1.5, 2), substr(s, -1), substr(s, 2, 1.5), substr(s, 9) "|" substr(s, 2, -1) "|" substr(12345, 2, 3) }
{ print length(), length($1), toupper($0), tolower("ÉA"), index($0, "关"), index($0, "p"), substr($0, 2, 3) }
BEGIN { for (i = 0; i < 60; i++) s = s "a网" i; for (i = length(s); i > 0; i -= 7) printf "%s", substr(s, i, 2); t = s; s = s "x"; t = t "y"; print substr(s, 229), substr(t, 229) }
BEGIN { print "a\tb\\\"\101\x41\x4g\/\q", length("\0\n") }
{ print gsub(/a/, "[&]"), $0, NF; print sub(/p+/, "\\&", $1), $0 }
BEGIN { split("\\\\& \\\\\\& \\\\\\\\ \\q \\\\ &&", r, " "); for (i = 1; i in r; i++) { s = "abc"; sub(/b/, r[i], s); print s, gensub(/(b)/, r[i], 1, "abc") } }
BEGIN { s = "abc"; print gsub(//, "-", s), s; s = "baac"; print gsub(/a*/, "-", s), s; s = "aaa"; print gsub(/^a/, "", s), s; s = "ab"; gsub(/$/, "!", s); print s }
BEGIN { s = "a.b"; gsub(".", "-", s); print s; s = "a.b"; gsub("\\.", "-", s); print s; x = 100; sub(/1/, "2", x); print x + 1, (x < 3); print sub(/a/, "b", "a") }
{ print gensub(/([a-z])([a-z])/, "\\2\\1\\0\\3", "g"), gensub(/[a-z]/, "#", 2), gensub(/ /, "_", "x", $0) }
{ print match($0, /[0-9]+/), RSTART, RLENGTH; if (match($0, /([a-z]+)(Z)? +([0-9])/, m)) for (k in m) print k, m[k] | "sort" }
BEGIN { n = split(" a  b ", p, " ", s); print n, "[" s[0] "][" s[1] "][" s[2] "]"; print split("a1b22c", p, /[0-9]+/, s), s[2], length(s); print split("", p), length(p) }
BEGIN { print split("a.b", p, "."), split("a.b", p, /./), split("a b", p, / /), split("网关", p, ""), p[2], split("10 9", p), (p[1] > p[2]); p[1] = "x:y"; print split(p[1], p, ":"), p[2] }
BEGIN { print patsplit("a12b345", p, /[0-9]+/, s), p[2], s[0], s[1], "[" s[2] "]", length(s) }
BEGIN { IGNORECASE = 1 } /APPLE/ { print; print index($0, "P"), ($1 == "APPLE"), gsub(/A/, "_"); IGNORECASE = 0 } /BANANA/
$0 ~ "^[a-c]" && $1 !~ /\y[b]/ || /[/]|\/x|[]]|[[:upper:]]{2}/
BEGIN { re = @/a+/; print typeof(re), ("baa" ~ re), gensub(re, "-", 1, "baa"), re; x = /a/; print x; print 4 /2/ 1 }
BEGIN { print "a" ~ "(" }
BEGIN { print "before"; print /(/ }
NF { x = $2; print typeof($1), typeof(x), typeof($9), typeof(u), typeof(1), typeof(""), typeof(ARGV), isarray(ARGV), isarray(x) }
# Arrays
{ for (i = 1; i <= NF; i++) n[$i]++ } END { PROCINFO["sorted_in"] = "@ind_str_asc"; for (k in n) print k, n[k] }
BEGIN { PROCINFO["sorted_in"] = "@ind_str_asc"; for (i = 0; i < 3000; i++) a["k" i * 7 "网"]; for (k in a) h = (h * 31 + substr(k, 2)) % 1000003; print h }
BEGIN { a[10]; a[2]; a["x"]; a[1000]; a[0]; a["01"]; for (k in a) print k, (k < 9); print (1 in a), ("2" in a), length(a); delete a[2]; delete a["y"]; print length(a); delete a; print length(a) }
BEGIN { a[1, "b"] = 1; print ((1, "b") in a); for (k in a) print split(k, p, SUBSEP), p[2]; SUBSEP = ":"; b[1, 2]; for (k in b) print k; print !(1 in b), 1 in b == 0 }
BEGIN { for (i = 1; i <= 500; i++) { q[i] = i; delete q[i - 3] }; for (k in q) print k, q[k]; for (k in q) delete q[k]; print length(q) }
BEGIN { a[1][2] = 3; a[1]["x"][1] = 4; a[2] = 5; for (k in a) print k, isarray(a[k]); print length(a[1]), (2 in a[1]); delete a[1][2]; split("p q", a[3]); print a[3][2], length(a[1]) }
BEGIN { i = 1; a[i++] = i; for (k in a) print k, a[k]; if (a[5] == "") print length(a) }
BEGIN { a[1]; a = 1 }
BEGIN { a = 1; a[1] }
BEGIN { a[1][1]; print a[1] }
{ a[NR] = $2; b[$1] } END { n = asort(a, s); for (i = 1; i <= n; i++) print s[i]; n = asorti(b); for (i = 1; i <= n; i++) print b[i]; asort(a, a, "@val_str_desc"); print a[1] }
{ a[$1] = $2 } END { n = split("ind_str ind_num val_str val_num val_type", o); for (i = 1; i <= 2 * n; i++) { PROCINFO["sorted_in"] = "@" o[int((i + 1) / 2)] (i % 2 ? "_asc" : "_desc"); for (k in a) printf "%s|", k; print "" } }
function by(i, v, j, w) { return length(i) - length(j) } BEGIN { a["ccc"]; a["a"]; a["bb"]; PROCINFO["sorted_in"] = "by"; for (k in a) print k }
BEGIN { a[1]; PROCINFO["sorted_in"] = "@nonsense"; for (k in a) print k }
# Control
BEGIN { for (i = 0; i < 9; i++) { if (i == 2) continue; else if (i > 4) break; print i }; do print i--; while (i > 3); while (1) if (++j > 2) break; for (;;) exit j }
{ switch ($1) { case "apple": print "a"; case /^b/: print "b"; break; default: print "d"; case 10: print "ten"; break; case -1: next } print "." }
function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) } function none() {} BEGIN { print fib(15), none() "|", none() + 0 }
function fill(a) { a[1] = "x" } function pass(b) { fill(b) } function local(  t) { pass(t); return length(t) } BEGIN { pass(g); pass(h[1]); print g[1], h[1][1], local(), local() }
function set(x) { x = 1 } BEGIN { set(u); print length(u); v = 2; set(v); print v }
function skip() { next } function stop() { exit 3 } NR == 1 { x = "a" skip() } NR == 3 { print "b", stop() } { print } END { print "end" }
function deep(n) { return n ? 1 + deep(n - 1) : 0 } BEGIN { print deep(50000) }
function twice(x) { return 2 * x } BEGIN { f = "twice"; print @f(4) }
function noisy() { printf "in "; return 1 } BEGIN { print "a" noisy(), noisy() }
function skip() { next } BEGIN { skip() }
BEGIN { print "before"; missing() }
BEGIN { exit 1 } END { print "end"; exit }
BEGIN { exit -1 }
# Input and output
NR == 1 { getline; print NR, $0; getline x; print NR, x, $0; getline $2; print } END { print getline, NR }
BEGIN { while ((getline line < "two") > 0) print line, NR; close("two"); getline < "two"; print $2, NF; print (getline < "gone"), ERRNO, (getline < "dir") }
BEGIN { getline a < "-"; getline b["x"] < "-"; print a, b["x"] }
BEGIN { while ("echo a b; echo c" | getline > 0) print $1, NF, NR; c = "echo "; c "x" | getline y; print y, close(c "x"), close("never") }
BEGIN { "yes" | getline a; close("yes"); "exit 2" | getline; print a, close("exit 2"), system("exit 3") }
BEGIN { print "a"; system("echo b"); print "c"; ENVIRON["X"] = "y"; system("echo $X"); print ENVIRON["HOME"] }
BEGIN { print "head" } { print $1 | "sort" } END { print "tail" }
{ print $1 | "sort" } END { print "head"; print close("sort"); print "tail" }
{ print $1 > "out" NR % 2; print NR >> "two" } END { close("out1"); print "again" > "out1"; fflush(); getline x < "out0"; print x }
BEGIN { print "x" > "/dev/stderr"; print "y" > "/dev/stdout"; print fflush("/dev/stdout"), fflush("z") }
BEGIN { print "x" > "dir/no/such" }
BEGIN { print "x" > nothing }
BEGIN { ARGV[1] = "two"; ARGV[2] = ""; ARGV[3] = "v=1"; ARGV[4] = "two"; ARGC = 5 } { print FILENAME, FNR, NR, v, ARGIND }
# Syntax
BEGIN { if (1) print "a"; else print "b"; if (0) { print "c" } else { print "d" }; if (0) ; else print "e" };
BEGIN { print length "x", length() 1; a["x"]; delete(a); print length(a) } # comment
{ print $1
BEGIN { print 1 < 2 < 3 }
BEGIN { print "abc }
BEGIN { next }
BEGIN { break }
BEGIN { return }
BEGIN { substr("a") }
BEGIN { 1 = 2 }
BEGIN { x = (1, 2) }
BEGIN { if (1) print 1 else print 2 }
BEGIN
function f(a, a) {}
function f() {} function f() {}
function f() {} BEGIN { f = 1 }
function length() {}
# Removal and reuse of text keys
BEGIN { for (i = 0; i < 2000; i++) { a["k" i % 37] += i; if (i % 3 == 0) delete a["k" i % 11] }; PROCINFO["sorted_in"] = "@ind_str_asc"; for (k in a) print k, a[k] }
BEGIN { for (i = 0; i < 900; i++) { a[i % 2] = a[i % 2] i; if (i == 800) a[2] = a[0] "z" }; a[3] = a[2] "y"; a[2] = a[2] "x"; for (i = 0; i < 4; i++) print a[i] }
BEGIN { for (i = 0; i < 300; i++) { s = s (i % 3 ? "网" : i); t = substr(s, 1, 70); n += length(s) * length(t); u = u substr(s, i, 1) }; print n, u }
BEGIN { split("网 a-b b x", w); for (i = 1; i <= 4; i++) { s = "a-b 网关 b"; print s ~ w[i], match(s, w[i]), RLENGTH, gsub(w[i], "<&>", s), s } }
BEGIN { PROCINFO["sorted_in"] = "@ind_str_asc"; for (i = 0; i < 60000; i++) a["k" i]; for (k in a) if (n++ < 5) print k }
/\d/ || $0 ~ "\\z"
BEGIN { PROCINFO["sorted_in"] = "@ind_str_asc"; for (i = 0; i < 900; i++) { a["w" i * 7 % 500]; if (i % 3) delete a["w" i * 11 % 500]; if (i == 700) for (k in a) delete a[k]; if (i % 99 == 0) for (k in a) printf "%s ", k } }
