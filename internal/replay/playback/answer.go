package playback

import (
	"fmt"
	"strings"
	"time"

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
