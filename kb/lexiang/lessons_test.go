package lexiang_test

import (
	"bytes"
	"io"
	"net/http"
	"testing"

	"lx/kb"
	"lx/kb/lexiang"
	"lx/kb/lexiang/emulator"
)

func TestALessonThatNoLongerHoldsIsUnlearned(t *testing.T) {
	before := newFixture(emulator.Options{})
	must(before.backend.Text(t.Context(), before.page))
	backend := connect(lexiang.Config{URL: listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if bytes.Contains(must(io.ReadAll(r.Body)), []byte("call_tool")) {
			http.Error(w, "unknown tool: call_tool", http.StatusBadRequest)
		} else {
			toolReply(`{"code":0,"data":{"content":"text"}}`)(w, r)
		}
	}))})
	if backend.RestoreState(before.backend.SavedState()); backend.SavedState() == "" {
		t.Fatal("nothing was learned")
	}
	if text, err := backend.Text(t.Context(), kb.Entry{Kind: kb.Document}); string(text) != "text" || backend.SavedState() != "" {
		t.Errorf("got %q, %v, with the lessons %q", text, err, backend.SavedState())
	}
}
