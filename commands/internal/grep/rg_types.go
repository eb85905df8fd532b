package grep

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/ignore"
	"lx/commands/option"
)

//go:embed rg_types.txt
var builtInTypes string

// typeFlags is rg's flags about file types, in order.
type typeFlags struct {
	choices []typeChoice
	// changes holds each --type-add, and each --type-clear as a bare name.
	changes []string
}

type typeChoice struct {
	name    string
	verdict ignore.Verdict
}

func (t *typeFlags) flags(set *option.Set) {
	choose := func(verdict ignore.Verdict) func(string) error {
		return func(name string) error {
			t.choices = append(t.choices, typeChoice{name, verdict})
			return nil
		}
	}
	set.Value("-t, --type=TYPE", "search only files of TYPE, such as md", choose(ignore.Listed))
	set.Value("-T, --type-not=TYPE", "skip files of TYPE", choose(ignore.Negated))
	set.Value("--type-add=NAME:GLOB", "add a glob to a type", func(definition string) error {
		if name, glob, _ := strings.Cut(definition, ":"); name == "" || name == "all" || glob == "" {
			return errInvalidType
		}
		t.changes = append(t.changes, definition)
		return nil
	})
	set.Strings(&t.changes, "--type-clear=TYPE", "forget a type's globs")
}

var errInvalidType = errors.New("invalid definition (format is type:glob, e.g., html:*.html)")

func (t *typeFlags) definitions() (map[string][]string, error) {
	types := map[string][]string{}
	for line := range strings.Lines(builtInTypes) {
		if name, globs, ok := strings.Cut(strings.TrimSpace(line), ": "); ok {
			types[name] = strings.Split(globs, ", ")
		}
	}
	for _, change := range t.changes {
		name, glob, adds := strings.Cut(change, ":")
		others, includes := strings.CutPrefix(glob, "include:")
		switch {
		case !adds:
			delete(types, name)
		case !includes:
			types[name] = append(types[name], glob)
		default:
			for other := range strings.SplitSeq(others, ",") {
				if types[other] == nil {
					return nil, errInvalidType
				}
				types[name] = append(types[name], types[other]...)
			}
		}
	}
	return types, nil
}

func (t *typeFlags) list(out *command.Output) error {
	types, err := t.definitions()
	for _, name := range slices.Sorted(maps.Keys(types)) {
		slices.Sort(types[name])
		out.Println(name + ": " + strings.Join(types[name], ", "))
	}
	return err
}

// judge returns the function for ignore.Filter.Types, or nil if no type was chosen.
func (t *typeFlags) judge() (func(name string) ignore.Verdict, error) {
	if len(t.choices) == 0 {
		return nil, nil
	}
	types, err := t.definitions()
	if err != nil {
		return nil, err
	}
	types["all"] = slices.Concat(slices.Collect(maps.Values(types))...)
	var rules ignore.Rules
	if slices.ContainsFunc(t.choices, func(choice typeChoice) bool { return choice.verdict == ignore.Listed }) {
		rules.AddFile([]byte("!*"), false)
	}
	for _, choice := range t.choices {
		if types[choice.name] == nil {
			return nil, fmt.Errorf("unrecognized file type: %s", choice.name)
		}
		for _, glob := range types[choice.name] {
			if choice.verdict == ignore.Negated {
				glob = "!" + glob
			}
			if err := rules.Add(glob, false); err != nil {
				return nil, err
			}
		}
	}
	return func(name string) ignore.Verdict { return rules.Judge(name, false) }, nil
}
