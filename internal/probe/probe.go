// Package probe sends the reads that a client left out, and records them. The verdict so far tells it what is
// open, and each cloud what may be asked. It only gathers evidence. docs/probes.md states its bounds.
package probe

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	// maxWait is how long probes go on once the client has exited.
	maxWait = 45 * time.Second

	tick        = 100 * time.Millisecond
	maxInFlight = 4
	// While the client runs, pauseFactor keeps the asking for verdicts to a twentieth of the time.
	pauseFactor = 20
	// lastVerdict is how long Close waits for the one that says what was left open.
	lastVerdict = 2 * time.Second
)

// Options configure a Prober. All are required, but Ask needs no Judge.
type Options struct {
	// Transport must not follow redirects.
	Transport http.RoundTripper
	// NextID reserves an exchange ID.
	NextID func() int
	// Record gets each probe's exchange, raw, from any goroutine.
	Record func(*trace.Exchange)
	// Judge returns the verdict on all that has been recorded, or nil if there is none to be had.
	Judge func(context.Context) *verdict.Result
	// RanIn is cloud.Question.RanIn.
	RanIn []string
}

// A Prober probes from New until Close. It is safe for concurrent use.
type Prober struct {
	options  Options
	fromFile bool
	clouds   map[cloud.Name]cloud.Prober
	cancel   context.CancelFunc
	workers  sync.WaitGroup

	mu      sync.Mutex
	traffic traffic
	pace    pace
	notes   notes
	// jobs follow from the latest verdict. Their tasks outlast it.
	jobs    []job
	tasks   map[taskID]*task
	running int
	// changes counts what could alter the verdict, and judged those that it has taken in.
	changes, judged int
	// nextVerdict is the earliest time to ask for another while the client runs.
	nextVerdict time.Time
	// deadline is zero until the client has exited.
	deadline time.Time
}

// A job is something that the verdict leaves open.
type job interface {
	task() *task
	turn(exited bool) turn
	run(context.Context, *sender)
}

// A turn is when a job is to run next. The zero turn means not for now.
type turn struct {
	due time.Time
	// awaited reads are worth the user's time after the client has exited.
	awaited bool
	// urgent reads look into trouble, and go before those that only confirm a delete.
	urgent bool
}

// New starts a prober beside a client.
func New(options Options) *Prober { return start(options, false) }

// Ask looks once into each destroy that failed in a run which is over, and returns the notes on that. Only the
// clouds that have credentials of their own are asked.
func Ask(ctx context.Context, result *verdict.Result, options Options) []string {
	options.Judge = func(context.Context) *verdict.Result { return result }
	p := start(options, true)
	p.Wait(ctx, func(int, time.Duration) {})
	p.Close()
	return p.Notes()
}

func start(options Options, fromFile bool) *Prober {
	ctx, cancel := context.WithCancel(context.Background())
	p := &Prober{
		options: options, fromFile: fromFile, cancel: cancel, clouds: map[cloud.Name]cloud.Prober{},
		traffic: newTraffic(), pace: newPace(), tasks: map[taskID]*task{},
	}
	for _, c := range all.Clouds {
		if c.Probes.New != nil {
			p.clouds[c.Name] = c.Probes.New()
		}
	}
	p.workers.Go(func() {
		ticker := time.NewTicker(tick)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				p.refresh(ctx)
				p.startNext(ctx)
			}
		}
	})
	return p
}

// Observe takes one of the client's exchanges, raw, after it was recorded. It never waits for the network.
func (p *Prober) Observe(x *trace.Exchange) {
	defer p.recoverFault()
	call := all.Translate(x)
	if observe := p.clouds[call.API.Cloud].Observe; observe != nil {
		observe(x, &call)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.changes++
	p.pace.observe(x, call)
	if !p.traffic.observe(x, &call) {
		p.notes.skip(errTooMany, "some deletes")
	}
}

// Changed says that the verdict may have changed with no traffic, as by what the client printed.
func (p *Prober) Changed() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.changes++
}

// recoverFault keeps a fault in probing from ending the process, and the destroy with it.
func (p *Prober) recoverFault() {
	if recover() != nil {
		p.skip(errOwnFault, "some resources")
	}
}

func (p *Prober) skip(why error, name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.notes.skip(why, name)
}

// Wait says that the client has exited. It waits for the probes that can still settle something, until
// maxWait has passed or ctx ends, and meanwhile tells progress how many there are.
func (p *Prober) Wait(ctx context.Context, progress func(open int, left time.Duration)) {
	deadline := time.Now().Add(maxWait)
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	p.mu.Lock()
	p.deadline = deadline
	p.changes++ // the client's last words
	p.mu.Unlock()
	for ctx.Err() == nil {
		open, current := p.open()
		if open > 0 {
			progress(open, time.Until(deadline))
		} else if current {
			return
		}
		select {
		case <-ctx.Done():
		case <-time.After(tick):
		}
	}
}

// open counts the jobs that are worth waiting for, and reports whether they follow from all that has happened.
func (p *Prober) open() (count int, current bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, j := range p.jobs {
		t, next := j.task(), j.turn(true)
		if t.running || next.awaited && !t.abandoned && p.pace.earliest(t.host, next.due).Before(p.deadline) {
			count++
		}
	}
	return count, p.judged == p.changes
}

// Close cuts off what is left, and notes it. Nothing is sent or recorded after it returns.
func (p *Prober) Close() {
	p.cancel()
	p.workers.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), lastVerdict)
	defer cancel()
	p.nextVerdict = time.Time{}
	p.refresh(ctx)

	p.mu.Lock()
	defer p.mu.Unlock()
	for _, j := range p.jobs {
		if j.turn(true).awaited && !j.task().abandoned {
			p.notes.skip(errOutOfTime, j.task().name)
		}
	}
}

// Notes says who was asked, what was left unread, and why.
func (p *Prober) Notes() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.notes.all()
}

func hasCause(call cloud.Call, causes ...cloud.Cause) bool {
	return slices.ContainsFunc(call.Events, func(e cloud.Event) bool {
		return e.Answer == cloud.Refused && e.Problem != nil && slices.Contains(causes, e.Problem.Cause)
	})
}
