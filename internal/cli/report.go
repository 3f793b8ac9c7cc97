package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"casebook/format"
	"casebook/internal/terminal"
)

// reporter prints a report for people, or as JSON.
type reporter struct {
	json bool
	app  *app
}

// reportFlags adds --json.
func (a *app) reportFlags(cmd *cobra.Command) *reporter {
	r := &reporter{app: a}
	cmd.Flags().BoolVar(&r.json, "json", false, "print the report as JSON")
	return r
}

// print writes value with --json, and otherwise the page that render makes.
func (r *reporter) print(value any, render func(*page)) error {
	var p page
	if r.json {
		data, err := format.MarshalReport(value)
		if err != nil {
			return err
		}
		p.Write(data)
	} else {
		render(&p)
	}
	_, err := fmt.Fprint(r.app.stdout, p.String())
	return err
}

// page is a report for people: lines and tables.
type page struct{ strings.Builder }

func (p *page) linef(format string, args ...any) {
	p.WriteString(terminal.Clean(fmt.Sprintf(format, args...)) + "\n")
}

// table adds aligned rows, the first of which is the header, after an empty line.
func (p *page) table(rows [][]string) {
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
	p.WriteString(terminal.Table(rows))
}

// row makes a table's row. A float64 gets three decimals; see [percent].
func row(cells ...any) []string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		if number, ok := cell.(float64); ok {
			cell = fmt.Sprintf("%.3f", number)
		}
		texts[i] = fmt.Sprint(cell)
	}
	return texts
}

// percent writes a fraction as the papers do: 0.673 is 67.3.
func percent(fraction float64) string { return fmt.Sprintf("%.1f", 100*fraction) }
