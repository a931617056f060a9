package hook

import (
	"context"
	"time"
)

// patchIDs takes at most half of the time that is left. A commit that it does not get to is reported without one.
func (c *call) patchIDs(ctx context.Context, commits []string) map[string]string {
	deadline, _ := ctx.Deadline()
	ctx, cancel := context.WithTimeout(ctx, time.Until(deadline)/2)
	defer cancel()
	ids, _ := c.link.Project.PatchIDs(ctx, commits)
	return ids
}
