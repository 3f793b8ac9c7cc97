package web

import (
	"bytes"
	"fmt"
	"html/template"
	"io/fs"
	"math"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"casebook"
	"casebook/internal/jobs"
	"casebook/internal/project"
)

// view is what a page's template is given.
type view map[string]any

// link is an entry of the menu. One without a path heads those after it.
type link struct{ Title, Path string }

var menu = []link{
	{"Overview", "/"}, {"My notes", "/queue"},
	{"Prepare", ""}, {"Notes", "/notes"}, {"Sample", "/sample"}, {"De-identify", "/privacy"}, {"Schema and manual", "/schema"}, {"Pre-annotate", "/suggestions"},
	{"Annotate", ""}, {"Assign", "/assign"}, {"Agreement", "/agreement"}, {"Adjudicate", "/adjudicate"}, {"Train", "/models"}, {"Build forms", "/build"},
	{"Review", ""}, {"Forms", "/forms"}, {"Blind checks", "/checks"},
	{"Study", ""}, {"Manual", "/manual"}, {"Export", "/export"}, {"People", "/people"}, {"Jobs", "/jobs"}, {"History", "/history"},
}

// menuFor offers just the pages that a role may open.
func (s *Server) menuFor(role project.Role) (links []link) {
	var heading []link
	for _, entry := range menu {
		switch {
		case entry.Path == "":
			heading = []link{entry}
		case entry.Path == "/" && role == project.Lead, slices.Contains(s.access["GET "+entry.Path], role):
			links, heading = append(append(links, heading...), entry), nil
		}
	}
	return links
}

var functions = template.FuncMap{
	"n":       thousands,
	"count":   count,
	"percent": func(share float64) string { return defined(share, "%.0f%%", 100*share) },
	"figure":  func(value any) string { return strings.Replace(fmt.Sprintf("%.2f", value), "NaN", "–", 1) },
	"when": func(t time.Time) string {
		if t.IsZero() {
			return "–"
		}
		return t.UTC().Format("2006-01-02 15:04 UTC")
	},
	"static":   func(name string) string { return "/static/" + staticVersion() + "/" + name },
	"fields":   strings.Fields,
	"upper":    strings.ToUpper,
	"join":     strings.Join,
	"sentence": sentence,
	"values":   shownValues,
	"whole":    jobs.IsWhole,
	"typeOf":   typeOf,
	"colour":   func(index int) int { return index % 15 },
	"within": func(current, section string) bool {
		return current == section || section != "/" && strings.HasPrefix(current, section+"/")
	},
}

func defined(value float64, format string, args ...any) string {
	if math.IsNaN(value) {
		return "–"
	}
	return fmt.Sprintf(format, args...)
}

func thousands(number any) string {
	digits := fmt.Sprint(number)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func count(number any, thing string) string {
	if written := thousands(number); written != "1" {
		return written + " " + thing + "s"
	}
	return "1 " + thing
}

// shownValues writes values with the labels of options in place of their codes.
func shownValues(item casebook.Item, values []string) string {
	shown := slices.Clone(values)
	for i, value := range values {
		if j := slices.IndexFunc(item.Options, func(o casebook.Option) bool { return o.Code == value }); j >= 0 {
			shown[i] = item.Options[j].Label
		}
	}
	return strings.Join(shown, "; ")
}

// parseTemplates joins each page with the layout and the shared parts.
func parseTemplates() (map[string]*template.Template, error) {
	templates := map[string]*template.Template{}
	files, err := fs.Glob(assets, "templates/*.html")
	for i := 0; err == nil && i < len(files); i++ {
		name := strings.TrimSuffix(path.Base(files[i]), ".html")
		templates[name], err = template.New("layout.tmpl").Funcs(functions).Option("missingkey=error").ParseFS(assets, "templates/*.tmpl", files[i])
	}
	return templates, err
}

func (r *request) render(name, title string, data view) error {
	return r.renderStatus(http.StatusOK, name, title, data)
}

func (r *request) renderStatus(status int, name, title string, data view) error {
	s := r.server
	if data["Identity"] = ""; r.user.Name != "" {
		settings, err := s.store.Settings(r.Context())
		if err != nil && status == http.StatusOK {
			return err
		}
		data["Settings"], data["Identity"] = settings, s.identity(r.user)
	}
	data["Title"], data["User"], data["Path"], data["Menu"] = title, r.user, r.URL.Path, s.menuFor(r.user.Role)
	data["Leads"], data["Decides"] = r.user.Role == project.Lead, slices.Contains(reviewing, r.user.Role)
	var page bytes.Buffer
	if err := s.templates[name].Execute(&page, data); err != nil {
		return err
	}
	r.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	r.w.WriteHeader(status)
	_, _ = page.WriteTo(r.w) // the browser has gone
	return nil
}

// gathered collects what a page needs, and remembers the first error.
type gathered struct {
	view view
	err  error
}

func gather() *gathered { return &gathered{view: view{}} }

// put returns a function that takes a call's results, as in g.put("Users")(store.Users(ctx)).
func (g *gathered) put(name string) func(any, error) {
	return func(value any, err error) {
		if g.view[name] = value; g.err == nil {
			g.err = err
		}
	}
}

func (g *gathered) render(r *request, name, title string) error {
	if g.err != nil {
		return g.err
	}
	return r.render(name, title, g.view)
}
