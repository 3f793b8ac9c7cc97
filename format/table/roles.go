package table

import "strings"

// Roles gives the column of each role that a header has.
type Roles map[string]int

// FindRoles reads a header by a list that has a line for each role: the role, then its usual names, best first.
func FindRoles(header Header, list string) Roles {
	keys := make(map[string]int, len(header))
	for i := len(header) - 1; i >= 0; i-- {
		keys[Key(header[i])] = i
	}
	roles := Roles{}
	for line := range strings.Lines(list) {
		names := strings.Fields(line)
		for _, name := range names[1:] {
			if at, found := keys[Key(name)]; found && !roles.Has(names[0]) {
				roles[names[0]] = at
			}
		}
	}
	return roles
}

// Has reports whether a column has the role.
func (r Roles) Has(role string) bool {
	_, found := r[role]
	return found
}

// Cell returns the text in a role's column, or "".
func (r Roles) Cell(row []string, role string) string {
	if !r.Has(role) {
		return ""
	}
	return trim(Unguard(Cell(row, r[role])))
}
