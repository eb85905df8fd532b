package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"lx/internal/app/source"
	"lx/internal/base/screen"
	"lx/internal/serve/mount"
	"lx/vfs"
)

// flagsOnStdin is how start hands its flags to mount, so that a token stays out of the list of processes.
const flagsOnStdin = "flags-on-stdin"

func (a *app) mountFlags(flags *pflag.FlagSet) {
	a.sourceFlags(flags)
	flags.Var(&a.Source.Write, "write", "none makes the mount read-only; nothing is ever pushed from it")
	flags.Var(size[int64]{&a.Limits.MaxMemory}, "max-memory", "memory for the files that are open for writing")
}

func (a *app) mountCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mount DIR",
		Short: "Show the knowledge base to editors and other programs, as a directory",
		Long: `Show the knowledge base to editors and other programs, as the directory DIR.

What they write there becomes drafts, the same ones that lx sh and lx git see.
It needs FUSE, and runs until Ctrl-C. 'lx start' does the same in the background.`,
		Example: "  lx mount --demo ~/handbook\n  lx mount --space Handbook --write none ~/handbook",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed(flagsOnStdin) {
				if err := readFlags(cmd.Flags()); err != nil {
					return err
				}
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			a.Source.Memory = vfs.NewQuota(a.Limits.MaxMemory)
			opened, err := source.OpenAll(ctx, a.Source)
			if err != nil {
				return err
			}
			return mount.Serve(ctx, opened, mount.Options{Dir: args[0], Log: os.Stderr, Ready: printMount})
		},
	}
	a.mountFlags(cmd.Flags())
	cmd.Flags().Bool(flagsOnStdin, false, "")
	cmd.Flags().Lookup(flagsOnStdin).Hidden = true
	return cmd
}

func printMount(m mount.Record) {
	state := fmt.Sprintf("shows %s (process %d)", m.Source, m.PID)
	if m.Dead {
		state = "has lost its process; run 'lx stop' or 'lx start'"
	}
	fmt.Println(screen.Inert(m.Dir + " " + state))
}

// setting is a flag's name and value.
type setting struct{ Name, Value string }

func readFlags(flags *pflag.FlagSet) error {
	var settings []setting
	err := json.NewDecoder(os.Stdin).Decode(&settings)
	for _, s := range settings {
		err = errors.Join(err, flags.Set(s.Name, s.Value))
	}
	return err
}

// givenFlags returns the flags that were typed, other than start's own.
func givenFlags(flags *pflag.FlagSet) (settings []setting) {
	flags.Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		switch value := flag.Value.(type) {
		case pflag.SliceValue:
			values = value.GetSlice()
		case interface{ bytes() int64 }: // A size is printed rounded.
			values[0] = fmt.Sprint(value.bytes())
		}
		for _, value := range values {
			if flag.Name != "mount" {
				settings = append(settings, setting{flag.Name, value})
			}
		}
	})
	return settings
}

func (a *app) startCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:     "start [DIR]",
		Short:   "Mount the knowledge base in the background, at DIR or ~/lexiang",
		Example: "  lx start\n  lx start --space Handbook ~/handbook",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				dir = args[0]
			} else if dir == "" {
				home, err := os.UserHomeDir()
				if err != nil {
					return err
				}
				dir = filepath.Join(home, "lexiang")
			}
			input, _ := json.Marshal(givenFlags(cmd.Flags()))
			ready, err := mount.Start(dir, []string{"mount", "--" + flagsOnStdin, "--", dir}, input)
			fmt.Print(ready)
			return err
		},
	}
	flags := cmd.Flags()
	a.mountFlags(flags)
	flags.StringVarP(&dir, "mount", "m", "", "the same as `DIR`")
	return cmd
}

// eachMount acts on the mount that args names, or on all.
func eachMount(args []string, act func(mount.Record) error) error {
	dir := ""
	if len(args) > 0 {
		dir = args[0]
	}
	mounts, err := mount.List(dir)
	switch {
	case err != nil || len(mounts) > 0:
	case dir != "":
		return fmt.Errorf("nothing is mounted at %s", dir)
	default:
		fmt.Println("nothing is mounted; see 'lx start --help'")
	}
	for _, m := range mounts {
		err = errors.Join(err, act(m))
	}
	return err
}

func stopCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "stop [DIR]",
		Short:   "Unmount DIR, or every mount; drafts are kept",
		Example: "  lx stop\n  lx stop ~/handbook",
		Args:    cobra.MaximumNArgs(1),
		RunE:    func(_ *cobra.Command, args []string) error { return eachMount(args, stopMount) },
	}
}

func stopMount(m mount.Record) error {
	err := m.Stop()
	if err == nil {
		fmt.Println(screen.Inert(m.Dir), "is unmounted")
	}
	return err
}

func statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status [DIR]",
		Short:   "List the mounts; for drafts, see 'lx git status'",
		Example: "  lx status\n  lx status ~/handbook",
		Args:    cobra.MaximumNArgs(1),
		RunE:    func(_ *cobra.Command, args []string) error { return eachMount(args, showMount) },
	}
}

func showMount(m mount.Record) error {
	printMount(m)
	log, err := mount.LogOf(m.Dir)
	if info, _ := os.Stat(log); info != nil && info.Size() > 0 {
		fmt.Println("  its errors are in", log)
	}
	return err
}
