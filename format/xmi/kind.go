package xmi

import (
	_ "embed"
	"path"
	"strings"
	"sync"
)

//go:embed types.tsv
var typesTable string

// The treatments of types.tsv; a type that it does not list gives spans.
const (
	skipped = "skip"
	meta    = "meta"
	tagged  = "tagged"
)

const (
	casPackage    = "uima.cas"
	customPackage = "webanno.custom" // where INCEpTION puts a project's own layers
	ownPackage    = "casebook"
	noPackage     = "uima.noNamespace"
)

// kind is a UIMA type.
type kind struct {
	pkg, name string
	treatment string
	tags      []string // the features that may hold a tagged type's label
}

var typeRules = sync.OnceValue(func() (rules [][]string) {
	for line := range strings.Lines(typesTable) {
		if line[0] != '#' {
			rules = append(rules, strings.Fields(line))
		}
	}
	return rules[1:]
})

func newKind(pkg, name string) *kind {
	k := &kind{pkg: pkg, name: name}
	full := pkg + "." + name
	for _, rule := range typeRules() {
		if matches, _ := path.Match(rule[0], full); matches {
			k.treatment, k.tags = rule[1], rule[2:]
			break
		}
	}
	return k
}

func (k *kind) is(pkg, name string) bool { return k.name == name && k.pkg == pkg }

func (k *kind) fullName() string {
	if k.pkg == noPackage {
		return k.name
	}
	return k.pkg + "." + k.name
}

func packageOf(namespace string) string {
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(namespace, "http:///"), ".ecore"), "/", ".")
}

func namespaceOf(pkg string) string { return "http:///" + strings.ReplaceAll(pkg, ".", "/") + ".ecore" }
