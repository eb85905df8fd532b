package meta

import (
	"fmt"
	"strconv"
	"strings"

	"lx/commands/internal/filter"
	"lx/commands/option"
)

const prefixes = "KMGTPE"

// DivideUp divides, and rounds up.
func DivideUp(n, by int64) int64 {
	if n%by > 0 {
		return n/by + 1
	}
	return n / by
}

// Unit says how sizes are printed. The zero value prints bytes.
type Unit struct {
	// bytes is the size of a block, or the base of the powers when scaled.
	bytes  int64
	suffix string
	scaled bool
}

// Blocks is the unit that counts blocks of a size.
func Blocks(size int64) Unit { return Unit{bytes: size} }

// Human is the unit of -h, with a base of 1024, or of --si, with 1000.
func Human(base int64) Unit { return Unit{bytes: base, scaled: true} }

// UnitFlags declares -h, --si and the block size flag, which set every target.
func UnitFlags(set *option.Set, blockSpec string, targets ...*Unit) {
	use := func(unit Unit) {
		for _, target := range targets {
			*target = unit
		}
	}
	set.Func("-h, --human-readable", "shorten sizes with K, M and G", func() { use(Human(1024)) })
	set.Func("--si", "like -h, in powers of 1000", func() { use(Human(1000)) })
	set.Value(blockSpec, "print sizes in units of SIZE, such as M", func(value string) error {
		size, err := filter.ParseSize(value, "")
		switch {
		case value == "human-readable":
			use(Human(1024))
		case value == "si":
			use(Human(1000))
		case err != nil || size == 0:
			return fmt.Errorf("invalid --block-size argument '%s'", value)
		case value[0] <= '9':
			use(Blocks(int64(size)))
		case size == 1000:
			use(Unit{bytes: int64(size), suffix: "kB"})
		default:
			use(Unit{bytes: int64(size), suffix: strings.ToUpper(value[:1]) + value[1:]})
		}
		return nil
	})
}

// Format prints a number of bytes, rounded up.
func (u Unit) Format(size int64) string {
	if !u.scaled {
		return strconv.FormatInt(DivideUp(size, max(u.bytes, 1)), 10) + u.suffix
	}
	if size < u.bytes {
		return strconv.FormatInt(size, 10)
	}
	power, scale := 0, u.bytes
	for ; DivideUp(size, scale) >= u.bytes; power++ {
		scale *= u.bytes
	}
	prefix := prefixes[power : power+1]
	if scale == 1000 {
		prefix = "k"
	}
	if tenths := size/scale*10 + DivideUp(size%scale*10, scale); tenths < 100 {
		return fmt.Sprintf("%d.%d%s", tenths/10, tenths%10, prefix)
	}
	return strconv.FormatInt(DivideUp(size, scale), 10) + prefix
}
