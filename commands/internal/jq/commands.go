// Package jq is the command line of jq, on gojq.
package jq

import "lx/commands/command"

// Commands lists this package's commands.
var Commands = []*command.Command{}
