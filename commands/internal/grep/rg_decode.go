package grep

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"lx/commands/command"
)

// decoder is rg's -E. By default, as with any encoding, a byte-order mark decides.
type decoder struct {
	encoding encoding.Encoding
	raw      bool
}

func (d *decoder) set(name string) error {
	*d = decoder{}
	switch strings.ToLower(name) {
	case "auto":
	case "none":
		d.raw = true
	case "utf-8", "utf8":
		d.encoding = unicode.UTF8
	case "utf-16", "utf-16le":
		d.encoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case "utf-16be":
		d.encoding = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case "gbk", "gb2312", "gb18030":
		d.encoding = simplifiedchinese.GB18030
	case "latin1", "iso-8859-1", "windows-1252", "ascii":
		d.encoding = charmap.Windows1252
	default:
		return fmt.Errorf("unknown encoding: %s", name)
	}
	return nil
}

// open returns the text of in as UTF-8.
func (d *decoder) open(in *command.Input) *command.Input {
	chosen := d.encoding
	if first := in.Peek(1); !d.raw && len(first) > 0 && first[0] >= 0xEF {
		switch mark := string(in.Peek(3)[:min(len(in.Peek(3)), 3)]); {
		case mark == "\uFEFF":
			in.Discard(len(mark))
			return in
		case strings.HasPrefix(mark, "\xFF\xFE"), strings.HasPrefix(mark, "\xFE\xFF"):
			chosen = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
		}
	}
	if chosen == nil {
		return in
	}
	return in.Through(chosen.NewDecoder().Reader(in))
}
