package jsonrpc

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestParse(t *testing.T) {
	for _, test := range []struct {
		message, id string
		code        int
		wantsReply  bool
	}{
		{`{"id":9007199254740993,"method":"m"}`, `9007199254740993`, 0, true},
		{`{"id": "a","method":"m","params":[]}`, `"a"`, 0, true},
		{`{"method":"m"}`, ``, 0, false},
		{`{"id":1,"result":null}`, `1`, 0, false},
		{`{"id":null,"error":{}}`, `null`, 0, false},
		{`{"id":1`, ``, CodeParse, false},
		{``, ``, CodeParse, false},
		{`5`, ``, CodeRequest, false},
		{`null`, ``, CodeRequest, false},
		{`[]`, ``, CodeRequest, false},
		{`{"id":1}`, `1`, CodeRequest, false},
		{`{"id":1,"method":2}`, `1`, CodeRequest, false},
		{`{"id":null,"method":"m"}`, ``, CodeRequest, false},
		{`{"id":{},"method":"m"}`, ``, CodeRequest, false},
	} {
		request, failure := Parse([]byte(test.message))
		code := 0
		if failure != nil {
			code = failure.Code
		}
		if string(request.ID) != test.id || code != test.code || request.WantsReply() != test.wantsReply {
			t.Errorf("%s: id %s, code %d, wants a reply: %v", test.message, request.ID, code, request.WantsReply())
		}
	}
}

func TestLines(t *testing.T) {
	const limit = 1 << 20
	full := strings.Repeat("x", limit)
	for _, test := range []struct {
		in   io.Reader
		want []string
	}{
		{strings.NewReader("\ufeffa\r\n\r\n \nb"), []string{"a", "b"}},
		{strings.NewReader(full + "x\nnext\n" + full), []string{"a message is longer than the limit of 1 MiB", "next", full}},
		{io.MultiReader(strings.NewReader("a\n"), iotest.ErrReader(io.ErrClosedPipe)), []string{"a", io.ErrClosedPipe.Error()}},
	} {
		var got []string
		for line, err := range Lines(test.in, limit) {
			if err != nil {
				line = []byte(err.Error())
			}
			got = append(got, string(line))
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("got %.60q, want %.60q", got, test.want)
		}
	}
}
