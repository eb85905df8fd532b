package kb_test

import (
	"testing"

	"lx/kb/lexiang/emulator"
)

func TestAFreshAttachmentInAnotherEncodingIsSearched(t *testing.T) {
	w := newWorld(t, emulator.Options{})
	w.AddFile(w.root, "gbk.csv", []byte("a,\xcd\xf8\xb9\xd8\n"))
	w.AddFile(w.root, "wide.csv", []byte("\xff\xfea\x00,\x00\x51\x7f\x73\x51\n\x00"))
	const found = "gbk.csv.txt:a,网关\nwide.csv.txt:a,网关\n"
	w.expect("grep -r 网关; rg a,", found+found)
}
