package lexiang_test

import (
	"strings"
	"testing"

	"lx/kb/lexiang"
	"lx/kb/lexiang/emulator"
)

func TestLaterToolsThatOnlyRead(t *testing.T) {
	for tool := range strings.FieldsSeq(`smartsheet_fetch smartsheet_list smartsheet_list_records smartsheet_describe_record
		knowledge_tag_list_entry_tags knowledge_user_defined_field_list_fields draft_describe_markdown_draft
		translation_describe_task file_list_revisions comment_list_comments comment_describe_comment`) {
		if !lexiang.ReadOnly(tool, nil) {
			t.Errorf("%s counts as a write", tool)
		}
	}
	for tool := range strings.FieldsSeq("smartsheet_create_records comment_create_comment knowledge_tag_set_entry_tags block_update_page") {
		if lexiang.ReadOnly(tool, nil) {
			t.Errorf("%s counts as a read", tool)
		}
	}
}

func TestTheServicesDraftsAreNeverWritten(t *testing.T) {
	f := newFixture(emulator.Options{})
	for tool, args := range map[string]lexiang.Args{"draft_save_markdown_draft": nil, "call_tool": {"tool_name": "draft_publish"}} {
		if _, err := f.backend.Client().Call(t.Context(), tool, args); err == nil || !strings.Contains(err.Error(), "without writing") || f.Calls().Total > 0 {
			t.Errorf("%s: %v after %d calls", tool, err, f.Calls().Total)
		}
	}
}
