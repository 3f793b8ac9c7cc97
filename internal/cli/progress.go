package cli

import (
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"casebook/internal/terminal"
)

// Work that ends within progressInterval shows no progress at all.
const progressInterval = 500 * time.Millisecond

// progress counts work on one line of stderr, if that is a terminal. It is safe for concurrent use.
type progress struct {
	app     *app
	unit    string
	total   int
	visible bool
	start   time.Time
	count   atomic.Int64
	shownAt atomic.Int64 // as a duration since start
}

// progress starts counting units, such as "notes". A total of zero is unknown.
func (a *app) progress(unit string, total int) *progress {
	return &progress{app: a, unit: unit, total: total, visible: terminal.Is(a.stderr), start: time.Now()}
}

func (p *progress) add(n int) {
	done := p.count.Add(int64(n))
	if !p.visible {
		return
	}
	elapsed, last := time.Since(p.start), p.shownAt.Load()
	if elapsed-time.Duration(last) < progressInterval || !p.shownAt.CompareAndSwap(last, int64(elapsed)) {
		return
	}
	amount := fmt.Sprint(done)
	if p.total > 0 {
		amount += fmt.Sprintf(" of %d", p.total)
	}
	p.app.showStatus(fmt.Sprintf("%s %s, %s", amount, p.unit, elapsed.Round(time.Second)))
}

func (p *progress) done() { p.app.showStatus("") }

func (a *app) showStatus(status string) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.eraseStatus()
	if a.status = status; status != "" {
		fmt.Fprint(a.stderr, status)
	}
}

// eraseStatus needs the mutex held.
func (a *app) eraseStatus() {
	if a.status != "" {
		fmt.Fprint(a.stderr, "\r", strings.Repeat(" ", len(a.status)), "\r")
		a.status = ""
	}
}
