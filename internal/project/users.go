package project

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"casebook/agree"
)

// Role says what a person may do.
type Role string

// The roles.
const (
	Lead      Role = "lead"
	Annotator Role = "annotator"
	Reviewer  Role = "reviewer"
	Monitor   Role = "monitor"
)

// Roles lists them all.
var Roles = []Role{Lead, Annotator, Reviewer, Monitor}

// CommandLine stands in the history for whoever can open the database itself.
const CommandLine = "(command line)"

// User is a person with an account. Accounts are disabled, never deleted, so that the history keeps its meaning.
type User struct {
	Name string `json:"name"`
	Role Role   `json:"role"`
	// Cleared lets an annotator see text that is not de-identified.
	Cleared  bool `json:"cleared"`
	Disabled bool `json:"disabled"`
	// SSO is how the identity provider names the person, if they sign in there.
	SSO string `json:"sso,omitempty"`
}

// SeesIdentifiers reports whether the person may read text that is not de-identified.
func (u User) SeesIdentifiers() bool { return u.Role != Annotator || u.Cleared }

const userColumns = `users.name, role, cleared, disabled, sso`

func userFields(u *User) []any { return []any{&u.Name, &u.Role, &u.Cleared, &u.Disabled, &u.SSO} }

// UserName returns a name as it is stored, however it was typed.
func UserName(typed string) string {
	return norm.NFC.String(strings.ToLower(strings.TrimSpace(printable(typed))))
}

// printable replaces what PostgreSQL's TEXT or a log cannot hold.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

var validName = regexp.MustCompile(`^[\pL\pN][\pL\pN._@-]*$`)

func (u *User) check() error {
	u.Name, u.SSO = UserName(u.Name), UserName(u.SSO)
	switch {
	case !validName.MatchString(u.Name) || len(u.Name) > 64:
		return Invalidf("a user name has up to 64 letters, digits and . _ @ -, without spaces")
	case u.Name == agree.ByConsensus || u.Name == ByGold:
		return Invalidf("the name %q marks merged annotations; choose another", u.Name)
	case !slices.Contains(Roles, u.Role):
		return Invalidf("unknown role %q; use lead, annotator, reviewer or monitor", u.Role)
	}
	return nil
}

// AddUser adds an account. Without a password, it is entered by a one-time link or single sign-on.
func (s *Store) AddUser(ctx context.Context, who string, user User, password string) (err error) {
	hash := ""
	if password != "" {
		if hash, err = hashPassword(user.Name, password); err != nil {
			return err
		}
	}
	return s.Update(ctx, who, func(tx *Tx) error { return tx.addUser(user, hash) })
}

func (tx *Tx) addUser(user User, hash string) error {
	if err := user.check(); err != nil {
		return err
	}
	err := tx.change(`INSERT INTO users (name, role, cleared, sso, password) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
		user.Name, user.Role, user.Cleared, user.SSO, hash)
	if errors.Is(err, ErrNotFound) {
		return Invalidf("there already is an account named %s, or one with that single sign-on address", user.Name)
	} else if err != nil {
		return err
	}
	return tx.Log("add user", user)
}

// ChangeUser saves a person's role, clearance, state and single sign-on name. They apply from the next request.
func (s *Store) ChangeUser(ctx context.Context, who string, user User) error {
	if err := user.check(); err != nil {
		return err
	}
	return s.Update(ctx, who, func(tx *Tx) error {
		if err := tx.exclusive("users"); err != nil {
			return err
		}
		users, err := tx.users()
		if err != nil {
			return err
		}
		leads := func(u User) bool { return u.Role == Lead && !u.Disabled }
		otherLead := slices.ContainsFunc(users, func(u User) bool { return leads(u) && u.Name != user.Name })
		if !leads(user) && !otherLead && slices.ContainsFunc(users, leads) && who != CommandLine {
			return Invalidf("%s is the only lead; make somebody else a lead first", user.Name)
		}
		if user.SSO != "" && slices.ContainsFunc(users, func(u User) bool { return u.SSO == user.SSO && u.Name != user.Name }) {
			return Invalidf("another account has that single sign-on address")
		}
		if err := tx.change(`UPDATE users SET role = $2, cleared = $3, disabled = $4, sso = $5 WHERE name = $1`,
			user.Name, user.Role, user.Cleared, user.Disabled, user.SSO); err != nil {
			return err
		}
		if user.Disabled {
			if err := tx.exec(`DELETE FROM secrets WHERE owner = $1`, user.Name); err != nil {
				return err
			}
		}
		return tx.Log("change user", user)
	})
}

func (q session) users() ([]User, error) {
	return all(q, userFields, `SELECT `+userColumns+` FROM users ORDER BY name`)
}

// Users lists every account by name.
func (s *Store) Users(ctx context.Context) ([]User, error) { return s.read(ctx).users() }

// User finds an account.
func (s *Store) User(ctx context.Context, name string) (User, error) {
	user, err := one(s.read(ctx), userFields, `SELECT `+userColumns+` FROM users WHERE name = $1`, UserName(name))
	if errors.Is(err, ErrNotFound) {
		return user, Invalidf("there is no account named %q", name)
	}
	return user, err
}
