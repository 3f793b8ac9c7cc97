package lang_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"casebook"
	"casebook/internal/parallel"
	"casebook/lang"
)

func pack(t *testing.T, set *lang.Set, code string) *lang.Pack {
	t.Helper()
	p, err := set.Pack(code)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestEveryPackHasTheListsThatEnglishHas(t *testing.T) {
	lists := strings.Fields(`function at and or copula verb verb.report verb.seen adverb shortened ordinary number month heading
		negation.list negation.near negation.after negation.answer pseudo scope.end scope.last affirm hedge.before hedge.after
		hypothetical.before hypothetical.after generic other patient past.before past.around current ended.before ended.after
		drug.home drug.given diagnosis.before diagnosis.after diagnosis.weak unit comparator range.between value.link value.then
		value.reference value.respectively value.name value.age lasting ordinal result result.degree result.for label.filler
		label.treatment label.given label.usual label.disease label.current label.abnormal label.family label.duration
		label.examples label.none label.first label.last label.highest label.lowest option option.certain option.possible detect.words`)
	if got := lang.BuiltIn().Codes(); !slices.Equal(got, []string{"cs", "de", "en", "es", "fr", "it"}) {
		t.Fatalf("got %v", got)
	}
	for _, code := range lang.BuiltIn().Codes() {
		for _, list := range lists {
			if len(pack(t, lang.BuiltIn(), code).List(list)) == 0 {
				t.Errorf("%s has no [%s]", code, list)
			}
		}
	}
}

func TestStems(t *testing.T) {
	// The words of a group share a stem, and the groups of a line do not.
	for code, lines := range map[string][]string{
		"cs": {"febrilní febrilního febrilních | afebrilní", "bolestivý bolestivá bolestivých | nebolestivý", "horečka horečkou horečce horeček", "dušnost dušnosti dušností", "otok otoky otoků"},
		"de": {"Schmerz Schmerzen | schmerzfrei", "Übelkeit Uebelkeit", "chronisch chronische chronischer"},
		"en": {"oedema edema edemas", "vomiting vomited", "metastasis metastases", "febrile | afebrile", "sinus sinuses | sinusitis", "immune | immunization"},
		"es": {"edema edemas", "crónico crónica crónicos", "coma | como"},
		"fr": {"douleur douleurs", "rénal rénale rénaux", "œdème oedèmes"},
		"it": {"edema edemi", "cronico cronica cronici croniche", "coma | come", "ipoteso ipotesa | ipotesi"},
	} {
		p := pack(t, lang.BuiltIn(), code)
		for _, line := range lines {
			var seen []string
			for group := range strings.SplitSeq(line, "|") {
				var stems []string
				for word := range strings.FieldsSeq(group) {
					stems = append(stems, p.Stem(p.Fold(word)))
				}
				if stems = slices.Compact(stems); len(stems) != 1 || slices.Contains(seen, stems[0]) {
					t.Errorf("%s: %s gives %q after %q", line, group, stems, seen)
				}
				seen = append(seen, stems...)
			}
		}
	}
}

var samples = map[string]string{
	"en": "The patient was admitted with chest pain and has no fever.",
	"it": "Il paziente giunge per dolore toracico e non ha la febbre.",
	"cs": "Pacient byl přijat pro bolest na hrudi, horečku nemá a dýchání je čisté.",
	"es": "El paciente ingresa por dolor torácico y no presenta fiebre desde hace días.",
	"fr": "Le patient est hospitalisé pour une douleur thoracique, sans fièvre depuis deux jours.",
	"de": "Der Patient wurde mit Schmerzen aufgenommen und hat kein Fieber.",
	"sk": "Pacient bol prijatý pre bolesť na hrudníku, horúčku nemá a dýchanie je čisté.",
	"pt": "O paciente foi internado com dor torácica e não apresenta febre há dois dias.",
	"":   "Potilas otettiin osastolle rintakivun vuoksi, eikä hänellä ole kuumetta.",
}

func TestDetect(t *testing.T) {
	for want, text := range samples {
		if got := lang.BuiltIn().Detect(text); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestAShortNoteTakesTheLanguageOfItsCorpus(t *testing.T) {
	const short = "PA 120/80 FC 72"
	for _, c := range []struct {
		texts          []string
		fallback, want string
	}{
		{[]string{short, samples["it"], short}, "", "it it it"},
		{[]string{samples["it"], short, samples["cs"]}, "", "it  cs"},
		{[]string{samples["cs"], samples["cs"], samples["sk"]}, "", "cs cs sk"},
		{[]string{short}, "", ""},
		{[]string{"No fever. Hb 9.1 g/dl."}, "", "en"},
		{[]string{"Afebrilní, TK 120/80."}, "", "cs"},
		{[]string{short, samples["it"]}, "es", "es es"},
	} {
		var docs []*casebook.Document
		for _, text := range c.texts {
			docs = append(docs, &casebook.Document{Text: text})
		}
		var got []string
		for doc, err := range lang.BuiltIn().Assign(parallel.Values(docs), c.fallback) {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, doc.Lang)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q: got %q, want %q", c.texts, got, c.want)
		}
	}
}

func TestAUsersFolderExtendsOrAddsAPack(t *testing.T) {
	folder := func(code, content string) string {
		dir := filepath.Join(t.TempDir(), code)
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, "words.txt"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return dir
	}
	set, err := lang.Load(folder("en", "\uFEFF[negation.list]\r\nzero {sign|signs} of\r\n"), folder("pt", "[negation.list]\nsem\n[function]\nde\n[stem.snowball]\nportuguese"))
	if err != nil {
		t.Fatal(err)
	}
	if cues := pack(t, set, "en-GB").List("negation.list"); !slices.Contains(cues, "zero signs of") || !slices.Contains(cues, "without") {
		t.Errorf("the English cues are %q", cues)
	}
	if pt := pack(t, set, "pt"); pt.Stem("febres") != pt.Stem("febre") {
		t.Error("the named stemmer is not used")
	}
	for content, want := range map[string]string{
		"[function]\nde":       "no list [negation.list]",
		"[negation.naer]\nnão": "no list [negation.naer] in .txt files; there are negation.after,",
		"[name.field]\nnome":   "no list [name.field] in .txt files",
		"[detect.words]\nde":   "move the list [detect.words] to detect.txt",
		"sem":                  "words.txt:1",
		"[negation.list]\nsem\n[function]\nde\n[stem.snowball]\nklingon": "unknown Snowball stemmer",
	} {
		if _, err := lang.Load(folder("pt", content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAFileThatNothingWouldReadIsRefused(t *testing.T) {
	for name, refused := range map[string]bool{"terms.csv": true, "Terms.xlsx": true, "drugs.tsv": true, "words.TXT": true, "terms-2.tsv": false, "README.md": false, ".~lock.terms.csv": false} {
		folder := filepath.Join(t.TempDir(), "en")
		if err := os.CopyFS(folder, os.DirFS("packs/en")); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(folder, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := lang.Load(folder); (err != nil) != refused {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
