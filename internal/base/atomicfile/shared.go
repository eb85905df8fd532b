package atomicfile

import "os"

// Windows refuses to open, replace or remove a file while another process, or a
// virus scanner, is using it. The functions here, and those of the same names in
// shared_windows.go, wait for that to pass. Elsewhere they are those of package os.

// ReadFile reads a file that another process may be replacing.
func ReadFile(name string) (data []byte, err error) {
	err = retryInUse(func() error {
		data, err = os.ReadFile(name)
		return err
	})
	return data, err
}

func openFile(name string, flag int) (file *os.File, err error) {
	err = retryInUse(func() error {
		file, err = os.OpenFile(name, flag, 0)
		return err
	})
	return file, err
}
