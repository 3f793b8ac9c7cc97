// Command encoder shows the scripts in this folder what Casebook's encoder computes, and how fast.
//
//	encoder pieces|states|windows MODEL < notes.jsonl    a line of JSON for each note
//	encoder train MODEL < batches.jsonl                  times a step for each line
//	encoder tag MODEL_FILE < requests.jsonl              times tagging the texts of each line
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"time"

	"casebook"
	"casebook/encoder"
	"casebook/encoder/kernel"
	"casebook/internal/parallel"
	"casebook/ner"
	"casebook/ner/transformer"
)

type request struct {
	Text  string
	Texts []string
	Batch [][]int32
	// Rows, for training, are the places of the first pieces of the words in each sequence.
	Rows [][]int32
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: encoder pieces|states|windows|train|tag MODEL")
	}
	answer, err := job(os.Args[1], os.Args[2])
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); err == nil; {
		var r request
		var result any
		if err = in.Decode(&r); err == nil {
			result, err = answer(r)
		}
		if err == nil {
			err = out.Encode(result)
		}
	}
	if !errors.Is(err, io.EOF) {
		log.Fatal(err)
	}
}

func job(name, path string) (func(request) (any, error), error) {
	if name == "tag" {
		model, err := ner.Load(path)
		return func(r request) (any, error) {
			start := time.Now()
			_, err := parallel.Collect(parallel.Map(parallel.Values(r.Texts), func(text string) ([]casebook.Span, error) {
				return model.Tag(&casebook.Document{Text: text})
			}))
			return time.Since(start).Seconds(), err
		}, err
	}
	model, err := encoder.Open(context.Background(), path, nil)
	if err != nil {
		return nil, err
	}
	switch name {
	case "pieces":
		return func(r request) (any, error) { return model.Tokenizer.Encode(r.Text), nil }, nil
	case "windows":
		return func(r request) (any, error) { return transformer.Windows(model, r.Text), nil }, nil
	case "states":
		runner, err := model.Runner(kernel.Bits32)
		return func(r request) (any, error) { return runner.Run(encoder.Sequences(r.Batch...)) }, err
	case "train":
		return timeSteps(model)
	}
	return nil, errors.New("no such job")
}

// timeSteps trains three outputs towards the first, which costs what any labels would.
func timeSteps(model *encoder.Model) (func(request) (any, error), error) {
	precision, err := encoder.Precision(kernel.Bits8)
	if err != nil {
		return nil, err
	}
	trainer, err := model.Trainer(encoder.TrainerOptions{Labels: []string{"O", "B-x", "I-x"}, Precision: precision})
	return func(r request) (any, error) {
		start, batch := time.Now(), encoder.Sequences(r.Batch...)
		for i, rows := range r.Rows {
			batch[i].Wanted = rows
		}
		err := trainer.Step(batch, 1e-6, func(scores, gradients kernel.Matrix) {
			copy(gradients.Data, scores.Data)
			for i := range gradients.Rows {
				kernel.Softmax(gradients.Row(i), 1)
				gradients.Row(i)[0]--
			}
			kernel.Scale(gradients.Data, gradients.Data, 1/float32(gradients.Rows), 0)
		})
		return time.Since(start).Seconds(), err
	}, err
}
