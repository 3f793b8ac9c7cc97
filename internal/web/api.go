package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"casebook/internal/project"
)

const (
	apiPrefix = "/api/v1"
	// maxAPIBody bounds a JSON request.
	maxAPIBody = 32 << 20
)

// problem is an error as RFC 9457 writes it. Unlike huma's own, it never repeats what was sent, which may be a note.
type problem struct {
	Status int    `json:"status"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
	Change string `json:"change,omitempty" doc:"The id of the change for which a save was refused"`
}

func (p *problem) Error() string             { return p.Detail }
func (p *problem) GetStatus() int            { return p.Status }
func (p *problem) ContentType(string) string { return "application/problem+json" }

var useProblems = sync.OnceFunc(func() {
	huma.NewError = func(status int, message string, causes ...error) huma.StatusError {
		for _, cause := range causes[:min(len(causes), 5)] {
			if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
				message += "; " + detail.Location + ": " + detail.Message
			}
		}
		return &problem{Status: status, Title: http.StatusText(status), Detail: message}
	}
})

// guardedMux sends the API's routes through the same door as the pages.
type guardedMux struct{ *Server }

func (m guardedMux) HandleFunc(pattern string, serve func(http.ResponseWriter, *http.Request)) {
	who, declared := m.access[pattern]
	if !declared {
		panic("nobody is named who may call " + pattern)
	}
	m.handle(pattern, who, func(r *request) error {
		serve(r.w, r.Request)
		return nil
	})
}

func (s *Server) addAPI() {
	useProblems()
	config := huma.DefaultConfig("Casebook", "1")
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil // its own page loads scripts from outside
	config.Info.Description = "Offsets are Unicode code points, end exclusive. A token can do what its owner can."
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}}
	s.api = humago.New(guardedMux{s}, config)
	s.addDocumentAPI()
	s.addAnnotationAPI()
	s.addFormAPI()
	s.addJobAPI()
	s.handle("GET "+apiPrefix+"/docs", everyone, s.apiPage)
	s.handle("GET "+apiPrefix+"/openapi.json", everyone, func(r *request) error {
		r.w.Header().Set("Content-Type", "application/json")
		return json.NewEncoder(r.w).Encode(s.api.OpenAPI())
	})
}

// reply is an operation's answer.
type reply[T any] struct {
	Status int
	Body   T
}

// numbered is the input of an operation on one thing.
type numbered struct {
	Number int64 `path:"number"`
}

// operation adds a route to the API. The summary's first sentence names it.
func operation[In, Out any](s *Server, pattern string, who audience, summary string, serve func(context.Context, *In) (Out, error)) {
	method, path, _ := strings.Cut(pattern, " ")
	s.access[method+" "+apiPrefix+path] = who
	title, description, _ := strings.Cut(summary, ". ")
	huma.Register(s.api, huma.Operation{
		OperationID: strings.ReplaceAll(strings.ToLower(title), " ", "-"), Method: method, Path: apiPrefix + path, Tags: []string{strings.Split(path, "/")[1]},
		Summary: title, Description: strings.TrimSpace(fmt.Sprintf("%s Roles: %s.", description, strings.ReplaceAll(strings.Trim(fmt.Sprint(who), "[]"), " ", ", "))),
		DefaultStatus: http.StatusOK, MaxBodyBytes: maxAPIBody, BodyReadTimeout: -1,
	}, func(ctx context.Context, in *In) (*reply[Out], error) {
		out, err := serve(ctx, in)
		if err != nil {
			status, message := s.explain(ctx, err)
			change, _ := errors.AsType[project.InvalidChange](err)
			return nil, &problem{Status: status, Title: http.StatusText(status), Detail: message, Change: change.ID}
		}
		if save, ok := any(out).(interface{ Conflicted() bool }); ok && save.Conflicted() {
			return &reply[Out]{http.StatusConflict, out}, nil
		}
		return &reply[Out]{http.StatusOK, out}, nil
	})
}

// apiPage shows the OpenAPI description without any script.
func (s *Server) apiPage(r *request) error {
	type described struct {
		*huma.Operation
		Takes, Gives string
	}
	spec := s.api.OpenAPI()
	bodyOf := func(content map[string]*huma.MediaType) string {
		if body := content["application/json"]; body != nil {
			return typeOf(body.Schema)
		}
		return ""
	}
	var operations []described
	for _, path := range slices.Sorted(maps.Keys(spec.Paths)) {
		for _, op := range []*huma.Operation{spec.Paths[path].Get, spec.Paths[path].Post, spec.Paths[path].Patch} {
			if op == nil {
				continue
			}
			entry := described{Operation: op, Gives: bodyOf(op.Responses["200"].Content)}
			if op.RequestBody != nil {
				entry.Takes = bodyOf(op.RequestBody.Content)
			}
			operations = append(operations, entry)
		}
	}
	return r.render("api", "API", view{"Operations": operations, "Schemas": spec.Components.Schemas.Map(), "Info": spec.Info, "Base": s.address(apiPrefix)})
}

func typeOf(schema *huma.Schema) string {
	switch {
	case schema.Ref != "":
		return schema.Ref[strings.LastIndex(schema.Ref, "/")+1:]
	case schema.Items != nil:
		return "list of " + typeOf(schema.Items)
	case len(schema.Enum) > 0:
		return fmt.Sprint("one of ", schema.Enum)
	}
	return schema.Type
}
