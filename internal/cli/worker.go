package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"casebook/encoder"
	"casebook/internal/jobs"
	"casebook/internal/project"
)

// monitorAddress is the first choice of a worker; further ones on the same machine take a free port.
const monitorAddress = "127.0.0.1:9464"

// crew holds the flags with which an operator says what a process may work with. Nothing in the project can change them.
type crew struct {
	app                  *app
	workers              int
	lease                time.Duration
	model                *languageModel
	encoder, checkpoints string
}

func (a *app) crewFlags(cmd *cobra.Command) *crew {
	c := &crew{app: a}
	cmd.Flags().IntVar(&c.workers, "workers", runtime.GOMAXPROCS(0), "steps to do at once")
	cmd.Flags().DurationVar(&c.lease, "lease", 20*time.Second, "how long a worker may be silent before another takes its step; give all the same")
	return c
}

func (c *crew) withLanguageModel(cmd *cobra.Command) *crew {
	c.model = c.app.llmFlags(cmd, "jobs with the engine llm or hybrid use its model")
	return c
}

func (c *crew) withEncoder(cmd *cobra.Command) *crew {
	cmd.Flags().StringVar(&c.encoder, "encoder", "", "Hugging Face model that training jobs may fine-tune: a `NAME` on the hub, or a folder")
	cmd.Flags().StringVar(&c.checkpoints, "checkpoints", "", "`FOLDER` from which fine-tuning resumes (default casebook/checkpoints in your cache folder)")
	return c
}

// options connects to the models that the flags name.
func (c *crew) options(ctx context.Context, mayIdle bool) (options jobs.Options, err error) {
	options = jobs.Options{Workers: c.workers, Lease: c.lease, Checkpoints: c.checkpoints,
		Logger: slog.New(slog.NewTextHandler(logWriter{c.app}, &slog.HandlerOptions{Level: slog.LevelWarn}))}
	switch {
	case c.lease < time.Second:
		return options, usagef("--lease must be at least 1s")
	case c.workers < 0 || c.workers == 0 && !mayIdle:
		return options, usagef("--workers must be at least 1")
	case c.workers == 0 && (c.encoder != "" || c.model.URL != ""):
		return options, usagef("with --workers 0 no model is used here; name it to the workers")
	case c.workers == 0:
		options.Workers = -1
	}
	if c.model != nil {
		if options.LLM, err = c.model.open(ctx); options.LLM != nil {
			// A client whose first call met a failing server stays failed.
			err, options.Remote = options.LLM.Connect(ctx), c.model.AllowRemote
		}
	}
	if err != nil || c.encoder == "" {
		return options, err
	}
	if options.Checkpoints == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return options, fmt.Errorf("%w; name a folder with --checkpoints", err)
		}
		options.Checkpoints = filepath.Join(cache, "casebook", "checkpoints")
	}
	options.Encoder, err = encoder.Open(ctx, c.encoder, c.app.hub())
	return options, err
}

// logWriter is stderr for lines that may come while progress is on show.
type logWriter struct{ *app }

func (w logWriter) Write(line []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.eraseStatus()
	return w.stderr.Write(line)
}

// untilInterrupted gives a command the first Ctrl-C or SIGTERM, at which [Main] would end the process at once. A second does.
func untilInterrupted(ctx context.Context) (context.Context, context.CancelFunc) {
	signal.Reset(os.Interrupt, syscall.SIGTERM)
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// stopWorking allows for a checkpoint. What outlasts even that is done again by another worker.
func stopWorking(ctx context.Context, queue *jobs.Queue) error {
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Minute)
	defer cancel()
	return queue.Stop(grace)
}

// monitor serves health and metrics until the function that it returns is called. The address "off" serves nothing.
func (a *app) monitor(queue *jobs.Queue, address string) (stop func(), err error) {
	if address == "off" {
		return func() {}, nil
	}
	var listener net.Listener
	if address != "" {
		listener, err = net.Listen("tcp", address)
	} else if listener, err = net.Listen("tcp", monitorAddress); err != nil {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, fmt.Errorf("%w; choose another HOST:PORT with --metrics", err)
	}
	server := &http.Server{Handler: queue.Monitor(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	go server.Serve(listener) //nolint:errcheck // it ends when it is closed
	a.say("health and metrics are at http://%s/healthz and /metrics", listener.Addr())
	return func() { _ = server.Close() }, nil
}

func (a *app) workerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worker [--project URL]",
		Short: "Work on a project's jobs, beside any number of other machines",
		Long: `Work on a project's jobs until Ctrl-C or SIGTERM, which hand back the steps under way.
Forms, models, vocabularies and language packs come from the project.`,
		Example: `  casebook worker --project postgres://casebook@db/study
  casebook worker --project postgres://casebook@db/study --llm http://localhost:8080`,
		Args: cobra.NoArgs,
	}
	location, crew := projectFlag(cmd), a.crewFlags(cmd).withLanguageModel(cmd).withEncoder(cmd)
	metrics := cmd.Flags().String("metrics", "", "`ADDR` for /healthz and /metrics, or off (default "+monitorAddress+", or a free port if that is taken)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		options, err := crew.options(cmd.Context(), false)
		if err != nil {
			return err
		}
		defer crew.model.report()
		return location.with(cmd.Context(), false, func(store *project.Store) error {
			ctx, stop := untilInterrupted(cmd.Context())
			defer stop()
			queue, err := jobs.New(store, options)
			if err != nil {
				return err
			}
			stopMonitor, err := a.monitor(queue, *metrics)
			if err != nil {
				return err
			}
			defer stopMonitor()
			if err := queue.Start(context.WithoutCancel(ctx)); err != nil {
				return err
			}
			a.say("the worker %s is ready (Ctrl-C stops it)", queue.Self().Name)
			<-ctx.Done()
			return stopWorking(ctx, queue)
		})
	}
	return cmd
}
