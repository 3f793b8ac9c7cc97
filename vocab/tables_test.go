package vocab

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"casebook/format/source"
	"casebook/internal/shareddata"
)

func loadTable(t *testing.T, content string) *Vocabulary {
	t.Helper()
	path := filepath.Join(t.TempDir(), "table.csv")
	var b Builder
	if err := errors.Join(os.WriteFile(path, []byte(content), 0o600), b.AddFile(path, "")); err != nil {
		t.Fatalf("%q: %v", content, err)
	}
	return b.Build()
}

func TestICD10Tables(t *testing.T) {
	const hypertension = "ICD10:I10 disease: Essential (primary) hypertension; Essential hypertension; Essential primary hypertension; "
	const fever = "ICD10:R50.9 finding: Fever; Fever, unspecified; "
	for _, content := range []string{
		"code,title\nI10,Essential (primary) hypertension\nR50.9,\"Fever, unspecified\"\nV01,Pedestrian injured\n",
		"ICD-10\r\n\r\nKód;Kód s tečkou;Název\r\nI10;I10;Essential (primary) hypertension\r\nR509;R50.9;Fever, unspecified\r\n",
		"title;code\rEssential (primary) hypertension;I10\rFever, unspecified;R50.9\r",
		"I10     Essential (primary) hypertension\nR509    Fever, unspecified\n",
		fmt.Sprintf("00001 I10     1 %-60s Essential (primary) hypertension\n00002 R509    1 %-60s Fever, unspecified\n", "Ess htn", "Fever, unsp"),
		"3;T;X;09;I10;I10;I10;I10;Essential (primary) hypertension;;\n4;T;X;18;R50;R50.9;R50.9;R509;Fever, unspecified;Fever of other origin\n",
	} {
		var got string
		var last *Concept
		for term := range loadTable(t, content).Terms(AnyLanguage) {
			if term.Concept() != last {
				got, last = got+fmt.Sprintf("%s %s: ", term.Concept().ID, term.Kind()), term.Concept()
			}
			got += term.Text + "; "
		}
		if got != hypertension+fever {
			t.Errorf("%q:\n got %s", content, got)
		}
	}
}

func TestAbbreviationLists(t *testing.T) {
	for _, content := range []string{
		"Zkratka;Význam\nTK;krevní tlak\nbpn.;bez nálezu, v normě\n",
		"meaning,abbreviation\nkrevní tlak,TK\n\"bez nálezu, v normě\",bpn.\n",
		"TK\tkrevní tlak\nbpn.\tbez nálezu, v normě\n",
		"Seznam zkratek\r\n\r\nTK – krevní tlak\r\nbpn. = bez nálezu, v normě\r\n",
	} {
		if got := fmt.Sprint(loadTable(t, content).Abbreviations()); got != "[{TK krevní tlak} {bpn. bez nálezu, v normě}]" {
			t.Errorf("%q: got %s", content, got)
		}
	}
}

func TestTermTablesAreNotTakenForOthers(t *testing.T) {
	for _, content := range []string{
		"id,term,kind\nA01,fever,finding\nA02,cough,finding\n",
		"mesh_id\tmesh_name\nD000001\tfever\nD000002\tcough\n",
		"term,kind\nCOPD,disease\nHIV,disease\n",
	} {
		if v := loadTable(t, content); len(v.Concepts()) != 2 || strings.HasPrefix(v.Concepts()[0].ID, "ICD") {
			t.Errorf("%q: got %v", content, v.Concepts())
		}
	}
}

func TestSUKLTablesLoadAsPublished(t *testing.T) {
	for name, want := range map[string]map[string]string{
		"LEK13_202602v01.csv": {"lozap": "ATC:C09CA01", "betaloc zok": "ATC:C07AB02", "humulin": "ATC:A10A", "ACC": "ATC:R05", "chlorid sodný": "ATC:", "kyselina": "", "žaludeční": ""},
		"dlp_atc.csv":         {"tamsulosin": "ATC:G04CA02", "močovina": "ATC:", "trávicí trakt a metabolismus": ""},
		"dlp_lecivelatky.csv": {"kyselina acetylsalicylová": "SUKL-substance:12", "acidum acetylsalicylicum": "SUKL-substance:12"},
	} {
		path := shareddata.Path(t, "data/vocab/sukl/"+name)
		if err := new(Builder).AddFile(path, ""); !errors.Is(err, source.ErrEncoding) {
			t.Errorf("%s without its encoding: %v", name, err)
		}
		var b Builder
		if err := b.AddFile(path, "windows-1250"); err != nil {
			t.Fatal(err)
		}
		got := map[string]string{}
		for term := range b.Build().Terms("cs") {
			got[term.Text] = term.Concept().ID
		}
		for term, id := range want {
			if !strings.HasPrefix(got[term], id) || id == "" && got[term] != "" {
				t.Errorf("%s: %q is %q, want %q", name, term, got[term], id)
			}
		}
	}
}
