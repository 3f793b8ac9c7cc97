package spool

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestAFileReadsBackFromAnyOffset(t *testing.T) {
	var f File
	defer f.Close()
	source := rand.NewChaCha8([32]byte{})
	random, all := rand.New(source), make([]byte, 3*inMemory+12345)
	_, _ = source.Read(all)
	for rest := all; len(rest) > 0; {
		n, err := f.Write(rest[:min(len(rest), random.IntN(50_000))])
		if rest = rest[n:]; err != nil {
			t.Fatal(err)
		}
	}
	for range 200 {
		from := random.IntN(len(all))
		part := make([]byte, random.IntN(200_000))
		n, err := f.ReadAt(part, int64(from))
		if want := all[from:min(from+len(part), len(all))]; !bytes.Equal(part[:n], want) || (err != nil) != (len(want) < len(part)) {
			t.Fatalf("%d bytes from %d: got %d, %v", len(part), from, n, err)
		}
	}
	if back, err := io.ReadAll(f.Reader()); err != nil || !bytes.Equal(back, all) {
		t.Errorf("read %d of %d bytes: %v", len(back), len(all), err)
	}
}

func TestTheDiskHoldsNothingReadable(t *testing.T) {
	var f File
	defer f.Close()
	if _, err := f.Write(bytes.Repeat([]byte("Jane Doe"), inMemory/4)); err != nil {
		t.Fatal(err)
	}
	raw := make([]byte, f.Size())
	if _, err := f.disk.ReadAt(raw, 0); err != nil || bytes.Contains(raw, []byte("Jane Doe")) {
		t.Errorf("the name is on disk, or: %v", err)
	}
}

func TestOnlyMuchNeedsATemporaryFolder(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	t.Setenv("TMPDIR", absent)
	t.Setenv("TMP", absent)
	var f File
	defer f.Close()
	if _, err := f.Write(make([]byte, inMemory/2)); err != nil {
		t.Fatal(err)
	}
	if _, err := f.Write(make([]byte, inMemory/2)); err == nil || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("got %v", err)
	}
}

func TestQueuesAndGroupsKeepTheirOrder(t *testing.T) {
	var queue Queue[string]
	var groups Groups
	defer queue.Close()
	defer groups.Close()
	random := rand.New(rand.NewPCG(1, 1))
	var values []string
	var want, got [][][]byte
	for i := range 3000 {
		value, key := strings.Repeat(fmt.Sprint(i), random.IntN(500)), random.IntN(len(want)+1)
		if key == len(want) {
			want = append(want, nil)
		}
		values, want[key] = append(values, value), append(want[key], []byte(value))
		if err := errors.Join(queue.Add(&value), groups.Add(fmt.Sprint(key), []byte(value))); err != nil {
			t.Fatal(err)
		}
	}
	for value, err := range queue.All() {
		if err != nil || *value != values[0] {
			t.Fatalf("%d values before the end: %v", len(values), err)
		}
		values = values[1:]
	}
	for records, err := range groups.All() {
		if got = append(got, records); err != nil {
			t.Fatal(err)
		}
	}
	if len(values) > 0 || !reflect.DeepEqual(got, want) {
		t.Errorf("%d values are missing, or the groups differ", len(values))
	}
}
