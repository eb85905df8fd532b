package encoding

import (
	"hash/crc32"
	"math/bits"
	"slices"

	"lx/commands/command"
	"lx/commands/internal/filter"
)

// printCRC prints POSIX's checksum, of the bytes and then their number. It is the
// library's fast CRC-32 with the bits of every byte, and of the result, reversed.
func printCRC(c *command.Call, in *command.Input, terminator byte) {
	crc, size := ^uint32(0), 0
	reversed := make([]byte, 4<<10)
	add := func(block []byte) {
		for piece := range slices.Chunk(block, len(reversed)) {
			for i, b := range piece {
				reversed[i] = bits.Reverse8(b)
			}
			crc = crc32.Update(crc, crc32.IEEETable, reversed[:len(piece)])
		}
	}
	for block := range filter.Blocks(in) {
		add(block)
		size += len(block)
	}
	if in.Err() != nil {
		return
	}
	for rest := size; rest > 0; rest >>= 8 {
		add([]byte{byte(rest)})
	}
	if c.Out.Printf("%d %d", bits.Reverse32(crc), size); len(c.Args) > 0 {
		c.Out.Print(" " + in.Name)
	}
	c.Out.Byte(terminator)
}
