package aws

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

// maxFollowUps bounds the reads that answers lead to, for one question.
const maxFollowUps = 20

var probes = cloud.Probes{
	Check:          checkRead,
	OwnCredentials: true,
	New:            newProber,
	Covers:         func(kind string) bool { return kind == "" || lookupsFor(lookups, kind) != nil },
}

func checkRead(r *trace.Request) error {
	return checkCall(awsapi.Recognize(&trace.Exchange{Request: *r}))
}

// CheckStorageRead is Probes.Check for another cloud's S3-compatible storage.
func CheckStorageRead(r *trace.Request) error {
	return checkCall(awsapi.RecognizeS3(&trace.Exchange{Request: *r}))
}

func checkCall(call *awsapi.Call) error {
	if call == nil || !call.IsRead() {
		return cloud.ErrNotARead
	}
	// The models' marks decide. Of those, a HEAD has only headers, and RDS shows a pending password as stars.
	isSecret := func(field string) bool {
		return !strings.HasPrefix(call.Op.Name, "Head") && (call.Service.Signing != "rds" || field != "masteruserpassword")
	}
	// They leave stored data unmarked, and some tokens.
	noun, isGet := strings.CutPrefix(strings.TrimPrefix(call.Op.Name, "Batch"), "Get")
	isUnmarked := call.Op.RawResponse && strings.HasPrefix(noun, "Object") ||
		isGet && anyof.HasSuffix(noun, "Password", "Credential", "Credentials", "Token", "AccessDetails", "ApiKey", "ApiKeys", "Item", "Records")
	if isUnmarked || slices.ContainsFunc(call.Op.SensitiveResults, isSecret) {
		return cloud.ErrSecret
	}
	return nil
}

func newProber() cloud.Prober {
	a := newAccess()
	return cloud.Prober{Observe: a.observe, Sign: a.signAgain, Investigate: a.investigate}
}

func (a *access) investigate(ctx context.Context, q *cloud.Question, send cloud.Sender) error {
	// In a file, a destroy that is still under way may hang. A recorder sees the refusals.
	mayHang := q.Stage == cloud.Silent && q.FromFile && isRetriedWhileHeld(q.Target.Kind)
	if q.Stage != cloud.Stuck && !mayHang {
		return nil
	}
	cloud.RepeatBlockers(q, send)
	s := search{ctx: ctx, q: q, send: send, access: a, asked: map[string]bool{}}
	return s.run()
}

// isRetriedWhileHeld leaves out the kinds whose holders the provider may itself be removing, such as a bucket's objects.
func isRetriedWhileHeld(kind string) bool {
	return isAmong(kind, networks+","+aGroup+","+gateways+","+certificates+",elbv2 TargetGroup,ecs Cluster")
}

// A search sends the lookups for one question.
type search struct {
	ctx    context.Context
	q      *cloud.Question
	send   cloud.Sender
	access *access

	rows      []*lookup
	session   *session
	asked     map[string]bool
	followUps int
	// inconclusive is set once an answer shows a holder, or is missing.
	inconclusive bool
}

func (s *search) run() error {
	target, problem := &s.q.Target, s.q.Problem
	if isHeld(problem) {
		s.rows = lookupsFor(lookups, target.Kind)
	} else if problem.Cause == cloud.Locked && target.API.Region == "" {
		s.rows = lookupsFor(confirmations, target.Kind)
	}
	id := idOf(&target.Resource)
	switch {
	case s.rows == nil && s.q.FromFile && isHeld(problem) && (problem == nil || problem.Blockers == nil):
		return cloud.Skip("no read is known that shows what holds that kind of resource")
	case s.rows == nil:
		return nil
	case !isPlain(id):
		return cloud.Skip("the run does not show its whole id")
	}
	for _, l := range s.rows {
		if l.after == "" {
			if err := s.ask(l, id); err != nil {
				return err
			}
		}
	}
	if problem != nil { // A certificate's refusal can name the load balancer.
		for _, blocker := range problem.Blockers {
			if err := s.follow("DescribeCertificate", func(string) []string { return []string{blocker.Name} }); err != nil {
				return err
			}
		}
	}
	if s.q.FromFile && isHeld(problem) && !s.inconclusive && s.session != nil && s.session.isTheRuns {
		next := "destroy again"
		if s.q.Stage == cloud.Silent {
			next = "wait"
		}
		s.send.Note("probes found none of the usual things holding " + cmp.Or(target.Address, target.Short) + " now, so it may be enough to " + next)
	}
	return nil
}

// holdsTarget reports whether an event shows something in the target's way.
func (s *search) holdsTarget(e cloud.Event) bool {
	return e.Resource.Content || slices.ContainsFunc(e.Resource.Holds, func(key string) bool {
		return hasKey(&s.q.Target.Resource, key) || isAmong(s.q.Target.Kind, gateways) && strings.HasSuffix(key, "/gateway")
	})
}

// ask sends one lookup, and those that its answer leads to.
func (s *search) ask(l *lookup, id string) (err error) {
	if s.asked[l.call+l.by+id] {
		return nil
	}
	s.asked[l.call+l.by+id] = true
	if s.session == nil {
		if s.session, err = s.access.open(s.ctx, s.q, s.send); err != nil {
			return err
		}
	}
	request, err := s.session.request(s.ctx, l, id)
	if err != nil || errors.Is(checkRead(&request), cloud.ErrSecret) { // That one is only for advice.
		s.inconclusive = true
		return err
	}
	probe := cloud.Probe{Request: request}
	if !s.session.isTheRuns {
		probe.Keep = foundSomething
	}
	x, err := s.send.Send(probe)
	if err != nil {
		s.inconclusive = true
		return nil //nolint:nilerr // It is noted, and the other lookups may still tell.
	}
	translated, _ := Translate(x)
	s.inconclusive = s.inconclusive || slices.ContainsFunc(translated.Events, s.holdsTarget)
	call := awsapi.Recognize(x)
	if call == nil || call.Err() != nil {
		return nil
	}
	return s.follow(call.Op.Name, func(path string) []string { return call.Result().Values(path) })
}

func (s *search) follow(operation string, values func(path string) []string) error {
	for _, l := range s.rows {
		if l.after != operation {
			continue
		}
		for _, id := range values(l.from) {
			if l.pick != nil {
				id = l.pick(id)
			}
			if !isPlain(id) || s.asked[l.call+l.by+id] || s.followUps == maxFollowUps {
				continue
			}
			s.followUps++
			if err := s.ask(l, id); err != nil {
				return err
			}
		}
	}
	return nil
}

// foundSomething tells an answer that stands by itself from one that another account or region would give too.
func foundSomething(x *trace.Exchange) bool {
	call, _ := Translate(x)
	return slices.ContainsFunc(call.Events, func(e cloud.Event) bool { return e.Answer == cloud.OK && e.State.Present() })
}
