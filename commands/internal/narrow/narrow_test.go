package narrow

import (
	"testing"

	"lx/internal/base/regex"
)

func TestQuery(t *testing.T) {
	for pattern, want := range map[string]string{
		`(?i)DeadLock`:     `"deadlock"`,
		`悲观事务`:             `"悲观事务"`,
		`(dead|live)lock`:  `"deadlock" | "livelock"`,
		`dead.*lock`:       `"dead" & "lock"`,
		`\bcolou?r\b`:      `"color" | "colour"`,
		`foo\w+bar|x*`:     `*`,
		`(?i)café`:         `"café" | "cafÉ"`,
		`(?<!not )secret+`: `"secret" & "t"`,
		`(?<=owner: )\w+`:  `"owner: "`,
	} {
		re, err := regex.Compile(pattern, regex.Options{Syntax: regex.Perl})
		if err != nil {
			t.Fatal(err)
		}
		if got := Query(re).String(); got != want {
			t.Errorf("%s: got %s, want %s", pattern, got, want)
		}
	}
}
