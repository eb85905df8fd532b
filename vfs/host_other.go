//go:build !linux

package vfs

import (
	"io/fs"
	"os"

	"github.com/spf13/afero"
)

// fastOpener is a faster way into the folder, which only Linux has.
type fastOpener struct{}

func newFastOpener(*os.Root) fastOpener               { return fastOpener{} }
func (fastOpener) close()                             {}
func (fastOpener) openDir(string) (*os.File, bool)    { return nil, false }
func (fastOpener) openFile(string) (afero.File, bool) { return nil, false }
func (fastOpener) stat(string) (fs.FileInfo, bool)    { return nil, false }
func (fastOpener) load(string, []byte) ([]byte, bool) { return nil, false }
