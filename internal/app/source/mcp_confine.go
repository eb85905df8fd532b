package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"lx/commands/command"
	"lx/kb"
	"lx/kb/lexiang"
	"lx/vfs"
)

const spaceArgument = "space_id"

// anchorsOf returns the arguments that tie a tool to a space, one of which must
// be given. ok is false for a tool whose reach we cannot bound.
func anchorsOf(tool string) (anchors []string, ok bool) {
	switch tool {
	case "whoami", "get_tool_schema", "list_tool_categories", "search_tools", "block_convert_content_to_blocks":
		return nil, true
	case "search_kb_search", "search_kb_embedding_search", "entry_list_latest_entries", "entry_list_recently_entries":
		return []string{spaceArgument}, true
	case "space_describe_space":
		return []string{spaceArgument, "entry_id"}, true
	case "entry_import_content":
		return []string{spaceArgument, "parent_id"}, true
	case "entry_list_children":
		return []string{"parent_id"}, true
	case "entry_create_entry", "file_create_hyperlink", "file_import_markdown":
		return []string{"parent_entry_id"}, true
	case "comment_list_comments":
		return []string{"target_id"}, true
	case "entry_describe_entry", "entry_describe_ai_parse_content", "entry_list_parents", "entry_rename_entry",
		"entry_move_entry", "entry_delete_entry", "entry_import_content_to_entry", "entry_set_entry_validity":
		return []string{"entry_id"}, true
	}
	return []string{"entry_id"}, strings.HasPrefix(tool, "block_")
}

// confine refuses a call that could reach past the mounted spaces. Where one
// space is mounted and the tool takes a space, it fills that in.
func confine(files *kb.FS, tool string, args lexiang.Args) error {
	anchors, ok := anchorsOf(tool)
	if !ok {
		return fmt.Errorf("%s cannot be kept within --space", command.QuoteIfNeeded(tool))
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if err := checkArgument(files, name, args[name]); err != nil {
			return err
		}
	}
	if len(anchors) == 0 || slices.ContainsFunc(anchors, func(name string) bool { return args[name] != nil }) {
		return nil
	}
	root, _, err := files.Entry("/")
	if err != nil || anchors[0] != spaceArgument || root.SpaceID == "" {
		return cmp.Or(err, fmt.Errorf("under --space, %s needs %s", tool, strings.Join(anchors, " or ")))
	}
	args[spaceArgument] = root.SpaceID
	return nil
}

func checkArgument(files *kb.FS, name string, value any) error {
	// A server may read spaceId or SPACE_ID as space_id.
	if strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" || name == "team_id" || name == "comment_ids" {
		return fmt.Errorf("the argument %s cannot be kept within --space", command.QuoteIfNeeded(name))
	}
	if !slices.Contains([]string{spaceArgument, "entry_id", "parent_id", "parent_entry_id", "target_id"}, name) {
		return nil
	}
	outside := fmt.Errorf("%s names nothing within --space", name)
	id, _ := value.(string)
	if id == "" {
		return outside
	}
	path, err := files.Resolve(id)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, vfs.ErrElsewhere) || errors.Is(err, errors.ErrUnsupported) {
		return outside
	} else if err != nil {
		return err
	}
	entry, _, err := files.Entry(path)
	if err == nil && id != entry.ID && id != entry.SpaceID {
		return outside
	}
	return err
}
