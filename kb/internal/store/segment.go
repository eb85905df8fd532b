package store

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// partSize is about how much of a document the index tells apart. Whole pages
// would be too coarse: a long one holds every trigram of most words.
const partSize = 4096

// segment is an immutable run of documents with their trigram index.
type segment struct {
	name string
	file *checkedFile
	// count is the number of documents, and bucketBits the width of a trigram's hash.
	count, partCount, bucketBits int

	texts, postings, postingEnds, parts, textEnds, partEnds span
}

func openSegment(name string, file *checkedFile) (*segment, bool) {
	rest := file.all()
	last := func(length int) (tail span) {
		rest, tail = rest.cut(0, rest.len()-length), rest.cut(rest.len()-length, rest.len())
		return tail
	}
	footer, ok := rest.read(rest.len()-16, rest.len())
	if !ok {
		return nil, false
	}
	s := &segment{name: name, file: file, count: u32(footer, 1), partCount: u32(footer, 2), bucketBits: u32(footer, 3)}
	last(len(footer))
	s.partEnds, s.textEnds, s.parts, s.postingEnds = last(4*s.count), last(4*s.count), last(8*s.partCount), last(4<<s.bucketBits)
	s.postings = last(rest.len() - u32(footer, 0))
	s.texts = rest
	return s, true
}

func (s *segment) text(document int) (Copy, bool) {
	from, to, ok := s.textEnds.item(document)
	return Copy{s.texts.cut(from, to)}, ok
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

func writeSegment(name string, documents [][]byte) error {
	return writeChecked(name, func(w *checkedWriter) {
		var parts [][]byte
		var places, textEnds, partEnds []byte
		for _, document := range documents {
			start, lines := w.written, 0
			for _, part := range split(document) {
				parts, places = append(parts, part), appendU32(places, w.written-start, lines)
				lines += bytes.Count(part, []byte{'\n'})
				w.write(part)
			}
			textEnds, partEnds = appendU32(textEnds, w.written), appendU32(partEnds, len(parts))
		}
		length := w.written
		bucketBits := min(max(bits.Len(uint(length))-5, 8), 18)
		postings, postingEnds := buildPostings(parts, bucketBits)
		for _, table := range [][]byte{postings, postingEnds, places, textEnds, partEnds, appendU32(nil, length, len(documents), len(parts), bucketBits)} {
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
