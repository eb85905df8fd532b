package folder

import (
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// openDir is a directory whose files are looked at.
type openDir string

func open(path string) openDir { return openDir(path) }

func (openDir) close() {}

// status opens the file, since a listing has neither its id nor the time of its last change.
func (d openDir) status(name string) (status, bool) {
	path, err := windows.UTF16PtrFromString(filepath.Join(string(d), name))
	if err != nil {
		return status{}, false
	}
	const shared = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	file, err := windows.CreateFile(path, windows.FILE_READ_ATTRIBUTES, shared, nil, windows.OPEN_EXISTING,
		windows.FILE_FLAG_BACKUP_SEMANTICS|windows.FILE_FLAG_OPEN_REPARSE_POINT, 0)
	if err != nil {
		return status{}, false
	}
	defer windows.CloseHandle(file)
	var info windows.ByHandleFileInformation
	var times struct{ created, accessed, written, changed, attributes int64 } // FILE_BASIC_INFO, in steps of 100 ns.
	if windows.GetFileInformationByHandle(file, &info) != nil ||
		windows.GetFileInformationByHandleEx(file, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&times)), uint32(unsafe.Sizeof(times))) != nil {
		return status{}, false
	}
	const unixEpoch = 116444736e9
	return status{
		size: int64(info.FileSizeHigh)<<32 | int64(info.FileSizeLow), inode: int64(info.FileIndexHigh)<<32 | int64(info.FileIndexLow),
		modified: (times.written - unixEpoch) * 100, changed: (times.changed - unixEpoch) * 100,
	}, true
}
