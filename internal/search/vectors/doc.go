// Package vectors keeps what an embedding model has made of a source's pages, and
// compares a question with it.
//
// A page is known by its [lx/internal/search/passage.Sum], so vectors never go
// stale: an edited page has another sum, and none until the next sync. Each of
// its chunks has one vector, kept twice. The signs alone are small enough to
// compare with every question, and the bytes settle the order of the best.
//
// # Stored format, version 1
//
// A directory holds files named "1-NONCE", which never change, and the "lock"
// that a sync holds. Readers take none. Numbers are little-endian. A file has:
//
//   - For each page, its chunks and then their CRC-32. A chunk is the u64 hash of
//     its text, the u32 place of its passage, a float32 scale, and an int8 for each dimension.
//   - For each chunk, a bit for each dimension that is above 0, padded to a multiple of 64.
//   - For each page, in the order of their sums, the u64 sum and the u32 count of chunks up to its end.
//   - The model's name, and its vector for a fixed text in float32.
//   - Five u32: the counts of pages, chunks and dimensions, the name's length, and
//     the CRC-32 of all that follows the last page's chunks.
//
// It is only a cache. What is damaged counts as missing, and a sync makes it again.
package vectors
