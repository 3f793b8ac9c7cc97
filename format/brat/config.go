package brat

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"casebook"
	"casebook/format/source"
)

// Config is what annotation.conf declares. Each list is in the file's order.
type Config struct {
	Entities, Relations, Events, Attributes []Type
}

// Type is one declaration of annotation.conf.
type Type struct {
	Name   string
	Parent string // the type above it in the hierarchy
	// Unselectable types only structure the hierarchy.
	Unselectable bool
	// Args are its roles, with macros expanded. An attribute has "Arg" and, unless it is a flag, "Value".
	Args []Arg
}

// Arg is a role, with any mark of how often it occurs, and what may fill it.
type Arg struct {
	Role    string
	Choices []string
}

var sections = []string{"entities", "relations", "events", "attributes"}

func (c *Config) section(name string) *[]Type {
	return map[string]*[]Type{
		"entities": &c.Entities, "spans": &c.Entities, "relations": &c.Relations, "events": &c.Events, "attributes": &c.Attributes,
	}[name]
}

// ParseConfig reads an annotation.conf. Its error is a [source.LineError].
func ParseConfig(conf string) (*Config, error) {
	c := &Config{}
	var (
		section *[]Type
		macros  []string
		above   []string
	)
	for i, raw := range strings.Split(strings.TrimPrefix(conf, "\uFEFF"), "\n") {
		entry := strings.TrimSpace(raw)
		macro, expansion, isMacro := strings.Cut(entry, ">=")
		switch {
		case entry == "" || entry[0] == '#' || strings.Trim(entry, "-") == "":
		case entry[0] == '[':
			if section = c.section(strings.Trim(entry, "[]")); section == nil {
				return nil, &source.LineError{Line: i + 1, Err: fmt.Errorf("unknown section %s (have %s)", entry, strings.Join(sections, ", "))}
			}
		case isMacro && entry[0] == '<':
			macros = append(macros, macro+">", strings.NewReplacer(macros...).Replace(strings.TrimSpace(expansion)))
		case section == nil:
			return nil, &source.LineError{Line: i + 1, Err: fmt.Errorf("a type comes before the first section, such as [%s]", sections[0])}
		default:
			t := parseType(strings.NewReplacer(macros...).Replace(entry))
			above = above[:min(len(above), len(raw)-len(strings.TrimLeft(raw, "\t")))]
			if len(above) > 0 {
				t.Parent = above[len(above)-1]
			}
			above = append(above, t.Name)
			*section = append(*section, t)
		}
	}
	return c, nil
}

func parseType(entry string) Type {
	name := strings.Fields(entry)[0]
	t := Type{Name: strings.TrimPrefix(name, "!"), Unselectable: name[0] == '!'}
	for arg := range strings.SplitSeq(entry[len(name):], ",") {
		if role, choices, ok := strings.Cut(strings.TrimSpace(arg), ":"); ok {
			t.Args = append(t.Args, Arg{role, strings.Split(choices, "|")})
		}
	}
	return t
}

