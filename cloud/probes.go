package cloud

import (
	"context"
	"errors"
	"net/http"

	"github.com/deletetrace/deletetrace/trace"
)

// Probes is the part of a Cloud that says what may be asked of it, and how. Package probe decides when, and
// keeps the bounds. It polls a delete's Links, and reads its resource, with no more help than Check and ReadLink.
type Probes struct {
	// Check sees every request before it is sent, and returns why it must not be: ErrNotARead or ErrSecret.
	// A cloud without it is never probed.
	Check func(*trace.Request) error
	// ReadLink returns the URL, which can be relative, of the GET that reads what a delete addressed. It
	// returns "" where that would be a guess.
	ReadLink func(del *trace.Request) string
	// OwnCredentials is set if its Prober finds endpoints and credentials in the user's configuration, and so
	// can be asked about a file.
	OwnCredentials bool
	// New returns the Prober of one run. It must do no work, as most runs have no question. Without it, the
	// blockers that a refusal names are read as RepeatBlockers does.
	New func() Prober
	// Covers reports whether its Prober can look for what holds a kind of resource. If it is nil, all are covered.
	Covers func(kind string) bool
}

// FindsHolders reports whether probes may name a blocker that the error does not.
func (p *Probes) FindsHolders(kind string) bool {
	return p.New != nil && (p.Covers == nil || p.Covers(kind))
}

// A Prober asks one cloud about one run. Its functions are called concurrently. Any can be nil.
type Prober struct {
	// Observe gets each exchange of the client with this cloud, raw, and must not wait.
	Observe func(*trace.Exchange, *Call)
	// Investigate sends the reads whose answers, once translated, tell what is in a destroy's way. It is called
	// again, less and less often, while that lasts. Its error becomes a note, and ends the question for good.
	Investigate func(context.Context, *Question, Sender) error
	// Sign renews the signature of a request of the client's that is to be repeated.
	Sign func(ctx context.Context, r *http.Request, body string, send Sender) error
}

// A Question is a destroy to look into. It may come from a stranger's file, so its text must never choose a
// host or a credential, and must be escaped where it enters a request.
type Question struct {
	Stage  Stage
	Target Subject
	// Problem is nil when no reason is known.
	Problem *Problem
	// Request is the client's latest write for this destroy, or else its latest read, raw. It is nil if none
	// passed through the recorder.
	Request *trace.Request
	// Run and Resources are the rest of what is known, by which to tell whose account or cluster it was.
	Run       *trace.Run
	Resources []*Subject
	// RanIn holds the user's word on where the run was: accounts, regions or kubeconfig contexts.
	RanIn []string
	// FromFile is set when the run is long over, as under analyze --probe. FromText is set when only the client's
	// words tell of this destroy.
	FromFile, FromText bool
}

// Stage says why a destroy is looked into.
type Stage uint8

// The stages.
const (
	// Stuck is refused, held or failed.
	Stuck Stage = iota
	// Silent has been under way for ten seconds by the client's word, and no delete has been seen.
	Silent
	// Claimed is complete by the client's word, and no delete has been seen. It is asked once.
	Claimed
)

// A Sender sends and records the reads of one Question, and returns their exchanges raw. Each method waits its
// turn. An error means that there is no usable answer, and is already noted for the user unless it is
// ErrNoRead: go on with other reads, or return nil. Not-found is an answer. A read that found its resource
// gone is not sent again; its answer is remembered.
type Sender interface {
	// Get reads a link, which can be relative, with the credential of Question.Request, and only on its host.
	Get(link string) (*trace.Exchange, error)
	// Repeat sends again the client's last read of the resource with that key.
	Repeat(key string) (*trace.Exchange, error)
	// Send is for a read with an endpoint and a credential of the cloud's own finding.
	Send(Probe) (*trace.Exchange, error)
	// Note tells the user a sentence, once for the run, such as which account was asked.
	Note(sentence string)
}

// A Probe is a read that a cloud has made itself.
type Probe struct {
	Request trace.Request
	// Transport can add the credential, and must not follow redirects. If nil, it is the user's usual way out.
	Transport http.RoundTripper
	// Keep, if not nil, decides whether the exchange enters the run, for an answer that might prove nothing.
	Keep func(*trace.Exchange) bool
}

// A Skip is why a read was not sent, or not again, in words for the user.
type Skip string

func (s Skip) Error() string { return string(s) }

// The reasons that clouds share.
const (
	ErrNoRead   Skip = "the client sent no read that could be repeated"
	ErrNotARead Skip = "the request is not known to be only a read"
	ErrSecret   Skip = "the read would fetch a secret or stored data"
)

// MaxBlockers bounds how many of the resources that one refusal names are read.
const MaxBlockers = 10

// Blockers returns those of the resources that the refusal names which are to be read.
func (q *Question) Blockers() []Mention {
	if q.Problem == nil {
		return nil
	}
	return q.Problem.Blockers[:min(len(q.Problem.Blockers), MaxBlockers)]
}

// RepeatBlockers reads the resources that a refusal names, as the client last read them.
func RepeatBlockers(q *Question, send Sender) {
	if q.Problem == nil || q.Problem.Cause.Protects() {
		return
	}
	for _, blocker := range q.Blockers() {
		for _, key := range blocker.Keys {
			if _, err := send.Repeat(key); !errors.Is(err, ErrNoRead) {
				break
			}
		}
	}
}
