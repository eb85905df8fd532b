package catalog

import (
	"maps"
	"slices"
	"strings"

	"lx/kb/lexiang"
)

// Namespace is the first word of 'lx NAMESPACE COMMAND'.
type Namespace struct {
	Name, Description string
	Commands          []Command
}

// Command is a tool under its names, the usual one first.
type Command struct {
	Names    []string
	Category string
	Tool     lexiang.Tool
}

// NamespaceOf is the last dotted part of a category's name.
func NamespaceOf(category string) string { return category[strings.LastIndex(category, ".")+1:] }

// Namespaces names every tool that has a category. A name goes to no tool if
// two want it, or if taken says that a built-in command has it.
func (c *Catalog) Namespaces(taken func(namespace, name string) bool) (spaces []Namespace) {
	for _, category := range append(slices.Clip(c.Categories), c.smartsheets()) {
		name := NamespaceOf(category.Name)
		if !isWord(name) {
			continue
		}
		i := slices.IndexFunc(spaces, func(s Namespace) bool { return s.Name == name })
		if i < 0 {
			i, spaces = len(spaces), append(spaces, Namespace{Name: name, Description: category.Description})
		}
		for _, tool := range category.Tools {
			listed := slices.ContainsFunc(spaces[i].Commands, func(c Command) bool { return c.Tool.Name == tool.Name })
			if described, ok := c.Tools[tool.Name]; ok && !listed && isWord(tool.Name) {
				spaces[i].Commands = append(spaces[i].Commands, Command{names(name, tool.Name), category.Name, described})
			}
		}
	}
	for i := range spaces {
		spaces[i].settleNames(taken)
	}
	return slices.DeleteFunc(spaces, func(s Namespace) bool { return len(s.Commands) == 0 })
}

// smartsheets gathers the tools for smart sheets, which the service spreads over other categories. They stay in those too.
func (c *Catalog) smartsheets() Category {
	category := Category{Name: "smartsheet", Description: "Smart sheets"}
	for _, name := range slices.Sorted(maps.Keys(c.Tools)) {
		if strings.HasPrefix(name, "smartsheet_") {
			category.Tools = append(category.Tools, Summary{Name: name})
		}
	}
	return category
}

func (s *Namespace) settleNames(taken func(namespace, name string) bool) {
	wanted := map[string]int{}
	for _, command := range s.Commands {
		for _, name := range command.Names {
			wanted[name]++
		}
	}
	for i, command := range s.Commands {
		s.Commands[i].Names = slices.DeleteFunc(command.Names, func(name string) bool {
			return taken(s.Name, name) || wanted[name] > 1 && name != command.Tool.Name
		})
	}
	s.Commands = slices.DeleteFunc(s.Commands, func(c Command) bool { return len(c.Names) == 0 })
}

// names gives entry_list_children's as list-children, and space_describe_space's as describe and describe-space.
func names(namespace, tool string) (all []string) {
	long := strings.Split(strings.TrimPrefix(strings.TrimPrefix(tool, "tx_meeting_"), namespace+"_"), "_")
	short := slices.DeleteFunc(slices.Clone(long), func(word string) bool {
		return word == namespace || word == namespace+"s" || word == "tx" && namespace == "meeting"
	})
	for _, name := range append(givenNames(tool), strings.Join(short, "-"), strings.Join(long, "-"), tool) {
		if isWord(name) && !slices.Contains(all, name) {
			all = append(all, name)
		}
	}
	return all
}

func givenNames(tool string) []string {
	switch tool {
	case "block_fetch_page":
		return []string{"fetch"}
	case "space_describe_personal_space":
		return []string{"mine"}
	case "space_list_recently_spaces":
		return []string{"recent", "frequent"}
	case "team_list_frequent_teams":
		return []string{"frequent", "recent"}
	}
	return nil
}

// isWord reports whether a name from the server can be typed and shown as a command or flag.
func isWord(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return strings.IndexAny(name, letters) == 0 && strings.Trim(name, letters+"0123456789_-") == ""
}
