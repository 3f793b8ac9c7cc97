// Package project is the study database: people, notes, annotations, forms,
// reviewed answers and jobs, with a history of who saw and changed what. It runs
// one set of queries on SQLite and on PostgreSQL.
//
// Offsets in [Marks] and [Cell] are code points, as in files. Documents and
// sheets that enter or leave the package count bytes, as the library does.
package project

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib" // registers the driver "pgx"
	_ "modernc.org/sqlite"             // registers the driver "sqlite"
)

// databaseFile is the SQLite database in a project's folder.
const databaseFile = "casebook.db"

// Errors that callers tell apart. What a person may not know of is ErrNotFound.
var (
	ErrNotFound  = errors.New("there is no such thing, or it is not yours to open")
	ErrForbidden = errors.New("not allowed")
)

// Invalid is a request that cannot be carried out. Its message is for the person who made it.
type Invalid struct{ error }

// Is lets callers recognise the causes that this package names, such as [ErrBusy], and no others.
func (i Invalid) Is(target error) bool {
	_, named := target.(Invalid)
	return named && errors.Is(i.error, target)
}

// Invalidf makes an [Invalid].
func Invalidf(format string, args ...any) error { return Invalid{fmt.Errorf(format, args...)} }

// Store is an open project. It is safe for concurrent use, also by several processes.
type Store struct {
	// Now is the clock.
	Now func() time.Time
	// On SQLite, writers queue for one connection while readers go on. On PostgreSQL the two are one pool.
	reader, writer *sql.DB
	*dialect
}

// IsURL reports whether a project's location names a PostgreSQL database rather than a folder.
func IsURL(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// Exists reports whether Open would find a project's database rather than make one.
func Exists(location string) bool {
	_, err := os.Stat(filepath.Join(location, databaseFile))
	return IsURL(location) || err == nil
}

// DatabaseFiles lists the files that hold a project in a folder.
func DatabaseFiles(location string) []string {
	path := filepath.Join(location, databaseFile)
	return []string{path, path + "-wal", path + "-shm"}
}

// Open opens the project in a folder or at a PostgreSQL URL. It creates or upgrades the tables.
func Open(ctx context.Context, location string) (*Store, error) {
	s, err := connect(location)
	if err == nil {
		if err = s.migrate(ctx, 0); err != nil {
			err = errors.Join(err, s.Close())
		}
	}
	if err != nil {
		return nil, fmt.Errorf("open project: %w", err)
	}
	return s, nil
}

func connect(location string) (*Store, error) {
	if IsURL(location) {
		pool, err := sql.Open("pgx", location)
		if err != nil {
			return nil, err
		}
		pool.SetMaxOpenConns(16)
		pool.SetMaxIdleConns(16)
		pool.SetConnMaxIdleTime(time.Minute)
		return &Store{Now: time.Now, reader: pool, writer: pool, dialect: &postgres}, nil
	}
	if scheme, _, found := strings.Cut(location, "://"); found {
		return nil, fmt.Errorf("a project is a folder or a postgres:// URL, not a %s:// URL", scheme)
	}
	path, err := filepath.Abs(filepath.Join(location, databaseFile))
	if err != nil {
		return nil, err
	}
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	common := address.String() + "?_pragma=busy_timeout(60000)"
	// FULL syncs every commit, so that what was acknowledged also survives a power cut.
	writer, err := sql.Open("sqlite", common+"&_txlock=immediate&_pragma=journal_mode(wal)&_pragma=synchronous(full)&_pragma=foreign_keys(on)&_pragma=cache_size(-32000)")
	if err != nil {
		return nil, err
	}
	writer.SetMaxOpenConns(1)
	reader, err := sql.Open("sqlite", common+"&_pragma=query_only(on)")
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	reader.SetMaxOpenConns(8 + runtime.GOMAXPROCS(0))
	reader.SetMaxIdleConns(8 + runtime.GOMAXPROCS(0))
	return &Store{Now: time.Now, reader: reader, writer: writer, dialect: &sqlite}, nil
}

// createPrivate makes the file before SQLite does, which then gives its journals the same permissions.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.reader.Close(), s.writer.Close()) }

// Tx is a transaction, whose changes the history puts down to one person.
type Tx struct {
	session
	// SQL is for the job queue, whose entries commit with the changes.
	SQL *sql.Tx
	who string
}

// Update commits what change does, or nothing if it fails. change must not call the store.
func (s *Store) Update(ctx context.Context, who string, change func(*Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// A caller that goes away must not cost SQLite its one writing connection in mid-statement.
	ctx = context.WithoutCancel(ctx)
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it only fails after the commit, or with the connection
	if err := change(&Tx{session{ctx, tx, s}, tx, who}); err != nil {
		return err
	}
	return tx.Commit()
}

// snapshot gives read a view of the database at one moment.
func (s *Store) snapshot(ctx context.Context, read func(session) error) error {
	tx, err := s.reader.BeginTx(ctx, &sql.TxOptions{ReadOnly: true, Isolation: s.snapshotLevel})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // nothing was written
	return read(session{ctx, tx, s})
}

func (s *Store) read(ctx context.Context) session { return session{ctx, s.reader, s} }

func (s *Store) now() int64 { return s.Now().UnixMilli() }
