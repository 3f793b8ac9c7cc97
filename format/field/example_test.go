package field_test

import (
	"fmt"

	"casebook"
	"casebook/format/field"
)

func Example() {
	item := &casebook.Item{ID: "diabetes", Label: field.PlainText("<b>Diabetes</b>"), Type: casebook.Choice}
	field.SetChoice(item, []casebook.Option{{Code: "1", Label: "Sì"}, {Code: "2", Label: "No"}})
	fmt.Println(item.Label, item.Type, field.Code(item, casebook.No))
	// Output: Diabetes yesno 2
}
