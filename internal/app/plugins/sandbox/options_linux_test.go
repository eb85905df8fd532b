package sandbox

import (
	"slices"
	"strings"
	"testing"
)

func TestAVariableCannotBecomeAnOption(t *testing.T) {
	spec := Spec{Dir: "/\x00--share-net", Env: map[string]string{"A": "x\x00--share-net", "B\x00--share-net": "x", "": "x"}}
	if args := strings.Split(strings.Join(options(spec), "\x00"), "\x00"); slices.Contains(args, "--share-net") || !slices.Contains(args, "A") {
		t.Errorf("got %q", args)
	}
}
