package odm

import (
	"cmp"
	"slices"
	"strings"

	"casebook"
	"casebook/format/redcap"
)

// readProject reads REDCap's project XML, whose extensions hold the data
// dictionary. Unlike a dictionary, it also gives the events and what repeats.
func readProject(s *study) (*casebook.Form, error) {
	var builder redcap.Builder
	seen := map[string]bool{}
	err := s.eachItem(func(p place, _, _ *node) error {
		name, instrument := cmp.Or(p.item.attr("redcap:Variable"), p.item.attr("OID")), p.form.attr("redcap:FormName")
		if seen[name] || name == instrument+"_complete" || name == instrument+"_timestamp" || strings.HasPrefix(name, "redcap_") {
			return nil
		}
		seen[name] = true
		return builder.Add(s.projectField(name, instrument, p.item), nil)
	})
	if err != nil {
		return nil, err
	}
	form := builder.Form(strings.TrimPrefix(s.root.attr("OID"), "Project."))
	form.Title = s.root.first("GlobalVariables").first("StudyName").content()
	repeating := map[[2]string]bool{} // by event and instrument, either of which may be ""
	s.root.walk(func(n *node) {
		if n.name == "redcap:RepeatingInstrument" || n.name == "redcap:RepeatingEvent" {
			instrument := n.attr("redcap:RepeatInstrument")
			repeating[[2]string{n.attr("redcap:UniqueEventName"), instrument}], repeating[[2]string{"", instrument}] = true, true
		}
	})
	for i := range form.Items {
		form.Items[i].Repeats = repeating[[2]string{"", form.Items[i].Group}]
	}
	for _, def := range s.events {
		event := casebook.Event{ID: cmp.Or(def.attr("redcap:UniqueEventName"), def.attr("OID")), Label: def.attr("Name")}
		event.Repeats = repeating[[2]string{event.ID, ""}]
		for _, ref := range refs(def, "FormRef") {
			instrument := ref.attr("redcap:FormName")
			if event.Groups = append(event.Groups, instrument); repeating[[2]string{"", instrument}] && !repeating[[2]string{event.ID, instrument}] {
				event.Once = append(event.Once, instrument)
			}
		}
		form.Events = append(form.Events, event)
	}
	return form, nil
}

func (s *study) projectField(name, instrument string, def *node) redcap.Field {
	f := redcap.Field{redcap.Name: name, redcap.Instrument: instrument, redcap.Label: s.words(def.first("Question"))}
	for column, attr := range map[int]string{
		redcap.Type: "FieldType", redcap.Section: "SectionHeader", redcap.Note: "FieldNote", redcap.Validation: "TextValidationType",
		redcap.Identifier: "Identifier", redcap.Branching: "BranchingLogic", redcap.Required: "RequiredField", redcap.Alignment: "CustomAlignment",
		redcap.QuestionNumber: "QuestionNumber", redcap.MatrixGroup: "MatrixGroupName", redcap.MatrixRanking: "MatrixRanking", redcap.Annotation: "FieldAnnotation",
	} {
		f[column] = def.attr("redcap:" + attr)
	}
	// The XML has older names than the dictionary.
	current := map[string]string{"select": "dropdown", "textarea": "notes", "int": "integer", "float": "number"}
	f[redcap.Type], f[redcap.Validation] = cmp.Or(current[f[redcap.Type]], f[redcap.Type], "text"), cmp.Or(current[f[redcap.Validation]], f[redcap.Validation])
	f[redcap.Choices] = cmp.Or(def.attr("redcap:Calculation"), def.attr("redcap:SliderLabels"), s.codeList(def).attr("redcap:CheckboxChoices"))
	if slices.Contains([]string{"radio", "dropdown"}, f[redcap.Type]) {
		var choices []string
		for _, option := range s.options(def) {
			choices = append(choices, option.Code+", "+option.Label)
		}
		f[redcap.Choices] = strings.Join(choices, " | ")
	}
	for _, check := range def.all("RangeCheck") {
		if column := map[string]int{"GE": redcap.Min, "LE": redcap.Max}[check.attr("Comparator")]; column != 0 {
			f[column] = check.first("CheckValue").content()
		}
	}
	return f
}
