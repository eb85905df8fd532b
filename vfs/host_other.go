//go:build !linux

package vfs

import (
	"io/fs"
	"os"

	"github.com/spf13/afero"
)

// shortcut is a faster way into the folder, which only Linux has.
type shortcut struct{}

func newShortcut(*os.Root) shortcut                 { return shortcut{} }
func (shortcut) close()                             {}
func (shortcut) openDir(string) (*os.File, bool)    { return nil, false }
func (shortcut) openFile(string) (afero.File, bool) { return nil, false }
func (shortcut) stat(string) (fs.FileInfo, bool)    { return nil, false }
func (shortcut) load(string, []byte) ([]byte, bool) { return nil, false }
