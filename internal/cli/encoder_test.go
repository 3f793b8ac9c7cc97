package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"casebook/internal/shareddata"
)

func TestRealEncoderEndToEnd(t *testing.T) {
	name, folder := shareddata.Encoder(t), t.TempDir()
	run := func(stdin string, args ...string) string {
		t.Helper()
		var stdout, stderr bytes.Buffer
		if Run(args, strings.NewReader(stdin), &stdout, &stderr) != 0 {
			t.Fatalf("%v: %s", args, &stderr)
		}
		return stdout.String()
	}
	model, test := filepath.Join(folder, "model"), "../../ner/testdata/invented-test.jsonl"
	run("", "ner", "train", "../../ner/testdata/invented-train.jsonl", "--encoder", name, "--epochs", "6", "-o", model)
	scores := run(run("", "ner", "tag", model, test), "ner", "eval", test, "-")
	if !regexp.MustCompile(`Micro average .* (9\d|100)\.\d +\d+\n`).MatchString(scores) {
		t.Error(scores)
	}

	form := filepath.Join(folder, "form.json")
	items := `{"id": "f", "lang": "en", "items": [{"id": "pet", "label": "guinea pigs", "type": "yesno"},
		{"id": "sport", "label": "swimming", "type": "yesno"}, {"id": "bike", "label": "bicycle", "type": "yesno"}]}`
	if err := os.WriteFile(form, []byte(items), 0o600); err != nil {
		t.Fatal(err)
	}
	notes := `{"id": "n1", "lang": "it", "text": "Usa la bicicletta. Non pratica nuoto."}`
	without, with := run(notes, "fill", form, "-"), run(notes, "fill", form, "-", "--encoder", name)
	if strings.Contains(without, `"item"`) || strings.Count(with, `"item"`) != 1 || !strings.Contains(with, `bicicletta"`) {
		t.Errorf("without an encoder: %swith one: %s", without, with)
	}
}
