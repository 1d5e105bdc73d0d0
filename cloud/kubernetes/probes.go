package kubernetes

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/trace"
)

var probes = cloud.Probes{Check: check, OwnCredentials: true, New: newProber}

// These ask for no fallback, so that a server which cannot give metadata alone gives nothing.
const (
	acceptMetadata     = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
	acceptMetadataList = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
	acceptWhole        = "application/json"
)

// readWhole reports whether more than a type's metadata is needed to tell what it waits for, or what it holds.
func readWhole(typeName string) bool {
	return slices.Contains([]string{namespaces, pods, volumes, apiServices}, typeName)
}

func check(request *trace.Request) error {
	r, ok := parseRoute(request.URL)
	accept := request.Header.Get("Accept")
	switch {
	case !ok || request.Method != http.MethodGet || r.subresource != "" || r.watches():
		return cloud.ErrNotARead
	case r.typeName != "" && !readWhole(r.typeName) && accept != acceptMetadata && accept != acceptMetadataList:
		return cloud.ErrSecret
	}
	return nil
}

// A prober asks the cluster of the user's kubeconfig, which need not be the one that Terraform used. So an
// answer enters the run only if it shows a delete under way, or is about an object that was seen in one.
type prober struct {
	load func() (*cluster, error)

	mu sync.Mutex
	// types is nil until discovery has been asked.
	types []apiType
	// seen holds the objects that were found deleting, or holding something.
	seen      map[ref]bool
	histories map[ref]*history
}

// A history is what the questions about one target have found. They take turns.
type history struct {
	// asked counts the questions, so that one can give way to a later one.
	asked atomic.Int64

	sync.Mutex
	// object is the target, once a search has found what its name stands for.
	object  ref
	holders []ref
	// searches counts the walks through all types, and searched is set if the last got to its end.
	searches int
	searched bool
	// proven is set once the target is known to be the run's own, and no namesake in another cluster.
	proven bool
}

func newProber() cloud.Prober {
	p := &prober{load: sync.OnceValues(loadCluster), seen: map[ref]bool{}, histories: map[ref]*history{}}
	return cloud.Prober{Investigate: p.investigate}
}

// An investigation answers one question.
type investigation struct {
	*prober
	*cloud.Question
	history *history
	turn    int64
	ctx     context.Context
	cluster *cluster
	send    cloud.Sender
	target  ref
	// found are the holders that are there now.
	found []ref
	// cutOff is set once the cluster has not answered, or not taken the credentials.
	cutOff bool
}

func (p *prober) investigate(ctx context.Context, q *cloud.Question, send cloud.Sender) (err error) {
	target := refOf(&q.Target.Resource)
	refused := q.Problem != nil && q.Problem.Cause != cloud.Finalizer && q.Problem.Cause != cloud.AlreadyDeleting && q.Problem.Cause != cloud.Exists
	if !target.valid() || refused {
		return nil
	}
	p.mu.Lock()
	h := cmp.Or(p.histories[target], &history{object: target})
	p.histories[target] = h
	p.mu.Unlock()
	turn := h.asked.Add(1)
	h.Lock()
	defer h.Unlock()

	// The client has itself seen these go, so there is only what an earlier look found to take back.
	if q.Stage == cloud.Claimed && (target.has(awaited) || target.typeName == releases) && !p.wasSeen(target) && h.holders == nil {
		return nil
	}
	in := &investigation{prober: p, Question: q, history: h, turn: turn, ctx: ctx, send: send, target: h.object}
	if in.cluster, err = p.load(); err != nil {
		return err
	}
	send.Note(fmt.Sprintf("The probes asked the cluster at %s, which is context %s of your kubeconfig.", in.cluster.host(), in.cluster.context))
	o := in.readTarget()
	for _, holder := range h.holders {
		in.readHolder(holder)
	}
	if q.Stage != cloud.Claimed {
		in.findHolders(o)
	}
	return nil
}

// stopped reports whether no more is to be sent for this question.
func (in *investigation) stopped() bool {
	return in.cutOff || in.ctx.Err() != nil || in.history.asked.Load() != in.turn
}

// readTarget returns the target if it is being deleted.
func (in *investigation) readTarget() *object {
	switch in.target.typeName {
	case releases:
		return nil
	case "":
		return in.findByName()
	}
	if in.Stage == cloud.Claimed && !in.staysAfterWait() {
		return nil
	}
	o, x := in.read(in.target, in.provesTarget)
	switch {
	case x == nil:
	case o != nil && o.deleting() && in.provesTarget(o):
		return o
	case in.Stage == cloud.Stuck && !in.provesTarget(o):
		in.send.Note(fmt.Sprintf("No %s is being deleted in the cluster at %s. That proves nothing, as the run may have used another cluster.",
			in.target.short(), in.cluster.host()))
	}
	return nil
}

