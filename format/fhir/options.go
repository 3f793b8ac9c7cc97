package fhir

import (
	_ "embed"
	"strings"
)

// standardValueSets has a line for each concept of the value sets that need no
// terminology server: the set's URL, the system, the code and the display.
//
//go:embed valuesets.tsv
var standardValueSets string

// answerOptions lists what an item's answer can be, each as an object with a value[x].
func (r *formReader) answerOptions(element object) (answers []object) {
	for _, option := range children(element, "answerOption") {
		if name := typed(option, "value"); name != "" {
			answers = append(answers, object{name: option[name]})
		}
	}
	url, _, _ := strings.Cut(str(element, "answerValueSet"), "|")
	if url == "" {
		return answers
	}
	offer := func(system, code, display string) {
		coding := object{"code": code}
		set(coding, "system", system)
		set(coding, "display", display)
		if code != "" {
			answers = append(answers, object{"valueCoding": coding})
		}
	}
	for _, valueSet := range children(r.questionnaire, "contained") {
		if url != "#"+str(valueSet, "id") && url != str(valueSet, "url") {
			continue
		}
		for concepts := children(child(valueSet, "expansion"), "contains"); len(concepts) > 0; concepts = concepts[1:] {
			if concepts = append(concepts, children(concepts[0], "contains")...); concepts[0]["abstract"] != true {
				offer(str(concepts[0], "system"), str(concepts[0], "code"), str(concepts[0], "display"))
			}
		}
		if len(answers) > 0 {
			return answers
		}
		for _, include := range children(child(valueSet, "compose"), "include") {
			for _, concept := range children(include, "concept") {
				offer(str(include, "system"), str(concept, "code"), str(concept, "display"))
			}
		}
		return answers
	}
	for line := range strings.Lines(standardValueSets) {
		if cells := strings.Split(strings.TrimSpace(line), "\t"); cells[0] == url {
			offer(cells[1], cells[2], cells[3])
		}
	}
	return answers
}
