package home

import (
	"os"
	"path/filepath"
	"runtime"
)

// RustData is a path in the Rust lx's directory of local data, or "" if there is no home.
func RustData(name string) string {
	path, err := below(localData, []string{name})
	if err != nil {
		return ""
	}
	return path
}

func localData() (string, error) {
	switch dir := os.Getenv("XDG_DATA_HOME"); {
	case runtime.GOOS == "windows":
		return os.UserCacheDir()
	case runtime.GOOS == "darwin":
		return os.UserConfigDir()
	case filepath.IsAbs(dir):
		return dir, nil
	}
	dir, err := os.UserHomeDir()
	return filepath.Join(dir, ".local", "share"), err
}
