package flat

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAStoredSetNumbersStringsAsTheyFirstCame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var set, restored Set
		var distinct []string
		for _, s := range rapid.SliceOfN(rapid.StringMatching(`[abč]{0,4}`), 0, 200).Draw(t, "strings") {
			isNew := !slices.Contains(distinct, s)
			if isNew {
				distinct = append(distinct, s)
			}
			if number, added := set.Add(s); added != isNew || distinct[number] != s {
				t.Fatalf("%q got %d, %v", s, number, added)
			}
		}
		var file bytes.Buffer
		if err := Write(&file, "key", set.Columns()); err != nil {
			t.Fatal(err)
		}
		if err := Read(&file, int64(file.Len()), "key", restored.Columns()); err != nil {
			t.Fatal(err)
		}
		for i, s := range distinct {
			if restored.Find(s) != int32(i) || restored.At(int32(i)) != s || restored.Find(s+"x") != -1 {
				t.Fatalf("%q is not number %d", s, i)
			}
		}
	})
}

func TestReadRefusesAnyDamage(t *testing.T) {
	var lists Lists[int32]
	lists.Add(1, 2, 3)
	lists.Add(4)
	var file bytes.Buffer
	if err := Write(&file, "key", lists.Columns()); err != nil {
		t.Fatal(err)
	}
	refuses := func(data []byte, key string) bool {
		var read Lists[int32]
		return Read(bytes.NewReader(data), int64(len(data)), key, read.Columns()) != nil && read.Len() == 0 && len(read.Items()) == 0
	}
	if refuses(file.Bytes(), "key") || !refuses(file.Bytes(), "another key") {
		t.Error("only the same key must read the file")
	}
	for bit := range 8 * file.Len() {
		damaged := bytes.Clone(file.Bytes())
		damaged[bit/8] ^= 1 << (bit % 8)
		if !refuses(damaged, "key") || !refuses(file.Bytes()[:bit/8], "key") {
			t.Errorf("damage at bit %d went unseen", bit)
		}
	}
}
