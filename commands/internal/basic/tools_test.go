package basic

import (
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"lx/commands/command"
	"lx/internal/dev/oracle"
)

// compareLines runs each line, whose arguments are separated by spaces. A ~ stands for a space inside one.
func compareLines(t *testing.T, stdin, lines string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		args := strings.Fields(line)
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], "~", " ")
		}
		bench.Compare(t, stdin, args...)
	}
}

func TestSeq(t *testing.T) {
	compareLines(t, "", `
		seq
		seq 1 2 3 4
		seq x
		seq 1 0 5
		seq nan
		seq -s -1 3
		seq -f %g%% 2
		seq -f a%%%03gb 2
		seq -f page-%03.0f.md 9 11
		seq -f %d 2
		seq -f %g%g 2
		seq -f x 2
		seq -w -f %g 2
		seq 0 0.000001 0.000003
		seq 0x10 0x12
		seq 1e2 1e2 3e2
		seq 1000
		seq 99999999999999999999998 100000000000000000000001
		seq -- -1 1`)
	random := rand.New(rand.NewPCG(5, 6))
	for range oracle.Rounds(200) {
		args := strings.Fields("seq " + oracle.OneOf(random, "", "", "-w", "-s,", "-f%.2f", "-f%g", "-ws:"))
		for range 1 + random.IntN(3) {
			args = append(args, oracle.OneOf(random, "1", "3", "10", "-2", "-1", "0.5", "0.1", "1.10", "-.5", "007", "2.", "1e1", "25e-1", "0"))
		}
		bench.Compare(t, "", args...)
	}
}

func TestDateFormats(t *testing.T) {
	for _, flags := range strings.Fields("% %- %_ %0 %^ %# %12 %_5 %-5 %012") {
		layout := "+"
		for _, verb := range strings.Fields("a A b B c C d D e F g G h H I j k l m M n p P q r R s S t T u U V w W x X y Y z :z ::z :::z Z J") {
			layout += flags + verb + "|"
		}
		bench.Compare(t, "", "date", "-d", "2021-01-03 04:05:06", layout)
		bench.Compare(t, "", "date", "-d", "2024-12-30 12:00:59", layout)
	}
	compareLines(t, "2025-03-14\nnonsense\n@5\n", `
		date -d @1.25 +%N|%3N|%12N|%%|%Ey|%Od|%
		date -d @0
		date -d @0 -I
		date -d @0 -Ins
		date -d @0 -Im
		date -d @0 --rfc-3339=ns
		date -d @0 -uR
		date -d @0 -I -R
		date -d @0 -Ix
		date -d @0 x
		date -d @0 +a +b
		date -d @0 -r full
		date -r gone
		date -f -`)
}

func TestDateStrings(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range oracle.Rounds(400) {
		text := oracle.OneOf(random, "2025-03-14", "2024-02-29", "2025-02-29", "2025-1-31", "3/14/2025", "2025/03/14", "14 March 2025", "Mar 5, 2025", "20250314",
			"Fri, 14 Mar 2025", "14-mar-2025", "sept 1 2025", "69-01-01", "1/2/03", "2025-13-01", "2025-03", "Dec. 25, 1999") + " " +
			oracle.OneOf(random, "", "", "09:15", "23:59:59.5", "5pm", "12:30 am", "24:00", "0915", "9", "17:15:00+08:00", "10:00 -0330", "10:00Z") + " " +
			oracle.OneOf(random, "", "", "", "UTC", "EST", "UTC+8", "(note)") + " " +
			oracle.OneOf(random, "", "", "+1 month", "-1 day", "2 weeks ago", "next year", "yesterday", "last friday", "1 hour 30 minutes ago", "1.5 seconds", "+ 3 days", "soon")
		bench.Compare(t, "", "date", "-d", text, "+%F %T.%N")
	}
	for _, text := range []string{"2025-03-14T17:15:00Z", "2025-03-14T17:15+08", "2025-03-14T17", "@-1.5", "@1 day", "Fri Mar 14 09:15:00 UTC 2025", "2025-03-14T09:15:00.123Z +1 day"} {
		bench.Compare(t, "", "date", "-d", text, "-Ins")
	}
}

func TestDateZones(t *testing.T) {
	if _, err := os.Stat("/usr/share/zoneinfo/Asia/Shanghai"); err != nil {
		oracle.Missing(t, "the time zone database")
	}
	for _, zone := range strings.Fields("Asia/Shanghai America/New_York Europe/London Australia/Sydney Asia/Kolkata Etc/GMT-8 CST-8 UTC+3 EST5EDT :Asia/Tokyo Europe/Belgrade") {
		for _, text := range []string{"2025-01-14 09:15", "2025-07-14T09:15Z", `TZ="Europe/Paris" 2025-07-14 09:15`, "2025-03-09 02:30", "2025-03-01 +30 days", "1988-07-01 12:00", "2006-03-20 12:00 UTC",
			"2025-03-08 02:30 tomorrow", "2025-03-10 02:30 yesterday", "2025-10-25 01:30 tomorrow", "2025-11-03 01:30 yesterday"} {
			bench.Compare(t, "", "env", "TZ="+zone, "date", "-d", text, "+%F %T %Z %z %s")
		}
	}
}

