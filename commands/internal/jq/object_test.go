package jq

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/itchyny/gojq"
)

// pinnedGojq is the release whose handling of values was read for [orderKey].
const pinnedGojq = "v0.12.20"

func TestGojqIsThePinnedRelease(t *testing.T) {
	module, err := os.ReadFile("../../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(module), "github.com/itchyny/gojq "+pinnedGojq+" ") {
		t.Errorf("gojq is not %s. Check that no new builtin builds or walks an object behind library.jq, then move the pin", pinnedGojq)
	}
}

func runInGojq(t *testing.T, filter string, input any) any {
	t.Helper()
	query, err := gojq.Parse(filter)
	if err != nil {
		t.Fatal(err)
	}
	result, _ := query.Run(input).Next()
	return result
}

// The order lives in the spare capacity of an empty array, so gojq must neither copy that array nor look past its length.
func TestGojqLeavesTheOrderOfKeysAlone(t *testing.T) {
	for _, filter := range []string{".", "[.][0]", ". as $x | $x", "[.,.] | sort | unique | first", "reduce . as $x (null; $x)", "try error catch ."} {
		passed, ok := runInGojq(t, filter, objectOf("z", 1, "a", 2, "m", 3)).(object)
		if order, _ := passed[orderKey].([]any); !ok || cap(order) < 3 || !slices.Equal(keysOf(passed), []any{"z", "a", "m"}) {
			t.Errorf("%s loses the order of the keys", filter)
		}
	}
	if equal := runInGojq(t, ".[0] == .[1]", []any{objectOf("z", 1, "a", 2), objectOf("a", 2, "z", 1)}); equal != true {
		t.Errorf("objects that differ only in order compare as %v", equal)
	}
}

func TestKeysKeepAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		var pairs []string
		for _, key := range random.Perm(2 + random.IntN(20)) {
			pairs = append(pairs, fmt.Sprintf(`"k%d":%[1]d`, key))
		}
		text := "{" + strings.Join(pairs, ",") + "}\n"
		const filter = `., [.][0], . + {}, with_entries(.), map_values(.), walk(.), (tojson | fromjson), fromstream(tostream), (.new = 1 | del(.new))`
		if got := bench.Run(t, text, "jq", "-c", filter); got.Stdout != strings.Repeat(text, 9) {
			t.Fatalf("%sbecomes %v", text, got)
		}
	}
}

// jq 1.6 counts bytes here, so that its offsets cannot be used in a slice.
func TestOffsetsCountCharacters(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 50 {
		var text []rune
		var want []string
		for i := range random.IntN(12) {
			text = append(text, []rune("aé网🌱")[random.IntN(4)])
			if text[i] == '网' {
				want = append(want, strconv.Itoa(i))
			}
		}
		got := bench.Run(t, `"`+string(text)+`"`, "jq", "-c", `indices("网") | ., (. as $all | [$all[0], $all[-1]])`).Stdout
		ends := bench.Run(t, `"`+string(text)+`"`, "jq", "-c", `[index("网"), rindex("网")]`).Stdout
		if got != "["+strings.Join(want, ",")+"]\n"+ends {
			t.Fatalf("%s: got %s and %s, want %v", string(text), got, ends, want)
		}
	}
}
