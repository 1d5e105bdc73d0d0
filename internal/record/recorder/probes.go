package recorder

import (
	"context"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/internal/probe"
)

// newProber shares the proxy's way upstream and its numbering.
func (r *Recorder) newProber() *probe.Prober {
	return probe.New(probe.Options{Transport: r.proxy.Transport(), NextID: r.proxy.NextID, Record: r.keep, Judge: r.verdictSoFar})
}

func (r *Recorder) verdictSoFar(ctx context.Context) *verdict.Result {
	<-r.started
	return r.live.judge(ctx, r.redactor.Run(r.run()))
}

// AwaitProbes closes the proxy, and waits as probe.Prober.Wait does. Stop alone cuts them off.
func (r *Recorder) AwaitProbes(ctx context.Context, progress func(open int, left time.Duration)) {
	r.proxy.Close() // The client's last exchanges can call for probes too.
	if r.prober != nil {
		r.console.flush(ctx)
		r.prober.Wait(ctx, progress)
	}
}
