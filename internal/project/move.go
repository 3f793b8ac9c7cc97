package project

import (
	"context"
	"errors"
	"io"
)

// MoveTo copies the project, whole or not at all, to a new folder or an empty database. It
// refuses while anything works here, since what that wrote afterwards would be left behind.
func (s *Store) MoveTo(ctx context.Context, location string) error {
	if err := s.checkQuiet(ctx); err != nil {
		return err
	}
	reader, writer := io.Pipe()
	read := make(chan error, 1)
	go func() {
		before, err := s.read(ctx).number(`SELECT COALESCE(max(number), 0) FROM history`)
		if err == nil {
			err = s.Backup(ctx, CommandLine, writer)
		}
		if err == nil {
			err = s.checkUnchanged(ctx, before)
		}
		read <- err
		writer.CloseWithError(err) // the copy commits only on a clean end
	}()
	written := Restore(ctx, location, reader)
	_ = reader.Close()
	if err := <-read; err != nil && !errors.Is(err, io.ErrClosedPipe) {
		return err
	}
	return written
}

func (s *Store) checkQuiet(ctx context.Context) error {
	workers, err := s.Workers(ctx)
	if err != nil {
		return err
	} else if len(workers) > 0 {
		return Invalidf("the server or worker %s has the project open; stop it first", workers[0].Name)
	}
	job, err := s.read(ctx).number(`SELECT number FROM jobs WHERE state = $1 LIMIT 1`, Running)
	if err == nil {
		return Invalidf("job %d is not finished, and jobs do not move; finish or cancel it first", job)
	}
	return optional(err)
}

// checkUnchanged allows one line in the history after a number, which is the backup's own.
func (s *Store) checkUnchanged(ctx context.Context, after int64) error {
	events, err := s.read(ctx).number(`SELECT count(*) FROM history WHERE number > $1`, after)
	if err == nil && events > 1 {
		return Invalidf("the project was used while it was being copied, so nothing was moved; try again")
	}
	return err
}
