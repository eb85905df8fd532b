package sandbox

import (
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"lx/internal/app/plugins/sandbox/stage"
)

// systemSettings is the part of /etc that programs need to find their libraries and data. None holds a secret.
func systemSettings(network bool) []string {
	names := "ld.so.cache alternatives fonts mime.types ssl/openssl.cnf"
	if network {
		names += " resolv.conf hosts nsswitch.conf services ssl/certs ssl/cert.pem pki/tls/certs pki/ca-trust/extracted ca-certificates/extracted"
	}
	return strings.Fields(names)
}

// options tells bwrap what the program may see.
func options(spec Spec) []string {
	args := strings.Fields(`--unshare-all --unshare-user --disable-userns --cap-drop ALL --uid 1000 --gid 1000 --hostname lx
		--die-with-parent --new-session --proc /proc --dev /dev`)
	add := func(more ...string) { args = append(args, more...) }
	if spec.Network {
		add("--share-net")
	}
	add("--seccomp", strconv.Itoa(stage.FilterFD), "--json-status-fd", strconv.Itoa(stage.StatusFD))
	add("--file", strconv.Itoa(stage.PasswdFD), "/etc/passwd", "--file", strconv.Itoa(stage.GroupFD), "/etc/group")
	for _, dir := range systemDirs() {
		if target, err := os.Readlink(dir); err == nil {
			add("--symlink", target, dir)
		} else if _, err := os.Stat(dir); err == nil {
			add("--ro-bind", dir, dir)
		}
	}
	for _, name := range systemSettings(spec.Network) {
		add("--ro-bind-try", "/etc/"+name, "/etc/"+name)
	}
	for _, dir := range OwnDirs() {
		if _, err := os.Stat(dir); err == nil && IsSystem(dir) {
			add("--tmpfs", dir, "--remount-ro", dir)
		}
	}
	add("--bind", stage.Shared, "/dev/shm")
	if spec.Scratch > 0 {
		add("--bind", stage.Scratch, "/tmp")
	}
	for i, bind := range spec.Binds {
		if bind.Writable {
			add("--bind", stage.Bound(i), bind.Inside)
		} else {
			add("--ro-bind", stage.Bound(i), bind.Inside)
		}
	}
	// These come last, so that bwrap makes no mount point among the session's files.
	for _, inside := range slices.Sorted(maps.Keys(spec.Files.Places)) {
		add("--bind", stage.Files+spec.Files.Places[inside], inside)
	}
	// Both are in memory, and of no set size.
	add("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", spec.Dir)
	for _, name := range slices.Sorted(maps.Keys(spec.Env)) {
		if name != "" && !strings.ContainsAny(name, "=\x00") {
			add("--setenv", name, spec.Env[name])
		}
	}
	// A NUL ends an option, so what follows one would be taken for the next.
	for i, arg := range args {
		args[i], _, _ = strings.Cut(arg, "\x00")
	}
	return args
}
