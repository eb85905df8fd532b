package plugins

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"lx/internal/base/screen"
	"lx/vfs"
)

// Plan is a plugin that a person has yet to agree to. Making one changes nothing.
type Plan struct {
	Plugin
	library *Library
	from    origin
	// programs is the one to run, or those that the registry needs.
	programs []program
	builtIn  []string
	// replaces is the plugin of the same name, if there is one.
	replaces *Plugin
}

// Plan works out what adding a plugin would do. builtIn names the shell's own commands, which none may hide.
func (l *Library) Plan(text string, grants Grants, builtIn []string) (*Plan, error) {
	from, err := parseOrigin(text)
	if err != nil {
		return nil, err
	}
	if grants, err = grants.checked(); err != nil {
		return nil, err
	}
	p := &Plan{Plugin: Plugin{Name: from.name, Origin: text, State: Enabled, Grants: grants}, library: l, from: from, builtIn: builtIn}
	needed := []string{from.wanted}
	if from.registry != nil {
		needed, p.Path = from.registry.programs, []string{filesDir + "/bin"}
	} else if owner := p.ownerOf(from.name); owner != "" {
		return nil, fmt.Errorf("%s is %s, and a plugin cannot take its place", from.name, owner)
	}
	for _, name := range needed {
		found, err := findProgram(name)
		if err != nil {
			return nil, err
		}
		p.programs = append(p.programs, found)
		// What lies within the first one's installation, as npm does in node's, needs no more.
		if !slices.ContainsFunc(p.Installation, func(dir string) bool { return vfs.Within(found.path, dir) }) {
			p.Installation = append(p.Installation, found.installation...)
		}
	}
	if first := p.programs[0]; first.installation != nil {
		p.Path = append(p.Path, path.Dir(pathInside(first.path)))
	}
	dir, err := l.dirOf(p.Name)
	if old, found := read(dir); found && err == nil {
		p.replaces = &old
	}
	return p, err
}

// ownerOf says what else has a command's name, or "".
func (p *Plan) ownerOf(name string) string {
	if slices.Contains(p.builtIn, name) {
		return "built into the shell"
	}
	all, _ := p.library.List() // What cannot be read has no command.
	for _, other := range all {
		if other.Name != p.Name && other.Commands[name] != "" {
			return "a command of the plugin " + other.Name
		}
	}
	return ""
}

// Describe says what the plugin would be, and all that it could reach.
func (p *Plan) Describe() string {
	var text strings.Builder
	line := func(label, format string, args ...any) {
		fmt.Fprintf(&text, "  %-9s %s\n", label, screen.Inert(fmt.Sprintf(format, args...)))
	}
	fmt.Fprintln(&text, p.Name)
	first := p.programs[0]
	if p.from.registry == nil {
		line("runs", "%s", first.path)
	} else {
		line("installs", "%s, to run on %s; it is downloaded over the network, and its own code runs confined", p.Origin, first.path)
	}
	if first.passedOver != "" {
		line("", "and not %s, a shim that cannot run confined", first.passedOver)
	}
	line("sees", "the session's /kb, /tmp and home, the system's programs and libraries, and its own data")
	for _, name := range p.Installation {
		line("", "%s, to read", name)
	}
	if granted := p.Grants.Describe(true); len(granted) > 0 {
		line("granted", "%s", strings.Join(granted, ", "))
		line("", "Any script can use these through it.")
	} else {
		line("granted", "nothing: no network, and no other file, variable or process of this machine")
	}
	if p.Grants.Network {
		line("", "It can send pages anywhere, and reach the services of this machine and its network.")
	}
	switch old := p.replaces; {
	case old == nil:
	case old.State == Proposed:
		line("proposed", "by an agent, as %s: %q", old.Origin, old.Reason)
	default:
		line("replaces", "%s and its grants; its data stays", old.Origin)
	}
	return text.String()
}

// Add installs the plugin, and tells report of each step. If it fails, an earlier one of the name stays as it was.
func (p *Plan) Add(ctx context.Context, report func(doing string)) error {
	return p.library.locked(ctx, p.Name, func(dir string) error {
		if old, _ := read(dir); old.Problem != "" {
			return fmt.Errorf("%s; remove the plugin first", old.Problem)
		}
		defer dropUnusedFiles(dir)
		if err := p.install(ctx, dir, report); err != nil {
			return err
		}
		for _, name := range slices.Sorted(maps.Keys(p.Commands)) {
			if owner := p.ownerOf(name); owner != "" {
				report(fmt.Sprintf("leaving out %s, which is %s", name, owner))
				delete(p.Commands, name)
			} else if !namePattern().MatchString(name) {
				report(fmt.Sprintf("leaving out %q, which cannot be a command's name", name))
				delete(p.Commands, name)
			}
		}
		if len(p.Commands) == 0 {
			return errors.New("it has no command left")
		}
		return p.write(dir)
	})
}

// dropUnusedFiles removes what an install that failed, was killed or is replaced has left.
func dropUnusedFiles(dir string) {
	current, _ := read(dir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), filesPrefix) && entry.Name() != current.Files {
			_ = removeTree(filepath.Join(dir, entry.Name())) // The next install tries again.
		}
	}
	_ = os.Remove(dir) // It goes only if it is empty.
}
