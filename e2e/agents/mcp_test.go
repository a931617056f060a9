//go:build agents

package agents

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"hearsay/e2e/rig"
)

const clientScript = `
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
const { URL: url, TOKEN: token, REPO: repo, MODE: mode } = process.env;
const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: 'Bearer ' + token } } }));
const call = async (name, args) => console.log((await client.callTool({ name, arguments: { repo, ...args } })).content[0].text);
console.log(client.getNegotiatedProtocolVersion(), (await client.listTools()).tools.map(tool => tool.name).sort().join(' '));
await call('hearsay_remember', { text: 'Migrations run before the deploy' });
await call('hearsay_recall', { query: 'when do migrations run?' });
await client.close();
`

func TestTheMCPProjectsClientWorks(t *testing.T) {
	modules := filepath.Dir(filepath.Dir(installed(t, ".bin/codex")))
	for mode, version := range map[string]string{"legacy": "2025-11-25", "auto": "2026-07-28"} {
		s := serveTeam(t)
		cmd := exec.Command(rig.Need(t, "e2e/tools.sh node22", "node22"), "--input-type=module", "-e", clientScript)
		cmd.Dir, cmd.Env = filepath.Dir(modules), []string{"URL=" + s.URL + "/mcp", "TOKEN=" + s.Agent(member).Token, "REPO=" + remote, "MODE=" + mode}
		res := rig.Run(t, cmd)
		for _, want := range []string{
			version + " hearsay_compare hearsay_feedback hearsay_questions hearsay_recall hearsay_remember", "Stored as candidate", "| Migrations run before the deploy",
		} {
			if res.Code != 0 || !strings.Contains(res.Stdout, want) {
				t.Errorf("%s: no %q in\n%s%s", mode, want, res.Stdout, res.Stderr)
			}
		}
	}
}

// behindTokenProxy returns the address of a proxy that adds a token, which the
// conformance suite cannot send.
func behindTokenProxy(t *testing.T) string {
	proxy := httptest.NewUnstartedServer(nil)
	public := "http://" + proxy.Listener.Addr().String()
	s := serveTeam(t, "--url", public)
	target, _ := url.Parse(s.URL)
	token := s.Agent(member).Token
	proxy.Config.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Host = r.In.Host
		// Go's server closes a request's body when the answer starts, which can
		// cut a streamed answer short if the proxy is still reading from it.
		if body, err := io.ReadAll(r.In.Body); err == nil && len(body) > 0 {
			r.Out.Body = io.NopCloser(bytes.NewReader(body))
		}
		r.Out.Header.Set("Authorization", "Bearer "+token)
	}}
	proxy.Start()
	t.Cleanup(proxy.Close)
	return public + "/mcp"
}

func TestConformance(t *testing.T) {
	node, endpoint := rig.Need(t, "e2e/tools.sh node22", "node22"), behindTokenProxy(t)
	for _, c := range []struct {
		suite, scenario string
		passes, fails   int
	}{
		{"stable", "server-initialize", 1, 0}, {"stable", "ping", 1, 0}, {"stable", "tools-list", 1, 0}, {"stable", "dns-rebinding-protection", 2, 0},
		{"next", "tools-list", 3, 0}, {"next", "caching", 7, 0}, {"next", "http-header-validation", 14, 0}, {"next", "dns-rebinding-protection", 2, 0},
		// Four of its checks call the suite's own fixture tools, which no real server has.
		{"next", "server-stateless", 23, 5},
	} {
		t.Run(c.suite+"/"+c.scenario, func(t *testing.T) {
			dir := t.TempDir()
			cmd := exec.Command(node, installed(t, "conformance-"+c.suite+"/dist/index.js"), "server", "--url", endpoint, "--scenario", c.scenario, "-o", dir)
			if cmd.Dir = dir; c.suite == "next" {
				cmd.Args = append(cmd.Args, "--spec-version", "2026-07-28")
			}
			res := rig.Run(t, cmd)
			counts := map[string]int{}
			for _, check := range readChecks(t, dir) {
				if counts[check.Status]++; check.Status == "FAILURE" {
					t.Log(check.ID, check.ErrorMessage)
				}
			}
			if t.Log(counts); counts["SUCCESS"] < c.passes || counts["FAILURE"] > c.fails {
				t.Errorf("want %d passed and at most %d failed\n%s%s", c.passes, c.fails, res.Stdout, res.Stderr)
			}
		})
	}
}

type check struct{ ID, Status, ErrorMessage string }

func readChecks(t *testing.T, dir string) (checks []check) {
	files, _ := filepath.Glob(filepath.Join(dir, "*", "checks.json"))
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(content, &checks)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return checks
}
