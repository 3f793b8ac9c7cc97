package vocab

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"casebook/format/source"
)

// File is a vocabulary file; see [Builder.AddFile].
type File struct{ Path, Encoding string }

// LoadOptions say what [Load] adds to the built-in lexicon.
type LoadOptions struct {
	// Tables are term tables by name, as [Builder.AddTSV] reads them. They come before the files.
	Tables map[string]string
	Files  []File
	// NoLexicon leaves the built-in lexicon out.
	NoLexicon bool
	// Cache is a folder or [NoCache]. The default is $CASEBOOK_VOCAB_CACHE, or else casebook/vocab in the user's cache folder.
	Cache string
	// Progress, if set, is told what slow work is going on, then or in the vocabulary's later use, and "" when it ends.
	Progress func(status string)
	// Warn, if set, is told once if the cache cannot be written.
	Warn func(message string)
}

// leastCached is the size of sources that take long enough to read, about 0.2 s, to be worth a cache.
var leastCached int64 = 4 << 20

// Load makes a vocabulary. A large one is kept in a cache, with the indexes that are
// made of it, so that later loads are quick. The result is the same with and without.
func Load(options LoadOptions) (*Vocabulary, error) {
	if len(options.Tables)+len(options.Files) == 0 && !options.NoLexicon {
		return BuiltIn(), nil
	}
	v := &Vocabulary{cache: options.cache()}
	if v.cache != nil && v.cache.read("", v.columns()) {
		return v.open(), nil
	}
	builder := &Builder{}
	if !options.NoLexicon {
		builder = NewBuilder()
	}
	if v.cache != nil {
		defer v.cache.progress("")
		builder.progress = func(concepts int) { v.cache.progress(fmt.Sprintf("reading the vocabulary: %d concepts", concepts)) }
	}
	if err := options.addTo(builder); err != nil {
		return nil, err
	}
	builder.build(v)
	if v.cache != nil && v.cache.folder != "" {
		if key, err := options.key(); err != nil || key != v.cache.key {
			v.cache.folder = "" // a file changed while it was read
		}
		v.cache.write("", v.columns())
	}
	return v.open(), nil
}

func (o LoadOptions) addTo(builder *Builder) error {
	for _, name := range slices.Sorted(maps.Keys(o.Tables)) {
		if err := builder.AddTSV(name, o.Tables[name]); err != nil {
			return err
		}
	}
	for _, file := range o.Files {
		if err := builder.AddFile(file.Path, file.Encoding); err != nil {
			return err
		}
	}
	return nil
}

// cache returns nil for small sources.
func (o LoadOptions) cache() *cache {
	const gzipRatio = 4
	size, folder := int64(0), cacheFolder(o.Cache)
	for _, table := range o.Tables {
		size += int64(len(table))
	}
	for _, file := range o.Files {
		switch info, err := os.Stat(file.Path); {
		case err != nil || !info.Mode().IsRegular() || file.Path == source.Stdin:
			folder = "" // a pipe can be read only once
		case source.IsGzip(file.Path):
			size += gzipRatio * info.Size()
		default:
			size += info.Size()
		}
	}
	if size < leastCached {
		return nil
	}
	c := &cache{progress: func(string) {}, warn: func(string) {}}
	if o.Progress != nil {
		c.progress = o.Progress
	}
	if o.Warn != nil {
		var once sync.Once
		c.warn = func(message string) { once.Do(func() { o.Warn(message) }) }
	}
	if folder != "" {
		if key, err := o.key(); err == nil { // the loader meets any error again
			c.folder, c.key = folder, key
		}
	}
	return c
}

// key describes all that decides the vocabulary. It goes by content, since an edit can keep a file's size and time.
func (o LoadOptions) key() (string, error) {
	program, err := programKey()
	if err != nil {
		return "", err
	}
	var key strings.Builder
	fmt.Fprintln(&key, program, o.NoLexicon)
	for _, name := range slices.Sorted(maps.Keys(o.Tables)) {
		fmt.Fprintln(&key, len(o.Tables[name]), xxhash.Sum64String(o.Tables[name]))
	}
	for _, file := range o.Files {
		fmt.Fprintf(&key, "%q\n", file.Encoding)
		for _, path := range append([]string{file.Path}, companions(file.Path)...) {
			content, err := contentKey(path)
			if err != nil {
				return "", err
			}
			fmt.Fprintf(&key, "%q %s\n", filepath.Base(path), content) // a name can give the language
		}
	}
	return key.String(), nil
}

func contentKey(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	sum := xxhash.New()
	size, err := io.Copy(sum, file)
	return fmt.Sprint(size, sum.Sum64()), err
}

// programKey stands for the lexicon, the stemmers, the readers and the layout of the tables.
// A version would not: it stays the same while a developer changes them.
var programKey = sync.OnceValues(func() (string, error) {
	// Linux has the running program here, even after an upgrade has replaced its file.
	content, err := contentKey("/proc/self/exe")
	if path, unknown := os.Executable(); err != nil && unknown == nil {
		content, err = contentKey(path)
	}
	build, _ := debug.ReadBuildInfo()
	if build != nil {
		content += build.String()
	}
	return content, err
})
