package project

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// Worker is a process that has the project open for work, as it last described itself.
type Worker struct {
	Name    string    `json:"name"`
	Started time.Time `json:"started"`
	// Slots is how many steps it does at once; a server without workers has none. Busy is how many are under way.
	Slots  int      `json:"slots"`
	Busy   int64    `json:"busy"`
	Queues []string `json:"queues"`
	// Notes counts those that it has done since it started.
	Notes int64 `json:"notes"`
	// LLM and Encoder are the names of the models that it offers. Their addresses and keys are never stored.
	LLM     string `json:"llm,omitempty"`
	Remote  bool   `json:"remote,omitzero" doc:"Whether its operator lets text go to a language model on another machine"`
	Encoder string `json:"encoder,omitempty"`
	// Trouble says why it takes no steps that need its language model.
	Trouble string `json:"trouble,omitempty"`
}

// Announce records that a worker is alive, for as long as a lease.
func (s *Store) Announce(ctx context.Context, worker Worker, lease time.Duration) error {
	return s.Update(ctx, "", func(tx *Tx) error {
		return tx.exec(`INSERT INTO workers (name, alive_until, body) VALUES ($1, `+s.clock+` + $2, $3)
			ON CONFLICT (name) DO UPDATE SET alive_until = excluded.alive_until, body = excluded.body`, worker.Name, lease.Milliseconds(), asJSON{worker})
	})
}

// Leave removes a worker, and those that have long been silent.
func (s *Store) Leave(ctx context.Context, name string) error {
	return s.Update(ctx, "", func(tx *Tx) error {
		return tx.exec(`DELETE FROM workers WHERE name = $1 OR alive_until < `+s.clock+` - $2`, name, time.Hour.Milliseconds())
	})
}

// Workers lists those that are alive.
func (s *Store) Workers(ctx context.Context) ([]Worker, error) {
	return all(s.read(ctx), decoded[Worker], `SELECT body FROM workers WHERE alive_until > `+s.clock+` ORDER BY name`)
}

// IsOutage reports whether an error says only that PostgreSQL was away or busy, so that the same may work later.
func IsOutage(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		// A broken connection, a shutdown or start, too many clients, a deadlock, and an idle transaction that was ended.
		return slices.ContainsFunc([]string{"08", "57P", "53300", "40", "25P03"}, func(code string) bool { return strings.HasPrefix(refusal.Code, code) })
	}
	_, unconnected := errors.AsType[*pgconn.ConnectError](err)
	_, broken := errors.AsType[*net.OpError](err)
	return unconnected || broken || errors.Is(err, driver.ErrBadConn) || errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, io.ErrUnexpectedEOF)
}
