package engine

import (
	"maps"
	"slices"
	"strings"

	"lx/shell/internal/vars"
)

func compgen(b *builtin) error {
	flags, err := b.parseFlags("abcdefvA:G:W:")
	if err != nil {
		return err
	}
	prefix := strings.Join(b.args[:min(len(b.args), 1)], "")
	b.status = 1
	for _, f := range flags {
		candidates, err := b.candidates(f, prefix)
		if err != nil {
			return err
		}
		for _, candidate := range candidates {
			if f.letter == 'G' || strings.HasPrefix(candidate, prefix) {
				b.println(candidate)
				b.status = 0
			}
		}
	}
	return nil
}

func (b *builtin) candidates(f flag, prefix string) ([]string, error) {
	action := string(f.letter)
	if f.letter == 'A' {
		action = f.value
	}
	switch action {
	case "a", "alias":
		return slices.Sorted(maps.Keys(b.aliases)), nil
	case "b", "builtin":
		return strings.Fields(builtinNames), nil
	case "c", "command":
		return b.commandNames(), nil
	case "function":
		return slices.Sorted(maps.Keys(b.functions)), nil
	case "v", "variable":
		return b.Vars.Names(), nil
	case "e", "export":
		return slices.DeleteFunc(b.Vars.Names(), func(name string) bool { return !b.Vars.Get(name).Has(vars.Exported) }), nil
	case "W":
		return strings.Fields(f.value), nil
	case "G":
		return b.Glob(f.value)
	case "f", "file":
		return b.Glob(prefix + "*")
	case "d", "directory":
		paths, err := b.Glob(prefix + "*/")
		for i := range paths {
			paths[i] = strings.TrimSuffix(paths[i], "/")
		}
		return paths, err
	}
	return nil, usageError(action + ": this action is not supported")
}
