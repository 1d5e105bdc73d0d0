package probe

import (
	"slices"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// maxKept bounds the reads, and the other exchanges, that are remembered.
const maxKept = 100_000

// traffic holds what a verdict lacks, because it must never be stored: credentials, and requests and links
// as they were sent.
type traffic struct {
	credentials credentials
	reads       map[string]lastRead // by key and alias
	exchanges   map[int32]*kept
}

// A lastRead is the client's last read of a resource, or else a listing that held it.
type lastRead struct {
	request   *request
	byListing bool
}

type kept struct {
	// request is set for a write or a refused call, if it can be sent again.
	request *request
	// keys are those of the one resource that it deleted. Redaction can have changed them in the verdict.
	keys    []string
	links   []cloud.Link
	retryAt time.Time
}

func newTraffic() traffic {
	return traffic{credentials: credentials{}, reads: map[string]lastRead{}, exchanges: map[int32]*kept{}}
}

// observe takes one of the client's exchanges, and reports whether there was room for it.
func (t *traffic) observe(x *trace.Exchange, call *cloud.Call) bool {
	credential := t.credentials.learn(x)
	if len(call.Events) == 0 {
		return true
	}
	r, matters := newRequest(x, call.API.Cloud, credential), false
	for i := range call.Events {
		switch e := &call.Events[i]; {
		case e.Resource.Content && e.Action != cloud.Read && t.reads[e.Resource.Key].request == nil: // There can be millions.
		case e.Action == cloud.Delete || e.Action == cloud.Update || e.Answer == cloud.Refused && e.Polls == "":
			matters = true
		case r == nil || e.Answer != cloud.OK && e.Answer != cloud.NotFound:
		case e.Action == cloud.Read, e.Action == cloud.Listed && call.API.Terms().ReadsAreNotLinks:
			t.rememberRead(r, e)
		}
	}
	if matters {
		if len(t.exchanges) >= maxKept {
			return false
		}
		k := &kept{request: r}
		if len(call.Events) == 1 {
			k.keys = cloneKeys(&call.Events[0].Resource)
		}
		t.exchanges[int32(x.ID)] = k
	}
	t.observeAnswer(x, call)
	return true
}

// observeAnswer keeps what anyone's answer says of where and when to ask next.
func (t *traffic) observeAnswer(x *trace.Exchange, call *cloud.Call) {
	at := slices.IndexFunc(call.Events, func(e cloud.Event) bool { return e.Progress == cloud.Running })
	if at < 0 {
		return
	}
	k, links, wait := t.exchanges[int32(x.ID)], call.Events[at].Links, retryAfter(x)
	if k == nil {
		if links == nil && wait == 0 || len(t.exchanges) >= maxKept/2 {
			return
		}
		k = new(kept)
		t.exchanges[int32(x.ID)] = k
	}
	k.retryAt = x.End.Add(wait)
	for _, link := range links {
		k.links = append(k.links, cloud.Link{Key: strings.Clone(link.Key), URL: strings.Clone(link.URL), ByStatus: link.ByStatus})
	}
}

// rememberRead never lets listings fill the table, or replace a read of the resource itself.
func (t *traffic) rememberRead(r *request, e *cloud.Event) {
	listed, room := e.Action == cloud.Listed, maxKept
	if listed {
		room /= 2
	}
	for _, key := range cloneKeys(&e.Resource) {
		last, known := t.reads[key]
		replaces := known && (!listed || last.byListing)
		fits := !known && key != "" && len(t.reads) < room
		if replaces || fits {
			t.reads[key] = lastRead{r, listed}
		}
	}
}

// cloneKeys copies them, as they can pin a whole body.
func cloneKeys(r *cloud.Resource) []string {
	keys := []string{strings.Clone(r.Key)}
	for _, alias := range r.Aliases {
		keys = append(keys, strings.Clone(alias))
	}
	return keys
}

// readOf returns the client's read of a resource that is also known by keys, or nil.
func (t *traffic) readOf(keys []string, r *verdict.Resource) (found *request) {
	for _, key := range slices.Concat(keys, []string{r.Key}, r.Aliases) {
		if last := t.reads[key]; last.request != nil && !last.byListing {
			return last.request
		} else if found == nil {
			found = last.request
		}
	}
	return found
}
