//go:build unix

package main

import (
	"slices"
	"strings"
)

// The ways in which users call a feature.
const (
	viaCLI     = "CLI"
	viaLibrary = "library"
	viaHTTP    = "HTTP"
)

// job is a row of the table.
type job struct {
	feature, way string
	// command is a command line or, for the other ways, a function's name and its files. In it, {name} is an
	// input at the size being measured, {name:1} is one at the usual size, and @ is the job's output.
	command string
	// makes names the output, if other jobs read it.
	makes string
	// after names an output that must be made first.
	after string
	// single is set if the job is also timed on one note.
	single bool
}

type table struct {
	title string
	jobs  []job
}

// everyWay is a feature that streams notes, by each of the given ways.
func everyWay(feature, command, files string, ways ...string) (jobs []job) {
	for _, way := range ways {
		j := job{feature: feature, way: way, command: strings.ReplaceAll(feature, " ", "-") + " " + files, single: true}
		if way == viaCLI {
			j.command = command
		}
		jobs = append(jobs, j)
	}
	return jobs
}

func cli(feature, command string) job { return job{feature: feature, way: viaCLI, command: command} }

func (j job) making(name string) job {
	j.makes = name
	return j
}

func library(feature, files string) job {
	return job{feature: feature, way: viaLibrary, command: strings.ReplaceAll(feature, " ", "-") + " " + files}
}

var tables = []table{
	{"Streams", slices.Concat(
		everyWay("fill", "fill {form} {notes} -o @.jsonl", "{notes} {form}", viaCLI, viaLibrary, viaHTTP),
		everyWay("preannotate", "preannotate {notes} -o @.jsonl", "{notes}", viaCLI, viaLibrary, viaHTTP),
		everyWay("deid", "deid {notes} -o @.jsonl", "{notes}", viaCLI, viaLibrary),
		everyWay("qualify", "qualify {annotated} -o @.jsonl", "{annotated}", viaCLI, viaLibrary),
		everyWay("ner tag", "ner tag {model:1} {notes} -o @.jsonl", "{notes} {model:1}", viaCLI, viaLibrary),
		everyWay("stats", "stats {notes}", "{notes}", viaCLI, viaLibrary),
		everyWay("project import", "project import {notes} --project @", "{notes}", viaCLI, viaHTTP),
		[]job{
			cli("sample", "sample {notes} --words 5000 -o @.jsonl"),
			library("sample", "{notes}"),
			cli("fill --by patient", "fill {form} {notes} --by patient -o @.jsonl"),
			cli("deid --surrogates", "deid {identifiers} --surrogates -o @.jsonl"),
		})},
	{"Formats", []job{
		cli("convert", "convert {notes} -o @.jsonl"),
		library("convert", "{notes}"),
		cli("convert to CSV", "convert {notes} -o @.csv").making("csv"),
		cli("convert from CSV", "convert {csv} -o @.jsonl"),
		cli("convert to brat", "convert {annotated} --to brat -o @").making("brat"),
		cli("convert from brat", "convert {brat} -o @.jsonl"),
		cli("convert to XMI", "convert {annotated} --to xmi -o @").making("xmi"),
		cli("convert from XMI", "convert {xmi} -o @.jsonl"),
		cli("convert to CoNLL", "convert {annotated} -o @.conll").making("conll"),
		cli("convert from CoNLL", "convert {conll} -o @.jsonl"),
		cli("fill to CSV", "fill {form} {few} -o @.csv"),
		cli("fill to XLSX", "fill {form} {few} -o @.xlsx"),
		cli("fill to HTML", "fill {form} {few} -o @.html"),
		cli("fill to FHIR", "fill {form} {few} --to fhir -o @.ndjson"),
		cli("fill to ODM", "fill {form} {few} --by patient -o @.xml"),
		cli("fill to REDCap", "fill {form} {few} --by patient --to redcap -o @.csv"),
	}},
	{"Whole corpora", []job{
		cli("score", "score {form} {gold} {answers}"),
		library("score", "{gold} {answers} {form}"),
		cli("form build", "form build {annotated} -o @"),
		library("form build", "{annotated}"),
		cli("assign", "assign {annotated} --annotators ana,ben,cyril -o @"),
		cli("agree", "agree {crowd}"),
		library("agree", "{crowd}"),
		cli("consensus", "consensus {crowd} -o @.jsonl"),
		library("consensus", "{crowd}"),
		cli("ner train", "ner train {training} -o @.model").making("model"),
		library("ner train", "{training}"),
		cli("ner eval", "ner eval {training} {tagged}"),
		cli("ner densify", "ner densify {training} -o @.jsonl"),
		cli("ner synth", "ner synth {training} -o @.jsonl"),
	}},
	{"Other inputs", []job{
		cli("fill", "fill {form} {czech} -o @.jsonl"),
		cli("preannotate", "preannotate {czech} -o @.jsonl"),
		cli("deid", "deid {czech} -o @.jsonl"),
		cli("fill", "fill {form} {long} -o @.jsonl"),
		cli("preannotate", "preannotate {long} -o @.jsonl"),
		cli("deid", "deid {long} -o @.jsonl"),
		cli("ner tag", "ner tag {model:1} {long} -o @.jsonl"),
		cli("qualify", "qualify {marked} -o @.jsonl"),
		cli("convert to brat", "convert {marked} --to brat -o @"),
		cli("fill", "fill {form} {unbroken} -o @.jsonl"),
		cli("preannotate", "preannotate {unbroken} -o @.jsonl"),
		cli("deid", "deid {unbroken} -o @.jsonl"),
		cli("ner tag", "ner tag {model:1} {unbroken} -o @.jsonl"),
		{feature: "fill, 2,480 items", way: viaCLI, command: "fill {dictionary} {spanish} -o @.jsonl", single: true},
		{feature: "fill, 2,480 items", way: viaHTTP, command: "fill {spanish} {dictionary}", single: true},
		cli("fill one note, first use", "fill --vocab {vocabulary} {form} {notes:0} -o @.jsonl").making("cached"),
		{feature: "fill one note, later", way: viaCLI, command: "fill --vocab {vocabulary} {form} {notes:0} -o @.jsonl", after: "cached"},
	}},
}

// helpers only make inputs, and have no row.
var helpers = []job{
	cli("", "fill {form} {few} -o @.jsonl").making("gold"),
	cli("", "fill {form} {few} --engine baseline -o @.jsonl").making("answers"),
	cli("", "ner tag {model:1} {training} -o @.jsonl").making("tagged"),
}