// provesTarget reports whether an answer is about the run's own object. o is nil if there is none.
func (in *investigation) provesTarget(o *object) bool {
	uid := in.Target.Detail(detailUID)
	switch {
	case in.wasSeen(in.target):
		return true
	case o == nil:
		return in.Target.API.Region == in.cluster.host()
	case uid != "":
		return o.Metadata.UID == uid
	}
	return o.deleting()
}

// staysAfterWait gives the controllers of an object that the client has just called destroyed their time,
// and reports whether there is then anything to record.
func (in *investigation) staysAfterWait() bool {
	for start := time.Now(); !in.wasSeen(in.target); {
		o, x := in.read(in.target, func(*object) bool { return false })
		if o == nil || !o.deleting() || !slices.ContainsFunc(o.Metadata.Finalizers, func(name string) bool { return !isRoutine(name) }) {
			return false
		}
		if ageOf(o, x) >= claimedWait || time.Since(start) >= claimedWait {
			break
		}
		select {
		case <-time.After(time.Second):
		case <-in.ctx.Done():
			return false
		}
	}
	return true
}

// claimedWait is short, since the user is waiting for the verdict.
const claimedWait = 5 * time.Second

func (p *prober) wasSeen(at ref) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.seen[at]
}

// read gets one object, and records the answer if keep says so. x is nil unless the object was found or is absent.
func (in *investigation) read(at ref, keep func(*object) bool) (o *object, x *trace.Exchange) {
	path, ok := in.pathOf(at)
	if !ok {
		return nil, nil
	}
	accept := acceptMetadata
	if readWhole(at.typeName) {
		accept = acceptWhole
	}
	parse := func(x *trace.Exchange) (*object, bool) {
		if o := readBody(x.Response.Body, at.typeName); x.Response.Status == http.StatusOK {
			return o, o != nil
		}
		return nil, x.Response.Status == http.StatusNotFound
	}
	x = in.get(path, accept, func(x *trace.Exchange) bool {
		o, ok := parse(x)
		if !ok || !keep(o) {
			return false
		}
		in.history.proven = in.history.proven || o != nil && in.provesCluster(o)
		if o != nil && !in.history.proven {
			x.Request.Header = append(slices.Clip(x.Request.Header), trace.Field{Name: unprovenHeader, Value: "yes"})
		}
		return true
	})
	if x == nil {
		return nil, nil
	}
	if o, ok = parse(x); !ok {
		return nil, nil
	}
	if o != nil && keep(o) {
		in.mu.Lock()
		in.seen[at] = true
		in.mu.Unlock()
	}
	return o, x
}

// get returns nil if there is no answer, of which the user has then been told. A failure is never recorded, since
// it says nothing of the run.
func (in *investigation) get(path, accept string, keep func(*trace.Exchange) bool) *trace.Exchange {
	if in.stopped() {
		return nil
	}
	x, err := in.send.Send(cloud.Probe{Request: in.cluster.request(path, accept), Transport: in.cluster, Keep: func(x *trace.Exchange) bool {
		in.cutOff = x.Failure != trace.NoFailure || x.Response.Status == http.StatusUnauthorized
		if in.cutOff {
			why := cmp.Or(x.Error, "it did not accept the kubeconfig's credentials")
			in.send.Note(fmt.Sprintf("The cluster at %s could not be asked: %s.", in.cluster.host(), printable.Shorten(why, 200)))
		}
		return !in.cutOff && keep(x)
	}})
	if err != nil {
		return nil
	}
	return x
}

func never(*trace.Exchange) bool { return false }

// sameMoment bounds the time between the client's start of a destroy and the cluster's mark on the object.
const sameMoment = time.Minute

// provesCluster reports whether the cluster that gave the target, or one of its holders, is the run's. A name proves
// nothing, even of an object that is stuck: a team's clusters have the same names, and the same faults.
func (in *investigation) provesCluster(o *object) bool {
	switch uid := o.Metadata.UID; {
	case slices.Contains(in.RanIn, in.cluster.context), uid != "" && uid == in.Target.Detail(detailUID) && !in.FromText:
		return true
	case in.Target.API.Region == in.cluster.host() && !in.FromText:
		return true
	case !in.FromFile && in.cluster.variable != "": // The command got the same variable.
		return true
	}
	marked, err := time.Parse(time.RFC3339, o.Metadata.DeletionTimestamp)
	return slices.ContainsFunc(in.Run.Terraform, func(e trace.TerraformEvent) bool {
		return e.FullID != "" && e.FullID == o.Metadata.UID ||
			err == nil && e.Kind == trace.DestroyStarted && e.Address == in.Target.Address && marked.Sub(e.Time).Abs() < sameMoment
	})
}
