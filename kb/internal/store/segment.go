package store

import (
	"encoding/binary"
	"math/bits"
)

// segment is an immutable run of documents with their trigram index.
type segment struct {
	name string
	file *checkedFile
	// count is the number of documents, and bucketBits the width of a trigram's hash.
	count, bucketBits int

	texts, textEnds, postings, postingEnds span
}

func openSegment(name string, file *checkedFile) (*segment, bool) {
	all := file.all()
	footer, ok := all.read(all.len()-12, all.len())
	if !ok {
		return nil, false
	}
	s := &segment{name: name, file: file, count: u32(footer, 1), bucketBits: u32(footer, 2)}
	textsEnd, end := u32(footer, 0), all.len()-12
	postingsStart, postingsEnd := textsEnd+4*s.count, end-4<<s.bucketBits
	s.texts, s.textEnds = all.cut(0, textsEnd), all.cut(textsEnd, postingsStart)
	s.postings, s.postingEnds = all.cut(postingsStart, postingsEnd), all.cut(postingsEnd, end)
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
		if trigram = trigram<<8&0xffffff | uint32(b); i >= 2 {
			visit(trigram * 0x9e3779b1 >> ((32 - bucketBits) & 31))
		}
	}
}

func writeSegment(name string, documents [][]byte) error {
	return writeChecked(name, func(w *checkedWriter) {
		var ends []byte
		for _, document := range documents {
			w.write(document)
			ends = appendU32(ends, w.written)
		}
		length := w.written
		bucketBits := min(max(bits.Len(uint(length))-5, 8), 18)
		postings, postingEnds := buildPostings(documents, bucketBits)
		w.write(ends)
		w.write(postings)
		w.write(appendU32(postingEnds, length, len(documents), bucketBits))
	})
}

// buildPostings goes through the documents twice, to measure and then to fill,
// so that it needs no more memory than its result.
func buildPostings(documents [][]byte, bucketBits int) (postings, ends []byte) {
	type bucket struct{ last, at uint32 }
	buckets := make([]bucket, 1<<bucketBits)
	pass := func(add func(b *bucket, gap uint32)) {
		for i, document := range documents {
			number := uint32(i + 1)
			eachBucket(document, bucketBits, func(hash uint32) {
				if b := &buckets[hash]; b.last != number {
					add(b, number-b.last)
					b.last = number
				}
			})
		}
	}
	pass(func(b *bucket, gap uint32) { b.at += uint32(bits.Len32(gap)+6) / 7 })
	total := uint32(0)
	for i, measured := range buckets {
		buckets[i] = bucket{at: total}
		total += measured.at
		ends = le.AppendUint32(ends, total)
	}
	postings = make([]byte, total)
	pass(func(b *bucket, gap uint32) { b.at += uint32(binary.PutUvarint(postings[b.at:], uint64(gap))) })
	return postings, ends
}
