// Package recorder joins the proxy, the store, live analysis and Terraform's own output into one
// recording. Each part is fed through a backlog, so that none can harm the traffic or another.
package recorder

import (
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/deletetrace/deletetrace/analyze"
	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/probe"
	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/proxy"
	"github.com/deletetrace/deletetrace/store"
	"github.com/deletetrace/deletetrace/trace"
)

// refreshEvery is how often Terraform's events are saved and findings looked for, at most.
const refreshEvery = 200 * time.Millisecond

// quietTicks is after how many of those findings are looked for although nothing has happened.
const quietTicks = 10

// Options configure a Recorder. Only CA is required.
type Options struct {
	// Path names the recording. The default is a new name in the current folder.
	Path       string
	FullBodies bool
	Scope      Scope
	// Command is the command line that is recorded, if there is one. Only its harmless words are kept.
	Command []string
	// Probe sends the reads that the client leaves out. Probes keep real time, whatever Now says.
	Probe bool

	// Addr, CA, Now, Upstream, Roots and Adopt are those of proxy.Options.
	Addr     string
	CA       *proxy.CA
	Now      func() time.Time
	Upstream *httpproxy.Config
	Roots    *x509.CertPool
	Adopt    func(client, server *net.TCPConn) bool

	// Warn gets what the user should know at once. It can be called from several goroutines.
	Warn func(message string)
	// OnDelete gets each delete once, soon after it was sent.
	OnDelete func(*verdict.Result, *verdict.Sequence)
	// OnFinding gets each finding when it is certain, and again when it names a new blocker or fix, until Stop.
	OnFinding func(*verdict.Sequence, verdict.Finding)
}

// A Recorder records from Start until Stop.
type Recorder struct {
	now       func() time.Time
	warn      func(string)
	path      string
	file      heldFile
	command   string
	providers []trace.Version
	proxy     *proxy.Proxy
	redactor  *redact.Redactor
	store     *store.Writer
	live      *live
	console   *console
	hosts     hostLog
	prober    *probe.Prober // nil unless asked for

	// started is closed when the fields above are set. Traffic can come before that.
	started, stopping chan struct{}
	refresher         sync.WaitGroup
	exchanges         atomic.Int64
	warnOfLoss        func()
}

// Start opens the proxy and the recording.
func Start(o Options) (*Recorder, error) {
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Warn == nil {
		o.Warn = func(string) {}
	}
	r := &Recorder{now: o.Now, warn: o.Warn, started: make(chan struct{}), stopping: make(chan struct{})}
	level := redact.Default
	if o.FullBodies {
		level = redact.FullBodies
	}
	r.redactor = redact.New(level)
	r.warnOfLoss = sync.OnceFunc(func() { r.warn("the recorder cannot keep up, so the recording has a gap; traffic goes on") })
	var err error
	r.proxy, err = proxy.Listen(proxy.Options{
		Addr: o.Addr, CA: o.CA, Now: r.now, Upstream: o.Upstream, Roots: o.Roots, Adopt: o.Adopt,
		Drops: redact.Payloads, Decrypt: o.Scope.Decrypts, OnExchange: r.observe, OnNotice: r.notice,
	})
	if err != nil {
		return nil, err
	}
	r.path, r.store, err = createRecording(o.Path, store.Options{OnTrouble: func(err error) {
		r.warn(err.Error() + "; traffic goes on")
	}})
	if err != nil {
		r.proxy.Close()
		return nil, err
	}
	r.file, r.command, r.providers = hold(r.path), harmlessWords(o.Command), lockedProviders(o.Command)
	r.live, r.console = newLive(o), newConsole(r.now)
	if o.Probe {
		r.prober = r.newProber()
	}
	close(r.started)
	r.refresher.Go(r.refresh)
	return r, nil
}

// Proxy returns the proxy, for its address.
func (r *Recorder) Proxy() *proxy.Proxy { return r.proxy }

// Path returns the recording's file name. After Stop it can be another, or "" if the file is lost.
func (r *Recorder) Path() string { return r.path }

// Console returns a writer for one stream of Terraform's output. Only the events in it are kept.
func (r *Recorder) Console() io.Writer { return r.console.stream() }

// observe gets each of the client's exchanges, raw.
func (r *Recorder) observe(x *trace.Exchange) {
	<-r.started
	if host, path, _ := trace.SplitURL(x.Request.URL); all.IsSignIn(host, path) {
		return
	}
	r.exchanges.Add(1)
	r.keep(x)
	if r.prober != nil {
		r.prober.Observe(x)
	}
}

