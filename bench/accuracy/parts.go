package main

// part reproduces some of a page's figures.
type part struct {
	page, what string
	// script is run by bash in the checkout, with casebook on the path, the data sets in $DATA and an empty folder in $WORK.
	script string
	// slow is set if it takes many minutes or hours, or downloads a model.
	slow bool
}

// pythonPeers gives the encoder's scripts their helper, and says what they need if it is missing.
const pythonPeers = `
python3 -c 'import torch, transformers' || { echo "needs: pip install torch transformers sentencepiece" >&2; exit 1; }
export ENCODER_BENCH=$WORK/encoder
go build -o "$ENCODER_BENCH" ./bench/encoder`

var parts = []part{
	{page: "accuracy.md", what: "Filling and negation", script: `go test -v ./fill ./extract -run 'TestAccuracy|TestNegEx'`},
	{page: "annotation.md", what: "Consensus on PICO", script: `go test -v ./agree -run TestPICO`},
	{page: "augmenting.md", what: "Densifying", script: `go test ./bench/ner -run '^$' -bench Densify -benchtime 1x -timeout 1h`},
	{page: "augmenting.md", what: "What each step adds", slow: true, script: `go test ./bench/ner -run '^$' -bench Augment -benchtime 1x -timeout 1h`},
	{page: "corpora.md", what: "The counts of Italian E3C", script: `casebook stats "$DATA/e3c/it/layer1"`},
	{page: "deid.md", what: "Identifiers left", script: `SLOW=1 go test -v ./deid -run TestAccuracy`},
	{page: "encoders.md", what: "Parity with transformers", slow: true, script: pythonPeers + `
python3 bench/encoder/parity.py`},
	{page: "encoders.md", what: "Strict F1", slow: true, script: `
for lang in it es; do
  judge() {
    echo "$lang $*"
    casebook ner train "$DATA/e3c/$lang/entities-train.jsonl" -o "$WORK/model" "$@" >/dev/null
    casebook ner tag "$WORK/model" "$DATA/e3c/$lang/entities-test.jsonl" | casebook ner eval "$DATA/e3c/$lang/entities-test.jsonl" -
  }
  judge --seed 1
  judge --seed 1 --encoder xlm-roberta-base
  for seed in 1 2 3; do judge --seed $seed --encoder xlm-roberta-base --encoder-only; done
done`},
	{page: "encoders.md", what: "The same fine-tune in transformers", slow: true, script: pythonPeers + `
for lang in it es; do
  echo $lang
  python3 bench/encoder/finetune.py xlm-roberta-base "$DATA/e3c/$lang/entities-"{train,test}.jsonl --seeds 1 2 3
done`},
	{page: "encoders.md", what: "Densifying", slow: true, script: `
python3 -c '
import json, random, sys
random.seed(1)
for doc in map(json.loads, sys.stdin):
    print(json.dumps(doc | {"spans": [s for s in doc.get("spans", []) if random.random() >= 0.3]}))
' <"$DATA/e3c/it/entities-train.jsonl" >"$WORK/sparse.jsonl"
encoder=(--encoder xlm-roberta-base --encoder-only)
casebook ner densify "$WORK/sparse.jsonl" --method self "${encoder[@]}" -o "$WORK/dense.jsonl"
for notes in sparse dense; do
  casebook ner train "$WORK/$notes.jsonl" "${encoder[@]}" -o "$WORK/model" >/dev/null
  casebook ner tag "$WORK/model" "$DATA/e3c/it/entities-test.jsonl" -o "$WORK/$notes-tagged.jsonl"
done
casebook ner eval "$DATA/e3c/it/entities-test.jsonl" "$WORK/"{sparse,dense}-tagged.jsonl`},
	{page: "encoders.md", what: "Embeddings", slow: true, script: `
export CASEBOOK_TEST_ENCODER=sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
for encoder in "" "--encoder=$CASEBOOK_TEST_ENCODER"; do
  casebook fill "$DATA/e3c-crf" $encoder | casebook score "$DATA/e3c-crf" - --scheme e3c --top 1
done
go test -v ./formgen -run TestRealEncoder -timeout 1h`},
	{page: "form-datasets.md", what: "Groups, gold and the paper's Table 4", script: `go test -v ./formgen -run TestPublic`},
	{page: "language-models.md", what: "What a strong model could reach", script: `go test -v ./bench/llm -run 'TestHybridPuts|TestRightAnswers'`},
	{page: "language-models.md", what: "Cost", slow: true,
		script: `bench/llm/serve SmolLM2-135M-Instruct go test ./bench/llm -run '^$' -bench PromptTokens -benchtime 1x -timeout 1h`},
	{page: "language-models.md", what: "Scores of a small model", slow: true, script: `
bench/llm/serve SmolLM2-1.7B-Instruct:Q4_0 sh -c \
  'casebook compare "$DATA/e3c-crf" --llm $CASEBOOK_TEST_LLM --llm-timeout 2h --engine builtin,hybrid,llm,paper'`},
	{page: "preannotate.md", what: "Suggestions on MACCROBAT", script: `go test -v ./preannotate -run TestMACCROBAT`},
	{page: "tagger.md", what: "Strict F1 and calibration", script: `go test ./bench/ner -run '^$' -bench 'Accuracy|UnknownLanguage' -benchtime 1x`},
}
