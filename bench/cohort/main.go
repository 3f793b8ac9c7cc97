// Command cohort writes a large annotated corpus for timing form build. Each
// note is the start of one given note and the end of another, so that notes
// are of full length and few are alike.
//
//	go run ./bench/cohort -notes 100000 -o cohort.jsonl ../shared/data/e3c/it/layer1
package main

import (
	"flag"
	"log"

	"casebook/bench/inputs/corpus"
	"casebook/format"
	"casebook/internal/parallel"
)

func main() {
	notes, out := flag.Int("notes", 100_000, "number of notes"), flag.String("o", "", "file to write")
	flag.Parse()
	if err := write(flag.Args(), *out, *notes); err != nil {
		log.Fatal(err)
	}
}

func write(paths []string, out string, notes int) error {
	sources, err := parallel.Collect(format.ReadDocuments(paths, format.ReadOptions{}))
	if err != nil {
		return err
	}
	return corpus.Write(out, corpus.Spliced(sources, notes), paths...)
}
