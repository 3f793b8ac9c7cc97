package vocab

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"casebook/internal/flat"
	"casebook/internal/output"
	"casebook/lang"
)

const (
	// CacheVariable names the environment variable that moves the cache to another folder, or is [NoCache].
	CacheVariable = "CASEBOOK_VOCAB_CACHE"
	// NoCache in place of a folder turns the cache off.
	NoCache = "off"
)

// The cache drops the files that were used longest ago until it is within these bounds.
const (
	cacheSize = 4 << 30
	cacheAge  = 60 * 24 * time.Hour
)

// cacheFolder returns the chosen folder or else the usual one, and "" for none.
func cacheFolder(chosen string) string {
	if chosen == "" {
		chosen = os.Getenv(CacheVariable)
	}
	if chosen == NoCache {
		return ""
	}
	if usual, err := os.UserCacheDir(); chosen == "" && err == nil {
		return filepath.Join(usual, "casebook", "vocab")
	}
	return chosen
}

// cache is one large vocabulary's place in the cache folder. Nothing in it is trusted: a
// file is named and summed by all that it was made from, and made again if it does not fit.
type cache struct {
	folder   string // empty if nothing is stored
	key      string
	progress func(status string)
	warn     func(message string)
}

func (c *cache) file(part string) string {
	return fmt.Sprintf("%x.tables", sha256.Sum224([]byte(c.key+part)))
}

func (c *cache) read(part string, columns []flat.Column) bool {
	if c.folder == "" {
		return false
	}
	name := c.file(part)
	path := filepath.Join(c.folder, name)
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || flat.Read(file, info.Size(), name, columns) != nil {
		return false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // marks it as in use; a read-only cache serves without
	return true
}

func (c *cache) write(part string, columns []flat.Column) {
	if c.folder == "" {
		return
	}
	name := c.file(part)
	out, err := output.Create(filepath.Join(c.folder, name), nil)
	if err == nil {
		defer out.Abort()
		if err = flat.Write(out, name, columns); err == nil {
			err = out.Close()
		}
	}
	if err != nil {
		c.warn(fmt.Sprintf("the vocabulary is not cached, so the next run will be slow too; name another folder in %s: %v", CacheVariable, err))
	}
	prune(c.folder, cacheSize, time.Now())
}

// cacheFile matches what the cache writes, and what a killed process leaves of that. The folder may hold other things.
var cacheFile = pattern(`^([0-9a-f]{56}\.tables|\.casebook-\d+\.partial)$`)

func prune(folder string, room int64, now time.Time) {
	entries, _ := os.ReadDir(folder)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && cacheFile().MatchString(entry.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		age := now.Sub(file.ModTime())
		stale := age > 24*time.Hour // an unfinished file is another process's until then
		if filepath.Ext(file.Name()) != ".partial" {
			room -= file.Size()
			stale = room < 0 || age > cacheAge
		}
		if stale {
			_ = os.Remove(filepath.Join(folder, file.Name())) // another process may have been first
		}
	}
}

// Derive fills tables that depend on nothing but the vocabulary, their name and a
// language pack, which may be nil: from the cache if it has them, and else with build.
// It serves Casebook's own stages. The name is shown as progress, as in "index of en terms".
func (v *Vocabulary) Derive(name string, pack *lang.Pack, columns []flat.Column, build func()) {
	if v.cache == nil {
		build()
		return
	}
	part := fmt.Sprintf("%q", name)
	if pack != nil {
		part += fmt.Sprintf(" %q", pack.Code)
		for _, file := range slices.Sorted(maps.Keys(pack.Files)) {
			part += fmt.Sprintf(" %q %x", file, sha256.Sum256([]byte(pack.Files[file])))
		}
	}
	if !v.cache.read(part, columns) {
		v.cache.progress("making the " + name)
		defer v.cache.progress("")
		build()
		v.cache.write(part, columns)
	}
}
