module casebook

go 1.26.0

require golang.org/x/text v0.45.0

require (
	github.com/blevesearch/snowballstem v0.9.0
	github.com/tdewolff/parse/v2 v2.25.0
)
