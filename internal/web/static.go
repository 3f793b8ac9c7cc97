package web

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"path"
	"sync"

	"casebook/internal/project"
)

// staticVersion is part of the address of every script and style, so that browsers can keep them for good.
var staticVersion = sync.OnceValue(func() string {
	sum := sha256.New()
	entries, _ := assets.ReadDir("static")
	for _, entry := range entries {
		content, _ := assets.ReadFile("static/" + entry.Name())
		sum.Write(content)
	}
	return fmt.Sprintf("%.6x", sum.Sum(nil))
})

// contentTypes does not ask the system, which on Windows may call a script plain text.
var contentTypes = map[string]string{".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml"}

func serveStatic(r *request) error {
	name := path.Base(r.PathValue("name"))
	content, err := assets.ReadFile("static/" + name)
	if err != nil {
		return project.ErrNotFound
	}
	r.w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
	if r.PathValue("version") == staticVersion() {
		r.w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	r.w.WriteHeader(http.StatusOK)
	_, _ = r.w.Write(content) // the browser has gone
	return nil
}
