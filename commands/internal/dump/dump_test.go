package dump

import (
	"strings"
	"testing"

	"lx/commands/internal/filter/filtertest"
	"lx/internal/dev/oracle"
)

type generator = filtertest.Generator

func TestGenerated(t *testing.T) {
	zeros := append([]string{strings.Repeat("\x00", 16), strings.Repeat("\x00", 40)}, filtertest.Mixed...)
	filtertest.Generate(t, Commands,
		generator{Name: "od", Pieces: zeros, Choices: []string{
			"|-c|-a|-b|-x|-tx1z|-td1|-tu4|-td8|-to4", "||-c|-tx2z|-i", "|-An|-Ax|-Ad", "|-v|-w8|-w|--endian=big", "|-j3|-N0x11", "|a b",
		}},
		generator{Name: "hexdump", Pieces: zeros, Choices: []string{
			`|-C|-C|-b|-c|-d|-o|-x|-c -x|-e 16/1␣"%02x␣"␣"\n"|-e /1␣"%02X"|-e "%_ad:␣"␣2/2␣"%6d"␣"\n" -e "%_p"`, "|-v", "|-n20", "a|a b|-s2 a",
		}},
		generator{Name: "xxd", Pieces: zeros, Choices: []string{"|-p|-ps|-i|-b|-e|-a", "|-u", "|-c8|-cols 4|-c0", "|-g1|-g4|-g0", "|-l 20|-o 0x10|-d|-C", "|a|a c|-s 2 a"}},
		generator{Name: "xxd", Pieces: []string{"\x00\x00\x00\x00", "\x00\x00", "\x00\x00\x00\x00", "a"}, Most: 12, Choices: []string{"-a -c4"}},
		generator{Name: "strings", Most: 90, Choices: []string{"|-n2|-6|-n1 -el|-n1 -eb", "|-tx|-o|-f", "|-w|-s:", "|a b"}},
	)
}

func TestTable(t *testing.T) {
	bench := oracle.Bench{Commands: Commands, Files: oracle.Files{
		"a": "hello, 网关\n", "e": "", "plain": "68 65\n6c6C 6f0a", "patch": "00000002: 5858  XX\n",
		"dump": "00000000: 6865 6c6c 6f2c 20e7 bd91 e585 b30a 6162  hello, .......ab\n*\n00000020: 6162                                     ab\n",
	}}
	filtertest.Table(t, bench, "abc",
		"od no", "od no a", "od e", "od -j99 a", "od -tq", "od -tx3", "od -Aq", "od -w3 -x a", "hexdump -C e", "hexdump -e x a",
		"xxd -r dump", "xxd -r -p plain", "xxd -r patch a", "xxd -r -s 2 patch", "xxd -s -3 a", "xxd no", "xxd -c 300", "xxd -i e", "xxd -i -n x", "strings no", "strings -n0",
	)
}

func TestOdFloats(t *testing.T) {
	bench := oracle.Bench{Commands: Commands}
	bench.Compare(t, "abcd\x01\x00\x00\x00\x00\x00\x80\x7f\x00\x00\xc0\xff\x00\x00\xc0\x3f", "od", "-f", "-tx2z")
	bench.Compare(t, "abcdefgh\x00\x00\x00\x00\x00\x00\xf8\x3f", "od", "-tfD")
}
