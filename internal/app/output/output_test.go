package output

import (
	"encoding/csv"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"go.yaml.in/yaml/v3"
)

func printed(t *testing.T, options Options, data string) string {
	t.Helper()
	var out strings.Builder
	if err := options.Print(&out, []byte(data)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestFormats(t *testing.T) {
	const (
		list  = `{"tags":["x"],"teams":[{"name":"运维","id":"7","description":"long"},{"name":"ops","owner":{"id":"u1"},"size":1500000000}]}`
		entry = `{"entry":{"id":"e1","created_by":"u1","edited_at":"1780000000"},"permissions":["view"]}`
	)
	edited := time.Unix(1780000000, 0).Format("2006-01-02 15:04")
	for _, c := range []struct {
		options    Options
		data, want string
	}{
		{Options{}, `{"b":12345678901234567890,"a":["\u8fd0<"]}`, "{\n  \"b\": 12345678901234567890,\n  \"a\": [\n    \"运<\"\n  ]\n}\n"},
		{Options{Format: JSON, Fields: []string{"owner.id"}}, list, `{"tags":["x"],"teams":[{"owner.id":null},{"owner.id":"u1"}]}` + "\n"},
		{Options{Format: JSON, Fields: []string{"id"}}, entry, `{"id":"e1"}` + "\n"},
		{Options{Format: YAML}, `{"z":"no","n":1,"s":"1","e":[],"w":"a b"}`, "z: \"no\"\n\"n\": 1\ns: \"1\"\ne: []\nw: a b\n"},
		{Options{Format: Columns}, list, "name  id  owner  size\n运维  7\nops       u1     1500000000\n"},
		{Options{Format: CSV, AllFields: true}, list, "name,id,description,owner,size\n运维,7,long,,\nops,,,u1,1500000000\n"},
		{Options{Format: Markdown, Fields: []string{"description"}}, list, "| description |\n| --- |\n| long |\n|  |\n"},
		{Options{Format: CSV}, entry, "Field,Value\nentry.id,e1\nentry.edited_at," + edited + "\npermissions,\"[\"\"view\"\"]\"\n"},
		{Options{Format: CSV, Fields: []string{"id"}}, `{"entries":[],"next_page_token":"t"}`, "id\n"},
		{Options{Format: CSV, Fields: []string{"id"}}, `{}`, "id\n"},
		{Options{Format: CSV}, `[{"=a":-1.5,"b":"-1+1","c":" @x"}]`, "'=a,b,c\n-1.5,'-1+1,' @x\n"},
	} {
		if got := printed(t, c.options, c.data); got != c.want {
			t.Errorf("%+v of %s:\ngot  %q\nwant %q", c.options, c.data, got, c.want)
		}
	}
}

func TestAnyTextStaysText(t *testing.T) {
	pieces := strings.Split("= + - @ | \\ ` * _ <b> [a](b) & ~ \" ' , : # \n \r \t \x1b[2J \u009b \x7f \u2028 \x00 运 a 1 null ", " ")
	pieces = append(pieces, " ")
	dice := rand.New(rand.NewPCG(1, 2))
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough))
	for range 1000 {
		text := ""
		for range dice.IntN(5) {
			text += pieces[dice.IntN(len(pieces))]
		}
		rows := []map[string]string{{"a": text, "b": "end"}}
		data, _ := json.Marshal(rows)
		for _, format := range Formats() {
			out := printed(t, Options{Format: format}, string(data))
			sound := !strings.ContainsFunc(out, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' })
			var back []map[string]string
			switch format {
			case JSON, PrettyJSON:
				sound = sound && json.Unmarshal([]byte(out), &back) == nil && reflect.DeepEqual(back, rows)
			case YAML:
				sound = sound && yaml.Unmarshal([]byte(out), &back) == nil && reflect.DeepEqual(back, rows)
			case CSV:
				cells, err := csv.NewReader(strings.NewReader(out)).ReadAll()
				sound = sound && err == nil && len(cells) == 2 && strings.IndexAny(strings.TrimSpace(cells[1][0]), "=+@") != 0
			case Markdown:
				var html strings.Builder
				_ = markdown.Convert([]byte(strings.ReplaceAll(out, "<br>", " ")), &html)
				sound = sound && strings.Count(html.String(), "<") == 18 && strings.Contains(html.String(), "<td>end</td>")
			case Columns:
				sound = sound && strings.Count(out, "\n") == 2
			}
			if !sound {
				t.Fatalf("%q as %s: %q", text, format, out)
			}
		}
	}
}
