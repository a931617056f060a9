package mcp

import (
	"cmp"
	"context"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"hearsay/review"
	"hearsay/review/brief"
	"hearsay/web/api"
	"hearsay/web/wire"
)

// feedbackArguments are the route's body and the id from its path, under either
// name that the API gives a claim's id.
type feedbackArguments struct {
	wire.FeedbackRequest
	ID      review.ClaimID `json:"id" jsonschema:"The claim's id, as shown in square brackets."`
	ClaimID review.ClaimID `json:"claim_id,omitempty" tool:"-"`
}

// compareArguments are the route's body and the id from its path.
type compareArguments struct {
	wire.CompareRequest
	ID      review.ClaimID `json:"id" jsonschema:"The id of the claim that you just wrote."`
	ClaimID review.ClaimID `json:"claim_id,omitempty" tool:"-"`
}

// toolCall is one call of a tool at /mcp.
type toolCall struct {
	service *api.Service
	agent   api.Agent
	params  *sdk.CallToolParamsRaw
	// skipped names the arguments that the tool does not have.
	skipped []string
}

func (c *toolCall) run(ctx context.Context) (Result, error) {
	switch c.params.Name {
	case Recall:
		return c.recall(ctx)
	case Remember:
		r := wire.WriteRequest{Compare: true}
		if err := c.read(ctx, &r, &r.Call); err != nil {
			return Result{}, err
		}
		key, _ := c.params.Meta[IdempotencyMeta].(string)
		res, err := c.service.Write(ctx, c.agent, r, key)
		return Result{Text: res.Context + c.noRepoHint(r.Call)}, err
	case Compare:
		var r compareArguments
		if err := c.read(ctx, &r, &r.Call); err != nil {
			return Result{}, err
		}
		if r.ID = cmp.Or(r.ID, r.ClaimID); r.ID == "" {
			return Result{}, review.BadField("id", "id is missing.").Try("Give the id of the claim that you just wrote.")
		}
		res, err := c.service.Compare(ctx, c.agent, r.ID, r.CompareRequest)
		return Result{Text: res.Context}, err
	case Feedback:
		var r feedbackArguments
		if err := c.read(ctx, &r, &r.Call); err != nil {
			return Result{}, err
		}
		if r.ID = cmp.Or(r.ID, r.ClaimID); r.ID == "" {
			return Result{}, review.BadField("id", "id is missing.").Try("Give the claim's id, as shown in square brackets.")
		}
		res, err := c.service.Feedback(ctx, c.agent, r.ID, r.FeedbackRequest)
		return Result{Text: res.Context}, err
	default:
		var r wire.Call
		if err := c.read(ctx, &r, &r); err != nil {
			return Result{}, err
		}
		res, err := c.service.Questions(ctx, c.agent, r)
		return Result{Text: brief.Questions(res.Questions)}, err
	}
}

func (c *toolCall) recall(ctx context.Context) (Result, error) {
	var r wire.RecallRequest
	if err := c.read(ctx, &r, &r.Call); err != nil {
		return Result{}, err
	}
	res, err := c.service.Recall(ctx, c.agent, r)
	return Result{Text: cmp.Or(res.Context, "No claim matches.\n") + c.noRepoHint(r.Call), Anchored: res.Anchored()}, err
}

// noRepoHint tells an agent without hooks why it meets no repository's claims.
func (c *toolCall) noRepoHint(call wire.Call) string {
	if !c.agent.Unattributed || call.Repo != "" {
		return ""
	}
	return "\nThis call was in no repository. If you are working in one, pass its git remote as repo.\n"
}

// read decodes the arguments, and settles the session of the call among them.
// An id counts only if it is registered, since a model can make one up; with
// none, or two that disagree, the call is unattributed.
func (c *toolCall) read(ctx context.Context, arguments any, call *wire.Call) error {
	var err error
	if c.skipped, err = decodeArguments(c.params.Arguments, arguments, c.params.Name == Recall || c.params.Name == Questions); err != nil {
		return err
	}
	fromHarness, _ := c.params.Meta[SessionMeta].(string)
	var registered []string
	for _, id := range slices.Compact([]string{fromHarness, call.Session}) {
		known, err := c.service.KnowsSession(ctx, c.agent, id)
		if err != nil {
			return err
		}
		if known {
			registered = append(registered, id)
		}
	}
	if c.agent.Unattributed = len(registered) != 1; !c.agent.Unattributed {
		call.Session = registered[0]
	}
	return nil
}
