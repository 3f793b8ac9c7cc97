package project

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"

	"casebook/internal/output"
)

// tables are those of a backup, each after the ones that it refers to. Sessions, tokens
// and jobs stay behind, and the search index is built again.
var tables = []string{"settings", "users", "history", "notes", "texts", "suggestions", "layers", "bases", "edits",
	"files", "file_parts", "outputs", "trained_on", "forms", "form_versions", "checks", "records"}

// A backup is gzipped JSON lines: a heading, then for each table a heading and its rows as arrays, then an end.
type heading struct {
	Backup  int64    `json:"casebook_backup,omitempty"` // the version of the tables
	Table   string   `json:"table,omitempty"`
	Columns []string `json:"columns,omitempty"`
	End     bool     `json:"end,omitempty"`
}

// Backup writes the whole project as it was at one moment, while work goes on. It restores into either database.
func (s *Store) Backup(ctx context.Context, who string, w io.Writer) error {
	_, errKey := s.Key(ctx) // made now if there is none, so that every copy gives the same pseudonyms
	if err := errors.Join(errKey, s.Log(ctx, who, "back up", nil)); err != nil {
		return err
	}
	zipped, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
	out := json.NewEncoder(zipped)
	err := s.snapshot(ctx, func(q session) error {
		err := out.Encode(heading{Backup: int64(len(s.migrations()))})
		for i := 0; err == nil && i < len(tables); i++ {
			err = q.dump(tables[i], out)
		}
		return err
	})
	if err == nil {
		err = out.Encode(heading{End: true})
	}
	if err != nil {
		return err
	}
	return zipped.Close()
}

// BackupTo writes a backup to a file that appears whole or not at all.
func (s *Store) BackupTo(ctx context.Context, who, path string) error {
	if strings.HasSuffix(strings.ToLower(path), ".gz") {
		return Invalidf("a backup is already compressed; give it a name such as study.backup")
	}
	file, err := output.Create(path, nil)
	if err != nil {
		return err
	}
	defer file.Abort()
	if err := s.Backup(ctx, who, file); err != nil {
		return err
	}
	return file.Close()
}

func (q session) dump(table string, out *json.Encoder) error {
	rows, err := q.db.QueryContext(q.ctx, `SELECT * FROM `+table+` ORDER BY 1`)
	if err != nil {
		return err
	}
	defer rows.Close() //nolint:errcheck // Err reports it
	columns, err := rows.Columns()
	if err == nil {
		err = out.Encode(heading{Table: table, Columns: columns})
	}
	row, into := make([]any, len(columns)), make([]any, len(columns))
	for i := range row {
		into[i] = &row[i]
	}
	for err == nil && rows.Next() {
		if err = rows.Scan(into...); err == nil {
			err = out.Encode(row)
		}
	}
	return errors.Join(err, rows.Err())
}

var errDamaged = errors.New("not a Casebook backup, or a damaged one")

// Restore makes a project from a backup, whole or not at all, where there is none or an unused one.
func Restore(ctx context.Context, location string, r io.Reader) (err error) {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return errDamaged
	}
	lines := bufio.NewReaderSize(unzipped, 1<<16)
	var first heading
	if line, err := lines.ReadSlice('\n'); err != nil || json.Unmarshal(line, &first) != nil || first.Backup < 1 {
		return errDamaged
	}
	s, err := connect(location)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if err := s.migrate(ctx, first.Backup); err != nil {
		return fmt.Errorf("restore the backup: %w", err)
	}
	err = s.Update(ctx, CommandLine, func(tx *Tx) error {
		if used, err := tx.number(`SELECT count(*) FROM history`); err != nil || used > 0 {
			return errors.Join(err, errors.New("the project is in use, and restoring never overwrites; name a new folder or an empty database"))
		}
		if err := tx.load(lines); err != nil {
			return err
		}
		for t, err := range tx.eachText("TRUE") {
			if err == nil {
				err = tx.exec(s.indexWords, t.Number, indexedWords(t.ID, t.Patient, t.Doc.Text))
			}
			if err != nil {
				return err
			}
		}
		return tx.Log("restore", nil)
	})
	if err != nil {
		return err
	}
	return s.migrate(ctx, 0)
}

func (tx *Tx) load(lines *bufio.Reader) error {
	var table heading
	var types []string
	var insert string
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return fmt.Errorf("%w: %w", errDamaged, err)
		}
		if line[0] == '[' {
			row, err := decodeRow(line, types)
			if err != nil {
				return fmt.Errorf("%w: a row of %s cannot be read", errDamaged, table.Table)
			}
			if err := tx.exec(insert, row...); err != nil {
				return err
			}
			continue
		}
		if tx.store.resume != "" && len(table.Columns) > 0 && table.Columns[0] == "number" {
			if err := tx.exec(fmt.Sprintf(tx.store.resume, table.Table)); err != nil {
				return err
			}
		}
		if table = (heading{}); json.Unmarshal(line, &table) != nil {
			return errDamaged
		}
		if table.End {
			if _, err := lines.ReadByte(); !errors.Is(err, io.EOF) { // gzip checks its sum here
				return errDamaged
			}
			return nil
		}
		if insert, types, err = tx.insertInto(table); err != nil {
			return err
		}
	}
}

var identifiers = regexp.MustCompile(`^[a-z_]+(,[a-z_]+)+$`)

// insertInto returns the statement for a table's rows, and the types of its columns here.
func (tx *Tx) insertInto(table heading) (insert string, types []string, err error) {
	columns := strings.Join(table.Columns, ",")
	if !identifiers.MatchString(table.Table + "," + columns) {
		return "", nil, errDamaged
	}
	rows, err := tx.SQL.QueryContext(tx.ctx, `SELECT `+columns+` FROM `+table.Table+` WHERE FALSE`)
	if err != nil {
		return "", nil, err
	}
	defer rows.Close() //nolint:errcheck // Err reports it
	described, err := rows.ColumnTypes()
	var places []string
	for i, column := range described {
		types, places = append(types, column.DatabaseTypeName()), append(places, fmt.Sprint("$", i+1))
	}
	return fmt.Sprintf(`INSERT INTO %s (%s) VALUES (%s)`, table.Table, columns, strings.Join(places, ",")), types, errors.Join(err, rows.Err())
}

func decodeRow(line []byte, types []string) ([]any, error) {
	var cells []json.RawMessage
	if err := json.Unmarshal(line, &cells); err != nil || len(cells) != len(types) {
		return nil, errDamaged
	}
	row := make([]any, len(cells))
	for i, cell := range cells {
		var err error
		switch written, kind := string(cell), types[i]; {
		case kind == "BLOB" || kind == "BYTEA":
			var data []byte
			data, err = parseAs[[]byte](cell)
			row[i] = append([]byte{}, data...) // an empty note is not NULL
		case written == "null":
		case strings.HasPrefix(kind, "BOOL"):
			row[i] = written == "true" || written == "1"
		case strings.Contains(kind, "INT"):
			row[i], err = parseAs[int64](cell)
		default:
			row[i], err = parseAs[any](cell)
		}
		if err != nil {
			return nil, err
		}
	}
	return row, nil
}

func parseAs[T any](cell []byte) (value T, err error) {
	err = json.Unmarshal(cell, &value)
	return value, err
}
