package hook

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/harness"
)

// unsentTime is how long an event may spend on writes that an outage kept back.
const unsentTime = 700 * time.Millisecond

// open finds the connected project that the event belongs to, and sets
// options.Dir to it. An editor may have several folders open. Without any, as
// for an agent on another machine, the hook's own folder counts.
func (e *event) open(options *client.Options) (link *client.Link, err error) {
	dirs := slices.DeleteFunc(slices.Clone(e.Dirs), func(dir string) bool {
		_, err := os.Stat(dir)
		return err != nil
	})
	switch {
	case len(dirs) == 0:
		dirs = []string{""}
	case e.Tool != "" && !e.ownTool() && dirs[0] == e.Dirs[0]:
		dirs = dirs[:1] // What a tool did in an unconnected folder is not sent through another.
	}
	for _, options.Dir = range dirs {
		if link, err = client.Open(*options); !errors.Is(err, client.ErrNotConnected) {
			break
		}
	}
	return link, err
}

// first reports whether this hook is to handle the event. Others may get it too:
// the user's and the project's, and those written for another harness.
func (e *event) first(name string, userHook bool) bool {
	event := fmt.Appendf(nil, "%s %d %d %q %q %q %q %t %s %v", e.Harness.Name, e.Moment, e.Context, e.Subagent, e.Source, e.Prompt, e.Tool, e.NoExtraTurn, e.Input, e.Result)
	return client.FirstToSee(e.Session, fmt.Sprint(name, userHook), event)
}

// sendUnsent uses the moments between tool calls to send what an outage kept back.
func (e *event) sendUnsent(ctx context.Context, link *client.Link) {
	if e.Moment == harness.Start || e.Moment == harness.Prompt || e.Moment == harness.Stop {
		ctx, cancel := context.WithTimeout(ctx, unsentTime)
		defer cancel()
		_, _ = link.SendUnsent(ctx) // What is left goes next time, and doctor lists it.
	}
}
