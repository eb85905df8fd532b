package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"lx/internal/app/source"
	"lx/kb/lexiang"
	"lx/kb/lexiang/blocks"
	"lx/mdx"
	"lx/vfs"
)

func (a *app) entryCommand() *cobra.Command {
	imports := group(&cobra.Command{
		Use:     "import",
		Short:   "Have the service convert a local file into a page",
		Example: "  lx entry import markdown notes.md --parent-id ID",
	}, a.importCommand("markdown", "notes.md"), a.importCommand("html", "page.html"))
	return group(&cobra.Command{
		Use:     "entry",
		Short:   "Import a file, or call the service's tools for entries",
		Example: imports.Example,
	}, imports)
}

// importer is one run of 'lx entry import'.
type importer struct {
	toolCall
	contentType, path          string
	parentID, spaceID, entryID string
	name                       string
	folder                     bool
}

func (a *app) importCommand(contentType, example string) *cobra.Command {
	i := &importer{contentType: contentType}
	cmd := &cobra.Command{
		Use:     contentType + " FILE",
		Short:   "Make a page from a file of " + contentType + ", or add it to the end of one",
		Example: fmt.Sprintf("  lx entry import %[1]s %[2]s --parent-id ID\n  lx entry import %[1]s %[2]s --entry-id PAGE", contentType, example),
		Args:    cobra.ExactArgs(1),
	}
	i.outputFlags(cmd)
	cmd.Flags().StringVar(&i.parentID, "parent-id", "", "make the page under the entry with this `ID`")
	cmd.Flags().StringVar(&i.spaceID, "space-id", "", "make the page at the top of the space with this `ID`")
	cmd.Flags().StringVar(&i.entryID, "entry-id", "", "add to the end of the page with this `ID`")
	cmd.Flags().StringVar(&i.name, "name", "", "the new page's `TITLE`, if not the file's name")
	if contentType == "html" {
		cmd.Flags().BoolVar(&i.folder, "dir", false, "FILE is a folder of web pages, to be zipped and shown as a site")
	}
	cmd.RunE = func(cmd *cobra.Command, operands []string) error {
		i.path = operands[0]
		switch isNew := i.parentID != "" || i.spaceID != ""; {
		case isNew == (i.entryID != ""):
			return usageError("give --parent-id or --space-id for a new page, or else --entry-id")
		case !isNew && (i.folder || i.name != ""):
			return usageError("--name and --dir are for a new entry, so they do not go with --entry-id")
		case isNew && i.path == "-" && i.name == "":
			return usageError("a page from standard input needs --name")
		case i.folder:
			return a.withService(cmd.Context(), i.importFolder)
		}
		return a.withService(cmd.Context(), i.importText)
	}
	return cmd
}

func (i *importer) importText(ctx context.Context, service *source.Source) error {
	text, err := readText(i.path)
	switch {
	case err != nil:
		return err
	case !utf8.Valid(text):
		return fmt.Errorf("%s is not UTF-8; convert it first, as with iconv", i.path)
	case len(text) == 0:
		return fmt.Errorf("%s is empty", i.path)
	}
	i.args = lexiang.Args{"content": string(text), "content_type": i.contentType}
	if i.entryID != "" {
		i.tool, i.args["entry_id"], i.args["force_write"] = "entry_import_content_to_entry", i.entryID, false
		err := i.run(ctx, service)
		if errors.Is(err, errors.ErrUnsupported) && i.contentType == "markdown" {
			return i.appendAsBlocks(ctx, service, text)
		}
		return err
	}
	if err := i.findParent(ctx, service); err != nil {
		return err
	}
	defer service.KB.ForgetLists(i.parentID)
	base := filepath.Base(i.path)
	i.tool, i.args["parent_id"] = "entry_import_content", i.parentID
	i.args["name"] = cmp.Or(i.name, strings.TrimSuffix(base, filepath.Ext(base)), base)
	return i.run(ctx, service)
}

func (i *importer) findParent(ctx context.Context, service *source.Source) error {
	if i.parentID != "" {
		return nil
	}
	space, err := service.Lexiang.Space(ctx, i.spaceID)
	i.parentID = space.RootID
	return err
}

// appendAsBlocks does without the import tool, which some servers lack.
func (i *importer) appendAsBlocks(ctx context.Context, service *source.Source, text []byte) error {
	added, err := mdx.ParseLinkingImages(text)
	if err != nil {
		return fmt.Errorf("%s: %w", i.path, err)
	}
	page, err := blocks.Read(ctx, service.Lexiang, i.entryID)
	if err == nil {
		err = page.Append("", added)
	}
	if err == nil {
		_, err = sendBlocks(ctx, service, page, 0)
	}
	if err != nil {
		return err
	}
	i.tool, i.args = "entry_describe_entry", lexiang.Args{"entry_id": page.EntryID}
	return i.run(ctx, service)
}

func (i *importer) importFolder(ctx context.Context, service *source.Source) error {
	absolute, err := filepath.Abs(i.path)
	if err != nil {
		return err
	}
	// The name is hidden, so the archive is left out of itself if the folder is the temporary one.
	archive, err := os.CreateTemp("", ".lx-bundle")
	if err != nil {
		return err
	}
	defer os.Remove(archive.Name())
	defer archive.Close()
	if err := zipFolder(archive, i.path); err != nil {
		return fmt.Errorf("%s: %s", i.path, vfs.Reason(err))
	}
	size, err := archive.Seek(0, io.SeekCurrent)
	if err == nil {
		err = i.findParent(ctx, service)
	}
	if err != nil {
		return err
	}
	name := strings.TrimSuffix(cmp.Or(i.name, filepath.Base(absolute)), ".zip") + ".zip"
	return i.upload(ctx, service, lexiang.Upload{ParentID: i.parentID, Name: name, Extension: bundleExtension, Content: io.NewSectionReader(archive, 0, size)})
}
