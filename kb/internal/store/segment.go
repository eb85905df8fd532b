package store

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"lx/internal/search/wordindex"
)

// partSize is about how much of a document the index tells apart. Whole pages
// would be too coarse: a long one holds every trigram of most words.
const partSize = 4096

// segment is an immutable run of documents with their indexes of trigrams and of words.
type segment struct {
	name string
	file *checkedFile
	// count is the number of documents, and bucketBits the width of a trigram's hash.
	count, partCount, bucketBits int
	// totalSize is the length of all that was indexed.
	totalSize int

	texts, words, postings, postingEnds, parts, textEnds, partEnds, sizes, binaries span
}

func openSegment(name string, file *checkedFile) (*segment, bool) {
	rest := file.all()
	last := func(length int) (tail span) {
		rest, tail = rest.cut(0, rest.len()-length), rest.cut(rest.len()-length, rest.len())
		return tail
	}
	footer, ok := rest.read(rest.len()-6*4, rest.len())
	if !ok {
		return nil, false
	}
	s := &segment{name: name, file: file, count: u32(footer, 1), partCount: u32(footer, 2), bucketBits: u32(footer, 3), totalSize: u32(footer, 4)}
	last(len(footer))
	s.binaries, s.sizes = last(8*(s.count/64+1)), last(4*s.count)
	s.partEnds, s.textEnds, s.parts, s.postingEnds = last(4*s.count), last(4*s.count), last(8*s.partCount), last(4<<s.bucketBits)
	s.postings = last(u32(footer, 5))
	s.words = last(rest.len() - u32(footer, 0))
	s.texts = rest
	return s, true
}

func (s *segment) text(document int) (Copy, bool) {
	from, to, ok := s.textEnds.item(document)
	return Copy{s.texts.cut(from, to)}, ok
}

func (s *segment) size(document int) int {
	size, ok := s.sizes.read(4*document, 4*document+4)
	if !ok {
		return 0
	}
	return u32(size, 0)
}

// binaryDocuments returns those that have no trigrams. Where that is not known, it is all.
func (s *segment) binaryDocuments() bitset {
	stored, ok := s.binaries.bytes()
	set := newBitset(s.count, !ok)
	for i := range len(stored) / 8 {
		set.words[i] = le.Uint64(stored[8*i:])
	}
	return set
}

func (s *segment) isBinary(document int) bool {
	bits, ok := s.binaries.read(document/8, document/8+1)
	return ok && bits[0]&(1<<(document%8)) != 0
}

// eachBucket visits the bucket of each trigram of text, with ASCII letters folded.
func eachBucket[T string | []byte](text T, bucketBits int, visit func(bucket uint32)) {
	var trigram uint32
	for i := range len(text) {
		b := text[i]
		if b-'A' < 26 {
			b += 'a' - 'A'
		}
		trigram = trigram<<8&0xffffff | uint32(b)
		if i >= 2 {
			visit(trigram * 0x9e3779b1 >> ((32 - bucketBits) & 31))
		}
	}
}

// split cuts a document after newlines. A NUL or a byte-order mark changes how
// a search reads all the rest, so a document that may have one stays whole.
func split(document []byte) (parts [][]byte) {
	plain := len(document) > 0 && document[0] < 0xEF && bytes.IndexByte(document, 0) < 0
	for plain && len(document) > partSize*3/2 {
		end := partSize + bytes.IndexByte(document[partSize:], '\n') + 1
		if end == partSize || end == len(document) {
			break
		}
		parts, document = append(parts, document[:end]), document[end:]
	}
	return append(parts, document)
}

func writeSegment(name string, documents []document) error {
	words := make(chan *wordindex.Builder, 1)
	go func() { words <- indexWords(documents) }()
	return writeChecked(name, func(w *checkedWriter) {
		var parts [][]byte
		var places, textEnds, partEnds, sizes []byte
		binaries, totalSize := make([]byte, 8*(len(documents)/64+1)), 0
		for i, d := range documents {
			offset, lines := 0, 0
			for _, part := range split(d.data) {
				parts, places = append(parts, part), appendU32(places, offset, lines)
				offset, lines = offset+len(part), lines+bytes.Count(part, []byte{'\n'})
			}
			w.write(d.stored)
			textEnds, partEnds = appendU32(textEnds, w.written), appendU32(partEnds, len(parts))
			sizes, totalSize = appendU32(sizes, d.size()), totalSize+d.size()
			if d.binary {
				binaries[i/8] |= 1 << (i % 8)
			}
		}
		length := w.written
		bucketBits := min(max(bits.Len(uint(totalSize))-5, 8), 18)
		postings, postingEnds := buildPostings(parts, bucketBits)
		(<-words).Write(w.write)
		footer := appendU32(nil, length, len(documents), len(parts), bucketBits, totalSize, len(postings))
		for _, table := range [][]byte{postings, postingEnds, places, textEnds, partEnds, sizes, binaries, footer} {
			w.write(table)
		}
	})
}

// buildPostings goes through the parts twice, to measure and then to fill,
// so that it needs no more memory than its result.
func buildPostings(parts [][]byte, bucketBits int) (postings, ends []byte) {
	type bucket struct{ last, at uint32 }
	buckets := make([]bucket, 1<<bucketBits)
	pass := func(add func(b *bucket, gap uint32)) {
		for i, part := range parts {
			number := uint32(i + 1)
			eachBucket(part, bucketBits, func(hash uint32) {
				if b := &buckets[hash]; b.last != number {
					add(b, number-b.last)
					b.last = number
				}
			})
		}
	}
	pass(func(b *bucket, gap uint32) { b.at += uint32(bits.Len32(gap)+6) / 7 })
	total := uint32(0)
	ends = make([]byte, 0, 4*len(buckets))
	for i, measured := range buckets {
		buckets[i] = bucket{at: total}
		total += measured.at
		ends = le.AppendUint32(ends, total)
	}
	postings = make([]byte, total)
	pass(func(b *bucket, gap uint32) { b.at += uint32(binary.PutUvarint(postings[b.at:], uint64(gap))) })
	return postings, ends
}
