package project

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// session runs queries on the pool or in a transaction.
type session struct {
	ctx context.Context
	db  interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
		QueryRowContext(context.Context, string, ...any) *sql.Row
	}
	store *Store
}

func (q session) exec(query string, args ...any) error {
	_, err := q.db.ExecContext(q.ctx, query, args...)
	return err
}

// change is exec for a statement that must hit a row, and else gives ErrNotFound.
func (q session) change(query string, args ...any) error {
	result, err := q.db.ExecContext(q.ctx, query, args...)
	if err != nil {
		return err
	}
	rows, err := result.RowsAffected()
	if err == nil && rows == 0 {
		return ErrNotFound
	}
	return err
}

// fields lists where a row's columns go.
type fields[T any] func(*T) []any

func itself[T any](value *T) []any { return []any{value} }

func decoded[T any](value *T) []any { return []any{asJSON{value}} }

// one reads a single row, or gives ErrNotFound.
func one[T any](q session, into fields[T], query string, args ...any) (T, error) {
	var value T
	err := q.db.QueryRowContext(q.ctx, query, args...).Scan(into(&value)...)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrNotFound
	}
	return value, err
}

func (q session) number(query string, args ...any) (int64, error) {
	return one(q, itself[int64], query, args...)
}

// all reads every row, and frees the connection before the caller makes its next query.
func all[T any](q session, into fields[T], query string, args ...any) ([]T, error) {
	rows, err := q.db.QueryContext(q.ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close() //nolint:errcheck // Err reports it
	values := []T{}
	for rows.Next() {
		var value T
		if err := rows.Scan(into(&value)...); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

// paged streams what page returns for the last row before, at first a zero one, until that is nothing.
func paged[T any](page func(last T) ([]T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for last := *new(T); ; {
			values, err := page(last)
			if err != nil {
				var none T
				yield(none, err)
			}
			if err != nil || len(values) == 0 {
				return
			}
			for _, last = range values {
				if !yield(last, nil) {
					return
				}
			}
		}
	}
}

// optional treats a missing row as no error.
func optional(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// among writes numbers as the list of an IN clause.
func among(numbers []int64) string {
	parts := []string{"0"}
	for _, n := range numbers {
		parts = append(parts, strconv.FormatInt(n, 10))
	}
	return "(" + strings.Join(parts, ",") + ")"
}

// asJSON stores a value in a TEXT column, and reads one through a pointer.
type asJSON struct{ value any }

func encode(value any) (string, error) {
	data, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return string(data), err
}

func (j asJSON) Value() (driver.Value, error) { return encode(j.value) }

func (j asJSON) Scan(column any) error {
	switch data := column.(type) {
	case nil:
		return nil
	case string:
		return json.Unmarshal([]byte(data), j.value)
	case []byte:
		return json.Unmarshal(data, j.value)
	}
	return fmt.Errorf("cannot read %T as JSON", column)
}

// same reports whether two values would be stored alike.
func same(a, b any) bool {
	first, errFirst := encode(a)
	second, errSecond := encode(b)
	return errFirst == nil && errSecond == nil && first == second
}

// asTime reads a column of milliseconds.
type asTime struct{ value *time.Time }

func (t asTime) Scan(column any) error {
	if ms, _ := column.(int64); ms != 0 {
		*t.value = time.UnixMilli(ms).UTC()
	}
	return nil
}
