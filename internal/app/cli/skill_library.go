package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"lx/internal/app/skills"
)

func libraryCommands(library *skills.Library) []*cobra.Command {
	change := func(verb, short, done string, act func(name string) error) *cobra.Command {
		return operandCommand(verb, "NAME", short, func(name string) error {
			err := act(name)
			if err == nil {
				fmt.Println(done, name)
			}
			return err
		})
	}
	all := []*cobra.Command{
		skillListCommand(library),
		skillNewCommand(library),
		operandCommand("show", "NAME", "Print a skill of the library", func(name string) error {
			skill, err := library.Get(name)
			if err = errors.Join(err, printText(skill.Text)); skill.Problem != "" {
				return fmt.Errorf("%s: %s", name, skill.Problem)
			}
			return err
		}),
		operandCommand("import", "DIR", "Copy a skill's directory into the library", func(dir string) error {
			skill, err := library.Import(dir)
			if err == nil {
				fmt.Println("imported", skill.Name)
			}
			return err
		}),
		change("enable", "Offer a skill at /skills and as an MCP prompt", "enabled", library.Enable),
		change("disable", "Keep a skill, but stop offering it", "disabled", library.Disable),
		change("approve", "Enable a skill that an agent has proposed", "approved", library.Approve),
		change("remove", "Delete a skill from the library", "removed", library.Remove),
	}
	for _, cmd := range all {
		if strings.HasSuffix(cmd.Use, " NAME...") {
			cmd.ValidArgsFunction = offer(func() (names []string) {
				listed, _ := library.List() // What can be read is offered.
				for _, skill := range listed {
					names = append(names, skill.Name)
				}
				return names
			})
		}
	}
	return all
}

// operandCommand acts on each operand, and goes on after a failure.
func operandCommand(verb, operand, short string, act func(operand string) error) *cobra.Command {
	return &cobra.Command{
		Use:     verb + " " + operand + "...",
		Short:   short,
		Example: "  lx skill " + verb + " weekly-report",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			for _, arg := range args {
				err = errors.Join(err, act(arg))
			}
			return err
		},
	}
}

func skillListCommand(library *skills.Library) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the library: each skill's name, origin, state and description",
		Example: "  lx skill list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			all, err := library.List()
			if asJSON {
				return errors.Join(err, json.NewEncoder(os.Stdout).Encode(all))
			}
			return errors.Join(err, skills.WriteTable(os.Stdout, all))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	return cmd
}

func skillNewCommand(library *skills.Library) *cobra.Command {
	var description string
	cmd := &cobra.Command{
		Use:     "new NAME",
		Short:   "Add a skill to the library, and print the file to edit",
		Example: "  lx skill new weekly-report -d 'Write the weekly report from the pages that changed.'",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := library.New(args[0], description)
			if err == nil {
				fmt.Println(file)
			}
			return err
		},
	}
	cmd.Flags().StringVarP(&description, "description", "d", "Say what this skill does, and when to use it.", "what the skill does, and when to use it")
	return cmd
}
