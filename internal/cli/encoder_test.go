package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"casebook/internal/shareddata"
)

func succeeding(t *testing.T) func(stdin string, args ...string) string {
	return func(stdin string, args ...string) string {
		t.Helper()
		var stdout, stderr bytes.Buffer
		if Run(args, strings.NewReader(stdin), &stdout, &stderr) != 0 {
			t.Fatalf("%v: %s", args, &stderr)
		}
		return stdout.String()
	}
}

func TestRealEncoderProposesMerges(t *testing.T) {
	name, form, run := shareddata.Encoder(t), filepath.Join(t.TempDir(), "form.json"), succeeding(t)
	var items []string
	for _, label := range []string{"bicycle riding", "riding bicycles", "guinea pigs", "hypotension", "hypertension", "blip type 1", "blip type 2"} {
		items = append(items, fmt.Sprintf(`{"id": "history_%s", "label": %q, "type": "yesno"}`, strings.ReplaceAll(label, " ", "_"), label))
	}
	if err := os.WriteFile(form, []byte(`{"id": "f", "lang": "en", "items": [`+strings.Join(items, ",")+`]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	without, with := run("", "form", "revise", form), run("", "form", "revise", form, "--encoder", name)
	if strings.Contains(without, "bicycle") || strings.Count(with, "the encoder finds") != 1 || !strings.Contains(with, "history_bicycle_riding") {
		t.Errorf("without an encoder: %swith one: %s", without, with)
	}
}

func TestRealEncoderEndToEnd(t *testing.T) {
	name, folder, run := shareddata.Encoder(t), t.TempDir(), succeeding(t)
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
