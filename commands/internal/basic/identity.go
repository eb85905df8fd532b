package basic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"lx/commands/command"
	"lx/commands/internal/filter"
	"lx/commands/internal/meta"
	"lx/commands/option"
)

// hostName, like all that these commands print, says nothing of the host.
const hostName = "lx"

var (
	whoamiCommand   = fixedAnswer("whoami", "print the user's name", meta.Owner)
	hostnameCommand = fixedAnswer("hostname", "print the virtual machine's name", hostName, "-s, --short", "-f, --fqdn")
	nprocCommand    = fixedAnswer("nproc", "print the number of virtual processors", "1", "--all", "--ignore=N")
	idCommand       = command.Command{Name: "id", Usage: "[OPTION]... [USER]", Summary: "print the user and group", New: command.New[id]}
	unameCommand    = command.Command{Name: "uname", Usage: "[OPTION]...", Summary: "describe the virtual machine", New: command.New[uname]}
)

// answer is a command that prints one line, whichever of its flags it is given.
type answer struct {
	line  string
	flags []string
}

func fixedAnswer(name, summary, line string, flags ...string) command.Command {
	return command.Command{Name: name, Summary: summary, New: func() command.Program { return answer{line, flags} }}
}

func (a answer) Flags(set *option.Set) {
	for _, spec := range a.flags {
		set.Ignore(spec, "the same answer")
	}
}

func (a answer) Run(_ context.Context, c *command.Call) error {
	if len(c.Args) > 0 {
		return command.Usagef("extra operand %s", filter.Quote(c.Args[0]))
	}
	c.Out.Println(a.line)
	return nil
}

type id struct{ only, name bool }

func (i *id) Flags(set *option.Set) {
	set.Bool(&i.only, "-u, --user", "print only the user")
	set.Bool(&i.only, "-g, --group", "print only the group")
	set.Bool(&i.only, "-G, --groups", "print only the groups")
	set.Bool(&i.name, "-n, --name", "print a name, not a number")
	set.Ignore("-r, --real", "the same answer")
}

func (i *id) Run(_ context.Context, c *command.Call) error {
	userID := strconv.Itoa(meta.OwnerID)
	switch {
	case len(c.Args) > 0 && c.Args[0] != meta.Owner && c.Args[0] != userID:
		return fmt.Errorf("%s: no such user", filter.Quote(c.Args[0]))
	case i.only && i.name:
		c.Out.Println(meta.Owner)
	case i.only:
		c.Out.Println(userID)
	case i.name:
		return errors.New("cannot print only names or real IDs in default format")
	default:
		c.Out.Printf("uid=%[1]s gid=%[1]s groups=%[1]s\n", userID+"("+meta.Owner+")")
	}
	return nil
}

var unameFacts = [...]struct{ spec, help, value string }{
	{"-s, --kernel-name", "the kernel's name", "Linux"},
	{"-n, --nodename", "the machine's name", hostName},
	{"-r, --kernel-release", "the kernel's release", "6.1.0"},
	{"-v, --kernel-version", "the kernel's version", "#1 lx"},
	{"-m, --machine", "the hardware", "x86_64"},
	{"-p, --processor", "the processor", "unknown"},
	{"-i, --hardware-platform", "the platform", "unknown"},
	{"-o, --operating-system", "the operating system", "GNU/Linux"},
}

type uname struct {
	all    bool
	wanted [len(unameFacts)]bool
}

func (u *uname) Flags(set *option.Set) {
	set.Bool(&u.all, "-a, --all", "all that is known")
	for i, fact := range unameFacts {
		set.Bool(&u.wanted[i], fact.spec, fact.help)
	}
}

func (u *uname) Run(ctx context.Context, c *command.Call) error {
	var values []string
	for i, fact := range unameFacts {
		if u.all && fact.value != "unknown" || !u.all && u.wanted[i] {
			values = append(values, fact.value)
		}
	}
	return answer{line: cmp.Or(strings.Join(values, " "), unameFacts[0].value)}.Run(ctx, c)
}
