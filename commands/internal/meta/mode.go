package meta

import (
	"io/fs"
	"strconv"
	"strings"
)

// Bits is permissions as Unix numbers them, such as 0o4755.
type Bits uint32

const (
	setUser  Bits = 0o4000
	setGroup Bits = 0o2000
	sticky   Bits = 0o1000
	allBits  Bits = 0o7777
)

var specials = [...]struct {
	bit     Bits
	mode    fs.FileMode
	letters string
}{{setUser, fs.ModeSetuid, "Ss"}, {setGroup, fs.ModeSetgid, "Ss"}, {sticky, fs.ModeSticky, "Tt"}}

// BitsOf returns the permissions of mode.
func BitsOf(mode fs.FileMode) Bits {
	bits := Bits(mode.Perm())
	for _, special := range specials {
		if mode&special.mode != 0 {
			bits |= special.bit
		}
	}
	return bits
}

// Mode returns the permissions as Go numbers them.
func (b Bits) Mode() fs.FileMode {
	mode := fs.FileMode(b).Perm()
	for _, special := range specials {
		if b&special.bit != 0 {
			mode |= special.mode
		}
	}
	return mode
}

// String is the permissions as ls shows them, such as rwxr-xr-x.
func (b Bits) String() string {
	text := []byte("rwxrwxrwx")
	for i := range text {
		if b&(0o400>>i) == 0 {
			text[i] = '-'
		}
	}
	for i, special := range specials {
		if b&special.bit != 0 {
			text[3*i+2] = special.letters[b>>(6-3*i)&1]
		}
	}
	return string(text)
}

// Kind is a type of file, and what the tools call it.
type Kind struct {
	// Letter is for find -type, Lead starts a long listing's line and Mark follows a name in ls -F.
	Letter, Lead, Mark string
	// Name is for stat, and Tag for tree -J.
	Name, Tag string
	// Format is the type's bits in a Unix mode.
	Format uint32
	// color is its key in LS_COLORS.
	color string
}

var kinds = [...]Kind{
	{"f", "-", "", "regular file", "file", 0o100000, "fi"},
	{"d", "d", "/", "directory", "directory", 0o040000, "di"},
	{"l", "l", "@", "symbolic link", "link", 0o120000, "ln"},
	{"p", "p", "|", "fifo", "fifo", 0o010000, "pi"},
	{"s", "s", "=", "socket", "socket", 0o140000, "so"},
	{"c", "c", "", "character special file", "char", 0o020000, "cd"},
	{"b", "b", "", "block special file", "block", 0o060000, "bd"},
}

// KindOf returns the type of a file.
func KindOf(mode fs.FileMode) *Kind {
	for i, bit := range [...]fs.FileMode{fs.ModeDir, fs.ModeSymlink, fs.ModeNamedPipe, fs.ModeSocket, fs.ModeCharDevice, fs.ModeDevice} {
		if mode&bit != 0 {
			return &kinds[i+1]
		}
	}
	return &kinds[0]
}

// ModeString is the first column of a long listing, such as drwxr-xr-x.
func ModeString(mode fs.FileMode) string { return KindOf(mode).Lead + BitsOf(mode).String() }

// isProgram reports whether mode is a regular file's that someone may run.
func isProgram(mode fs.FileMode) bool { return mode.IsRegular() && mode&0o111 != 0 }

// Mark is what ls -F puts after a name.
func Mark(mode fs.FileMode) string {
	if isProgram(mode) {
		return "*"
	}
	return KindOf(mode).Mark
}

// Change is a mode as chmod reads it: 644, or u+x,go-w.
type Change []clause

type clause struct {
	// who is 0 when no class was named, and so the umask applies.
	who      Bits
	operator byte
	bits     Bits
	// searchable is X, and copied the class whose bits are copied, as in g=u.
	searchable bool
	copied     Bits
	// clearsIDs says that = may clear a directory's set-ID bits without naming them.
	clearsIDs bool
}

// ParseChange reads a mode, and reports whether it is valid.
func ParseChange(text string) (Change, bool) {
	if bits, ok := parseOctal(text); ok {
		return Change{{who: allBits, operator: '=', bits: bits, clearsIDs: len(text) > 4}}, true
	}
	var change Change
	for part := range strings.SplitSeq(text, ",") {
		actions := strings.TrimLeft(part, "ugoa")
		if actions == "" {
			return nil, false
		}
		who := classBits(part[:len(part)-len(actions)])
		for actions != "" {
			end := 1 + strings.IndexAny(actions[1:]+"=", "+-=")
			next, ok := parseClause(who, actions[0], actions[1:end])
			if !ok {
				return nil, false
			}
			change, actions = append(change, next), actions[end:]
		}
	}
	return change, true
}

func parseOctal(text string) (Bits, bool) {
	number, err := strconv.ParseUint(text, 8, 12)
	return Bits(number), err == nil
}

func classBits(letters string) (bits Bits) {
	for _, letter := range letters {
		bits |= [...]Bits{setUser | 0o700, setGroup | 0o070, sticky | 0o007, allBits}[strings.IndexRune("ugoa", letter)]
	}
	return bits
}

func parseClause(who Bits, operator byte, operand string) (clause, bool) {
	parsed := clause{who: who, operator: operator}
	if !strings.Contains("+-=", string(operator)) {
		return parsed, false
	}
	if bits, ok := parseOctal(operand); ok {
		return clause{who: allBits, operator: operator, bits: bits, clearsIDs: true}, who == 0
	}
	if operand == "u" || operand == "g" || operand == "o" {
		parsed.copied = classBits(operand) & 0o777
		return parsed, true
	}
	for _, letter := range operand {
		i := strings.IndexRune("rwxstX", letter)
		if i < 0 {
			return parsed, false
		}
		parsed.bits |= [...]Bits{0o444, 0o222, 0o111, setUser | setGroup, sticky, 0}[i]
		parsed.searchable = parsed.searchable || letter == 'X'
	}
	return parsed, true
}

// Apply returns the permissions that a file of that mode has after the change.
func (c Change) Apply(mode, umask fs.FileMode) Bits {
	current := BitsOf(mode)
	for _, step := range c {
		bits := step.bits
		for _, permission := range [...]Bits{0o444, 0o222, 0o111} {
			if current&step.copied&permission != 0 {
				bits |= permission
			}
		}
		if step.searchable && (mode.IsDir() || current&0o111 != 0) {
			bits |= 0o111
		}
		affected := step.who
		if affected == 0 {
			affected, bits = allBits, bits&^Bits(umask)
		}
		if mode.IsDir() && !step.clearsIDs {
			affected &^= (setUser | setGroup) &^ bits
		}
		switch bits &= affected; step.operator {
		case '+':
			current |= bits
		case '-':
			current &^= bits
		default:
			current = current&^affected | bits
		}
	}
	return current
}
