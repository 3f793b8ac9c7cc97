package pdf

import (
	"io"
	"sync"
	"sync/atomic"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	// maxMemory bounds what one PDF may expand to, in WebAssembly's pages of 64 KB.
	maxMemory = 1 << 30 >> 16
	// interpretedPages is about where compiling PDFium, which takes seconds, starts to pay.
	interpretedPages = 12
	maxWorkers       = 64
)

var (
	interpreted = sync.OnceValues(func() (pdfium.Pool, error) { return start(wazero.NewRuntimeConfigInterpreter()) })
	compiled    = sync.OnceValues(func() (pdfium.Pool, error) { return start(wazero.NewRuntimeConfig()) })
	pagesRead   atomic.Int64
)

// start runs PDFium as WebAssembly, where it sees no files and no network.
func start(config wazero.RuntimeConfig) (pdfium.Pool, error) {
	config = config.WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(maxMemory).WithCloseOnContextDone(true)
	return webassembly.Init(webassembly.Config{MaxIdle: 1, MaxTotal: maxWorkers, ReuseWorkers: true,
		RuntimeConfig: config, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard})
}
