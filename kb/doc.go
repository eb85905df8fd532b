// Package kb shows a knowledge base as an afero.Fs.
//
// A [Backend] reads entries from a source. This package gives each entry one
// stable path, keeps what it has read, and decides when to read it again.
package kb