// keep stores an exchange and analyses what was stored, so that the verdict shows nothing that the
// recording masks. It is safe for concurrent use.
func (r *Recorder) keep(raw *trace.Exchange) {
	x := r.redacted(raw)
	r.store.Add(x)
	r.live.add(x.Trace())
}

// redacted parses whatever the network sent. A fault in that must cost one exchange, not the destroy.
func (r *Recorder) redacted(raw *trace.Exchange) (x redact.Exchange) {
	defer func() { _ = recover() }()
	return r.redactor.Exchange(raw)
}

func (r *Recorder) notice(n proxy.Notice) {
	if warning := r.hosts.add(n); warning != "" {
		r.warn(warning)
	}
}

// refresh saves the run's facts as they change, so that a killed recorder leaves them behind.
func (r *Recorder) refresh() {
	ticker := time.NewTicker(refreshEvery)
	defer ticker.Stop()
	var saved trace.Run
	for tick := 1; ; tick++ {
		select {
		case <-r.stopping:
			return
		case <-ticker.C:
		}
		r.console.refresh()
		run := r.run()
		changed := !slices.Equal(run.Terraform, saved.Terraform) || !slices.Equal(run.Versions, saved.Versions) ||
			!slices.Equal(run.Notes, saved.Notes) || run.Probed != saved.Probed
		if changed {
			r.store.SetRun(r.redactor.Run(run))
			saved = run
		}
		if changed && r.prober != nil {
			r.prober.Changed()
		}
		// A hang grows longer while the client backs off, or where its traffic is not seen.
		run.Ended = r.now()
		r.live.refresh(r.redactor.Run(run), changed || tick%quietTicks == 0)
		if r.proxy.Lost() > 0 {
			r.warnOfLoss()
		}
	}
}

// run returns what is known of the run so far.
func (r *Recorder) run() trace.Run {
	run := trace.Run{Format: store.Format, Live: true, Notes: r.hosts.notes(), Gaps: r.hosts.gaps()}
	run.Terraform, run.Versions = r.console.status()
	run.Command, run.Versions = r.command, slices.Concat(run.Versions, r.providers)
	if r.prober != nil {
		run.Probed, run.Notes = true, slices.Concat(run.Notes, r.prober.Notes())
	}
	if lost := r.proxy.Lost(); lost > 0 {
		run.Gaps = true
		run.Notes = append(run.Notes, fmt.Sprintf("the recorder could not keep up, and up to %d exchanges are missing", lost))
	}
	if r.console.lost() {
		run.Notes = append(run.Notes, "part of Terraform's output could not be read, so some addresses may be missing")
	}
	return run
}

// Stop ends the recording and returns the verdict. wholeCommand says that the traffic came from one
// command, which began after Start and has exited.
func (r *Recorder) Stop(wholeCommand bool) (*verdict.Result, error) {
	r.proxy.Close()
	if r.prober != nil {
		r.prober.Close()
	}
	close(r.stopping)
	r.refresher.Wait()
	r.console.close()

	run := r.run()
	run.Live, run.Ended = false, r.now()
	run.Complete = wholeCommand && r.exchanges.Load() > 0 && r.hosts.allSeen() && !run.Gaps && !r.console.lost()
	facts := r.redactor.Run(run)
	r.store.SetRun(facts)
	result := r.live.finish(facts)
	if result != nil && len(result.Sequences) == 0 {
		if why := r.hosts.whyNoDeletes(len(result.Calls)); why != "" {
			run.Notes = append(run.Notes, why)
			facts = r.redactor.Run(run)
			result.Run, result.Notes = facts.Trace(), append(slices.Clip(result.Notes), why)
			r.store.SetRun(facts)
		}
	}
	if err := r.store.Close(); err != nil {
		r.warn(err.Error())
	}
	r.findFile()
	if result == nil {
		return analyzeFile(r.path)
	}
	return result, nil
}

func (r *Recorder) findFile() {
	path, savedAgain, err := r.file.release()
	trouble := r.path + " was moved, removed or replaced during the run"
	if err != nil {
		r.warn(trouble + ", and cannot be saved again: " + err.Error())
	} else if savedAgain {
		r.warn(trouble + ", so the recording was saved again")
	}
	r.path = path
}

// analyzeFile gives the verdict when live analysis fell behind or failed.
func analyzeFile(path string) (result *verdict.Result, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("the analysis failed, which is a bug in deletetrace; the recording is saved")
		}
	}()
	recording, err := store.Open(path)
	if err != nil {
		return nil, err
	}
	return analyze.Run(recording)
}
