package hook

import (
	"context"
	"time"

	"hearsay/web/wire"
)

// describeCommits takes at most half of the time that is left. A commit that it does not get to is reported by its hash alone.
func (c *call) describeCommits(ctx context.Context, req *wire.SessionRequest) {
	deadline, _ := ctx.Deadline()
	ctx, cancel := context.WithTimeout(ctx, time.Until(deadline)/2)
	defer cancel()
	req.PatchIDs, _ = c.link.Project.PatchIDs(ctx, req.Commits)
	req.Rewrote = c.link.Project.Rewrote(ctx, req.Commits)
}
