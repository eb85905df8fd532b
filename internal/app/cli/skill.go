package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"lx/internal/app/skills"
)

func skillCommand() *cobra.Command {
	install := placeCommand("install", "Install the skill that teaches lx to an agent", skills.DefaultTargets(), skills.Copy.Install)
	cmd := &cobra.Command{
		Use:     "skill",
		Short:   "Teach agents to use lx, and keep a library of skills",
		Long:    "Teach agents to use lx, and keep a library of skills.\n\nAlone, it is 'lx skill install'. A file that you have changed is never overwritten or removed.",
		Example: "  lx skill install --agent claude --scope project\n  lx skill list",
		Args:    cobra.NoArgs,
		RunE:    install.RunE,
	}
	cmd.AddCommand(
		install,
		placeCommand("update", "Bring installed copies of the skill up to date", skills.AllTargets(), skills.Copy.Update),
		placeCommand("uninstall", "Remove installed copies of the skill", skills.AllTargets(), skills.Copy.Uninstall),
		skillStatusCommand(),
		skillGenerateCommand(),
	)
	cmd.AddCommand(libraryCommands(skills.Default())...)
	return cmd
}

// placeCommand acts on the copies that its flags choose. all is what "--agent all" means.
func placeCommand(verb, short string, all []skills.Target, act func(skills.Copy) (string, error)) *cobra.Command {
	var agents []string
	var scope, project string
	cmd := &cobra.Command{
		Use:     verb,
		Short:   short,
		Example: fmt.Sprintf("  lx skill %[1]s\n  lx skill %[1]s --agent claude,codex --scope project", verb),
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			targets, err := skills.ParseTargets(agents, all)
			if err != nil {
				return usageError(err.Error())
			}
			if project != "" && !cmd.Flags().Changed("scope") {
				scope = "project"
			}
			root, err := scopeRoot(scope, project)
			if err != nil {
				return err
			}
			for _, target := range targets {
				err = errors.Join(err, reportCopy(target.In(root), act))
			}
			return err
		},
	}
	cmd.Flags().StringSliceVarP(&agents, "agent", "a", []string{"all"}, "a `LIST` from "+strings.Join(skills.AgentNames(), ", "))
	choiceFlag(cmd, &scope, "scope", "s", "in your home, or in the project", "user", "project")
	projectFlag(cmd, &project)
	return cmd
}

func projectFlag(cmd *cobra.Command, project *string) {
	cmd.Flags().StringVarP(project, "project-dir", "p", "", "the project's `DIR`, if not the current one")
}

func scopeRoot(scope, project string) (string, error) {
	if scope == "user" {
		return os.UserHomeDir()
	}
	project = cmp.Or(project, ".")
	if _, err := os.Stat(project); err != nil {
		return "", err
	}
	return filepath.Abs(project)
}

func reportCopy(installed skills.Copy, act func(skills.Copy) (string, error)) error {
	outcome, err := act(installed)
	if err == nil {
		fmt.Printf("%-20s  %s\n", outcome, installed)
	}
	return err
}

func skillStatusCommand() *cobra.Command {
	var project string
	condition := func(installed skills.Copy) (string, error) {
		condition, err := installed.Condition()
		return string(condition), err
	}
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show where the skill is installed, in your home and in the project",
		Example: "  lx skill status",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (failures error) {
			shown := ""
			for _, scope := range []string{"user", "project"} {
				root, err := scopeRoot(scope, project)
				if err != nil || root == shown {
					return errors.Join(failures, err)
				}
				shown = root
				for _, target := range skills.AllTargets() {
					failures = errors.Join(failures, reportCopy(target.In(root), condition))
				}
			}
			return failures
		},
	}
	projectFlag(cmd, &project)
	return cmd
}

func skillGenerateCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:     "generate",
		Short:   "Write the skill into a directory of your choice",
		Example: "  lx skill generate --output ./skills",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			installed := skills.CopyIn(dir)
			if dir == "" {
				root, err := os.UserHomeDir()
				if err != nil {
					return err
				}
				installed = skills.Target("lexiang").In(root)
			}
			return reportCopy(installed, skills.Copy.Install)
		},
	}
	cmd.Flags().StringVarP(&dir, "output", "o", "", "write `DIR`/lx/SKILL.md (default ~/.lexiang/skills)")
	return cmd
}
