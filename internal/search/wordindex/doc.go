// Package wordindex lists, for each term, the passages that hold it. That is
// enough to rank pages without reading them.
//
// A page is a run of units: its name, its title, and then its passages. Units
// are numbered across all pages. [Builder] writes an index and [Index] reads
// one. [Collector] gathers the same facts from pages that are in no index, so
// that both are ranked alike.
//
// # Stored format
//
// It is part of a segment of the cache, and shares the cache's version. Numbers
// are little-endian. In order:
//
//   - The postings of each term. One is a varint of twice the gap from the last
//     unit, plus one if a [Count] byte follows. With none, the term occurs once.
//   - The terms, sorted, in blocks. Each is a byte of how much it shares with the
//     one before in its block, a byte of the length of the rest, the rest, and
//     the varint length of its postings.
//   - For each block, the first 8 bytes of its first term, padded with zeros, and
//     the u32 offsets of its terms and of its postings. One more entry ends the last.
//   - For each unit, two bytes; see [Unit].
//   - Four tables with an entry for each page: the u32 end of its units, its u32
//     length, its u64 sum, and the u32 end of its entry. Then the entries: each
//     is an id, a NUL, and for a long page its [lx/internal/search/passage.Outline].
//   - Six u32: the lengths of the postings, of the terms and of the entries, and the
//     counts of blocks, of units and of pages.
//
// A page's links are terms too, of its name's unit; see [LinkTerm].
package wordindex
