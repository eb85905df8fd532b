package encoding

import (
	"context"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"hash"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/option"
)

const sumUsage = "[OPTION]... [FILE]..."

var (
	md5sumCommand    = command.Command{Name: "md5sum", Usage: sumUsage, Summary: "print or check MD5 sums", New: command.New[sum]}
	sha1sumCommand   = command.Command{Name: "sha1sum", Usage: sumUsage, Summary: "print or check SHA-1 sums", New: command.New[sum]}
	sha224sumCommand = command.Command{Name: "sha224sum", Usage: sumUsage, Summary: "print or check SHA-224 sums", New: command.New[sum]}
	sha256sumCommand = command.Command{Name: "sha256sum", Usage: sumUsage, Summary: "print or check SHA-256 sums", New: command.New[sum]}
	sha384sumCommand = command.Command{Name: "sha384sum", Usage: sumUsage, Summary: "print or check SHA-384 sums", New: command.New[sum]}
	sha512sumCommand = command.Command{Name: "sha512sum", Usage: sumUsage, Summary: "print or check SHA-512 sums", New: command.New[sum]}
	cksumCommand     = command.Command{Name: "cksum", Usage: sumUsage, Summary: "print a CRC and a size, or print or check other sums", New: command.New[cksum]}
)

// newHash returns the hash that a tag names, or nil.
func newHash(tag string) hash.Hash {
	switch tag {
	case "MD5":
		return md5.New()
	case "SHA1":
		return sha1.New()
	case "SHA224":
		return sha256.New224()
	case "SHA256":
		return sha256.New()
	case "SHA384":
		return sha512.New384()
	case "SHA512":
		return sha512.New()
	}
	return nil
}

func digest(tag string, in *command.Input) string {
	h := newHash(tag)
	for block := range filter.Blocks(in) {
		h.Write(block)
	}
	return hex.EncodeToString(h.Sum(nil))
}

type sum struct {
	checker
	checks, tagged, binary bool
	terminator             byte
}

func (s *sum) Flags(set *option.Set) {
	s.terminator = '\n'
	set.Bool(&s.binary, "-b, --binary", "mark each name with *")
	option.Choice(set, &s.binary, false, "-t, --text", "mark each name with a space, the default")
	set.Bool(&s.checks, "-c, --check", "read sums from the files and check them")
	set.Bool(&s.tagged, "--tag", "print TYPE (NAME) = SUM")
	option.Choice(set, &s.terminator, 0, "-z, --zero", "end lines with NUL, and do not escape names")
	s.declare(set)
}

func (s *sum) Run(_ context.Context, c *command.Call) error {
	s.tag = strings.ToUpper(strings.TrimSuffix(c.Name, "sum"))
	if s.checks && s.tagged {
		return command.Usagef("the --tag option is meaningless when verifying checksums")
	}
	return s.run(c)
}

func (s *sum) run(c *command.Call) error {
	if !s.checks && s.checker != (checker{tag: s.tag}) {
		return command.Usagef("--ignore-missing, --quiet, --status, --strict and --warn are meaningful only when verifying checksums")
	}
	for in := range c.Inputs(c.Args) {
		if s.checks {
			s.check(c, in)
		} else if s.tag == "" {
			printCRC(c, in, s.terminator)
		} else if value := digest(s.tag, in); in.Err() == nil {
			s.print(c.Out, in.Name, value)
		}
	}
	return nil
}

func (s *sum) print(out *command.Output, name, value string) {
	if s.terminator == '\n' && strings.ContainsAny(name, "\\\n\r") {
		out.Byte('\\')
		name = escapeName(name)
	}
	switch {
	case s.tagged:
		out.Print(s.tag + " (" + name + ") = " + value)
	case s.binary:
		out.Print(value + " *" + name)
	default:
		out.Print(value + "  " + name)
	}
	out.Byte(s.terminator)
}

func escapeName(name string) string {
	return strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`).Replace(name)
}

type cksum struct{ sum }

func (k *cksum) Flags(set *option.Set) {
	k.tagged = true
	set.Value("-a, --algorithm=TYPE", "crc, md5, sha1, sha224, sha256, sha384 or sha512", func(value string) error {
		if k.tag = strings.ToUpper(value); value == "crc" {
			k.tag = ""
		} else if newHash(k.tag) == nil {
			return errors.New("the algorithm must be crc, md5, sha1, sha224, sha256, sha384 or sha512")
		}
		return nil
	})
	option.Choice(set, &k.tagged, false, "--untagged", "print SUM  NAME, as md5sum does")
	k.sum.Flags(set)
}

func (k *cksum) Run(_ context.Context, c *command.Call) error { return k.run(c) }
