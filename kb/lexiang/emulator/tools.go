package emulator

import "sync"

// The categories of tool. The meta tools list neither of the first two.
const (
	meta          = "meta"
	unlisted      = "unlisted"
	aboutContact  = "contact"
	aboutBlocks   = "knowledge.block"
	aboutComments = "knowledge.comment"
	aboutEntries  = "knowledge.entry"
	aboutFiles    = "knowledge.file"
	aboutSearches = "knowledge.search"
	aboutSpaces   = "knowledge.space"
	aboutTeams    = "teamspace.team"
)

type category struct{ name, summary string }

func categories() []category {
	return []category{
		{aboutContact, "People and the current user"},
		{aboutBlocks, "The blocks that pages are made of"},
		{aboutComments, "Comments on entries"},
		{aboutEntries, "Pages, folders and other entries"},
		{aboutFiles, "Attachments and links"},
		{aboutSearches, "Keyword and semantic search"},
		{aboutSpaces, "Spaces: the trees that hold entries"},
		{aboutTeams, "Teams, which own spaces"},
	}
}

type tool struct {
	toolRow
	write bool
}

type toolRow struct {
	category, name, summary string
	// required and optional name fields of arguments, separated by spaces.
	required, optional string
	run                func(*request) (any, error)
}

const paging = "limit page_token"

// toolTable is filled on first use. It is not a sync.OnceValue because the meta tools, which it holds, read it.
var toolTable struct {
	once   sync.Once
	byName map[string]*tool
}

func toolsByName() map[string]*tool {
	toolTable.once.Do(func() {
		toolTable.byName = map[string]*tool{}
		add := func(write bool, rows []toolRow) {
			for _, row := range rows {
				toolTable.byName[row.name] = &tool{row, write}
			}
		}
		add(false, readTools())
		add(true, writeTools())
	})
	return toolTable.byName
}

func readTools() []toolRow {
	return []toolRow{
		{meta, "call_tool", "Call any tool by name, even a hidden one", "tool_name", "arguments", (*request).callTool},
		{meta, "get_tool_schema", "Describe a tool and its arguments", "tool_name", "format", (*request).toolSchema},
		{meta, "lexiang_fetch", "Describe an entry, space, team or file", "resource id", "", (*request).fetch},
		{meta, "lexiang_search", "Find entries, spaces or teams", "query", "type", (*request).searchAnything},
		{meta, "list_tool_categories", "List all tools by category", "", "", (*request).listCategories},
		{meta, "search_tools", "Find tools by name or description", "", "query category", (*request).searchTools},

		{aboutContact, "search_staff", "Look up a member of staff", "staff_id", "", (*request).searchStaff},
		{aboutContact, "whoami", "Show the current user and company", "", "", (*request).whoami},

		{aboutTeams, "team_describe_team", "Describe a team", "team_id", "", (*request).describeTeam},
		{aboutTeams, "team_list_frequent_teams", "List the teams that you use most", "", paging, (*request).listTeams},
		{aboutTeams, "team_list_teams", "List your teams", "", "keyword " + paging, (*request).listTeams},

		{aboutSpaces, "space_describe_space", "Describe a space, given its id or an entry in it", "", "space_id entry_id", (*request).describeSpace},
		{aboutSpaces, "space_list_recently_spaces", "List the spaces that you visited lately", "", "permission " + paging, (*request).listRecentSpaces},
		{aboutSpaces, "space_list_spaces", "List a team's spaces", "team_id", paging, (*request).listSpaces},

		{aboutEntries, "entry_describe_ai_parse_content", "Get an entry's text, for reading only", "entry_id", "", (*request).parseContent},
		{aboutEntries, "entry_describe_entry", "Describe an entry", "entry_id", "", (*request).describeEntry},
		{aboutEntries, "entry_list_children", "List the entries directly under an entry", "parent_id", "sort_by " + paging, (*request).listChildren},
		{aboutEntries, "entry_list_latest_entries", "List a space's entries, last edited first", "space_id", paging, (*request).listLatest},
		{aboutEntries, "entry_list_parents", "List the entries from the root down to an entry", "entry_id", "", (*request).listParents},
		{aboutEntries, "entry_list_recently_entries", "List the entries that you visited lately", "", "space_id limit", (*request).listRecent},

		{aboutBlocks, "block_convert_content_to_blocks", "Turn Markdown into blocks without storing them", "content content_type", "", (*request).convertContent},
		{aboutBlocks, "block_describe_block", "Get one block", "entry_id block_id", "", (*request).describeBlock},
		{aboutBlocks, "block_fetch_page", "Get a page as plain text", "entry_id", "render_mode", (*request).fetchPage},
		{aboutBlocks, "block_list_block_children", "List a page's blocks", "entry_id", "parent_block_id with_descendants", (*request).listBlocks},

		{aboutFiles, "file_describe_file", "Describe a file, with its size", "file_id", "", (*request).describeFile},
		{aboutFiles, "file_download_file", "Get a signed address for a file's bytes", "file_id", "revision_id expire_seconds", (*request).downloadFile},
		{unlisted, "file_list_revisions", "List a file's revisions", "file_id", "", (*request).listRevisions},

		{aboutComments, "comment_describe_comment", "Get one comment", "comment_id", "", (*request).describeComment},
		{aboutComments, "comment_list_comments", "List an entry's comments", "target_id", "target_type " + paging, (*request).listComments},

		{aboutSearches, "search_kb_embedding_search", "Find passages close to a question", "filters", "space_id team_id parent_id " + paging, (*request).searchChunks},
		{aboutSearches, "search_kb_search", "Find entries by keyword", "keyword", "space_id team_id type title_only sort_by " + paging, (*request).searchDocs},
	}
}

