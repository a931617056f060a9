package api

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"hearsay/review"
	"hearsay/review/checkrun"
	"hearsay/web/wire"
)

// routesJSON is the OpenAPI document without its schemas.
//
//go:embed openapi.json
var routesJSON []byte

// schemaUse is what a schema describes. Only requests state limits, and a tool's
// schema is plain, since Gemini rejects references and union types.
type schemaUse int

const (
	inRequest schemaUse = iota
	inResponse
	inTool
)

type component struct {
	name  string
	value any
	use   schemaUse
}

var components = []component{
	{"SessionRequest", wire.SessionRequest{}, inRequest}, {"Session", wire.SessionResponse{}, inResponse},
	{"WriteRequest", wire.WriteRequest{}, inRequest}, {"WriteResponse", wire.WriteResponse{}, inResponse},
	{"RecallRequest", wire.RecallRequest{}, inRequest}, {"RecallResponse", wire.RecallResponse{}, inResponse},
	{"ImportRequest", wire.ImportRequest{}, inRequest}, {"ImportResponse", wire.ImportResponse{}, inResponse},
	{"CheckReport", wire.CheckReport{}, inRequest}, {"CheckReceipt", wire.CheckReceipt{}, inResponse},
	{"LoginRequest", wire.LoginRequest{}, inRequest}, {"Login", wire.LoginResponse{}, inResponse},
	{"ClaimBody", wire.ClaimBody{}, inRequest}, {"Claim", wire.Claim{}, inResponse},
	{"FeedbackRequest", wire.FeedbackRequest{}, inRequest}, {"Finding", checkrun.Finding{}, inRequest},
	{"Evidence", review.Evidence{}, inRequest}, {"Anchor", review.Anchor{}, inRequest}, {"Check", review.Check{}, inRequest},
	{"Guard", review.Guard{}, inRequest},
	{"AnsweredRequest", wire.AnsweredRequest{}, inRequest}, {"Answered", wire.AnsweredResponse{}, inResponse},
	{"CompareRequest", wire.CompareRequest{}, inRequest},
	{"Notice", wire.Notice{}, inResponse}, {"Problem", wire.Problem{}, inResponse}, {"Questions", wire.QuestionsResponse{}, inResponse},
	{"Export", wire.ExportResponse{}, inResponse}, {"Identity", wire.Identity{}, inResponse}, {"Status", wire.Status{}, inResponse},
	{"TraceRequest", wire.TraceRequest{}, inRequest}, {"Trace", wire.TraceResponse{}, inResponse}, {"Reminder", wire.ReminderResponse{}, inResponse},
	{"Repos", wire.ReposResponse{}, inResponse},
	{"Checks", wire.ChecksResponse{}, inResponse}, {"Checkable", wire.Checkable{}, inResponse}, {"Revoked", wire.Revoked{}, inResponse},
}

// OpenAPI describes every route. The tests check real responses against it.
var OpenAPI = sync.OnceValue(func() []byte {
	var document map[string]any
	schemas := map[string]*jsonschema.Schema{}
	for _, c := range components {
		schemas[c.name] = c.use.schemaOf(c.value)
	}
	mustSucceed(json.Unmarshal(routesJSON, &document))
	document["components"].(map[string]any)["schemas"] = schemas
	content, err := json.MarshalIndent(document, "", "  ")
	mustSucceed(err)
	return content
})

// ToolSchema describes a request as the input of an MCP tool.
func ToolSchema(request any) *jsonschema.Schema { return inTool.schemaOf(request) }

// mustSucceed is for faults in the program's own types, which any test run finds.
func mustSucceed(err error) {
	if err != nil {
		panic(err)
	}
}

func (use schemaUse) schemaOf(value any) *jsonschema.Schema {
	s, err := jsonschema.ForType(reflect.TypeOf(value), nil)
	mustSucceed(err)
	use.refineFields(s, reflect.TypeOf(value))
	return s
}

// refine adds what the library cannot infer, and writes null as OpenAPI 3.0 does.
func (use schemaUse) refine(s *jsonschema.Schema, t reflect.Type) {
	pointer := t.Kind() == reflect.Pointer
	if pointer {
		t = t.Elem()
	}
	if len(s.Types) > 0 {
		s.Type, s.Types = s.Types[len(s.Types)-1], nil
	}
	named := slices.IndexFunc(components, func(c component) bool { return reflect.TypeOf(c.value) == t })
	switch {
	case t == reflect.TypeFor[time.Time]():
		if use != inTool {
			s.Format, s.Extra = "date-time", map[string]any{"nullable": pointer}
		}
	case named >= 0 && use != inTool:
		*s = jsonschema.Schema{Ref: "#/components/schemas/" + components[named].name}
	case t.Kind() == reflect.Slice:
		use.refine(s.Items, t.Elem())
	case t.Kind() == reflect.Map && t.Elem().Kind() == reflect.Slice:
		use.refine(s.AdditionalProperties, t.Elem())
	case t.Kind() == reflect.Struct:
		use.refineFields(s, t)
	default:
		s.Enum = wire.Values(t)
	}
}

// refineFields applies the struct tags that package wire documents.
func (use schemaUse) refineFields(s *jsonschema.Schema, t reflect.Type) {
	if use == inTool {
		s.AdditionalProperties = nil
	}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property, forTool := s.Properties[name], field.Tag.Get("tool")
		if property == nil {
			continue
		}
		use.refine(property, field.Type)
		inPointer := t.Field(field.Index[0]).Type.Kind() == reflect.Pointer && len(field.Index) > 1
		if inPointer || field.Tag.Get("optional") != "" || use == inTool && strings.HasPrefix(forTool, "Leave out") {
			s.Required = slices.DeleteFunc(s.Required, func(required string) bool { return required == name })
		}
		only := strings.Fields(field.Tag.Get("enum"))
		if use == inResponse {
			only = strings.Fields(field.Tag.Get("answers"))
		}
		if len(only) > 0 {
			values := cmp.Or(property.Items, property)
			values.Enum = slices.DeleteFunc(values.Enum, func(v any) bool { return !slices.Contains(only, v.(string)) })
		}
		switch {
		case use == inRequest:
			addLimits(property, field.Tag)
		case use == inTool && forTool == "-":
			delete(s.Properties, name)
		case use == inTool:
			property.Description = cmp.Or(forTool, property.Description)
		}
	}
}

func addLimits(s *jsonschema.Schema, tag reflect.StructTag) {
	if value := tag.Get("default"); value != "" {
		if s.Default = json.RawMessage(value); s.Type == "string" {
			s.Default = json.RawMessage(strconv.Quote(value))
		}
	}
	if limit, err := strconv.Atoi(tag.Get("items")); err == nil {
		s.MaxItems = &limit
	}
	if limit, err := strconv.Atoi(tag.Get("max")); err == nil {
		cmp.Or(s.Items, s).MaxLength = &limit
	}
}
