package repl

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"lx/commands/command"
	"lx/vfs"
)

const (
	// listPatience is how long Tab waits for a directory.
	listPatience = time.Second
	// listLimit is how long the listing goes on after that, for the next Tab to find in the cache.
	listLimit = 30 * time.Second
)

var errStillListing = errors.New("still listing; press Tab again")

// completion is what Tab does.
type completion struct {
	// before is the new text before the cursor.
	before string
	// choices are shown if that has not changed.
	choices []string
}

// candidate is one way to finish a word.
type candidate struct {
	text, label string
	// open says that the word goes on, as after a directory.
	open bool
}

// complete finishes the last word of the text before the cursor.
func complete(ctx context.Context, sh Shell, before string) completion {
	t := readTyping(before)
	if start, closer, ok := variableAt(before); ok && t.quote != '\'' {
		found := matching(named(sh.VariableNames()), before[start:])
		return choose(before, start, before[start:], found, func(name string, finished bool) string {
			if finished {
				return name + closer
			}
			return name
		})
	}
	found, err := candidates(ctx, sh, t)
	if err != nil && !vfs.IsMissing(err) {
		return completion{before, []string{"(" + vfs.Reason(err) + ")"}}
	}
	return choose(before, t.start, t.word, matching(found, t.word), func(word string, finished bool) string {
		if finished {
			return spell(word, t.quote, true) + " "
		}
		return spell(word, t.quote, false)
	})
}

// variableAt finds where the name starts in a last $NAME or ${NAME, and what must close it.
func variableAt(before string) (start int, closer string, ok bool) {
	head := strings.TrimRight(before, "_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
	if strings.HasSuffix(head, "${") {
		return len(head), "}", true
	}
	return len(head), "", strings.HasSuffix(head, "$") && !strings.HasSuffix(head, `\$`)
}

func candidates(ctx context.Context, sh Shell, t typing) ([]candidate, error) {
	if found, err := headings(ctx, sh, t); len(found) > 0 || err != nil {
		return found, err
	}
	name := t.commandName()
	cmd := commandNamed(sh.Commands(), name)
	var subcommands []*command.Command
	if cmd != nil && cmd.Subcommands != nil {
		subcommands = cmd.Subcommands()
	}
	for _, word := range t.words {
		if sub := commandNamed(subcommands, name+" "+word); sub != nil {
			cmd, subcommands = sub, nil
		}
	}
	switch isPath := t.isTarget || strings.ContainsAny(t.word, "/="); {
	case name == "" && !isPath:
		return named(sh.CommandNames()), nil
	case strings.HasPrefix(t.word, "-") && !isPath && !slices.Contains(t.words, "--"):
		return flagsOf(cmd), nil
	case subcommands != nil && !isPath:
		var names []string
		for _, sub := range subcommands {
			names = append(names, strings.TrimPrefix(sub.Name, name+" "))
		}
		return named(names), nil
	case slices.Contains([]string{"export", "unset", "readonly"}, name) && !isPath:
		return named(sh.VariableNames()), nil
	}
	return paths(ctx, sh, t.word, !t.isTarget && slices.Contains([]string{"cd", "pushd", "rmdir"}, name))
}

func named(names []string) (found []candidate) {
	for _, name := range names {
		found = append(found, candidate{text: name, label: name})
	}
	return found
}

func commandNamed(commands []*command.Command, name string) *command.Command {
	at := slices.IndexFunc(commands, func(cmd *command.Command) bool { return cmd.Name == name || slices.Contains(cmd.Aliases, name) })
	if at < 0 {
		return nil
	}
	return commands[at]
}

func flagsOf(cmd *command.Command) (found []candidate) {
	if cmd == nil {
		return nil
	}
	for _, flag := range cmd.Flags().Flags() {
		for name := range flag.Names() {
			if flag.Help == "" || name == "-NUM" {
				continue
			}
			// The value is written once, after a flag's last name.
			if needsValue := strings.Contains(flag.Spec, "=") && !strings.Contains(flag.Spec, "[="); needsValue && strings.HasPrefix(name, "--") {
				name += "="
			}
			found = append(found, candidate{text: name, label: name, open: strings.HasSuffix(name, "=")})
		}
	}
	found = append(found, candidate{text: "--help", label: "--help"})
	slices.SortFunc(found, func(a, b candidate) int { return strings.Compare(a.text, b.text) })
	return slices.Compact(found)
}

func paths(ctx context.Context, sh Shell, word string, onlyDirs bool) (found []candidate, err error) {
	lead := "" // as in --file=PATH and NAME=PATH
	if name, value, ok := strings.Cut(word, "="); ok && (strings.HasPrefix(name, "-") || name == strings.ToUpper(name) && !strings.Contains(name, "/")) {
		lead, word = name+"=", value
	}
	dir, stem := path.Split(word)
	listed := dir + "."
	if strings.HasPrefix(dir, "~/") {
		listed = "/home/user" + listed[1:]
	}
	entries, err := briefly(ctx, sh, func(view *vfs.View) ([]fs.DirEntry, error) { return view.ReadDir(listed) })
	for _, entry := range entries {
		name := entry.Name()
		if onlyDirs && entry.Type().IsRegular() || name[0] == '.' && !strings.HasPrefix(stem, ".") {
			continue
		}
		if entry.IsDir() {
			name += "/"
		}
		found = append(found, candidate{text: lead + dir + name, label: name, open: entry.IsDir()})
	}
	return found, err
}

// briefly lists a directory or a page's headings, but does not keep a person waiting for a slow server.
func briefly[T any](ctx context.Context, sh Shell, list func(*vfs.View) ([]T, error)) ([]T, error) {
	var entries []T
	ctx, cancel := context.WithTimeout(ctx, listLimit)
	files, done := sh.Files(ctx), make(chan error, 1)
	go func() {
		defer cancel()
		var err error
		entries, err = list(files)
		done <- err
	}()
	select {
	case err := <-done:
		return entries, err
	case <-time.After(listPatience):
		return nil, errStillListing
	}
}

// matching keeps the candidates that start with word, in any case if none does exactly.
func matching(all []candidate, word string) []candidate {
	exact := slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return !strings.HasPrefix(c.text, word) })
	if len(exact) > 0 || strings.HasPrefix(word, "-") {
		return exact
	}
	return slices.DeleteFunc(all, func(c candidate) bool { return !strings.HasPrefix(strings.ToLower(c.text), strings.ToLower(word)) })
}

// choose replaces the word at start with all that the candidates share.
func choose(before string, start int, word string, found []candidate, write func(text string, finished bool) string) completion {
	switch len(found) {
	case 0:
		return completion{before: before}
	case 1:
		return completion{before: before[:start] + write(found[0].text, !found[0].open)}
	}
	result, shared := completion{before: before}, found[0].text
	for _, c := range found {
		for !strings.HasPrefix(c.text, shared) {
			_, size := utf8.DecodeLastRuneInString(shared)
			shared = shared[:len(shared)-size]
		}
		result.choices = append(result.choices, c.label)
	}
	if len(shared) >= len(word) && shared != word {
		result.before = before[:start] + write(shared, false)
	}
	return result
}