func writeTools() []toolRow {
	return []toolRow{
		{aboutSpaces, "space_describe_personal_space", "Describe your personal space, creating it if need be", "", "", (*request).describePersonalSpace},

		{aboutEntries, "entry_create_entry", "Create an empty page or folder", "parent_entry_id name entry_type", "after", (*request).createEntry},
		{unlisted, "entry_delete_entry", "Delete an entry and all below it", "entry_id", "", (*request).deleteEntry},
		{aboutEntries, "entry_import_content", "Create a page from Markdown", "name content content_type", "parent_id space_id before", (*request).importEntry},
		{aboutEntries, "entry_import_content_to_entry", "Add Markdown to a page, or replace the page", "entry_id content content_type", "force_write after_block_id", (*request).importIntoPage},
		{aboutEntries, "entry_move_entry", "Move an entry", "entry_id parent_id", "after before", (*request).moveEntry},
		{aboutEntries, "entry_rename_entry", "Rename an entry", "entry_id name", "", (*request).renameEntry},

		{aboutBlocks, "block_apply_block_attachment_upload", "Start an upload for an image or attachment block", "entry_id name size", "mime_type", (*request).applyBlockUpload},
		{aboutBlocks, "block_create_block_descendant", "Add blocks to a page", "entry_id descendant", "parent_block_id children index", editPage((*request).createBlocks)},
		{aboutBlocks, "block_delete_block", "Delete a block and all inside it", "entry_id block_id", "", editPage((*request).deleteBlock)},
		{aboutBlocks, "block_delete_block_children", "Delete some of a block's children", "entry_id ids", "parent_block_id", editPage((*request).deleteChildren)},
		{aboutBlocks, "block_move_blocks", "Move blocks within a page", "entry_id block_ids parent_block_id", "after", editPage((*request).moveBlocks)},
		{aboutBlocks, "block_update_block", "Change one block's text or task", "entry_id block_id", "update_text_elements update_text update_task", editPage((*request).updateBlock)},
		{aboutBlocks, "block_update_blocks", "Change several blocks", "entry_id updates", "", (*request).updateBlocks},
		{aboutBlocks, "block_update_page", "Replace a page's content", "entry_id command", "new_str dry_run allow_deleting_content", (*request).updatePage},

		{aboutFiles, "file_apply_upload", "Start the upload of a file or of a new revision", "parent_entry_id name size upload_type", "mime_type file_id extension", (*request).applyUpload},
		{aboutFiles, "file_commit_upload", "Finish an upload, which makes the entry", "session_id", "", (*request).commitUpload},
		{aboutFiles, "file_create_hyperlink", "Create an entry that links to a web page", "parent_entry_id url", "name", (*request).createLink},
	}
}
