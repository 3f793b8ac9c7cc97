package vocab

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"casebook/internal/shareddata"
)

// writeFiles takes names and contents in turn, and returns the paths.
func writeFiles(t *testing.T, files ...string) []string {
	t.Helper()
	folder := t.TempDir()
	var paths []string
	for file := range slices.Chunk(files, 2) {
		paths = append(paths, filepath.Join(folder, file[0]))
		if err := os.WriteFile(paths[len(paths)-1], []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

func loadFiles(t *testing.T, paths ...string) *Vocabulary {
	t.Helper()
	var b Builder
	for _, path := range paths {
		if err := b.AddFile(path, ""); err != nil {
			t.Fatal(err)
		}
	}
	return b.Build()
}

// outline lists the concepts that have terms, each as "id kind <parent lang:term".
func outline(v *Vocabulary) string {
	terms := map[*Concept]string{}
	for _, lang := range []string{"en", "it", "cs", "de", AnyLanguage} {
		for term := range v.Terms(lang) {
			if terms[term.Concept()] += " " + lang + ":" + term.Text; term.Weak {
				terms[term.Concept()] += weakMark
			}
		}
	}
	var lines []string
	for concept, names := range terms {
		line := concept.ID + " " + concept.Kind.String()
		for _, parent := range concept.Parents {
			line += " <" + parent.ID
		}
		lines = append(lines, line+names)
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func wantOutline(t *testing.T, v *Vocabulary, want ...string) {
	t.Helper()
	if got := outline(v); got != strings.Join(want, "\n") {
		t.Errorf("got\n%s\nwant\n%s", got, strings.Join(want, "\n"))
	}
}

const (
	sampleOBO = `format-version: 1.2

[Term]
id: HP:0000001
name: All

[Term]
id: HP:1
name: Raised temperature ! a comment
is_a: HP:0000001 ! All

[Term]
id: HP:2
name: Fever
synonym: "So-called \"pyrexia\"" EXACT layperson []
synonym: "FUO" EXACT []
synonym: "Hot flush" RELATED []
is_a: HP:1 {source="x"} ! Raised temperature

[Term]
id: HP:0012823
name: Clinical modifier
is_a: HP:0000001

[Term]
id: HP:3
name: Severe
is_a: HP:0012823

[Term]
id: HP:4
name: Gone
is_obsolete: true

[Typedef]
id: part_of
name: part of
`
	sampleBabelon = "source_language\tsource_value\tsubject_id\tpredicate_id\ttranslation_language\ttranslation_value\ttranslation_status\n" +
		"en\tFever\tHP:2\trdfs:label\tit\tFebbre\tOFFICIAL\n" +
		"en\tA long definition\tHP:2\tIAO:0000115\tit\tUna definizione\tOFFICIAL\n" +
		"en\tRaised temperature\tHP:1\trdfs:label\tit\tRaised temperature\tNOT_TRANSLATED\n" +
		"en\tSevere\tHP:3\trdfs:label\tit\tGrave\tOFFICIAL\n"
	sampleSynonyms = "subject_id\ttranslation_value\tcomment\nID\tAL oboInOwl:hasExactSynonym@cs\t\nHP:2\tHorečka\tOFFICIAL\n"
	sampleMRCONSO  = `C1|ENG|S|L1|PF|S1|Y|A1||||X|SY|1|Pyrexia|0|N||
C1|ENG|P|L2|PF|S2|Y|A2||||X|PT|1|Fever|0|N||
C1|ENG|P|L2|PF|S2|N|A3||||Y|PT|1|Fever|0|N||
C1|ENG|S|L3|PF|S3|Y|A4||||X|SY|1|Ague|0|O||
C1|CZE|P|L4|PF|S4|Y|A5||||X|PT|1|horečka|3|N||
C1|GER|P|L5|PF|S5|Y|A6||||X|PT|1|"Fieber|3|N||
C2|ENG|P|L6|PF|S6|Y|A7||||X|PT|2|Symptom|0|N||
C3|ENG|P|L7|PF|S7|Y|A8||||X|PT|3|Italy|0|N||
C4|ENG|P|L8|PF|S8|Y|A9||||X|PT|4|Aspirin|0|N
`
)

func TestOBOWithTranslationsInAnyOrder(t *testing.T) {
	paths := writeFiles(t, "a.obo", strings.ReplaceAll(sampleOBO, "\n", "\r\n"), "it.tsv", sampleBabelon, "synonyms.tsv", sampleSynonyms)
	for range 2 {
		wantOutline(t, loadFiles(t, paths...),
			"HP:1 finding en:Raised temperature",
			`HP:2 finding <HP:1 en:Fever en:So-called "pyrexia" en:FUO~ it:Febbre cs:Horečka`)
		slices.Reverse(paths)
	}
}

func TestUMLSWithItsNeighbours(t *testing.T) {
	v := loadFiles(t, writeFiles(t, "MRCONSO.RRF", sampleMRCONSO,
		"mrsty.rrf", "C1|T184|||||\nC3|T083|||||\nC4|T109|||||\nC4|T121|||||\n",
		"MRREL.RRF", "C1||CUI|PAR|C2||CUI|inverse_isa|R1||X|X|||N||\nC2||CUI|CHD|C1||CUI|isa|R2||X|X|||N||\nC4||CUI|RO|C1||CUI|may_be_treated_by|R3||X|X|||N||\n")[0])
	wantOutline(t, v, `C1 finding <C2 en:Pyrexia en:Fever cs:horečka de:"Fieber`, "C2  en:Symptom", "C4 drug en:Aspirin")
	if name := v.Concept("C1").Name; name != "Fever" {
		t.Errorf("the preferred name is %q", name)
	}
}

func TestTermTableAsSaved(t *testing.T) {
	for _, content := range []string{
		"# a remark, in passing\nid\tkind\tparents\ten\tit\nill\tfinding\t\tillness\nflu\tdisease\till\tflu; grippe\tinfluenza\n",
		"\ufeffOur terms;;;;\r\n\r\nID;Kind;Parent;EN;IT\r\nill;Finding;;illness;\r\n;;;;\r\nflu;Disease;ill;flu | grippe; influenza \r\n",
	} {
		wantOutline(t, loadFiles(t, writeFiles(t, "terms.csv", content)...), "flu disease <ill en:flu en:grippe it:influenza", "ill finding en:illness")
	}
	wantOutline(t, loadFiles(t, writeFiles(t, "terms.txt", "term\npain, chest\n")...), "pain, chest  any:pain, chest")
}

func TestBrokenVocabularyNamesItsLine(t *testing.T) {
	for content, want := range map[string]string{
		"[Term]\nid: A:1\nsynonym: fever EXACT\n": "v:3: the synonym is not in quotes",
		"[Term]\nid: A:1\nname: f\xe9\n":          "v:3: not valid UTF-8",
		sampleMRCONSO + "C5|ENG|P":                "v:10: the row has 3 fields",
		"term,kind\nfever,mood\n":                 "v:2: unknown kind",
		"term\nf\xe9\n":                           "--encoding",
		"Dear colleague,\n":                       "not a vocabulary",
	} {
		if err := new(Builder).AddFile(writeFiles(t, "v", content)[0], ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got the error %v, want one with %q", content, err, want)
		}
	}
}

func TestPublishedVocabularies(t *testing.T) {
	for _, c := range []struct{ files, lang, term, id, kind, ancestor string }{
		{"hp.obo.gz hp-it.babelon.tsv", "it", "Febbre", "HP:0001945", "finding", "HP:0000118"},
		{"hp-es.babelon.tsv.gz", "es", "Fiebre", "HP:0001945", "finding", ""},
		{"hp-cs.synonyms.tsv.gz", "cs", "Multicystické ledviny", "HP:0000003", "finding", ""},
		{"doid.obo.gz", "en", "asthma", "DOID:2841", "disease", "DOID:1579"},
		{"symp.obo", "en", "cough", "SYMP:0000614", "finding", ""},
		{"cmo.obo.gz", "en", "heart rate", "CMO:0000002", "test", ""},
		{"maxo.obo.gz", "en", "surgical procedure", "MAXO:0000004", "procedure", ""},
		{"uberon.obo.gz", "en", "lung", "UBERON:0002048", "site", "UBERON:0001004"},
		{"mesh-terms.tsv.gz", AnyLanguage, "Temefos", "D000002", "", ""},
		{"drugbank.csv.gz", AnyLanguage, "Cetuximabum", "DB00002", "", ""},
		{"../../formats/umls/scispacy/MRCONSO.RRF", "en", "1,2-Dipalmitoylphosphatidylcholine", "C0000039", "drug", ""},
	} {
		t.Run(c.files, func(t *testing.T) {
			var paths []string
			for name := range strings.FieldsSeq(c.files) {
				paths = append(paths, shareddata.Path(t, "data/vocab/"+name))
			}
			v := loadFiles(t, paths...)
			concept := v.Concept(c.id)
			if concept == nil || !slices.Contains(slices.Collect(v.Terms(c.lang)), Term{Text: c.term, Index: concept.Index, vocabulary: v}) {
				t.Fatalf("%s lacks the term %q", c.id, c.term)
			}
			if concept.Kind.String() != c.kind || c.ancestor != "" && !concept.IsA(v.Concept(c.ancestor)) {
				t.Errorf("%s is a %s, want a %s under %q", c.id, concept.Kind, c.kind, c.ancestor)
			}
		})
	}
}

func FuzzAddFile(f *testing.F) {
	for _, seed := range []string{sampleOBO, sampleBabelon, sampleSynonyms, sampleMRCONSO, "id,en,parents\na,x,b\nb,y,a\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		var b Builder
		if b.AddFile(writeFiles(t, "v", content)[0], "") != nil {
			return
		}
		for _, concept := range b.Build().Concepts() {
			if slices.Contains(concept.Ancestors(), concept) {
				t.Errorf("%q lies above itself", concept.ID)
			}
		}
	})
}
