package hook

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/harness"
	"hearsay/review"
	"hearsay/review/capture"
	"hearsay/review/deadend"
	"hearsay/web/wire"
)

const (
	// maxContext is under the size at which any harness cuts or drops the text.
	maxContext = 8000
	// maxPinned is more than fit, so that only the budget keeps a pinned claim back.
	maxPinned  = 50
	maxCommits = 300
	// backoffTime is how long tool calls skip the server after it timed out.
	backoffTime = 30 * time.Second
)

// call is one event of a session in a connected project.
type call struct {
	*event
	link     *client.Link
	timeouts timeouts
	// state is the session's, as of this call's latest update.
	state client.State

	// command is nil unless the event is about one.
	command *command
	// learned is what this step ended or showed.
	learned capture.Result
	// failureID is the server's name for the command's failure, and explained says that a claim answers it.
	failureID string
	explained bool
}

func (c *call) answer(ctx context.Context) (harness.Answer, error) {
	c.timeouts.recordHealth(c.link.Project, func(h *client.Health) {
		if h.Fired == nil {
			h.Fired = map[string]time.Time{}
		}
		h.Fired[c.Harness.Name] = time.Now()
	})
	if c.Moment == harness.BeforeTool && c.ownTool() {
		return c.addSession()
	}
	if c.link.Witness != nil && (c.Source == "resume" || c.Source == "fork") {
		return harness.Answer{}, c.link.Witness.Spoil()
	}
	if c.Moment == harness.End {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.timeouts.end)
		defer cancel()
	}
	c.state = c.link.State(c.Session)
	c.observe(ctx)
	c.command = c.readCommand(c.link.Project)
	c.track()
	defer c.trackFailure()
	if c.Tool != "" && time.Now().Before(c.state.QuietUntil) {
		return harness.Answer{}, nil
	}
	r, err := c.callServer(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		c.update(func(s *client.State) { s.QuietUntil = time.Now().Add(backoffTime) })
	}
	return r, err
}

func (c *call) callServer(ctx context.Context) (harness.Answer, error) {
	if err := c.register(ctx); err != nil {
		return harness.Answer{}, err
	}
	switch {
	case c.link.Witness != nil || c.ownTool():
		return harness.Answer{}, nil
	case c.Moment == harness.Stop:
		return c.ask(ctx)
	case c.Moment == harness.BeforeTool && c.RunsShell():
		return c.guard(ctx)
	case c.Moment == harness.End:
		client.PruneStates()
	case c.Context != harness.NotShown:
		answer, err := c.push(ctx)
		if err == nil {
			answer.Message = c.reminder(ctx)
		}
		return answer, err
	default:
		c.postpone()
	}
	return harness.Answer{}, nil
}

// update reports whether the change was saved. Where nothing can be, the call
// goes on with its own copy.
func (c *call) update(change func(*client.State)) bool {
	saved, err := c.link.UpdateState(c.Session, change)
	if err != nil {
		change(&c.state)
		return false
	}
	c.state = saved
	return true
}

// addSession names the session in an MCP call, and readies the arguments for a server
// that cannot see this machine. It makes no network call.
func (c *call) addSession() (harness.Answer, error) {
	args, err := client.ParseArguments(c.Input)
	if err != nil {
		return harness.Answer{}, err
	}
	args.Set("session", c.Session)
	if c.Subagent != "" {
		args.Set("subagent", c.Subagent)
	}
	if c.link.Witness != nil && !c.link.State(c.Session).Registered {
		args.Set("session", c.link.Witness.Session)
	}
	args.MarkSeen(c.link.Client, c.Session)
	// The tool itself tells the agent about an anchor that could not be hashed.
	_ = args.ResolvePaths(c.link.Project)
	input, err := args.Redacted()
	if err != nil {
		return harness.Answer{}, err
	}
	return harness.Answer{Input: input}, nil
}

// observe notes what the session did to the working tree since the last event.
func (c *call) observe(ctx context.Context) {
	project, before := c.link.Project, c.state
	moved := before.Root != project.Root
	if moved {
		before.Mark, before.Tree = client.Mark{}, ""
	}
	commits, mark := project.CommitsSince(ctx, before.Mark)
	if before.Idle && (c.Moment == harness.Start || c.Moment == harness.Prompt || c.Moment == harness.End) {
		commits = nil
	}
	changed, tree := c.Edited() || len(commits) > 0, before.Tree
	// A shell command can change files too, which only comparing the tree shows.
	if !before.Asked && !before.Changed && (c.Moment == harness.Start && tree == "" || c.Moment == harness.Stop) {
		ctx, cancel := context.WithTimeout(ctx, c.timeouts.tree)
		defer cancel()
		tree = project.TreeStamp(ctx)
		changed = changed || before.RanShell && before.Tree != "" && tree != "" && tree != before.Tree
	}
	c.update(func(s *client.State) {
		s.Mark, s.Tree, s.Root, s.Changed = mark, tree, project.Root, s.Changed || changed
		s.Commits = appendRecent(s.Commits, commits, maxCommits)
		s.Registered = s.Registered && !moved
		s.RanShell = c.Moment != harness.Stop && (s.RanShell || c.RunsShell())
		if c.Moment != harness.Other && c.Moment != harness.Start {
			s.Idle = c.Moment == harness.Stop || c.Moment == harness.End
		}
	})
}

