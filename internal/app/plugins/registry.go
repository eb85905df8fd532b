package plugins

import (
	"bytes"
	"encoding/csv"
	"errors"
	"path"
	"regexp"
	"strings"

	"github.com/spf13/afero"

	"lx/vfs"
)

// registry knows how one kind of package is installed, in a sandbox whose filesDir is writable.
type registry struct {
	prefix, example string
	// pattern has the package's short name as its first group. It admits no option, path or address.
	pattern *regexp.Regexp
	// programs are those of the host that it needs. The first runs the package.
	programs []string
	steps    func(programs []string, wanted string, network bool) []step
	// commands reads what has been installed.
	commands func(files *vfs.Host, name string) (map[string]string, error)
}

// step is one part of an install. One that fetches has the network, so unless that is granted it runs none of the package's code.
type step struct {
	doing   string
	fetches bool
	args    []string
}

func registries() []*registry {
	return []*registry{
		{
			prefix: "npm:", example: "npm:prettier or npm:@scope/name@1.2.3", programs: []string{"node", "npm"}, steps: npmSteps, commands: npmCommands,
			pattern: regexp.MustCompile(`^(?:@\w[\w.-]*/)?(\w[\w.-]*)(?:@[\w^~][\w.+-]*)?$`),
		},
		{
			prefix: "pypi:", example: "pypi:csvkit or pypi:name[extra]==1.2.3", programs: []string{"python3"}, steps: pypiSteps, commands: pypiCommands,
			pattern: regexp.MustCompile(`^([A-Za-z0-9][\w.-]*)(?:\[[\w,.-]+\])?(?:[=~<>]=[\w.*+!]+)?$`),
		},
	}
}

func npmSteps(programs []string, wanted string, network bool) []step {
	npm := func(args ...string) []string {
		return append([]string{programs[1], "--global", "--prefix", filesDir, "--no-audit", "--no-fund", "--no-update-notifier"}, args...)
	}
	fetch := npm("install", "--ignore-scripts", wanted)
	if !network {
		fetch = append(fetch, "--git=/bin/false") // npm builds what it takes from a repository, scripts and all.
	}
	return []step{{"downloading", true, fetch}, {"running its install scripts", false, npm("rebuild")}}
}

func npmCommands(files *vfs.Host, _ string) (map[string]string, error) {
	entries, _ := files.ReadDir("/bin")
	commands := map[string]string{}
	for _, entry := range entries {
		commands[entry.Name()] = filesDir + "/bin/" + entry.Name()
	}
	if len(commands) == 0 {
		return nil, errors.New("the package has no command")
	}
	return commands, nil
}

func pypiSteps(programs []string, wanted string, network bool) []step {
	pip := func(args ...string) []string {
		return append([]string{filesDir + "/bin/python", "-m", "pip", "--no-input", "--no-cache-dir", "--disable-pip-version-check"}, args...)
	}
	prepare := step{"making a Python environment", false, []string{programs[0], "-m", "venv", filesDir}}
	if network {
		return []step{prepare, {"downloading and installing", true, pip("install", wanted)}}
	}
	// Even to download source, pip runs it. And a wheel that is unpacked could replace a part of pip.
	wheels := filesDir + "/" + downloadsDir
	return []step{
		prepare,
		{"downloading", true, pip("download", "--only-binary=:all:", "--dest", wheels, wanted)},
		{"installing", false, pip("install", "--no-index", "--find-links", wheels, wanted)},
	}
}

// pypiCommands returns the package's own scripts, and not those of what it depends on. A library gets a Python that can import it.
func pypiCommands(files *vfs.Host, name string) (map[string]string, error) {
	separators := regexp.MustCompile(`[-_.]+`)
	normal := func(name string) string { return strings.ToLower(separators.ReplaceAllString(name, "_")) }
	records, err := afero.Glob(files, "/lib/python*/site-packages/*.dist-info/RECORD")
	if err != nil {
		return nil, err
	}
	commands := map[string]string{}
	for _, record := range records {
		if its, _, _ := strings.Cut(path.Base(path.Dir(record)), "-"); normal(its) != normal(name) {
			continue
		}
		text, err := vfs.ReadFile(files, record)
		if err != nil {
			return nil, err
		}
		rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if file := path.Join(path.Dir(path.Dir(record)), row[0]); path.Dir(file) == "/bin" {
				commands[path.Base(file)] = filesDir + file
			}
		}
	}
	if len(commands) == 0 {
		commands["python3-"+name] = filesDir + "/bin/python"
	}
	return commands, nil
}
