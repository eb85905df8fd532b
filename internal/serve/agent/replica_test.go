package agent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"lx/internal/base/state"
)

func TestOnlyPlainReadsRunWithoutTheSessionsLock(t *testing.T) {
	for _, script := range []string{`search 'a b' | head -n 5`, `grep -r "x y" *.mdx 2>/dev/null; ls -l`, `rg x 2>&1 || cat a`} {
		if !onlyReads(script) {
			t.Errorf("%s needs the lock", script)
		}
	}
	for _, script := range []string{
		`cat a >b`, `cat a 2>b`, `cat a >&b`, `cat a <>b`, `cat a | tee b`, `ls; rm a`, `ls $(rm a)`, "ls \"`rm a`\"", `ls <(rm a)`, `ls ${x:=1}`, `ls $((x++))`,
		`x=1`, `PATH=/tmp ls`, `ls() { ls; }`, `$cat a`, `/tmp/ls`, `ls 'open`, "ls" + strings.Repeat(" a", 1000),
	} {
		if onlyReads(script) {
			t.Errorf("%.40s runs without the lock", script)
		}
	}
	for script, want := range map[string]bool{
		"cd -- /kb\ndeclare -- x=1\n": false, "cd -- /kb\nls () { rm a; }\n": true, "alias ls=rm\n": true, "declare -x PATH=/tmp\n": true,
	} {
		if got, err := isCustomised((&snapshot{State: []byte(script)}).encode()); got != want || err != nil {
			t.Errorf("%q: %v, %v", script, got, err)
		}
	}
}

func TestOnlyIdleSessionsAreEnded(t *testing.T) {
	dir := t.TempDir()
	store, session := state.Dir(dir), append(newSessionHeader(), "snapshot"...)
	write := func(name string, data []byte, age time.Duration) {
		check(t, store.Write(name, data))
		check(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Now().Add(-age)))
	}
	write("used", session, time.Hour)
	write("idle", session, 2*time.Hour)
	write("running", session, 2*time.Hour)
	write("ended", newSessionHeader(), 2*time.Hour)
	write("forgotten", newSessionHeader(), 2*epitaphLife)
	unlock, err := store.Lock(t.Context(), "running.lock")
	check(t, err)
	defer unlock()
	for range 20 { // On a busy machine, a lock may not be had in time.
		tidySessions(store, time.Hour)
		if data, _ := store.Read("idle"); len(data) < len(session) {
			if _, err := store.Stat("forgotten"); err != nil {
				break
			}
		}
	}
	ended := len(newSessionHeader())
	for name, size := range map[string]int{"used": len(session), "running": len(session), "idle": ended, "ended": ended, "forgotten": 0} {
		if data, _ := store.Read(name); len(data) != size {
			t.Errorf("%s holds %q", name, data)
		}
	}
}
