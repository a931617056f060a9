package mcp

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Stdio is the SDK's stdio transport, except that it answers the calls under
// way when its input ends. The SDK drops them, which loses a piped write.
type Stdio struct {
	// Timeout bounds the wait for those answers.
	Timeout time.Duration
}

// Connect implements the SDK's Transport.
func (s Stdio) Connect(ctx context.Context) (sdk.Connection, error) {
	conn, err := (&sdk.StdioTransport{}).Connect(ctx)
	return &drainingConn{Connection: conn, timeout: s.Timeout}, err
}

type drainingConn struct {
	sdk.Connection
	timeout    time.Duration
	unanswered atomic.Int64
}

func (d *drainingConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := d.Connection.Read(ctx)
	// A subscription is answered only when it ends.
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		d.unanswered.Add(1)
	}
	if err != nil {
		for deadline := time.Now().Add(d.timeout); d.unanswered.Load() > 0 && ctx.Err() == nil && time.Now().Before(deadline); {
			time.Sleep(5 * time.Millisecond)
		}
	}
	return message, err
}

func (d *drainingConn) Write(ctx context.Context, message jsonrpc.Message) error {
	if _, ok := message.(*jsonrpc.Response); ok {
		defer d.unanswered.Add(-1)
	}
	return d.Connection.Write(ctx, message)
}