// String returns the configuration as an annotation.conf.
func (c *Config) String() string {
	var out strings.Builder
	for _, name := range sections {
		fmt.Fprintf(&out, "[%s]\n", name)
		depths := map[string]int{}
		for _, t := range *c.section(name) {
			depths[t.Name] = depths[t.Parent] + 1
			out.WriteString(strings.Repeat("\t", depths[t.Name]-1))
			if t.Unselectable {
				out.WriteByte('!')
			}
			out.WriteString(t.Name)
			separator := "\t"
			for _, arg := range t.Args {
				out.WriteString(separator + arg.Role + ":" + strings.Join(arg.Choices, "|"))
				separator = ", "
			}
			out.WriteByte('\n')
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// usage gathers the types that written files use: by section, name and role, the choices seen.
type usage map[string]map[string]map[string]map[string]bool

func (u usage) add(section, name, role string, choices ...string) {
	roles := entry(entry(u, section), name)
	for _, choice := range choices {
		entry(roles, role)[choice] = true
	}
}

func entry[M ~map[string]map[string]V, V any](m M, key string) map[string]V {
	if m[key] == nil {
		m[key] = map[string]V{}
	}
	return m[key]
}

// note records the types of one document.
func (u usage) note(doc *casebook.Document) {
	labels := map[string]string{}
	for _, s := range doc.Entities() {
		label, section := Name(s.Label), "entities"
		if s.Ext[extEvent] != nil {
			section = "events"
		}
		labels[s.ID] = label
		u.add(section, label, "")
		u.noteAttrs(label, s.Attrs)
	}
	for _, r := range doc.Relations {
		label, from, to := Name(r.Label), labels[r.From], labels[r.To]
		switch {
		case from == "" || to == "" || r.Status == casebook.Rejected:
		case r.Ext[extRole] != nil:
			u.add("events", from, strings.TrimRight(label, "0123456789")+"*", to)
		case r.Ext[extEquiv] != nil:
			u.add("relations", label, "Arg1", from, to)
			u.add("relations", label, "Arg2", from, to)
			u.add("relations", label, "<REL-TYPE>", "symmetric-transitive")
		default:
			u.add("relations", label, "Arg1", from)
			u.add("relations", label, "Arg2", to)
			u.noteAttrs("<RELATION>", r.Attrs)
		}
	}
}

func (u usage) noteAttrs(owner string, attrs casebook.Attrs) {
	for name, value := range attrs {
		if value != "" {
			u.add("attributes", Name(name), "Arg", owner)
			u.add("attributes", Name(name), "Value", Name(value))
		}
	}
}

// declare adds the used types that the configuration lacks, and reports whether there were any.
func (c *Config) declare(u usage) (added bool) {
	for _, name := range sections {
		section := c.section(name)
		for _, typeName := range slices.Sorted(maps.Keys(u[name])) {
			if slices.ContainsFunc(*section, func(t Type) bool { return t.Name == typeName }) {
				continue
			}
			t, roles := Type{Name: typeName}, u[name][typeName]
			for _, role := range slices.SortedFunc(maps.Keys(roles), compareRoles) {
				choices := slices.Sorted(maps.Keys(roles[role]))
				if role != "Value" || !slices.Equal(choices, []string{flagValue}) {
					t.Args = append(t.Args, Arg{role, choices})
				}
			}
			*section, added = append(*section, t), true
		}
	}
	return added
}

// compareRoles puts brat's special <ROLES> last.
func compareRoles(a, b string) int {
	return strings.Compare(strings.ReplaceAll(a, "<", "~"), strings.ReplaceAll(b, "<", "~"))
}

// allowOverlap is the relation that stops brat from warning of nested spans.
var allowOverlap = Type{Name: "<OVERLAP>", Args: []Arg{
	{"Arg1", []string{"<ANY>"}}, {"Arg2", []string{"<ANY>"}}, {"<OVL-TYPE>", []string{"<ANY>"}},
}}

// spanColors are light enough for black text.
var spanColors = []string{
	"#8dd3c7", "#ffffb3", "#bebada", "#fb9a8e", "#9cc5e3", "#fdb462", "#b3de69", "#fccde5",
	"#d9d9d9", "#d3a4d4", "#ccebc5", "#ffed6f", "#e5c494", "#a6f0f5", "#f2b5a0", "#c5cf8f",
}

// Visual returns a visual.conf that gives each span type a colour.
func (c *Config) Visual() string {
	var out strings.Builder
	out.WriteString("[labels]\n\n[drawing]\nSPAN_DEFAULT\tfgColor:black, bgColor:lightgreen, borderColor:darken\n")
	out.WriteString("ARC_DEFAULT\tcolor:black, arrowHead:triangle-5\n")
	for i, t := range slices.Concat(c.Entities, c.Events) {
		fmt.Fprintf(&out, "%s\tbgColor:%s\n", t.Name, spanColors[i%len(spanColors)])
	}
	return out.String()
}
