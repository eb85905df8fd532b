package inspect

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// signature is a kind of file that its first bytes give away.
type signature struct {
	offset            int
	magic             string
	description, mime string
}

var signatures = [...]signature{
	{0, "%PDF-", "PDF document", "application/pdf"},
	{0, "\x89PNG\r\n\x1a\n", "PNG image data", "image/png"},
	{0, "GIF8", "GIF image data", "image/gif"},
	{0, "\xff\xd8\xff", "JPEG image data", "image/jpeg"},
	{8, "WEBPVP8", "RIFF (little-endian) data, Web/P image", "image/webp"},
	{8, "WAVEfmt ", "RIFF (little-endian) data, WAVE audio", "audio/x-wav"},
	{0, "II*\x00", "TIFF image data, little-endian", "image/tiff"},
	{0, "MM\x00*", "TIFF image data, big-endian", "image/tiff"},
	{4, "ftypqt", "ISO Media, Apple QuickTime movie", "video/quicktime"},
	{4, "ftypisom", "ISO Media, MP4 Base Media v1 [ISO 14496-12:2003]", "video/mp4"},
	{4, "ftypmp42", "ISO Media, MP4 v2 [ISO 14496-14]", "video/mp4"},
	{0, "PK\x03\x04", "Zip archive data", "application/zip"},
	{0, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Composite Document File V2 Document", "application/x-ole-storage"},
	{0, "\x1f\x8b", "gzip compressed data", "application/gzip"},
	{0, "\xfd7zXZ\x00", "XZ compressed data", "application/x-xz"},
	{0, "7z\xbc\xaf\x27\x1c", "7-zip archive data", "application/x-7z-compressed"},
	{0, "Rar!\x1a\x07", "RAR archive data", "application/x-rar"},
	{257, "ustar\x00", "POSIX tar archive", "application/x-tar"},
	{257, "ustar  \x00", "POSIX tar archive (GNU)", "application/x-tar"},
	{0, "SQLite format 3\x00", "SQLite 3.x database", "application/vnd.sqlite3"},
	{0, `{\rtf`, "Rich Text Format data", "text/rtf"},
}

const officeMime = "application/vnd.openxmlformats-officedocument."

// officeKinds are zip files, known by the folder that they hold.
var officeKinds = [...]signature{
	{0, "word/", "Microsoft Word 2007+", officeMime + "wordprocessingml.document"},
	{0, "ppt/", "Microsoft PowerPoint 2007+", officeMime + "presentationml.presentation"},
	{0, "xl/", "Microsoft Excel 2007+", officeMime + "spreadsheetml.sheet"},
}

func identifyBinary(data []byte) (verdict, bool) {
	for _, known := range signatures {
		if !bytes.HasPrefix(data[min(known.offset, len(data)):], []byte(known.magic)) {
			continue
		}
		if known.mime == "application/zip" {
			known = officeKind(data, known)
		}
		return verdict{description: known.description + particulars(known.mime, data), mime: known.mime}, true
	}
	return verdict{}, false
}

func officeKind(data []byte, zip signature) signature {
	const nameOffset = 30
	for header := range bytes.SplitSeq(data, []byte(zip.magic)) {
		for _, kind := range officeKinds {
			if name := header[min(nameOffset-len(zip.magic), len(header)):]; bytes.HasPrefix(name, []byte(kind.magic)) && bytes.Contains(data, []byte("[Content_Types].xml")) {
				return kind
			}
		}
	}
	return zip
}

// particulars is the version or the dimensions that a header gives.
func particulars(mime string, data []byte) string {
	switch {
	case mime == "application/pdf" && len(data) >= 8:
		return ", version " + string(data[5:8])
	case mime == "image/gif" && len(data) >= 10:
		return fmt.Sprintf(", version %s, %d x %d", data[3:6], binary.LittleEndian.Uint16(data[6:]), binary.LittleEndian.Uint16(data[8:]))
	case mime == "image/png" && len(data) >= 29 && data[25] <= 6:
		colors := [...]string{" grayscale", "", "/color RGB", " colormap", " gray+alpha", "", "/color RGBA"}[data[25]]
		lacing := [...]string{"non-interlaced", "interlaced"}[data[28]&1]
		return fmt.Sprintf(", %d x %d, %d-bit%s, %s", binary.BigEndian.Uint32(data[16:]), binary.BigEndian.Uint32(data[20:]), data[24], colors, lacing)
	case mime == "image/jpeg":
		return jfifHeader(data) + jpegFrame(data[2:])
	}
	return ""
}

func jfifHeader(data []byte) string {
	if len(data) < 18 || string(data[6:10]) != "JFIF" || data[13] > 2 {
		return ""
	}
	return fmt.Sprintf(", JFIF standard %d.%02d, %s, density %dx%d, segment length %d", data[11], data[12],
		[...]string{"aspect ratio", "resolution (DPI)", "resolution (DPCM)"}[data[13]],
		binary.BigEndian.Uint16(data[14:]), binary.BigEndian.Uint16(data[16:]), binary.BigEndian.Uint16(data[4:]))
}

// jpegFrame goes through the segments to the one that gives the dimensions.
func jpegFrame(segments []byte) string {
	for len(segments) >= 10 && segments[0] == 0xff {
		if kind := int(segments[1]) - 0xc0; 0 <= kind && kind <= 2 {
			return fmt.Sprintf(", %s, precision %d, %dx%d, components %d", [...]string{"baseline", "extended sequential", "progressive"}[kind],
				segments[4], binary.BigEndian.Uint16(segments[7:]), binary.BigEndian.Uint16(segments[5:]), segments[9])
		}
		segments = segments[min(2+int(binary.BigEndian.Uint16(segments[2:])), len(segments)):]
	}
	return ""
}
