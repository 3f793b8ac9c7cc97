// Package labelstudio reads Label Studio's JSON and JSON-MIN exports of text tasks.
package labelstudio

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"casebook"
	"casebook/format/field"
)

type object = map[string]any

func objects(value any) (list []object) {
	values, _ := value.([]any)
	for _, value := range values {
		if o, ok := value.(object); ok {
			list = append(list, o)
		}
	}
	return list
}

// Options say what a task does not.
type Options struct {
	// ID is given to a task that has none.
	ID string
	// IDKey and TextKey name keys of the task's data, in place of the task's id and the text that is found.
	IDKey, TextKey string
}

// Document converts a task. Each annotation's regions become spans by its
// annotator, and predictions become suggestions. unplaced counts the regions
// whose place the text does not confirm; they are kept in Ext.
func Document(task map[string]any, options Options) (doc *casebook.Document, unplaced int, err error) {
	data, isFull := task["data"].(object)
	if _, minimal := task["annotation_id"]; minimal && !isFull {
		task, data = expand(task)
	}
	doc = &casebook.Document{ID: cmp.Or(field.Scalar(data[options.IDKey]), field.Scalar(task["id"]), options.ID)}
	annotations := slices.Concat(objects(task["annotations"]), objects(task["completions"]))
	key := cmp.Or(options.TextKey, textKey(data, slices.Concat(annotations, objects(task["predictions"]))))
	content, ok := data[key].(string)
	if !ok {
		return doc, 0, errors.New("the task's data has no text; export the tasks with their text, or name its key with --text-column")
	}
	doc.Text, data = content, maps.Clone(data)
	delete(data, key)
	doc.Meta, doc.Ext = field.SplitMeta(data)
	r := newRegions(doc)
	// Of one person's annotations of a task, each later one stands beside the first under a name of its own.
	names := field.Names{}
	for _, annotation := range annotations {
		if annotation["was_cancelled"] != true && annotation["skipped"] != true {
			by := names.Take(annotator(annotation))
			doc.Annotators = append(doc.Annotators, by)
			r.add(objects(annotation["result"]), casebook.Provenance{By: by})
		}
	}
	for _, prediction := range objects(task["predictions"]) {
		// Suggestions that a person has already worked from would count twice.
		if len(doc.Annotators) == 0 {
			r.add(objects(prediction["result"]), casebook.Provenance{By: cmp.Or(field.Scalar(prediction["model_version"]), "prediction"), Status: casebook.Suggested})
		} else {
			doc.Ext["predictions"] = task["predictions"]
		}
	}
	return doc, r.unplaced, nil
}

func annotator(annotation object) string {
	user, _ := annotation["completed_by"].(object)
	return cmp.Or(field.Scalar(annotation["completed_by"]), field.Scalar(user["email"]), field.Scalar(user["id"]), "annotator")
}

// textKey finds the text, whose key only the labelling configuration names:
// the value that has most of the regions' quotes, then the one that they point to, then the longest with words.
func textKey(data object, annotations []object) string {
	best, bestRank := "", []int{0, 0, 0}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		content, isText := data[key].(string)
		rank := []int{0, 0, 0}
		if key == "text" {
			rank[1] = 1
		}
		if strings.ContainsAny(content, " \n") {
			rank[2] = len(content)
		}
		for _, annotation := range annotations {
			for _, result := range objects(annotation["result"]) {
				value, _ := result["value"].(object)
				if quote, _ := value["text"].(string); quote != "" && strings.Contains(content, quote) {
					rank[0]++
				}
				if result["to_name"] == key {
					rank[1] = 2
				}
			}
		}
		if isText && slices.Compare(rank, bestRank) > 0 {
			best, bestRank = key, rank
		}
	}
	return best
}

// expand gives a row of JSON-MIN, which is one annotation, the shape of a task.
func expand(row object) (task, data object) {
	var results []any
	data = object{}
	for _, key := range slices.Sorted(maps.Keys(row)) {
		regions := objects(row[key])
		for i, region := range regions {
			results = append(results, object{"id": key + strconv.Itoa(i+1), "from_name": key, "value": region})
		}
		if len(regions) == 0 && key != "id" && key != "annotator" && key != "annotation_id" {
			data[key] = row[key]
		}
	}
	return object{"id": row["id"], "annotations": []any{object{"completed_by": row["annotator"], "result": results}}}, data
}

// Merge adds to doc another annotator's row of JSON-MIN, if that is of the same task.
func Merge(doc, row *casebook.Document) bool {
	if doc.ID != row.ID || doc.Text != row.Text || len(row.Annotators) != 1 || len(row.Relations) > 0 || slices.Contains(doc.Annotators, row.Annotators[0]) {
		return false
	}
	for _, span := range row.Spans {
		span.ID += "-" + span.By
		doc.Spans = append(doc.Spans, span)
	}
	doc.Annotators = append(doc.Annotators, row.Annotators[0])
	return true
}
