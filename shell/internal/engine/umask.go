package engine

import (
	"errors"
	"io/fs"
	"strconv"
	"strings"
)

func umask(b *builtin) error {
	flags, err := b.parseFlags("pS")
	if err != nil {
		return err
	}
	if len(b.args) > 0 {
		mask, err := parseUmask(b.args[0], b.umask)
		if err != nil {
			return err
		}
		b.umask, b.view = mask, nil
		if !flags.has('S') {
			return nil
		}
	}
	if flags.has('p') {
		b.printf("umask ")
	}
	if flags.has('S') {
		letters := (^b.umask & fs.ModePerm).String()
		b.println(strings.ReplaceAll("u="+letters[1:4]+",g="+letters[4:7]+",o="+letters[7:], "-", ""))
	} else {
		b.printf("%04o\n", uint32(b.umask))
	}
	return nil
}

func parseUmask(text string, mask fs.FileMode) (fs.FileMode, error) {
	if text != "" && '0' <= text[0] && text[0] <= '9' {
		octal, err := strconv.ParseUint(text, 8, 12)
		if err != nil {
			return 0, errors.New(text + ": octal number out of range")
		}
		return fs.FileMode(octal) & fs.ModePerm, nil
	}
	for clause := range strings.SplitSeq(text, ",") {
		at := strings.IndexAny(clause, "+-=")
		if at < 0 || strings.Trim(clause[:at], "ugoa") != "" || strings.Trim(clause[at+1:], "rwx") != "" {
			return 0, errors.New("`" + clause + "': invalid symbolic mode")
		}
		var who, allowed fs.FileMode
		for i := range 3 {
			if at == 0 || strings.ContainsAny(clause[:at], "a"+"ogu"[i:i+1]) {
				who |= 0o7 << (3 * i)
			}
			if strings.Contains(clause[at:], "xwr"[i:i+1]) {
				allowed |= 0o111 << i
			}
		}
		switch clause[at] {
		case '-':
			mask |= who & allowed
		case '+':
			mask &^= who & allowed
		default:
			mask = (mask | who) &^ (who & allowed)
		}
	}
	return mask, nil
}
