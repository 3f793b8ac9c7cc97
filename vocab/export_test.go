package vocab

import "testing"

// CacheAnySize makes small vocabularies use the cache too, in a folder of the test's own, which it returns.
func CacheAnySize(t testing.TB) string {
	usual, folder := leastCached, t.TempDir()
	leastCached = 0
	t.Cleanup(func() { leastCached = usual })
	t.Setenv(CacheVariable, folder)
	return folder
}

var Prune = prune
