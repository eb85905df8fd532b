// Package encoding holds the commands that change how bytes are written: base64,
// character sets and line endings, and those that sum them.
package encoding

import "lx/commands/command"

// Commands lists this package's commands.
var Commands = []*command.Command{
	&base32Command, &base64Command, &cksumCommand, &dos2unixCommand, &iconvCommand, &md5sumCommand, &sha1sumCommand,
	&sha224sumCommand, &sha256sumCommand, &sha384sumCommand, &sha512sumCommand, &unix2dosCommand,
}
