package playback

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/analyze/verdict"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/trace"
)

// An answer is one recorded exchange, with what it means.
type answer struct {
	*trace.Exchange
	request *request
	// start and end are offsets in the recording. No two starts are equal.
	start, end time.Duration
	// meaning is equal for answers that show the same progress.
	meaning string
	// reads and deletes are the key of the resource that it read or deleted, if any.
	reads, deletes string
	// keys are those of the resources that the request named, and links those of the operations it announced.
	keys, links []string

	refused, absent, lists bool
	// running and settles say what it showed of an operation.
	running, settles bool

	owners []*Destroy
	served bool
}

func (a *answer) isAccepted() bool { return a.request.Writes && !a.refused && a.Response.Status != 0 }

func newAnswer(x *trace.Exchange) *answer {
	a := &answer{Exchange: x, request: describe(x), refused: x.Response.Status >= 400}
	meaning := []string{fmt.Sprint(x.Response.Status)}
	for _, e := range all.Translate(x).Events {
		code := ""
		if e.Problem != nil {
			code = e.Problem.Code
		}
		meaning = append(meaning, fmt.Sprint(e.Resource.Key, e.Answer, e.State, e.Anomaly, e.Word, code))
		switch e.Action {
		case cloud.List, cloud.Listed:
			a.lists = true
			continue
		case cloud.Read:
			a.reads, a.absent = e.Resource.Key, e.State.Absent() || e.Answer == cloud.NotFound
		case cloud.Delete:
			a.deletes = e.Resource.Key
		}
		if a.request.Writes {
			a.refused = e.Answer == cloud.Refused
		}
		a.keys = append(append(a.keys, e.Resource.Key), e.Resource.Aliases...)
		for _, link := range e.Links {
			a.links = append(a.links, link.Key)
		}
	}
	a.meaning = strings.Join(meaning, " ")
	return a
}

// New returns the cloud that a run shows. fetch returns an exchange by its ID.
func New(result *verdict.Result, fetch func(id int) (*trace.Exchange, error)) (*Cloud, error) {
	c := &Cloud{
		result: result, byKey: map[string][]*series{}, byRoute: map[string][]*series{}, byResource: map[string]*Destroy{},
		Setups: map[cloud.Name]cloud.ReplaySetup{}, changed: make(chan struct{}), began: time.Now(),
	}
	byCloud := map[cloud.Name][]*trace.Exchange{}
	var previous time.Duration
	for _, call := range result.Calls {
		x, err := fetch(int(call.ID))
		if err != nil {
			return nil, err
		}
		a := newAnswer(x)
		a.start = max(call.Start, previous+time.Microsecond)
		a.end, previous = max(call.End, a.start), a.start
		c.answers = append(c.answers, a)
		byCloud[call.API.Cloud] = append(byCloud[call.API.Cloud], x)
	}
	for _, known := range all.Clouds {
		if known.Replay.Setup != nil {
			c.Setups[known.Name] = known.Replay.Setup(byCloud[known.Name])
		}
	}
	c.groupSequences()
	c.assignAnswers()
	c.buildSeries()
	return c, nil
}

// groupSequences makes one destroy of the sequences of each address, and relates the destroys.
func (c *Cloud) groupSequences() {
	of := map[*verdict.Sequence]*Destroy{}
	byAddress := map[string]*Destroy{}
	for _, s := range c.result.Sequences {
		key := fmt.Sprint(s.Client.Unit, "\x00", s.Address, s.Client.Deposed)
		d := byAddress[key]
		if d == nil || s.Address == "" {
			d = &Destroy{clock: &clock{}, start: s.Start}
			byAddress[key] = d
			c.Destroys = append(c.Destroys, d)
		}
		d.Sequences = append(d.Sequences, s)
		of[s] = d
	}
	relate := func(d, other *Destroy) {
		if d != nil && other != nil && d != other && !slices.Contains(d.Related, other) {
			d.Related = append(d.Related, other)
			other.dependents = append(other.dependents, d)
		}
	}
	for _, s := range c.result.Sequences {
		for _, f := range s.Findings {
			for _, related := range f.Related {
				relate(of[s], of[related.Sequence])
			}
		}
	}
	for _, r := range c.result.Relations {
		if r.Kind == verdict.Blocks || r.Kind == verdict.MayBlock {
			relate(of[r.To.Sequence], of[r.From.Sequence])
		}
	}
}

