package emulator

import (
	"bytes"
	"encoding/json"
	"strings"
)

// selection is a parsed _mcp_fields. Early servers read it as the paths to
// include; later ones heed only the paths marked with a minus, and exclude them.
type selection struct {
	paths   map[string]bool
	include bool
}

func newSelection(fields string, early bool) selection {
	chosen := selection{include: early}
	for field := range strings.SplitSeq(fields, ",") {
		if path, minus := strings.CutPrefix(strings.TrimSpace(field), "-"); path != "" && minus != early {
			if chosen.paths == nil {
				chosen.paths = map[string]bool{}
			}
			chosen.paths[path] = true
		}
	}
	return chosen
}

func (s selection) apply(data []byte) ([]byte, error) {
	if s.paths == nil {
		return data, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	s.prune(value, "")
	return json.Marshal(value)
}

func (s selection) prune(value any, prefix string) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			s.prune(item, prefix)
		}
	case object:
		for name, member := range value {
			switch path := prefix + name; {
			case s.paths[path] && s.include:
			case s.paths[path], s.include && !s.reachesBelow(path):
				delete(value, name)
			default:
				s.prune(member, path+".")
			}
		}
	}
}

func (s selection) reachesBelow(parent string) bool {
	for path := range s.paths {
		if strings.HasPrefix(path, parent+".") {
			return true
		}
	}
	return false
}
