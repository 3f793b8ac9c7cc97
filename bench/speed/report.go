//go:build unix

package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// runJobs prints each row as soon as it is measured, and goes on after one fails.
func (b *bench) runJobs() error {
	var failures []error
	for _, t := range tables {
		header := "\n### " + t.title + "\n\n" + tableHead("Feature", "Way", "Input at 10×", "One note", "Wall", "CPU", "Peak MB", "Wall ratio", "CPU ratio", "Memory ratio")
		for _, j := range t.jobs {
			name := []string{j.feature, j.way, b.describe(j)}
			if !b.only.MatchString(strings.Join(name, " ")) {
				continue
			}
			cells, err := b.figures(j)
			if err != nil {
				cells, failures = []string{"failed"}, append(failures, err)
			}
			fmt.Fprint(b.out, header, tableRow(append(name, cells...)...))
			header = ""
		}
	}
	return errors.Join(failures...)
}

// describe names the input of a job that grows.
func (b *bench) describe(j job) string {
	for _, arg := range strings.Fields(j.command) {
		named := placeholder.FindStringSubmatch(arg)
		if named == nil || named[2] != "" || forms[named[1]] != "" {
			continue
		}
		if in, found := inputs[named[1]]; found {
			return message.NewPrinter(language.English).Sprintf("%d %s", in.amount(tenfold, b.scale), in.label)
		}
		return b.describe(maker(named[1]))
	}
	return ""
}

func (b *bench) figures(j job) ([]string, error) {
	latency := ""
	if j.single {
		one, err := b.measure(j, oneNote)
		if err != nil {
			return nil, err
		}
		latency = duration(one.Wall)
	}
	small, err := b.measure(j, usual)
	if err != nil {
		return nil, err
	}
	large, err := b.measure(j, tenfold)
	if err != nil {
		return nil, err
	}
	return []string{latency, duration(large.Wall), duration(large.CPU), fmt.Sprint(large.peak >> 20),
		ratio(large.Wall, small.Wall), ratio(large.CPU, small.CPU), ratio(large.peak, small.peak)}, nil
}

func duration(d time.Duration) string {
	switch milliseconds := 1000 * d.Seconds(); {
	case milliseconds < 10:
		return fmt.Sprintf("%.1f ms", milliseconds)
	case milliseconds < 1000:
		return fmt.Sprintf("%.0f ms", milliseconds)
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func ratio[T ~int64](x, y T) string { return fmt.Sprintf("%.1f", float64(x)/float64(y)) }

func tableRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func tableHead(cells ...string) string {
	return tableRow(cells...) + strings.Repeat("|---", len(cells)) + "|\n"
}
