package grep

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"lx/commands/command"
	"lx/vfs"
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

// inEveryMarkedEncoding widens a query to the files that open reads as UTF-16, since an index knows only their bytes.
func inEveryMarkedEncoding(query vfs.Query) vfs.Query {
	if query.Op == vfs.QueryAll {
		return query
	}
	return vfs.Query{Op: vfs.QueryOr, Sub: []vfs.Query{query, inUTF16(query, unicode.LittleEndian), inUTF16(query, unicode.BigEndian)}}
}

func inUTF16(query vfs.Query, order unicode.Endianness) vfs.Query {
	encoded := vfs.Query{Op: query.Op}
	encoded.Text, _ = unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().String(query.Text) // It has every character.
	for _, sub := range query.Sub {
		encoded.Sub = append(encoded.Sub, inUTF16(sub, order))
	}
	return encoded
}