// register tells the server of the session, when there is anything new to tell.
func (c *call) register(ctx context.Context) error {
	known := c.state
	req := wire.SessionRequest{
		Start: c.startKind(), Harness: c.Harness.Name, Branch: review.Clip(c.link.Project.Branch(ctx), review.MaxLabelChars),
		Commits: known.Commits, Ended: c.Moment == harness.End, Repo: known.Repo, Blind: c.link.Witness != nil,
	}
	if known.Registered && req.Start == "" && !req.Ended && req.Branch == known.Branch && len(req.Commits) == 0 {
		return nil
	}
	if !known.Registered || c.Moment == harness.Start {
		var err error
		if req.Repo, err = c.link.Repo(ctx); err != nil {
			return err
		}
		req.Environment, req.Parent = client.Environment(), c.parent()
		// An agent's shell may say that it encloses this one, but not as which session.
		if req.Start == review.StartFresh && req.Parent == "" && harness.EnclosingShell() != nil {
			req.Start = review.StartResume
		}
	}
	c.describeCommits(ctx, &req)
	if _, err := c.link.PutSession(ctx, c.Session, req); err != nil {
		return err
	}
	c.update(func(s *client.State) {
		if req.Parent != "" {
			s.Parent = req.Parent
		}
		s.Registered, s.Repo, s.Branch, s.QuietUntil = !req.Ended, req.Repo, req.Branch, time.Time{}
		s.Commits = slices.DeleteFunc(s.Commits, func(sha string) bool { return slices.Contains(req.Commits, sha) })
	})
	return nil
}

// parent returns the session that this one was forked from or runs inside.
func (c *call) parent() string {
	if c.link.Witness != nil {
		return c.link.Witness.Session
	}
	// A session that is not fresh has a past besides whatever encloses it.
	candidates := []string{c.forkedFrom()}
	if c.startKind() == review.StartFresh {
		candidates = []string{c.link.Enclosing(c.Session), c.link.Named()}
	}
	for _, id := range candidates {
		if id != c.Session && review.CheckSessionKey("parent", id) == nil {
			return id
		}
	}
	return ""
}

// push fetches the notices and claims for this moment.
func (c *call) push(ctx context.Context) (harness.Answer, error) {
	req := wire.RecallRequest{Trigger: review.TriggerStart}
	if c.Moment == harness.Start || c.Moment == harness.SubagentStart {
		req.Limit = maxPinned
	} else {
		req.Query, req.Paths = c.query(c.link.Project)
		req.Query = review.CleanQuery(req.Query) // Encoding a huge prompt whole would use up the hook's time.
		if req.Trigger = review.TriggerTool; c.Moment == harness.Prompt {
			req.Trigger = review.TriggerPrompt
		}
	}
	if c.command != nil {
		c.command.describe(&req, c.link.SendErrors)
	}
	for _, ended := range c.learned.Ended {
		req.Recovered = append(req.Recovered, deadend.Recovered{Failure: ended.ID, Steps: ended.Steps})
	}
	earlier, question := "", c.question()
	if c.Moment == harness.Prompt && c.state.Postponed.Prompt == req.Query {
		question = cmp.Or(question, c.state.Postponed.Question) // Copilot has two events for one prompt.
	}
	// A failure's lesson and a question need the room themselves.
	if c.Moment == harness.Prompt || question == "" && req.Trigger != review.TriggerFailure {
		earlier = c.pushPostponed(ctx)
	}
	req.MaxBytes = maxContext - len(earlier) - len(question) - len("\n\n")
	text, res, err := c.fetch(ctx, req)
	if err != nil {
		return harness.Answer{Context: earlier}, err
	}
	if c.explained = len(res.Claims) > 0; res.Failure != nil {
		c.failureID, c.explained = res.Failure.ID, res.Failure.Explained
	}
	if question != "" && c.mayAsk() {
		text = joinParts(text, question)
	}
	return harness.Answer{Context: joinParts(earlier, text)}, nil
}

func joinParts(a, b string) string {
	return strings.TrimSpace(strings.TrimSpace(a) + "\n\n" + b)
}

// fetch makes a recall of this session, and returns its text with any drift, within req.MaxBytes.
func (c *call) fetch(ctx context.Context, req wire.RecallRequest) (string, wire.RecallResponse, error) {
	req.Call = wire.Call{Session: c.Session, Subagent: c.Subagent, Repo: c.state.Repo, Ack: c.state.Acks}
	req.MaxBytes -= client.DriftBytes
	res, err := c.link.Recall(ctx, req)
	if err != nil {
		return "", res, err
	}
	text := review.ClipBytes(res.Context, req.MaxBytes) + c.link.Project.Drift(req.Repo, res.Anchored())
	// A notice is acknowledged only once the main conversation has surely seen it.
	if c.Subagent != "" || c.Context != harness.Shown {
		res.Notices = nil
	}
	if len(req.Ack)+len(res.Notices) > 0 || !c.state.QuietUntil.IsZero() {
		c.update(func(s *client.State) {
			s.Acknowledged(req.Ack, res.Notices)
			s.QuietUntil = time.Time{}
		})
	}
	return text, res, nil
}

// appendRecent adds what is missing from a list, and keeps its last items.
func appendRecent[T comparable](list, more []T, limit int) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list[max(0, len(list)-limit):]
}
