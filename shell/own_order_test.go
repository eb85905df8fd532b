package shell_test

import (
	"fmt"
	"testing"
)

func TestAssociativeKeysComeAsAdded(t *testing.T) {
	got := run(t, newShell(t), `declare -A m=([z]=1 [b]=2 [k]=3); m[b]=4; unset 'm[z]'; m[z]=5; echo "${!m[@]} ${m[@]}"`)
	if want := run(t, newShell(t), "echo b k z 4 3 5"); !got.agrees(want) {
		t.Error(got)
	}
}

func TestTraceQuotesTheCharactersThatBashDoes(t *testing.T) {
	script := "exec 2>&1; set -x\n"
	for char := ' '; char <= '~'; char++ {
		script += fmt.Sprintf(`: $'\x%x'a a$'\x%[1]x' a=$'\x%[1]x' a:$'\x%[1]x'`+"\n", char)
	}
	compare(t, findBash(t), script)
}
