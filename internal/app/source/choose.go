package source

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"lx/internal/base/screen"
	"lx/internal/edit/worktree"
	"lx/kb/lexiang/account"
	"lx/vfs"
)

// This file works out which sources a command line names.

// namesServer reports whether the options name a source that is no folder.
func (o Options) namesServer() bool {
	return o.Demo || o.MCP != "" || o.Profile != "" || len(o.Spaces) > 0 || o.Backend != nil
}

// Each returns the options of each source to mount. With more than one, each has a Name of its own.
func (o Options) Each() ([]Options, error) {
	parts, err := o.parts()
	if err != nil {
		return nil, err
	} else if len(parts) == 0 {
		if !o.IgnoreWorktree && o.Path == "" && !o.namesServer() {
			o.Path = worktree.Find(".")
		}
		parts = []Options{o}
	}
	for i := range parts {
		parts[i].share(o)
	}
	return parts, nil
}

// One is Each for a command that acts on a single source. Saved sources count only if they are named.
func (o Options) One() (Options, error) {
	if len(o.Parts)+len(o.Paths)+len(o.Saved) == 0 {
		return o, nil
	}
	parts, err := o.Each()
	if err != nil {
		return o, err
	} else if len(parts) > 1 {
		return o, errors.New("this command takes one source")
	}
	return parts[0], nil
}

// share gives one of several sources the settings that hold for them all.
func (o *Options) share(all Options) {
	o.Write, o.MaxAge, o.Offline, o.CacheLimit, o.DraftLimit = all.Write, all.MaxAge, all.Offline, all.CacheLimit, all.DraftLimit
	o.Memory, o.OnReply, o.Transport, o.DemoTransport = all.Memory, all.OnReply, all.Transport, all.DemoTransport
	o.State, o.Tenant, o.IgnoreWorktree = all.State, all.Tenant, true
}

var errBaseURL = errors.New("--base-url goes with one --path; to give several folders their addresses, save each with 'lx source add'")

// parts is empty when the options are themselves those of one source.
func (o Options) parts() (parts []Options, err error) {
	if len(o.Parts) > 0 {
		return slices.Clone(o.Parts), nil
	}
	if o.BaseURL != "" && o.Path == "" && len(o.Paths) != 1 {
		return nil, errBaseURL
	}
	if len(o.Saved) > 0 && (len(o.Spaces) > 0 || o.Account.Company != "" || o.Account.URL != "" && o.Profile == "") {
		return nil, errors.New("--source cannot be used with --space, --url or --company; save that with 'lx source add', and give --source for each")
	}
	names := o.Saved
	if len(names) == 0 && len(o.Paths) == 0 {
		if names, err = o.savedByDefault(); err != nil {
			return nil, err
		}
	}
	if parts, err = savedParts(names); err != nil || len(parts)+len(o.Paths) == 0 {
		return nil, err
	}
	if o.namesServer() {
		server := o
		server.Name, server.Paths, server.Saved, server.BaseURL = o.serverName(), nil, nil, ""
		parts = append(parts, server)
	}
	for _, dir := range o.Paths {
		if dir == "" {
			return nil, errors.New("--path needs a folder")
		}
		isSame := func(other Options) bool { return other.Path != "" && realPath(other.Path) == realPath(dir) }
		if !slices.ContainsFunc(parts, isSame) {
			parts = append(parts, Options{Path: dir, BaseURL: o.BaseURL, Account: o.folderAccount()})
		}
	}
	if o.Account.Token != "" && len(names) > 0 && !o.namesServer() {
		if len(parts) > 1 {
			return nil, errors.New("--token cannot be used with several saved sources; save each one's with 'lx login --source NAME --token -'")
		}
		parts[0].Account.Token = o.Account.Token
	}
	return parts, nameParts(parts)
}

// folderAccount is for a folder that is a worktree. With a profile, the flags speak of another server than Lexiang.
func (o Options) folderAccount() account.Flags {
	if o.Profile != "" {
		return account.Flags{}
	}
	return o.Account
}

// savedByDefault returns the saved sources if nothing else is named, and none if to mount them would hide the user's Lexiang.
func (o Options) savedByDefault() ([]string, error) {
	if o.IgnoreWorktree || o.Path != "" || o.namesServer() || o.Account != (account.Flags{}) {
		return nil, nil
	}
	names, err := SavedNames()
	if len(names) == 0 || worktree.Find(".") != "" || LexiangIsUnsaved(names) {
		return nil, err
	}
	return names, err
}

// LexiangIsUnsaved reports whether the user has a Lexiang endpoint to call, which none of the named sources is at.
func LexiangIsUnsaved(names []string) bool {
	user, err := account.Resolve(account.Flags{})
	if err != nil {
		return true // Opening it says what is wrong.
	}
	return user.CanConnect() && !slices.ContainsFunc(names, func(name string) bool {
		saved, err := Load(name)
		return err == nil && saved.URL != "" && account.Endpoint(saved.URL) == account.Endpoint(user.URL)
	})
}

func savedParts(names []string) (parts []Options, err error) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		saved, err := Load(name)
		if _, unknown := errors.AsType[notSaved](err); unknown {
			return nil, err
		}
		part := saved.Options()
		if err != nil {
			part = Options{Name: name, FromSaved: true, Damage: err.Error()}
		}
		parts = append(parts, part)
	}
	return parts, nil
}

// serverName names the directory of a server that flags describe.
func (o Options) serverName() string {
	switch {
	case o.Profile != "":
		name := filepath.Base(o.Profile)
		return strings.TrimSuffix(name, path.Ext(name))
	case o.MCP != "":
		return "mcp"
	case o.Demo:
		return "demo"
	}
	return "lexiang"
}

func realPath(dir string) string {
	dir, _ = filepath.Abs(dir) // Opening the folder reports what is wrong with it.
	if real, err := filepath.EvalSymlinks(dir); err == nil {
		return real
	}
	return dir
}

// nameParts names each folder after itself. Where that is not enough to tell it from
// the others, the folders above it are added: a/docs and b/docs become a-docs and b-docs.
func nameParts(parts []Options) error {
	above := map[int]string{}
	for i, part := range parts {
		if part.Name == "" {
			dir, _ := filepath.Abs(part.Path)
			parts[i].Name, above[i] = folderName(dir), filepath.Dir(dir)
		}
	}
	for {
		uses, clash, lengthened := map[string]int{}, "", false
		for _, part := range parts {
			uses[part.Name]++
		}
		for i, part := range parts {
			if uses[part.Name] == 1 {
				continue
			}
			clash = part.Name
			if dir, ok := above[i]; ok && dir != filepath.Dir(dir) {
				parts[i].Name, above[i], lengthened = folderName(dir)+"-"+part.Name, filepath.Dir(dir), true
			}
		}
		if clash == "" {
			return nil
		} else if !lengthened || len(clash) > vfs.MaxName {
			return fmt.Errorf("two sources would both be /kb/%s; give one another name with 'lx source add'", clash)
		}
	}
}

// folderName drops a leading dot, since a search would pass over a hidden directory.
func folderName(dir string) string {
	if name := screen.OneLine(strings.TrimLeft(filepath.Base(dir), `./\`)); name != "" {
		return name
	}
	return "folder"
}
