package project

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"time"
)

// SecretKind says what a secret opens.
type SecretKind string

// The kinds of secret. Only their digests are stored.
const (
	Session SecretKind = "session"
	Token   SecretKind = "token"
	link    SecretKind = "link"
)

var lifetimes = map[SecretKind]time.Duration{Session: 12 * time.Hour, Token: 90 * 24 * time.Hour, link: 72 * time.Hour}

// ErrLink is the answer to a one-time link that does not work.
var ErrLink = errors.New("this link has been used or has expired; ask the lead for a new one")

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}

func (tx *Tx) newSecret(kind SecretKind, owner, name string) (string, error) {
	secret, now := rand.Text(), tx.store.now()
	if err := tx.exec(`DELETE FROM secrets WHERE expires < $1`, now); err != nil {
		return "", err
	}
	return secret, tx.exec(`INSERT INTO secrets (digest, kind, owner, name, created, expires) VALUES ($1, $2, $3, $4, $5, $6)`,
		digest(secret), kind, owner, printable(name), now, now+lifetimes[kind].Milliseconds())
}

func (tx *Tx) startSession(name string, detail Detail) (string, error) {
	tx.who = name
	if err := tx.Log("sign in", detail); err != nil {
		return "", err
	}
	return tx.newSecret(Session, name, "")
}

// Identify returns whose session or token a secret is, or ErrNotFound.
func (s *Store) Identify(ctx context.Context, kind SecretKind, secret string) (User, error) {
	return one(s.read(ctx), userFields, `SELECT `+userColumns+` FROM secrets JOIN users ON users.name = owner
		WHERE digest = $1 AND kind = $2 AND expires > $3 AND NOT disabled`, digest(secret), kind, s.now())
}

// SignInVouched starts a session for the account of somebody whom the identity provider has vouched for.
func (s *Store) SignInVouched(ctx context.Context, sso string) (session string, err error) {
	err = s.Update(ctx, "", func(tx *Tx) error {
		name, err := one(tx.session, itself[string], `SELECT name FROM users WHERE sso = $1 AND sso <> '' AND NOT disabled`, UserName(sso))
		if err == nil {
			session, err = tx.startSession(name, Detail{"sso": sso})
		}
		return err
	})
	return session, err
}

// SignOut ends a session.
func (s *Store) SignOut(ctx context.Context, who, session string) error {
	return s.Update(ctx, who, func(tx *Tx) error {
		if err := tx.exec(`DELETE FROM secrets WHERE digest = $1`, digest(session)); err != nil {
			return err
		}
		return tx.Log("sign out", nil)
	})
}

// NewLink makes the secret of a one-time link with which a person sets their password,
// and voids their earlier one. With an empty name, the link creates the project's first lead.
func (s *Store) NewLink(ctx context.Context, who, name string) (secret string, err error) {
	err = s.Update(ctx, who, func(tx *Tx) error {
		if err := tx.exec(`DELETE FROM secrets WHERE kind = $1 AND owner = $2`, link, UserName(name)); err != nil {
			return err
		}
		if secret, err = tx.newSecret(link, UserName(name), ""); err != nil {
			return err
		}
		return tx.Log("make sign-in link", Detail{"user": name})
	})
	return secret, err
}

// usableLink holds for a link whose account is enabled, or that creates a lead while there is none.
const usableLink = `digest = $1 AND kind = $2 AND expires > $3 AND (owner IN (SELECT name FROM users WHERE NOT disabled)
	OR owner = '' AND NOT EXISTS (SELECT 1 FROM users WHERE role = 'lead' AND NOT disabled))`

// LinkOwner returns whose link it is, without using it up.
func (s *Store) LinkOwner(ctx context.Context, secret string) (string, error) {
	name, err := one(s.read(ctx), itself[string], `SELECT owner FROM secrets WHERE `+usableLink, digest(secret), link, s.now())
	if errors.Is(err, ErrNotFound) {
		err = ErrLink
	}
	return name, err
}

// UseLink sets the password and starts a session. The name counts only for the first lead.
func (s *Store) UseLink(ctx context.Context, secret, name, password string) (session string, err error) {
	owner, err := s.LinkOwner(ctx, secret)
	if err != nil {
		return "", err
	}
	if name = UserName(name); owner != "" {
		name = owner
	}
	hash, err := hashPassword(name, password)
	if err != nil {
		return "", err
	}
	err = s.Update(ctx, name, func(tx *Tx) error {
		err := tx.change(`DELETE FROM secrets WHERE `+usableLink, digest(secret), link, s.now())
		if errors.Is(err, ErrNotFound) {
			return ErrLink
		}
		if err == nil && owner == "" {
			err = tx.addUser(User{Name: name, Role: Lead, Cleared: true}, "")
		}
		if err == nil {
			err = tx.setPassword(name, hash)
		}
		if err == nil {
			session, err = tx.startSession(name, nil)
		}
		return err
	})
	return session, err
}

// TokenInfo describes an API token without giving it away.
type TokenInfo struct {
	ID, Name         string
	Created, Expires time.Time
}

// NewToken makes an API token that can do what its owner can.
func (s *Store) NewToken(ctx context.Context, who, owner, name string) (token string, err error) {
	err = s.Update(ctx, who, func(tx *Tx) error {
		if token, err = tx.newSecret(Token, UserName(owner), name); err != nil {
			return err
		}
		return tx.Log("make token", Detail{"user": owner, "name": name})
	})
	return token, err
}

// Tokens lists a person's tokens.
func (s *Store) Tokens(ctx context.Context, owner string) ([]TokenInfo, error) {
	return all(s.read(ctx), func(t *TokenInfo) []any { return []any{&t.ID, &t.Name, asTime{&t.Created}, asTime{&t.Expires}} },
		`SELECT digest, name, created, expires FROM secrets WHERE kind = $1 AND owner = $2 AND expires > $3 ORDER BY created`, Token, owner, s.now())
}

// RevokeToken ends one of a person's own tokens.
func (s *Store) RevokeToken(ctx context.Context, owner, id string) error {
	return s.Update(ctx, owner, func(tx *Tx) error {
		if err := tx.change(`DELETE FROM secrets WHERE kind = $1 AND owner = $2 AND digest = $3`, Token, owner, printable(id)); err != nil {
			return err
		}
		return tx.Log("revoke token", nil)
	})
}
