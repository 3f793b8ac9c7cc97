package casebook

// Attrs are the attributes of a span, relation or answer. Imported attributes
// keep their source's names and values; Casebook's own are the constants below.
type Attrs map[string]string

// Names of Casebook's own attributes.
const (
	AttrPolarity    = "polarity"
	AttrModality    = "modality"
	AttrPermanence  = "permanence"
	AttrExperiencer = "experiencer"
	AttrTime        = "time"
	// AttrInferred is "true" on an answer that the note implies but does not
	// state, such as diabetes from metformin.
	AttrInferred = "inferred"
)

// Values of Casebook's own attributes.
const (
	Positive = "positive"
	Negative = "negative"

	Actual       = "actual"
	Hedged       = "hedged"
	Hypothetical = "hypothetical"
	Generic      = "generic"

	Permanent = "permanent"
	Finite    = "finite"

	Patient = "patient"
	Other   = "other"

	Current = "current"
	Past    = "past"
)
