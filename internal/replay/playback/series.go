package playback

import (
	"cmp"
	"slices"
	"time"
)

const (
	// repeatsPerStage is how often a client gets one answer before the rest of that wait is skipped.
	repeatsPerStage = 3
	// slack is how much later than the recorded client one must be to miss what that one saw. Less could be
	// due to a busy machine.
	slack = 15 * time.Second
)

// A series is all that one request was answered on behalf of one destroy.
type series struct {
	request *request
	owner   *Destroy
	stages  []*stage

	// at is the current stage, and given counts the answers given from it.
	at, given int
	used      bool
	// boundTo is the live request that the series stands for, if masks hide which one it was.
	boundTo string
}

// A stage is answers in a row that mean the same, with no write between them.
type stage struct {
	answers []*answer
	// seen are those that the recorded client got. Probes got the others.
	seen []*answer
	// writes counts the owner's writes that came before a read.
	writes int
	// early is set before the destroy began.
	early bool
}

func (st *stage) first() *answer { return st.answers[0] }
func (st *stage) last() *answer  { return st.answers[len(st.answers)-1] }

func (s *series) add(a *answer) {
	next := &stage{early: a.start < s.owner.start}
	if !s.request.Writes {
		next.writes = s.owner.writesBefore(a)
	}
	continues := func(st *stage) bool {
		return st.first().meaning == a.meaning && st.writes == next.writes && st.early == next.early
	}
	if len(s.stages) == 0 || !continues(s.stages[len(s.stages)-1]) {
		s.stages = append(s.stages, next)
	}
	st := s.stages[len(s.stages)-1]
	st.answers = append(st.answers, a)
	if !a.Probe {
		st.seen = append(st.seen, a)
	}
}

func (d *Destroy) writesBefore(a *answer) int {
	n, _ := slices.BinarySearchFunc(d.writes, a.start, func(w *answer, start time.Duration) int { return cmp.Compare(w.start, start) })
	return n
}

// next returns the answer that is due. If the recording has none, it says why.
func (s *series) next(now time.Time) (a *answer, missing string) {
	for i := s.at + 1; i < len(s.stages) && s.isReachable(i); i++ {
		if s.isTriggered(i, now) || i == s.at+1 && s.isOver(now) {
			s.at, s.given = i, 0
		}
	}
	missing = s.whyMissing(now)
	if missing != "" {
		return nil, missing
	}
	st := s.stages[s.at]
	s.given++
	switch {
	case len(st.seen) == 0:
		passed := slices.IndexFunc(st.answers, func(a *answer) bool { return a.start > s.owner.position(now) })
		if passed < 0 {
			return st.last(), ""
		}
		return st.answers[max(passed-1, 0)], ""
	case s.given < min(repeatsPerStage, len(st.seen)):
		return st.seen[s.given-1], ""
	}
	return st.seen[len(st.seen)-1], ""
}

// blockersOf returns the destroys that had to go before the stage's answer could replace the one before it.
func (s *series) blockersOf(i int) []*Destroy {
	if i == 0 || !s.stages[i-1].first().refused && !s.stages[i-1].first().lists {
		return nil
	}
	return s.owner.blockers(s.stages[i].first().end)
}

// isReachable reports whether the client has done all that came before a stage.
func (s *series) isReachable(i int) bool {
	return s.stages[i].writes <= s.owner.written && !slices.ContainsFunc(s.blockersOf(i), func(b *Destroy) bool { return !b.isWritten() })
}

// isTriggered reports whether something that has now happened ended the stage before this reachable one.
func (s *series) isTriggered(i int, now time.Time) bool {
	d, before, st := s.owner, s.stages[i-1], s.stages[i]
	switch {
	case st.first().absent && d.isRunningAfter(d.position(now)) && d.isRunningAfter(before.last().start) && d.settled == 0:
		return false
	case before.early, before.writes < st.writes, d.settled > before.last().start:
		return true
	}
	cleared := false
	for _, b := range s.blockersOf(i) {
		if b.position(now) < min(b.finish, st.first().start) {
			return false
		}
		cleared = cleared || b.finish > before.last().start
	}
	return cleared
}

// isOver reports whether the current stage has lasted long enough.
func (s *series) isOver(now time.Time) bool {
	d, st, next := s.owner, s.stages[s.at], s.stages[s.at+1]
	// gaveUp means that the recorded client stopped here, and only probes saw more. It takes a more patient one
	// to get further.
	gaveUp := len(st.seen) > 0 && !slices.ContainsFunc(s.stages[s.at+1:], func(later *stage) bool { return len(later.seen) > 0 })
	switch {
	case gaveUp && d.timedOut():
		return !d.generated && now.Sub(d.begun) > d.Timeout()+slack
	case d.waited(now) > next.first().start+slack:
		return true
	case len(st.seen) == 0:
		return s.given > 0 || d.position(now) >= next.first().start
	case gaveUp:
		return s.given >= len(st.seen)+repeatsPerStage
	}
	return s.given >= min(repeatsPerStage, len(st.seen))
}

// whyMissing tells where the current stage would be a guess.
func (s *series) whyMissing(now time.Time) string {
	d, st := s.owner, s.stages[s.at]
	isLast := s.at == len(s.stages)-1
	deletes := func(w *answer) bool { return w.deletes != "" && w.deletes == st.first().reads }
	wentLater := func(b *Destroy) bool { return b.isWritten() && b.finish > st.last().end && b.position(now) >= b.finish }
	deletedSince := st.writes <= d.written && slices.ContainsFunc(d.writes[st.writes:d.written], deletes)
	isRefusal := s.request.Writes && st.first().refused
	switch {
	case st.writes > d.written:
		return "recorded only after a call that was not made"
	case !s.request.Writes && !st.first().absent && deletedSince && !d.isRunningAfter(d.position(now)):
		return "recorded only before the delete"
	case isLast && isRefusal && (s.given == 0 || s.given >= len(st.seen)) && slices.ContainsFunc(d.Related, wentLater):
		return "recorded only while its blocker was there"
	// The recorded client failed at once, so nothing shows how long this answer would have lasted.
	case isLast && s.given >= len(st.seen)+repeatsPerStage && !st.first().absent && d.failure() != "" && d.Timeout() == 0:
		return "the recorded client did not try this often"
	}
	return ""
}
