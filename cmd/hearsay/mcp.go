package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/web/mcp"
	"hearsay/web/wire"
)

// toolTimeout is under the minute that harnesses give a tool, so that the
// agent hears the cause.
const toolTimeout = 20 * time.Second

func mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the MCP tools on stdio; `hearsay connect` installs this",
		Args:  cobra.NoArgs,
	}
	options := linkFlags(cmd)
	cmd.Flags().StringVar(&options.Dir, "project", "", "the project's folder (default: the current one)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		options.Automatic = true
		if strings.HasPrefix(options.Dir, "${") {
			options.Dir = "" // The harness does not know the variable.
		}
		server := mcp.NewServer(buildVersion(), func(ctx context.Context, req *sdk.CallToolRequest) (mcp.Result, error) {
			text, err := forwardTool(ctx, *options, req.Params)
			return mcp.Result{Text: text}, err
		})
		if err := server.Run(cmd.Context(), mcp.Stdio{Timeout: toolTimeout}); cmd.Context().Err() == nil && !errors.Is(err, io.EOF) {
			return err
		}
		return nil
	}
	return cmd
}

// forwardTool finds its server anew for each call, so that a login or a connect
// takes effect without restarting the harness. The session comes only from the
// call: this process's environment may name one that has since been cleared.
func forwardTool(ctx context.Context, options client.Options, call *sdk.CallToolParamsRaw) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, toolTimeout)
	defer cancel()
	link, err := client.Open(options)
	if err != nil {
		return "", err
	}
	params, err := outboundCall(ctx, link, call)
	if err != nil {
		return "", err
	}
	// Kept writes go first, so that an older status cannot replace a newer one.
	_, err = link.SendUnsent(ctx)
	key, text := rand.Text(), ""
	if params.Meta[mcp.IdempotencyMeta] = key; !client.IsOutage(err) {
		text, err = callTool(ctx, link, params)
	}
	if call.Name == mcp.Remember && client.IsOutage(err) {
		return "", keepWrite(link, params, key, err)
	}
	return text, err
}

// keepWrite keeps a tool's write as the request that the API would take.
func keepWrite(link *client.Link, params *sdk.CallToolParams, key string, cause error) error {
	var req wire.WriteRequest
	arguments, _ := params.Arguments.(json.RawMessage)
	if err := mcp.DecodeArguments(arguments, &req); err != nil {
		return err
	}
	if id, _ := params.Meta[mcp.SessionMeta].(string); id != "" {
		req.Session = id
	}
	return link.Keep(req, key, cause)
}

func callTool(ctx context.Context, link *client.Link, params *sdk.CallToolParams) (string, error) {
	session, err := dialMCP(ctx, link)
	if err != nil {
		return "", err
	}
	defer session.Close()
	res, err := session.CallTool(ctx, params)
	if err != nil {
		return "", link.Unreachable(err)
	}
	var text strings.Builder
	for _, content := range res.Content {
		if part, ok := content.(*sdk.TextContent); ok {
			text.WriteString(part.Text)
		}
	}
	if res.IsError {
		return "", errors.New(text.String())
	}
	return text.String() + drift(ctx, link, res.Meta[mcp.AnchorsMeta]), nil
}

// drift compares the anchors in a result's metadata with this working tree.
func drift(ctx context.Context, link *client.Link, meta any) string {
	var anchored []wire.Anchored
	if raw, err := json.Marshal(meta); err != nil || json.Unmarshal(raw, &anchored) != nil || len(anchored) == 0 {
		return ""
	}
	repo, _ := link.Repo(ctx) // Without a repository no anchor is this tree's.
	return link.Project.Drift(repo, anchored)
}

func outboundCall(ctx context.Context, link *client.Link, call *sdk.CallToolParamsRaw) (*sdk.CallToolParams, error) {
	args, err := client.ParseArguments(call.Arguments)
	if err != nil {
		return nil, err
	}
	if args.Text("repo") == "" {
		repo, err := link.Repo(ctx)
		if err != nil {
			return nil, err
		}
		args.Set("repo", repo)
	}
	if err := args.ResolvePaths(link.Project); err != nil {
		return nil, err
	}
	params, hookSession := &sdk.CallToolParams{Name: call.Name, Meta: sdk.Meta{}}, args.Text("session")
	// Of the harness's metadata, which lists local paths, only the session goes on.
	if link.Witness != nil {
		args.Set("session", link.Witness.Session)
	} else if id, ok := call.Meta[mcp.SessionMeta]; ok {
		params.Meta[mcp.SessionMeta] = id
	}
	session, _ := call.Meta[mcp.SessionMeta].(string)
	args.MarkSeen(link.Client, cmp.Or(session, hookSession))
	params.Arguments, err = args.Redacted()
	return params, err
}

func dialMCP(ctx context.Context, link *client.Link) (*sdk.ClientSession, error) {
	transport := &sdk.StreamableClientTransport{Endpoint: link.URL + "/mcp", HTTPClient: link.HTTP, DisableStandaloneSSE: true, MaxRetries: -1}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "hearsay", Version: buildVersion()}, nil).Connect(ctx, transport, nil)
	if err == nil {
		return session, nil
	}
	// The API explains a refused token or a dead server better than the transport does.
	link.NoRetry = true
	if _, cause := link.Whoami(ctx, ""); cause != nil {
		return nil, cause
	}
	return nil, link.Unreachable(err)
}
