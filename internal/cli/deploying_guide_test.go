package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"casebook/internal/project/projecttest"
	"casebook/internal/shareddata"
	"casebook/llm/llmtest"
)

// TestDeployingGuide runs docs/deploying.md, with a database and a stand-in for a language model at the addresses that it shows.
func TestDeployingGuide(t *testing.T) {
	t.Parallel()
	root, database := shareddata.Root(t), projecttest.Postgres(t)
	model := llmtest.Start(t, func(llmtest.Call) llmtest.Reply { return llmtest.Reply{Text: `{"answers":[]}`} })
	model.Serve("GET /v1/models", `{"data":[{"id":"stand-in"}]}`)
	r := &reader{T: t, dir: t.TempDir(), home: t.TempDir()}
	r.run("cp -R '"+filepath.Join(root, "examples")+"' .", false)
	for _, part := range parts(readFile(t, filepath.Join(root, "docs", "deploying.md"))) {
		if part.kind == "text" && !pattern(part.text).MatchString(r.printed.String()) {
			t.Errorf("the guide shows\n%sbut the commands printed\n%s", part.text, &r.printed)
		} else if part.kind != "sh" {
			continue
		}
		for line := range strings.Lines(part.text) {
			const shown = "postgres://casebook@db/study"
			if line = strings.Replace(line, "http://localhost:8080", model.URL+" --llm-cache off", 1); !strings.HasPrefix(line, "casebook worker") {
				r.run(strings.TrimSpace(strings.Replace(line, shown, "'"+database+"'", 1)), false)
				continue
			}
			worker := startProcess(t, strings.Fields(strings.Replace(line, shown, database, 1) + " --metrics off")[1:]...)
			worker.await("is ready")
			defer worker.stopCleanly()
		}
	}
	r.expect("clean.jsonl", `"deidentified":"placeholders"`, `"error"`)
	r.run("casebook project export --form trial --unreviewed -o restored.jsonl --project restored", false)
	r.expect("restored.jsonl", `"event":"month_3_arm_1"`, `"error"`)
	if len(model.Calls()) == 0 {
		t.Error("the language model was never asked")
	}
}
