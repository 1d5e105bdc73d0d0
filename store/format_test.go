package store

import (
	"reflect"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/trace"
)

// What testdata/version1.dtrace holds. That file is never made again: every later version must read it.
var (
	version1Exchanges = []*trace.Exchange{
		{
			ID: 2, Start: epoch, Failure: trace.Unanswered,
			Request: trace.Request{Method: "DELETE", URL: "https://example.com/things/1", Proto: "HTTP/2.0", Header: fields("Accept", "*/*")},
		},
		{
			ID: 1, Start: epoch.Add(-time.Nanosecond), End: epoch.Add(time.Hour), Failure: trace.TransportError, Error: "unexpected EOF",
			Probe: true, Uncertain: true, Operation: "Things/GetThing",
			Request: trace.Request{Method: "POST", URL: "https://example.com/things/1", Header: fields("Accept", "*/*"), Body: trace.NewBody("\xff\x00")},
			Response: trace.Response{
				Status: 200, Header: fields("Vary", "a", "Vary", ""),
				Body: trace.Body{Text: `{"id":`, Size: 1 << 40, Loss: trace.Cut},
			},
		},
	}
	version1Run = trace.Run{
		Format: "recording", Clock: trace.RoughClock, Ended: epoch, Complete: true, Probed: true, Notes: []string{"a note"},
		Terraform: []trace.TerraformEvent{{Kind: trace.DestroyFailed, Time: epoch, Address: "thing.a", ID: "1", Reason: trace.TimedOut}},
		Versions:  []trace.Version{{Name: "terraform", Version: "1.9.0"}},
	}
)

func TestVersion1StillOpens(t *testing.T) {
	exchanges, run := scanAll(t, must(Open("testdata/version1.dtrace")))
	if !reflect.DeepEqual(exchanges, version1Exchanges) || !reflect.DeepEqual(run, version1Run) {
		t.Errorf("got %+v and %+v", exchanges, run)
	}
}
