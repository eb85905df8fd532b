# Confluence, through mcp-atlassian: --mcp mcp-atlassian --space KEY, with that server's CONFLUENCE_ variables set.
# It is read-only, since Markdown would lose a page's macros.
# It has run against that server and a stand-in for the API, but not against Confluence.
version: 1
tree: parents
extension: md
parallel: 4
defs: |
  def result: .text | fromjson;
  def quoted: "\"" + gsub("(?<c>[\"\\\\])"; "\\\(.c)") + "\"";
# Most errors come as a success.
fail: |
  select(.error | not) | result | objects | .error // empty
  | if test("no content with the given id") then "gone: " + .
    elif test("[(]401[)]") then "expired: " + .
    elif test("[(]403[)]") then "denied: " + .
    elif test("rate limit|429"; "i") then "busy: " + . end
spaces:
  out: '{id: ($space // error("name the Confluence space with --space KEY"))}'
list:
  tool: confluence_get_space_page_tree
  args: '{space_key: $space, limit: 1000}'
  out: 'result.pages[] | {id, name: .title, parent: .parent_id}'
  cut: 'select(result.has_more) | error("mcp-atlassian lists at most 1,000 pages of a space, and this one has more")'
read:
  tool: confluence_get_page
  args: '{page_id: $id, include_metadata: false}'
  out: '{text: (result.content.value | if . == "" or . == null then . else rtrimstr("\n") + "\n" end)}'
search:
  tool: confluence_search
  args: '{query: "type = page AND space = \($space | quoted) AND text ~ \($words | quoted)", limit: ([$limit, 50] | min)}'
  out: 'result[] | {id, name: .title, excerpt: .content.value}'