// assignAnswers gives each destroy its steps, and the other exchanges that name its resource.
func (c *Cloud) assignAnswers() {
	for _, d := range c.Destroys {
		hasSteps := false
		for _, s := range d.Sequences {
			c.registerKeys(d, s)
			for _, step := range s.Steps {
				a := c.answers[step.Exchange-1]
				if !slices.Contains(a.owners, d) {
					a.owners = append(a.owners, d)
				}
				if step.Role == verdict.RolePoll {
					a.running, a.settles = step.Phase == verdict.Waiting, step.Phase != verdict.Waiting
				}
				if !hasSteps || a.start < d.start {
					hasSteps, d.start = true, a.start
				}
			}
		}
	}
	for _, a := range c.answers {
		if d := c.ownerOf(a.keys); a.owners == nil && d != nil && (!a.request.Writes || a.start >= d.start) {
			a.owners = []*Destroy{d}
		}
		for _, d := range a.owners {
			d.answers = append(d.answers, a)
			if a.isAccepted() {
				d.writes = append(d.writes, a)
			}
			for _, link := range a.links {
				c.byResource[link] = d
			}
		}
	}
	for _, d := range c.Destroys {
		d.finish = c.finishOf(d)
	}
}

// finishOf returns when a destroy was first known to be done, or 0.
func (c *Cloud) finishOf(d *Destroy) time.Duration {
	s := d.Sequences[len(d.Sequences)-1]
	if len(d.writes) == 0 || s.Outcome != verdict.Gone && s.Outcome != verdict.Unverified {
		return 0
	}
	lastWrite := d.writes[len(d.writes)-1].end
	for _, step := range s.Steps {
		if step.Phase == verdict.Done || step.Phase == verdict.Absent {
			return max(lastWrite, c.answers[step.Exchange-1].end)
		}
	}
	return lastWrite
}

// registerKeys makes a destroy the owner of its resource's keys.
func (c *Cloud) registerKeys(d *Destroy, s *verdict.Sequence) {
	keys := append([]string{s.Target.Key}, s.Target.Aliases...)
	for _, step := range s.Steps {
		if a := c.answers[step.Exchange-1]; step.Role == verdict.RoleDelete && len(a.request.call.Events) == 1 {
			keys = append(keys, a.keys...)
		}
	}
	for _, key := range keys {
		if c.byResource[key] == nil {
			c.byResource[key] = d
		}
	}
}

func (c *Cloud) ownerOf(keys []string) *Destroy {
	for _, key := range keys {
		if d := c.byResource[key]; d != nil && key != "" {
			return d
		}
	}
	return nil
}

// buildSeries sorts the answers by request and destroy. A request that belongs to no destroy keeps its own time.
func (c *Cloud) buildSeries() {
	refreshEnd := firstStart(c.Destroys)
	var keys []string
	byKey := map[string][]*answer{}
	for _, a := range c.answers {
		key := a.request.key
		if isMasked(key) && !a.request.Writes && a.start < refreshEnd {
			key += fmt.Sprint(a.start) // reads that look alike only for their masks
		}
		if byKey[key] == nil {
			keys = append(keys, key)
		}
		byKey[key] = append(byKey[key], a)
	}
	for _, key := range keys {
		answers := servable(byKey[key])
		var owners []*Destroy
		for _, a := range answers {
			for _, d := range a.owners {
				if !slices.Contains(owners, d) {
					owners = append(owners, d)
				}
			}
		}
		if owners == nil && len(answers) > 0 {
			owners = []*Destroy{{clock: &clock{}, start: refreshEnd}}
		}
		for _, d := range owners {
			ofKey := &series{request: answers[0].request, owner: d}
			for _, a := range answers {
				if a.owners == nil || slices.Contains(a.owners, d) || a.start < refreshEnd {
					ofKey.add(a)
				}
			}
			c.byKey[key] = append(c.byKey[key], ofKey)
			c.byRoute[ofKey.request.Route] = append(c.byRoute[ofKey.request.Route], ofKey)
		}
	}
}

// firstStart returns when the first destroy began.
func firstStart(destroys []*Destroy) (first time.Duration) {
	for _, d := range destroys {
		if len(d.answers) > 0 && (first == 0 || d.start < first) {
			first = d.start
		}
	}
	return first
}

// servable leaves out what the recording does not hold whole. A request that the client gave up on counts
// only if it never got an answer.
func servable(answers []*answer) []*answer {
	isAnswered := slices.ContainsFunc(answers, func(a *answer) bool { return a.Response.Status != 0 })
	return slices.DeleteFunc(answers, func(a *answer) bool {
		switch status := a.Response.Status; {
		case status == 0:
			return a.Probe || a.Failure == trace.NotLogged || isAnswered && a.Failure != trace.TransportError
		case status < 200 || status > 599:
			return true
		case a.refused: // What a probe was denied says nothing of what the client may do.
			return a.Probe && !a.absent && !a.settles
		}
		return !a.request.Writes && !a.Response.Body.Whole() && !a.ExpectsNoContent()
	})
}
