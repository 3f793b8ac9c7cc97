package project

import (
	"context"
	"fmt"
	"time"
)

// Detail is what the history records of an event besides who, when and what.
type Detail map[string]any

// Event is a line of the history, which the database refuses to change or delete.
type Event struct {
	Number int64     `json:"number"`
	At     time.Time `json:"at"`
	Who    string    `json:"who"`
	Action string    `json:"action"`
	Note   int64     `json:"note,omitempty"`
	Record int64     `json:"record,omitempty"`
	// Detail is JSON.
	Detail string `json:"detail"`
}

// Log adds an event that concerns no single note or record.
func (tx *Tx) Log(action string, detail any) error { return tx.log(action, 0, 0, detail) }

func (tx *Tx) log(action string, note, record int64, detail any) error {
	if detail == nil {
		detail = Detail{}
	}
	return tx.exec(`INSERT INTO history (at, who, action, note, record, detail)
		VALUES ($1, $2, $3, NULLIF(CAST($4 AS BIGINT), 0), NULLIF(CAST($5 AS BIGINT), 0), $6)`,
		tx.store.now(), tx.who, action, note, record, asJSON{detail})
}

// Log adds an event in a transaction of its own. Show nothing that could not be logged.
func (s *Store) Log(ctx context.Context, who, action string, detail any) error {
	return s.Update(ctx, who, func(tx *Tx) error { return tx.Log(action, detail) })
}

// HistoryFilter narrows the history. Its zero value gives the latest events.
type HistoryFilter struct {
	Who          string
	Note, Before int64
}

// PageSize is the length of every list that comes a page at a time.
const PageSize = 50

// History returns a page of events, the latest first.
func (s *Store) History(ctx context.Context, filter HistoryFilter) ([]Event, error) {
	where, args := "TRUE", []any{}
	narrow := func(when bool, test string, value any) {
		if when {
			args = append(args, value)
			where += fmt.Sprintf(" AND %s $%d", test, len(args))
		}
	}
	narrow(filter.Who != "", "who =", printable(filter.Who))
	narrow(filter.Note != 0, "note =", filter.Note)
	narrow(filter.Before != 0, "number <", filter.Before)
	return all(s.read(ctx), func(e *Event) []any {
		return []any{&e.Number, asTime{&e.At}, &e.Who, &e.Action, &e.Note, &e.Record, &e.Detail}
	}, fmt.Sprintf(`SELECT number, at, who, action, COALESCE(note, 0), COALESCE(record, 0), detail
		FROM history WHERE %s ORDER BY number DESC LIMIT %d`, where, PageSize), args...)
}
