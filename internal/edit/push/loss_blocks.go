package push

import (
	"fmt"

	"lx/mdx"
)

// CheckBlockLoss stops an edit by block id that would delete what no client can make again.
func CheckBlockLoss(live, wanted []*mdx.Block) error {
	if lost := irreplaceable(live, wanted); len(lost) > 0 {
		return fmt.Errorf("this would %s; if that is meant, add --accept-loss", deletionOf(lost))
	}
	return nil
}