func TestNumfmt(t *testing.T) {
	compareLines(t, "size name\n  2048 a  4096\n1000000\tb 1\nx 5 y", `
		numfmt --header --to=iec
		numfmt --header=2 --field=1,3 --to=si --invalid=warn
		numfmt --field=2- --invalid=ignore --to=iec-i
		numfmt --field=- --invalid=fail --padding=-6
		numfmt -d: --field=2 --to=si a:1500:b
		numfmt --field=0 1
		numfmt --to=auto 1
		numfmt --format=%d 1
		numfmt 100000000000000000000`)
	random := rand.New(rand.NewPCG(9, 10))
	for range oracle.Rounds(200) {
		args := strings.Fields("numfmt --invalid=warn " + oracle.OneOf(random, "", "--to=si", "--to=iec", "--to=iec-i") + " " + oracle.OneOf(random, "", "--from=auto", "--from=si", "--from=iec", "--from=iec-i") + " " +
			oracle.OneOf(random, "", "", "--round=up", "--round=down", "--round=nearest", "--round=towards-zero") + " " +
			oracle.OneOf(random, "", "", "--format=%.2f", "--format=<%8f>", "--format=%-8.1f|", "--format=%06f", "--suffix=B", "--padding=7", "--from-unit=512", "--to-unit=Ki") + " --")
		numbers := []string{"0", "5", "999", "1000", "1100", "1023", "1536", "9999", "999999", "-1500", "2K", "1.5Mi", "3G", "1x", "", "123456789012"}
		// GNU does not hold to --round for a fraction that gets no suffix under --to.
		if !strings.HasPrefix(args[2], "--to=") {
			numbers = append(numbers, "1.5", "12.345")
		} else if slices.Contains(args, "--to-unit=Ki") {
			continue
		}
		for range 8 {
			args = append(args, oracle.OneOf(random, numbers...))
		}
		bench.Compare(t, "", args...)
	}
}

func TestEnvironmentAndWaiting(t *testing.T) {
	compareLines(t, "", `
		env -i B=1 A=2 B=3
		env -0 - A=1
		env -u HOME printenv HOME TZ
		env A=x~y printenv -0 A
		env -C dir test -e ../full
		env -C gone true
		env -S printenv~TZ
		env no-such-command
		env -x
		printenv -x
		sleep 0 0.001s 0m
		sleep
		sleep 1x
		timeout 0.01 sleep 60
		timeout --preserve-status -s INT -v 0.01 sleep 60
		timeout 0 false
		timeout 60 no-such-command
		timeout x true
		timeout -s WHAT 1 true`)
}

func TestIdentityIsVirtual(t *testing.T) {
	for line, want := range map[string]string{
		"whoami": "user", "id -un": "user", "id -g": "1000", "id": "uid=1000(user) gid=1000(user) groups=1000(user)",
		"hostname -s": "lx", "nproc": "1", "uname": "Linux", "uname -ms": "Linux x86_64", "uname -a": "Linux lx 6.1.0 #1 lx x86_64 GNU/Linux",
	} {
		if got := bench.Run(t, "", strings.Fields(line)...); got.Stdout != want+"\n" {
			t.Errorf("%s: %s", line, got)
		}
	}
}

func TestYesEndsWithItsReader(t *testing.T) {
	reader, writer := io.Pipe()
	status := make(chan int)
	go func() {
		status <- yesCommand.Invoke(t.Context(), command.Process{Stdout: writer}, []string{"yes", "a", "b"})
	}()
	start := make([]byte, 8)
	if _, err := io.ReadFull(reader, start); err != nil || string(start) != "a b\na b\n" {
		t.Errorf("read %q, %v", start, err)
	}
	if reader.Close(); <-status != command.StatusBrokenPipe {
		t.Error("yes did not end as on a broken pipe")
	}
}

func TestNumfmtRoundsSmallNumbersAsAsked(t *testing.T) {
	for flags, want := range map[string]string{"--round=down": "12\n", "--round=up": "13\n", "--format=%.2f": "12.35\n"} {
		if got := bench.Run(t, "", "numfmt", "--to=si", flags, "12.345"); got.Stdout != want {
			t.Errorf("%s: %s", flags, got)
		}
	}
}
