# Notion, through its own server: --mcp notion-mcp-server, with NOTION_TOKEN set.
# It has run against that server and a stand-in for the API, but not against Notion.
version: 1
tree: parents
rewrites: true # It stores blocks, and writes them as Markdown afresh.
rate: 3
parallel: 3
defs: |
  def words: map(.plain_text) | join("");
  # Times are rounded down to the minute, so a page is not settled before that has ended.
  def edited: .last_edited_time | sub("[.][0-9]+"; "") | fromdate + 60;
  # The server turns a string that holds an object or an array into one.
  def text: if (try fromjson catch null) | type | IN("object", "array")
    then error("Notion's server cannot send a text that is JSON as a whole; put it in a code block") end;
  # The page has no final newline for an edit to find.
  def unended: if .old | endswith("\n") then map_values(rtrimstr("\n")) end;
  def place: if $parent then {type: "page_id", page_id: $parent} else {type: "workspace"} end;
  def title: {title: {title: [{text: {content: ($name | text)}}]}};
# An error of the API comes as a success.
fail: |
  .json | objects | select(.object == "error" or .status == "error")
  | ({object_not_found: "gone", rate_limited: "busy", conflict_error: "conflict", unauthorized: "expired", restricted_resource: "denied"}[.code // ""]
     // .code // "error") + ": " + .message
whoami:
  tool: API-get-self
  out: .json.id
# The oldest edit is first, so that a page which is edited meanwhile comes again and is not missed.
list:
  tool: API-post-search
  args: '{page_size: 100, start_cursor: $cursor, sort: {timestamp: "last_edited_time", direction: "ascending"}}'
  out: |
    .json.results[] | select(.in_trash | not)
    | if .object == "page"
      then {id, url, edited: edited, parent: (.parent.page_id // .parent.data_source_id), name: (.properties | map(select(.type == "title"))[0].title | words)}
      else {id, dir: true, parent: .database_parent.page_id, name: (.title | words)} end
  next: .json.next_cursor
  cut: '.json | .has_more and .next_cursor == null'
read:
  tool: API-retrieve-page-markdown
  args: '{page_id: $id}'
  out: '{text: (.json.markdown | if . == "" or . == null then . else rtrimstr("\n") + "\n" end)}'
  cut: .json.truncated
# This makes an empty page, which lx then fills.
create:
  tool: API-post-page
  args: '{parent: place, properties: title}'
  out: '.json | {id}'
# Only the lines that change are sent, so the rest keeps what Markdown cannot show.
update:
  tool: API-update-page-markdown
  args: |
    {page_id: $id} + if $edits[0].old == "" then {type: "replace_content", replace_content: {new_str: ($text | text)}}
    else {type: "update_content", update_content: {content_updates: ($edits | map(unended | {old_str: (.old | text), new_str: (.new | text)}))}} end
  fail: '.json | objects | select(.code == "validation_error" and (.message | test("match"; "i"))) | "conflict: " + .message'
move:
  - tool: API-move-page
    args: 'select($parent != $from) | {page_id: $id, parent: place}'
  - tool: API-patch-page
    args: '{page_id: $id, properties: title}'
delete:
  tool: API-patch-page
  args: '{page_id: $id, in_trash: true}'
