package main

import (
	"context"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/review"
)

// model never fails the check, since everything works by words.
func (d *doctor) model(ctx context.Context, c *client.Client) {
	status, err := c.Status(ctx)
	switch m := status.Model; {
	case err != nil:
		d.report(statusWarn, "model", "the server did not say whether it searches by meaning: %v", err)
	case m.State == review.ModelReady && m.Pending > 0:
		d.report(statusOK, "model", "%s is ready, with %s still to read", m.Name, counted(m.Pending, "claim"))
	case m.State == review.ModelReady:
		d.report(statusOK, "model", "%s is ready, so claims are found by meaning and by words", m.Name)
	case m.State == review.ModelLoading:
		d.report(statusWarn, "model", "%s is loading, so claims are found by words for now", m.Name)
	case m.State == review.ModelFailed:
		d.report(statusWarn, "model", "%s failed to load, so claims are found by words alone; an admin sees the cause in Settings, under Search", m.Name)
	default:
		d.report(statusOK, "model", "off, so claims are found by words alone")
	}
}
