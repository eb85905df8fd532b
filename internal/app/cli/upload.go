package cli

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"lx/internal/app/source"
	"lx/kb/lexiang"
	"lx/vfs"
)

// bundleExtension makes the service show a ZIP as a web site.
const bundleExtension = "html"

func (a *app) fileCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:     "file",
		Short:   "Upload a file, or call the service's tools for files",
		Example: "  lx file upload report.pdf --parent-entry-id ID",
	}, a.uploadCommand())
}

func (a *app) uploadCommand() *cobra.Command {
	var upload lexiang.Upload
	var bundle bool
	var printer toolCall
	cmd := &cobra.Command{
		Use:     "upload FILE",
		Short:   "Upload a local file as a new entry, or as a new revision of one",
		Example: "  lx file upload report.pdf --parent-entry-id FOLDER\n  lx file upload report.pdf --parent-entry-id ITS_ENTRY --file-id ITS_FILE",
		Args:    cobra.ExactArgs(1),
	}
	printer.outputFlags(cmd)
	cmd.Flags().StringVar(&upload.ParentID, "parent-entry-id", "", "the `ID` of the entry to put it under; with --file-id, of the file's own entry")
	cmd.Flags().StringVar(&upload.FileID, "file-id", "", "the `ID` of the file that gets a new revision")
	cmd.Flags().StringVar(&upload.Name, "name", "", "the file's `NAME`, with its extension, if not the local one")
	cmd.Flags().BoolVar(&bundle, "html-bundle", false, "FILE is a ZIP of web pages, to be shown as a site")
	cmd.RunE = func(cmd *cobra.Command, operands []string) error {
		if upload.ParentID == "" {
			return usageError("--parent-entry-id is required")
		}
		file, size, err := openRegular(operands[0])
		if err != nil {
			return fmt.Errorf("%s: %s", operands[0], vfs.Reason(err))
		}
		defer file.Close()
		upload.Name, upload.Content = cmp.Or(upload.Name, filepath.Base(operands[0])), io.NewSectionReader(file, 0, size)
		if bundle {
			if _, err := zip.NewReader(file, size); err != nil {
				return fmt.Errorf("%s is no ZIP; to zip a folder, use 'lx entry import html DIR --dir'", operands[0])
			}
			upload.Extension = bundleExtension
		}
		return a.withService(cmd.Context(), func(ctx context.Context, service *source.Source) error {
			return printer.upload(ctx, service, upload)
		})
	}
	return cmd
}

func openRegular(name string) (file *os.File, size int64, err error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, errors.New("not a regular file")
	}
	file, err = os.Open(name)
	return file, info.Size(), err
}

// upload sends a file, and prints the reply to the call that makes its entry.
func (c *toolCall) upload(ctx context.Context, service *source.Source, upload lexiang.Upload) error {
	sessionID, err := service.Lexiang.Client().SendFile(ctx, upload)
	if err != nil {
		return err
	}
	defer service.KB.ForgetLists(upload.ParentID) // An early server's reply does not name the parent.
	c.tool, c.args = lexiang.ToolCommitUpload, lexiang.Args{"session_id": sessionID}
	return c.run(ctx, service)
}

// zipFolder leaves out links and hidden names, since .git and .env are not meant to be published.
func zipFolder(into io.Writer, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	archive, count := zip.NewWriter(into), 0
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case strings.HasPrefix(entry.Name(), ".") || !entry.IsDir() && !entry.Type().IsRegular():
			note("left out %q, which is hidden or is no regular file", name)
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		case entry.IsDir():
			return nil
		}
		count++
		return zipFile(archive, root, name)
	})
	if err == nil && count == 0 {
		err = errors.New("it holds no files")
	}
	return errors.Join(err, archive.Close())
}

func zipFile(archive *zip.Writer, root *os.Root, name string) error {
	file, err := root.Open(name)
	if err != nil {
		return fmt.Errorf("%s: %s", name, vfs.Reason(err))
	}
	defer file.Close()
	member, err := archive.Create(name)
	if err == nil {
		_, err = io.Copy(member, file)
	}
	return err
}
