package main

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hearsay/review"
	"hearsay/store/storetest"
	"hearsay/web"
	"hearsay/web/api"
	"hearsay/web/mcp"
)

const surfaceFile = "testdata/surface.txt"

var update = flag.Bool("update", false, "rewrite "+surfaceFile)

// surface is everything that a program can have been written against.
type surface []string

func (s *surface) add(parts ...string) { *s = append(*s, strings.Join(parts, " ")) }

func (s *surface) addCommand(cmd *cobra.Command) {
	s.add("command", cmd.CommandPath())
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		s.add("flag", cmd.CommandPath(), "--"+f.Name, f.Value.Type(), envName(f.Name))
		if secretFlag(f.Name) {
			s.add("variable", envName(f.Name)+"_FILE")
		}
	})
	for _, sub := range cmd.Commands() {
		s.addCommand(sub)
	}
}

func (s *surface) addSchema(name string, schema *openapi3.Schema) {
	if types := slices.DeleteFunc(slices.Clone(schema.Type.Slice()), func(t string) bool { return t == "null" }); len(types) > 0 {
		s.add("field", name, types[0])
	}
	for _, value := range schema.Enum {
		s.add("value", name, fmt.Sprint(value))
	}
	if schema.Items != nil && schema.Items.Ref == "" {
		s.addSchema(name+"[]", schema.Items.Value)
	}
	for field, inner := range schema.Properties {
		if inner.Ref != "" {
			s.add("field", name+"."+field, "object")
			continue
		}
		s.addSchema(name+"."+field, inner.Value)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func currentSurface(t *testing.T) surface {
	t.Helper()
	var s surface
	s.addCommand(rootCommand())
	for _, key := range review.PolicyKeys() {
		s.add("policy", key.Name)
	}
	db, _ := storetest.New(t)
	for _, route := range must(web.New(web.Config{Store: db, BaseURL: "http://example.com"})).Routes() {
		s.add("route", route)
	}
	for name, schema := range must(openapi3.NewLoader().LoadFromData(api.OpenAPI())).Components.Schemas {
		s.addSchema(name, schema.Value)
	}

	serverEnd, clientEnd := sdk.NewInMemoryTransports()
	defer must(mcp.NewServer("test", nil).Connect(t.Context(), serverEnd, nil)).Close()
	session := must(sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), clientEnd, nil))
	defer session.Close()
	for _, tool := range must(session.ListTools(t.Context(), nil)).Tools {
		var schema openapi3.Schema
		if err := schema.UnmarshalJSON(must(json.Marshal(tool.InputSchema))); err != nil {
			t.Fatal(err)
		}
		s.add("tool", tool.Name)
		s.addSchema(tool.Name, &schema)
	}

	for _, entry := range must(os.ReadDir("../../migrations")) {
		if strings.HasSuffix(entry.Name(), ".sql") {
			text := strings.ReplaceAll(string(must(os.ReadFile("../../migrations/"+entry.Name()))), "\r\n", "\n")
			s.add("migration", entry.Name(), fmt.Sprintf("%x", sha256.Sum256([]byte(text))))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(s)))
}

// The record makes every change to the surface show in a diff.
func TestTheSurfaceIsRecorded(t *testing.T) {
	const remedy = "Record it with: go test ./cmd/hearsay -run Surface -update"
	now := currentSurface(t)
	if *update {
		if err := os.WriteFile(surfaceFile, []byte(strings.Join(now, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	recorded := strings.FieldsFunc(string(must(os.ReadFile(surfaceFile))), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range recorded {
		if !slices.Contains(now, line) {
			t.Errorf("%q is gone or changed. A released migration must not; for anything that the docs show, give the upgrade step in docs/changelog.md. %s", line, remedy)
		}
	}
	for _, line := range now {
		if !slices.Contains(recorded, line) {
			t.Errorf("%q is new. %s", line, remedy)
		}
	}
}

func TestEverySettingIsInTheManual(t *testing.T) {
	manual := string(must(os.ReadFile("../../docs/settings.md")))
	serveCommand().Flags().VisitAll(func(f *pflag.Flag) {
		if !strings.Contains(manual, "`--"+f.Name+"`") {
			t.Errorf("docs/settings.md lacks --%s", f.Name)
		}
	})
	policy := review.DefaultPolicy()
	for _, key := range review.PolicyKeys() {
		if row := fmt.Sprintf("| `%s` | %s |", key.Name, key.Get(&policy)); !strings.Contains(manual, row) {
			t.Errorf("docs/settings.md lacks the row %s", row)
		}
	}
}
