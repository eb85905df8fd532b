package source

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"lx/internal/base/atomicfile"
	"lx/internal/base/home"
	"lx/internal/base/jsonfile"
	"lx/internal/base/nearest"
	"lx/kb/lexiang"
	"lx/kb/lexiang/account"
	"lx/kb/profile"
	"lx/vfs"
)

// # A saved source, version 1
//
// sources/NAME.json, in the directory of settings, is a [Saved] as JSON, with mode 0600. Its
// token is kept with the logins. Its drafts and cache go by what it shows and not by its name,
// so they are the same as when flags name it.
const savedVersion = 1

// Saved is what 'lx source add' keeps. Its members mean what the flags of the same names do.
type Saved struct {
	Version int    `json:"version"`
	Name    string `json:"-"`
	Path    string `json:"path,omitempty"`
	BaseURL string `json:"base_url,omitempty"`
	Demo    bool   `json:"demo,omitempty"`
	MCP     string `json:"mcp,omitempty"`
	// Dir is where the command of MCP runs, since its words may be relative paths.
	Dir     string `json:"dir,omitempty"`
	URL     string `json:"url,omitempty"`
	Company string `json:"company,omitempty"`
	// Profile is the name of a built-in profile, or the absolute path of a file.
	Profile string   `json:"profile,omitempty"`
	Spaces  []string `json:"spaces,omitempty"`
}

const maxName = 64

// CheckName refuses what would be awkward as a directory of /kb, or as a file's name.
func CheckName(name string) error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	}
	if !filepath.IsLocal(name) || len(name) > maxName || strings.ContainsFunc(name, odd) || strings.ContainsAny(name[:1], ".-") {
		return fmt.Errorf("%.80q cannot name a source; use up to %d bytes of letters, digits and ._-, and start with neither . nor -", name, maxName)
	}
	return nil
}

func savedFile(name string) (string, error) {
	if err := CheckName(name); err != nil {
		return "", err
	}
	return home.Config("sources", name+".json")
}

// SavedNames lists the saved sources, in order.
func SavedNames() (names []string, err error) {
	dir, err := home.Config("sources")
	if err != nil {
		return nil, nil // A user with no home has saved none.
	}
	entries, err := os.ReadDir(dir)
	if vfs.IsMissing(err) {
		return nil, nil
	}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".json"); ok && CheckName(name) == nil {
			names = append(names, name)
		}
	}
	return names, err
}

// notSaved is the error for a name that no source has.
type notSaved string

func (name notSaved) Error() string {
	names, _ := SavedNames() // The hint is not worth failing for.
	if meant, ok := nearest.Name(string(name), names); ok {
		return fmt.Sprintf("no source is saved as %q; did you mean %q?", string(name), meant)
	}
	return fmt.Sprintf("no source is saved as %q; 'lx source list' names those that are", string(name))
}

// Load reads a saved source.
func Load(name string) (Saved, error) {
	saved := Saved{Name: name}
	file, err := savedFile(name)
	if err != nil {
		return saved, notSaved(name)
	}
	if _, err := os.Stat(file); vfs.IsMissing(err) {
		return saved, notSaved(name)
	}
	switch err = jsonfile.Read(file, &saved); {
	case err != nil:
		return saved, err
	case saved.Version > savedVersion:
		return saved, fmt.Errorf("%s was saved by a newer lx", file)
	case saved.Version != savedVersion || saved.Path == "" && saved.MCP == "" && saved.URL == "" && !saved.Demo:
		// It must not stand for the user's own Lexiang, as options that name nothing do.
		return saved, fmt.Errorf("%s is not a saved source; remove it, and add it again", file)
	}
	return saved, nil
}

// Describe returns the one source that options name, in a form that holds in any directory and environment.
func Describe(name string, options Options) (saved Saved, err error) {
	if err := CheckName(name); err != nil {
		return saved, err
	}
	if len(options.Paths) > 1 || len(options.Paths) == 1 && (options.namesServer() || options.Account != account.Flags{}) {
		return saved, errors.New("a source is one folder or one server; add each under a name of its own")
	}
	if options.BaseURL != "" && len(options.Paths) == 0 {
		return saved, errBaseURL
	} else if _, err := parseBaseURL(options.BaseURL); err != nil {
		return saved, err
	}
	saved = Saved{Version: savedVersion, Name: name, BaseURL: options.BaseURL, Demo: options.Demo, MCP: options.MCP, Profile: options.Profile, Spaces: options.Spaces}
	switch {
	case len(options.Paths) == 1:
		saved.Path, err = filepath.Abs(options.Paths[0])
	case options.MCP != "" && !isAddress(options.MCP):
		saved.Dir, err = os.Getwd()
	case options.MCP == "" && options.Profile != "":
		if saved.URL = options.Account.URL; saved.URL == "" {
			err = errors.New("--profile needs --mcp or --url, to say where the server is")
		}
	case options.MCP == "" && !options.Demo:
		var user account.Account
		user, err = account.Locate(options.Account)
		saved.URL, saved.Company = user.URL, options.Account.Company
		if err == nil {
			_, err = lexiang.NewClient(lexiang.Config{URL: user.URL})
		}
	}
	if _, builtIn := profile.Text(saved.Profile); err == nil && saved.Profile != "" && !builtIn {
		saved.Profile, err = filepath.Abs(saved.Profile)
	}
	return saved, err
}

func isAddress(server string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(server), "://")
	return scheme == "http" || scheme == "https"
}

// CheckFree refuses a name that is taken. Case does not count, since on some disks it cannot.
func (s Saved) CheckFree() error {
	names, err := SavedNames()
	for _, name := range names {
		if strings.EqualFold(name, s.Name) {
			return fmt.Errorf("a source is already saved as %q; 'lx source remove %[1]s' frees the name", name)
		}
	}
	return err
}

// Save writes the source down.
func (s Saved) Save() error {
	file, err := savedFile(s.Name)
	if err != nil {
		return err
	}
	data, _ := json.MarshalIndent(s, "", "  ")
	return atomicfile.Write(file, append(data, '\n'))
}

// Remove forgets a saved source, even a damaged one.
func Remove(name string) error {
	file, err := savedFile(name)
	if err != nil {
		return notSaved(name)
	}
	if err = atomicfile.Remove(file); errors.Is(err, fs.ErrNotExist) {
		return notSaved(name)
	}
	return err
}

// Options returns what opens the source.
func (s Saved) Options() Options {
	options := Options{Name: s.Name, FromSaved: true, Path: s.Path, BaseURL: s.BaseURL, Demo: s.Demo, MCP: s.MCP, Dir: s.Dir, Profile: s.Profile, Spaces: s.Spaces, IgnoreWorktree: true}
	if s.Path == "" { // A worktree's server stays the user's choice.
		options.Account = account.Flags{URL: s.URL, Company: s.Company, Source: s.Name}
	}
	return options
}
