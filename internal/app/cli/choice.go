package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is a flag's value from a fixed list.
type choice[T ~string] struct {
	value   *T
	allowed []string
}

// choiceFlag declares a flag whose default is the first value allowed.
func choiceFlag[T ~string](cmd *cobra.Command, value *T, name, short, usage string, allowed ...T) {
	*value = allowed[0]
	c := &choice[T]{value: value}
	for _, one := range allowed {
		c.allowed = append(c.allowed, string(one))
	}
	cmd.Flags().VarP(c, name, short, usage+": "+strings.Join(c.allowed, ", "))
}

func (c *choice[T]) String() string { return string(*c.value) }

func (c *choice[T]) Type() string { return "string" }

func (c *choice[T]) Choices() []string { return c.allowed }

func (c *choice[T]) Set(text string) error {
	if !slices.Contains(c.allowed, text) {
		return errors.New("use one of " + strings.Join(c.allowed, ", "))
	}
	*c.value = T(text)
	return nil
}
