package formgen

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"casebook"
)

//go:embed profiles/*.yaml
var profileFiles embed.FS

// Profile says which labels, attributes and relations of a corpus play which
// role. Names and values are compared without regard to case.
type Profile struct {
	Name string `json:"name"`
	// Roles lists the labels of each role, such as "condition" or "result".
	Roles map[string][]string `json:"roles"`
	// Relations lists the labels that link a "result", a "dose" or a "detail" to what it describes, in either direction.
	Relations map[string][]string `json:"relations"`
	// Attributes maps an attribute and its value to values of Casebook's own qualifiers.
	Attributes map[string]map[string][]string `json:"attributes"`
	// Unmarked is what a span without those attributes means, in a corpus that uses them.
	Unmarked []string `json:"unmarked"`
}

// role is a set of the parts that a label plays.
type role uint32

const (
	roleCondition role = 1 << iota
	roleDisease        // a condition that is likelier to be the diagnosis
	rolePast           // a stretch of past history
	roleFamily         // a stretch about someone else
	roleBodyPart
	roleDetail
	roleTest
	roleResult
	roleUnit
	roleDrug
	roleDose
	roleDuration
	roleProcedure
	roleNegation
	roleQualifier // carries the attributes of the conditions that it overlaps
	roleIgnored   // only helps to recognise the corpus
)

var roleNames = map[string]role{
	"condition": roleCondition, "disease": roleDisease | roleCondition, "past": rolePast, "family": roleFamily,
	"body_part": roleBodyPart, "detail": roleDetail, "test": roleTest, "result": roleResult, "unit": roleUnit,
	"drug": roleDrug, "dose": roleDose, "duration": roleDuration, "procedure": roleProcedure,
	"negation": roleNegation, "qualifier": roleQualifier, "ignored": roleIgnored,
}

var relationNames = map[string]role{"result": roleResult, "dose": roleDose, "detail": roleDetail}

// ProfileNames lists the built-in profiles.
func ProfileNames() []string {
	names, _ := fs.Glob(profileFiles, "profiles/*.yaml")
	for i, name := range names {
		names[i] = strings.TrimSuffix(path.Base(name), ".yaml")
	}
	return names
}

// LoadProfile returns a built-in profile by its name, or reads a YAML or JSON file.
func LoadProfile(name string) (*Profile, error) {
	data, err := profileFiles.ReadFile("profiles/" + strings.ToLower(name) + ".yaml")
	if err != nil {
		data, err = os.ReadFile(name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("no profile %q: name a file, or one of %s", name, strings.Join(ProfileNames(), ", "))
	}
	p := &Profile{Name: name}
	if err == nil {
		err = decodeYAML(data, p)
	}
	if err == nil {
		_, err = p.compile()
	}
	if err != nil {
		return nil, fmt.Errorf("profile %s: %w", name, err)
	}
	return p, nil
}

// decodeYAML reads YAML or JSON, and refuses keys that it does not know, which are usually misspelt.
func decodeYAML(data []byte, into any) error {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	err := decoder.Decode(into)
	if wrong, ok := errors.AsType[*yaml.TypeError](err); ok {
		message, _, _ := strings.Cut(wrong.Errors[0], " in type ")
		return errors.New(strings.Replace(message, "not found", "is unknown", 1))
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// roles is a profile made ready for look-ups.
type roles struct {
	name       string
	labels     map[string]role
	relations  map[string]role
	attributes map[[2]string]qualifiers
	unmarked   qualifiers
}

func (p *Profile) compile() (r *roles, err error) {
	r = &roles{name: p.Name, attributes: map[[2]string]qualifiers{}}
	if r.labels, err = invert(p.Roles, roleNames, "role"); err != nil {
		return nil, err
	}
	if r.relations, err = invert(p.Relations, relationNames, "kind of relation"); err != nil {
		return nil, err
	}
	if len(r.labels) == 0 {
		return nil, errors.New("it gives no label a role; list some under roles, such as condition: [Disease]")
	}
	for value, meaning := range qualifierValues {
		r.attributes[[2]string{meaning.attribute, value}] = meaning.qualifiers
	}
	for name, values := range p.Attributes {
		for value, meanings := range values {
			if r.attributes[[2]string{strings.ToLower(name), strings.ToLower(value)}], err = parseQualifiers(meanings); err != nil {
				return nil, fmt.Errorf("attribute %s: %w", name, err)
			}
		}
	}
	r.unmarked, err = parseQualifiers(p.Unmarked)
	return r, err
}

func invert(lists map[string][]string, known map[string]role, what string) (map[string]role, error) {
	byLabel := map[string]role{}
	for name, labels := range lists {
		role, ok := known[strings.NewReplacer(" ", "_", "-", "_").Replace(name)]
		if !ok {
			return nil, fmt.Errorf("unknown %s %q (have %s)", what, name, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
		for _, label := range labels {
			byLabel[label] |= role // as written, which spares most look-ups the change of case
			byLabel[strings.ToLower(label)] |= role
		}
	}
	return byLabel, nil
}

func lookUp(byLabel map[string]role, label string) role {
	if role, ok := byLabel[label]; ok {
		return role
	}
	return byLabel[strings.ToLower(label)]
}

// stated returns what a span's attributes say.
func (r *roles) stated(attrs casebook.Attrs) (q qualifiers) {
	for name, value := range attrs {
		q = q.strongest(r.attributes[[2]string{strings.ToLower(name), strings.ToLower(value)}])
	}
	return q
}

// chooseProfile returns the built-in profile that gives a role to most of the documents' spans.
func chooseProfile(docs []*casebook.Document) (*Profile, error) {
	counts := map[string]int{}
	for _, doc := range docs {
		for _, span := range doc.Entities() {
			counts[span.Label]++
		}
	}
	if len(counts) == 0 {
		return nil, errors.New("the notes have no annotations: annotate them first, or run casebook preannotate on them")
	}
	var best *Profile
	bestScore := 0
	for _, name := range ProfileNames() {
		profile, err := LoadProfile(name)
		if err != nil {
			return nil, err
		}
		r, _ := profile.compile()
		score, found := 0, role(0)
		for label, count := range counts {
			if role := lookUp(r.labels, label); role != 0 {
				score, found = score+count, found|role
			}
		}
		if score > bestScore && found&roleCondition != 0 {
			best, bestScore = profile, score
		}
	}
	if best == nil {
		return nil, fmt.Errorf("no built-in profile (%s) knows which of the labels %s mark a condition: write a profile and name it with --profile",
			strings.Join(ProfileNames(), ", "), listSome(slices.Sorted(maps.Keys(counts))))
	}
	return best, nil
}

// listSome joins the first few names.
func listSome(names []string) string {
	const most = 12
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
