// Package home says where lx keeps its files on the host.
package home

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

func below(root func() (string, error), parts []string) (string, error) {
	dir, err := root()
	return filepath.Join(append([]string{dir, "lx"}, parts...)...), err
}

// Variables names the variables of the environment that move these directories.
func Variables() []string {
	if runtime.GOOS == "windows" {
		return []string{"USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_STATE_HOME"}
	}
	return []string{"HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"}
}

// Config is a path in the directory of settings.
func Config(parts ...string) (string, error) { return below(os.UserConfigDir, parts) }

// Cache is a path in the directory of what can be fetched again.
func Cache(parts ...string) (string, error) { return below(os.UserCacheDir, parts) }

// State is a path in the directory of what cannot be fetched again, such as drafts.
func State(parts ...string) (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return below(func() (string, error) { return dir, nil }, parts)
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return Config(append([]string{"state"}, parts...)...)
	}
	return below(func() (string, error) {
		dir, err := os.UserHomeDir()
		return filepath.Join(dir, ".local", "state"), err
	}, parts)
}

// Key is a file name that stands for parts and gives none of them away.
// Stored drafts are found by it, so it must never change.
func Key(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}
