package web

import (
	"maps"
	"slices"
)

// Patterns lists every route that the server has.
func (s *Server) Patterns() []string { return slices.Sorted(maps.Keys(s.access)) }
