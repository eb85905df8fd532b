package emulator

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
)

// arguments declares every tool's arguments, once. The schemas are made from
// it: a field's JSON type follows from its Go type unless a tag says otherwise.
type arguments struct {
	Fields string `json:"_mcp_fields" help:"Comma-separated paths of the reply's fields to select"`

	ToolName  string          `json:"tool_name" help:"Name of a tool"`
	Arguments json.RawMessage `json:"arguments" help:"Arguments to pass to the tool"`
	Format    string          `json:"format" help:"Form of the answer; json is the only one"`
	Query     string          `json:"query" help:"Words to look for"`
	Category  string          `json:"category" help:"Only tools of this category"`
	Resource  string          `json:"resource" help:"What id refers to: entry, space, team or file"`
	ID        string          `json:"id" help:"Id of the resource"`

	Limit     json.Number `json:"limit" help:"Most items to return"`
	PageToken string      `json:"page_token" help:"Token from the previous page of results"`
	SortBy    string      `json:"sort_by" help:"sort_id, created_at or edited_at; a leading minus reverses the order"`

	Permission string `json:"permission" help:"Only what you may view, download, edit or manage"`

	TeamID        string `json:"team_id" help:"Id of a team"`
	SpaceID       string `json:"space_id" help:"Id of a space"`
	EntryID       string `json:"entry_id" help:"Id of an entry"`
	ParentID      string `json:"parent_id" help:"Id of the parent entry"`
	ParentEntryID string `json:"parent_entry_id" help:"Id of the parent entry; for a new revision, the file's own entry"`
	StaffID       string `json:"staff_id" help:"Id of a member of staff"`
	TargetID      string `json:"target_id" help:"Id of the entry that was commented on"`
	TargetType    string `json:"target_type" help:"Always kb_entry"`
	CommentID     string `json:"comment_id" help:"Id of a comment"`

	Keyword   string  `json:"keyword" help:"Words to look for"`
	Type      string  `json:"type" help:"Kind of result wanted, such as all, doc, page or file"`
	TitleOnly bool    `json:"title_only" help:"Match titles and not content"`
	Filters   filters `json:"filters" help:"An object whose keyword member holds the question"`

	Name         string `json:"name" help:"Title, or a file's name with its extension"`
	EntryType    string `json:"entry_type" help:"page, folder or smartsheet"`
	After        string `json:"after" help:"Id of the sibling to come after"`
	Before       string `json:"before" help:"Id of the sibling to come before"`
	URL          string `json:"url" help:"Web address to link to"`
	Content      string `json:"content" help:"Text to convert"`
	ContentType  string `json:"content_type" help:"markdown or html"`
	ForceWrite   bool   `json:"force_write" help:"Clear the page first"`
	AfterBlockID string `json:"after_block_id" help:"Id of the top-level block to come after"`
	RenderMode   string `json:"render_mode" help:"Only clean is accepted"`

	Command       string `json:"command" help:"Only replace_content is accepted"`
	NewStr        string `json:"new_str" help:"The page's new Markdown"`
	DryRun        bool   `json:"dry_run" help:"Check the change without making it"`
	AllowDeleting bool   `json:"allow_deleting_content" help:"Let the change delete an embedded page, database or sheet"`

	BlockID         string            `json:"block_id" help:"Id of a block"`
	ParentBlockID   string            `json:"parent_block_id" help:"Id of the parent block; the page's root block is its entry's target_id"`
	WithDescendants bool              `json:"with_descendants" help:"Include blocks at every depth"`
	Descendant      json.RawMessage   `json:"descendant" type:"array" help:"Flat list of the new blocks, with temporary ids"`
	Children        []string          `json:"children" help:"Temporary ids of the first level, in order"`
	Index           json.Number       `json:"index" help:"Position: 0 is first and -1 last"`
	BlockIDs        []string          `json:"block_ids" help:"Ids of up to 20 blocks"`
	IDs             []string          `json:"ids" help:"Ids of direct children"`
	Updates         map[string]update `json:"updates" help:"One operation for each of up to 20 block ids"`
	update

	FileID        string      `json:"file_id" help:"Id of a file: its entry's target_id"`
	RevisionID    string      `json:"revision_id" help:"Id of a revision; the default is the newest"`
	ExpireSeconds json.Number `json:"expire_seconds" help:"How long the address stays valid"`
	Size          json.Number `json:"size" type:"string" help:"Length in bytes"`
	MimeType      string      `json:"mime_type" help:"Content type that the upload will be sent with"`
	Extension     string      `json:"extension" help:"The file's extension, in lower case with no dot"`
	UploadType    string      `json:"upload_type" help:"Always PRE_SIGNED_URL"`
	SessionID     string      `json:"session_id" help:"Id of an upload session"`
}

type filters struct {
	Keyword string `json:"keyword"`
}

// update is the operation of a block update. Exactly one field must be set.
type update struct {
	Elements json.RawMessage `json:"update_text_elements" help:"An object whose elements replace the block's"`
	Text     json.RawMessage `json:"update_text" help:"An object whose text replaces the block's elements and style"`
	Task     json.RawMessage `json:"update_task" help:"A task's new name and done"`
}

var argumentFields = sync.OnceValue(func() map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[arguments]()) {
		fields[field.Tag.Get("json")] = field
	}
	return fields
})

func property(name string) object {
	field := argumentFields()[name]
	schema := object{"type": "object", "description": field.Tag.Get("help")}
	switch {
	case field.Tag.Get("type") != "":
		schema["type"] = field.Tag.Get("type")
	case field.Type == reflect.TypeFor[json.Number]():
		schema["type"] = "number"
	case field.Type == reflect.TypeFor[string]():
		schema["type"] = "string"
	case field.Type == reflect.TypeFor[bool]():
		schema["type"] = "boolean"
	case field.Type == reflect.TypeFor[[]string]():
		schema["type"], schema["items"] = "array", object{"type": "string"}
	}
	return schema
}

func (t *tool) definition() mcp.Tool {
	schema := mcp.ToolInputSchema{Type: "object", Properties: object{}, Required: strings.Fields(t.required)}
	for _, name := range strings.Fields(t.required + " " + t.optional) {
		schema.Properties[name] = property(name)
	}
	if t.category != meta {
		schema.Properties["_mcp_fields"] = property("_mcp_fields")
	}
	return mcp.Tool{Name: t.name, Description: t.summary, InputSchema: schema}
}

// parse ignores arguments that the tool does not take, as the service does.
func (t *tool) parse(raw json.RawMessage) (arguments, error) {
	var args arguments
	if len(raw) > 0 {
		err := json.Unmarshal(raw, &args)
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return args, invalid("%s: cannot be a JSON %s", mismatch.Field, mismatch.Value)
		} else if err != nil {
			return args, invalid("%v", err)
		}
	}
	for name := range strings.FieldsSeq(t.required) {
		if reflect.ValueOf(&args).Elem().FieldByIndex(argumentFields()[name].Index).IsZero() {
			return args, invalid("%s: value is required", name)
		}
	}
	return args, nil
}

// integer reads a number that may be absent.
func integer(number json.Number, absent int) int {
	value, err := number.Float64()
	if err != nil {
		return absent
	}
	return int(max(min(value, 1<<31-1), -1<<31))
}
