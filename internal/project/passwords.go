package project

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"
)

// Why a sign-in fails. Neither says whether the account exists.
var (
	ErrSignIn   = errors.New("the name or the password is wrong")
	ErrTooOften = errors.New("too many failed attempts; wait 15 minutes, or ask the lead for a new sign-in link")
)

// MinPassword is the least number of characters in a password.
const MinPassword = 12

const (
	triesPerName    = 5
	triesPerAddress = 100
	lockout         = 15 * time.Minute
	// hashScheme is OWASP's setting of Argon2id: 19 MiB, two passes, one lane.
	hashScheme = "argon2id-19456-2-1"
)

// hashing bounds the memory that a crowd of sign-ins takes.
var hashing = make(chan struct{}, 4)

func hashWith(salt, password string) string {
	hashing <- struct{}{}
	defer func() { <-hashing }()
	return fmt.Sprintf("%s$%s$%x", hashScheme, salt, argon2.IDKey([]byte(norm.NFKC.String(password)), []byte(salt), 2, 19456, 1, 32))
}

func hashPassword(name, password string) (string, error) {
	if length := utf8.RuneCountInString(password); length < MinPassword || length > 1000 {
		return "", Invalidf("a password needs %d to 1,000 characters; a few unrelated words make a good one", MinPassword)
	}
	if UserName(password) == UserName(name) {
		return "", Invalidf("the password must differ from the user name")
	}
	return hashWith(rand.Text(), password), nil
}

// matches takes as long for an account without a password as for one with.
func matches(hash, password string) bool {
	_, rest, _ := strings.Cut(hash, "$")
	salt, _, _ := strings.Cut(rest, "$")
	return subtle.ConstantTimeCompare([]byte(hashWith(salt, password)), []byte(hash)) == 1
}

// SetPassword changes a password, and ends the account's sessions and links.
func (s *Store) SetPassword(ctx context.Context, who, name, password string) error {
	hash, err := hashPassword(name, password)
	if err != nil {
		return err
	}
	return s.Update(ctx, who, func(tx *Tx) error { return tx.setPassword(UserName(name), hash) })
}

func (tx *Tx) setPassword(name, hash string) error {
	if err := tx.change(`UPDATE users SET password = $2 WHERE name = $1`, name, hash); err != nil {
		return err
	}
	if err := tx.exec(`DELETE FROM secrets WHERE owner = $1 AND kind <> $2`, name, Token); err != nil {
		return err
	}
	if err := tx.exec(`DELETE FROM attempts WHERE subject = $1`, digest("name "+name)); err != nil {
		return err
	}
	return tx.Log("set password", Detail{"user": name})
}

// SignIn checks a password and starts a session. address is where the attempt came from.
func (s *Store) SignIn(ctx context.Context, name, password, address string) (session string, err error) {
	name = UserName(name)
	// A password typed into the field for the name must not be stored.
	byName, byAddress := digest("name "+name), digest("address "+address)
	// Attempts count before they are checked, so that many at once gain nothing.
	err = s.Update(ctx, name, func(tx *Tx) error {
		if err := tx.exec(`DELETE FROM attempts WHERE latest < $1`, s.now()-lockout.Milliseconds()); err != nil {
			return err
		}
		if err := tx.attempt(byAddress, triesPerAddress); err != nil {
			return err
		}
		return tx.attempt(byName, triesPerName)
	})
	if err != nil {
		return "", err
	}
	hash, err := one(s.read(ctx), itself[string], `SELECT password FROM users WHERE name = $1 AND NOT disabled`, name)
	if optional(err) != nil {
		return "", err
	}
	if !matches(hash, password) {
		if err != nil {
			name = "(unknown)"
		}
		return "", errors.Join(ErrSignIn, s.Log(ctx, name, "fail to sign in", Detail{"address": address}))
	}
	err = s.Update(ctx, name, func(tx *Tx) error {
		if err := tx.exec(`DELETE FROM attempts WHERE subject = $1`, byName); err != nil {
			return err
		}
		if err := tx.exec(`UPDATE attempts SET tries = tries - 1 WHERE subject = $1`, byAddress); err != nil {
			return err
		}
		session, err = tx.startSession(name, Detail{"address": address})
		return err
	})
	return session, err
}

func (tx *Tx) attempt(subject string, limit int64) error {
	tries, err := tx.number(`INSERT INTO attempts (subject, tries, latest) VALUES ($1, 1, $2)
		ON CONFLICT (subject) DO UPDATE SET tries = attempts.tries + 1, latest = $2 RETURNING tries`, subject, tx.store.now())
	if err == nil && tries > limit {
		return ErrTooOften
	}
	return err
}
