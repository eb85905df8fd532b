//go:build linux || darwin

package atomicfile

import (
	"errors"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// takeIdentity gives a new file the owner, group and extended attributes of
// original, which on Linux include its ACL. It reports whether the file can now stand in for that.
func takeIdentity(file, original *os.File) bool {
	var was, is unix.Stat_t
	from, to := int(original.Fd()), int(file.Fd())
	if unix.Fstat(from, &was) != nil || unix.Fstat(to, &is) != nil || was.Nlink > 1 || was.Dev != is.Dev {
		return false
	}
	if (was.Uid != is.Uid || was.Gid != is.Gid) && file.Chown(int(was.Uid), int(was.Gid)) != nil {
		return false
	}
	wanted, err := attributes(from)
	if err != nil {
		return false
	}
	inherited, err := attributes(to)
	for name := range inherited {
		if _, stays := wanted[name]; !stays {
			err = errors.Join(err, unix.Fremovexattr(to, name))
		}
	}
	for name, value := range wanted {
		if had, ok := inherited[name]; !ok || had != value {
			err = errors.Join(err, unix.Fsetxattr(to, name, []byte(value), 0))
		}
	}
	return err == nil
}

// attributes leaves out those that vouch for a file's old content.
func attributes(fd int) (map[string]string, error) {
	names, err := sized(func(into []byte) (int, error) { return unix.Flistxattr(fd, into) })
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	values := map[string]string{}
	for name := range strings.SplitSeq(names, "\x00") {
		if err == nil && !slices.Contains([]string{"", "security.capability", "security.ima", "security.evm"}, name) {
			values[name], err = sized(func(into []byte) (int, error) { return unix.Fgetxattr(fd, name, into) })
		}
	}
	return values, err
}

// sized makes a call that, given no room, says how much it needs.
func sized(call func(into []byte) (int, error)) (string, error) {
	size, err := call(nil)
	if err != nil || size == 0 {
		return "", err
	}
	buffer := make([]byte, size)
	size, err = call(buffer)
	if err != nil {
		return "", err
	}
	return string(buffer[:size]), nil
}
