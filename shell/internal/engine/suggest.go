package engine

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/internal/base/nearest"
)

func (p *process) reportCannotRun(name string, err error) {
	missing := errors.Is(err, fs.ErrNotExist)
	if missing && !strings.Contains(name, "/") {
		p.Warn(name + ": command not found")
	} else {
		p.Warn(describe(err))
	}
	if missing {
		p.suggestCommand(name)
	}
}

func (p *process) commandNames() []string {
	names := strings.Fields(builtinNames)
	names = append(names, p.machine.programNames()...)
	names = slices.AppendSeq(names, maps.Keys(p.functions))
	names = slices.AppendSeq(names, maps.Keys(p.aliases))
	slices.Sort(names)
	return slices.Compact(names)
}

func (p *process) suggestCommand(name string) {
	if advice := adviceFor(path.Base(name)); advice != "" {
		if p.machine.Plugins != nil && suitsPlugin(path.Base(name)) {
			advice += p.pluginAdvice(path.Base(name))
		}
		p.run.note("there is no %s here: %s", path.Base(name), advice)
	} else if strings.Contains(name, "/") {
		p.suggestPath(name)
	} else if p.functions[name] != nil || findBuiltin(name) != nil {
		p.run.note("%s exists only inside the shell; run it through bash -c, after export -f for a function", name)
	} else if meant, ok := nearest.Name(name, p.commandNames()); ok {
		p.run.note("did you mean %s?", command.Quote(meant))
	} else {
		p.run.note("'help' lists the commands")
	}
}

func (p *process) suggestPath(missing string) {
	if meant, ok := command.NearestPath(p.files(), missing); ok {
		p.run.note("did you mean %s?", command.Quote(meant))
	}
}

// suitsPlugin reports whether a program is of use in a sandbox with no network or terminal.
func suitsPlugin(name string) bool {
	const suited = "python perl ruby node nodejs deno php lua yq xmllint pandoc tar zip unzip gzip gunzip zcat zgrep xz bzip 7z zstd"
	return slices.Contains(strings.Fields(suited), strings.TrimRight(name, "0123456789."))
}

func (p *process) pluginAdvice(name string) string {
	if name == "python" {
		if name = "python3"; p.machine.command(name) != nil {
			return "; or use python3"
		}
	}
	return "; or a person can add it, with 'lx plugin add " + name + "'"
}

// adviceFor says what to use in place of a program that a sandbox cannot have.
func adviceFor(name string) string {
	switch strings.TrimRight(name, "0123456789.") {
	case "python", "perl", "ruby", "node", "nodejs", "deno", "php", "lua":
		return "use awk or sed for text, jq for JSON, and bc or $((...)) for numbers"
	case "curl", "wget", "ssh", "scp", "nc", "ping", "dig":
		return "the shell has no network; the knowledge base is the files under /kb"
	case "vi", "vim", "nvim", "nano", "emacs", "ed", "code":
		return "edit with sed -i, patch, or cat > FILE <<'EOF'"
	case "apt", "apt-get", "yum", "dnf", "apk", "brew", "pip", "npm", "npx", "cargo", "go", "make", "gcc", "docker":
		return "nothing can be installed or built; 'help' lists the commands"
	case "sudo", "su", "chown", "chgrp":
		return "there is one user; do without it"
	case "man", "info", "tldr":
		return "use 'help NAME' or 'NAME --help'"
	case "ag", "ack":
		return "use rg or grep -r"
	case "locate", "plocate", "mdfind":
		return "use find or fd"
	case "yq", "xmllint", "pandoc":
		return "use sed, awk or jq"
	case "tar", "zip", "unzip", "gzip", "gunzip", "zcat", "zgrep", "xz", "bzip", "7z", "zstd":
		return "there are no archive tools; copy trees with cp -r"
	case "ps", "top", "pgrep", "pkill":
		return "the shell has no processes; use jobs and kill"
	case "rsync", "install":
		return "use mkdir -p and cp -a"
	case "rename", "mmv":
		return "use mv in a for loop"
	case "dd":
		return "use head -c, tail -c or truncate"
	case "df":
		return "use du"
	case "sdiff", "diff", "colordiff", "wdiff":
		return "use diff"
	case "pr":
		return "use paste, column or nl"
	case "open", "xdg-open", "glow", "mdcat":
		return "use cat, or cite for a page's address"
	case "getopt":
		return "use the builtin getopts"
	case "mkfifo":
		return "use a pipe, <(...) or a file in /tmp"
	case "parallel":
		return "use xargs -P"
	case "nohup", "setsid":
		return "use &; no job outlives the script"
	case "envsubst":
		return "use a here-document or sed"
	case "uuidgen":
		return "use $RANDOM or mktemp -u"
	case "zsh", "fish", "dash", "ksh":
		return "use bash"
	}
	return ""
}
