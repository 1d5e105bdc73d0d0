package har_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/internal/read/har"
	"github.com/deletetrace/deletetrace/trace"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func read(r io.Reader) (exchanges []*trace.Exchange, run trace.Run, err error) {
	run, _, err = har.Scan(r, func(e *trace.Exchange) { exchanges = append(exchanges, e) })
	return exchanges, run, err
}

func write(t testing.TB, run trace.Run, exchanges []*trace.Exchange) []byte {
	var out bytes.Buffer
	w := har.NewWriter(&out, "v1.0.0", run)
	for _, e := range exchanges {
		w.Add(e, "aws_vpc.main")
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func logOf(entries ...string) string {
	return `{"log": {"version": "1.2", "entries": [` + strings.Join(entries, ",") + `]}}`
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomExchanges(r *rand.Rand, count int) (exchanges []*trace.Exchange) {
	text := func() string { return oneOf(r, "", "plain", "\"q\"\\\n\x00", "é<\u2028>😀") }
	body := func() trace.Body {
		return trace.Body{Text: oneOf(r, text(), "\xbf\x00\xff"), Size: r.Int64N(3), Loss: oneOf(r, trace.NoLoss, trace.Masked, trace.Cut, trace.Dropped)}
	}
	header := func() trace.Header {
		return oneOf(r, nil, trace.Header{{Name: "Vary", Value: text()}, {Name: "vary", Value: text()}})
	}
	moment := func() time.Time { return oneOf(r, time.Time{}, noon.Add(time.Duration(r.Int64N(1e12)))) }
	for id := 1; id <= count; id++ {
		exchanges = append(exchanges, &trace.Exchange{
			ID: id, Start: moment(), End: moment(),
			Request: trace.Request{
				Method: oneOf(r, "", "HEAD", "DELETE"), URL: oneOf(r, "", "/relative?a", "https://example.com/a%2Fb?x=1&y", "https://example.com/%zz"),
				Proto: oneOf(r, "", "HTTP/2.0"), Header: header(), Body: body(),
			},
			Response: trace.Response{Status: oneOf(r, 0, 200, 204), Header: header(), Body: body()},
			Failure:  oneOf(r, trace.NoFailure, trace.Cancelled, trace.NotLogged),
			Error:    text(), Operation: text(), ResourceType: text(), Probe: r.IntN(2) == 0, Uncertain: r.IntN(2) == 0,
		})
	}
	return exchanges
}

func TestRoundTrip(t *testing.T) {
	want := randomExchanges(rand.New(rand.NewPCG(1, 2)), 500)
	wantRun := trace.Run{
		Format: "recording", Clock: trace.RoughClock, Ended: noon, Live: true, Complete: true, Gaps: true, Probed: true,
		Notes:     []string{"A note."},
		Terraform: []trace.TerraformEvent{{Kind: trace.DestroyFailed, Time: noon, Address: "a.b", ID: "x", Reason: trace.TimedOut}},
		Versions:  []trace.Version{{Name: "terraform", Version: "1.15.5"}},
	}
	got, run, err := read(bytes.NewReader(write(t, wantRun, want)))
	if err != nil || len(got) != len(want) || !reflect.DeepEqual(run, wantRun) {
		t.Fatalf("got %d exchanges, %+v, %v", len(got), run, err)
	}
	for i := range want {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("got  %+v\nwant %+v", got[i], want[i])
		}
	}
}

func TestOtherToolsResponses(t *testing.T) {
	dropped := func(size int64) trace.Body { return trace.Body{Size: size, Loss: trace.Dropped} }
	big := strings.Repeat("x", 1<<20)
	for name, test := range map[string]struct {
		response string
		body     trace.Body
		failure  trace.Failure
	}{
		"empty":            {response: `"status": 200, "content": {"size": 0}`},
		"base64":           {response: `"status": 200, "content": {"text": "AP8=", "encoding": "base64"}`, body: trace.NewBody("\x00\xff")},
		"compressed size":  {response: `"status": 200, "content": {"size": 22, "text": "{}"}`, body: trace.NewBody("{}")},
		"compressed empty": {response: `"status": 200, "headers": [{"name": "Content-Encoding", "value": "gzip"}], "content": {"size": 20, "text": ""}`},
		"latin-1 cbor":     {response: `"status": 200, "headers": [{"name": "content-type", "value": "application/cbor"}], "content": {"text": "¿ÿ"}`, body: trace.NewBody("\xbf\xff")},
		"saved without":    {response: `"status": 200, "content": {"size": 90}`, body: dropped(90)},
		"blanked":          {response: `"status": 200, "headers": [{"name": "Content-Length", "value": 90}], "content": {"size": 0, "text": ""}`, body: dropped(90)},
		"unknown size":     {response: `"status": 200, "headers": [{"name": "Content-Type", "value": "text/xml"}], "content": {"size": -1}`, body: dropped(0)},
		"no content":       {response: `"status": 204, "content": {"size": 90}`},
		"cut by firefox":   {response: `"status": 200, "content": {"size": 5000000, "text": "` + big + `"}`, body: trace.Body{Text: big, Size: 5000000, Loss: trace.Cut}},
		"odd types":        {response: `"status": "200", "headers": null, "_error": null, "content": {"size": null, "text": null}`},
		"pending":          {response: `"status": 0`, failure: trace.Unanswered},
		"aborted":          {response: `"status": 0, "_error": "net::ERR_ABORTED"`, failure: trace.Cancelled},
		"reset":            {response: `"status": 0, "_error": "connection reset"`, failure: trace.TransportError},
	} {
		t.Run(name, func(t *testing.T) {
			got, _, err := read(strings.NewReader(logOf(`{"request": {"method": "GET", "url": "https://example.com/"}, "response": {` + test.response + `}}`)))
			if err != nil {
				t.Fatal(err)
			}
			if got[0].Response.Body != test.body || got[0].Failure != test.failure {
				t.Errorf("got body %.80v, failure %q", got[0].Response.Body, got[0].Failure)
			}
		})
	}
}

func TestBrowserRequest(t *testing.T) {
	got, run, err := read(strings.NewReader(logOf(`{"startedDateTime": "2026-03-02T13:00:00.000+0100", "time": 1500.5, "request": {
		"method": "post", "url": "https://example.com/", "httpVersion": "h3",
		"headers": [{"name": ":path", "value": "/"}, {"value": "*/*", "name": "accept", "comment": ""}],
		"postData": {"params": [{"name": "Action", "value": "a b"}, {"name": "Id", "value": "1"}]}}, "response": {"status": 200}}`)))
	if err != nil {
		t.Fatal(err)
	}
	want := &trace.Exchange{
		ID: 1, Start: noon, End: noon.Add(1500500 * time.Microsecond),
		Request:  trace.Request{Method: "POST", URL: "https://example.com/", Proto: "h3", Header: trace.Header{{Name: "accept", Value: "*/*"}}, Body: trace.NewBody("Action=a+b&Id=1")},
		Response: trace.Response{Status: 200},
	}
	if !reflect.DeepEqual(got[0], want) || run.Clock != trace.ExactClock {
		t.Errorf("got %+v with clock %q", got[0], run.Clock)
	}
}

func TestClockFollowsTheTimesGiven(t *testing.T) {
	timed, untimed := `{"startedDateTime": "2026-03-02T12:00:00Z", "request": {"url": "/"}}`, `{"request": {"url": "/"}}`
	for text, want := range map[string]trace.Clock{logOf(timed, untimed): trace.RoughClock, logOf(untimed): trace.NoClock} {
		if _, run, _ := read(strings.NewReader(text)); run.Clock != want {
			t.Errorf("clock of %s is %q, want %q", text, run.Clock, want)
		}
	}
}

func TestCutAnywhereYieldsWholeEntries(t *testing.T) {
	want := randomExchanges(rand.New(rand.NewPCG(3, 4)), 3)
	data := write(t, trace.Run{Complete: true}, want)
	for end := range bytes.LastIndexByte(data, ']') {
		got, run, err := read(bytes.NewReader(data[:end]))
		whole := bytes.Count(data[:end+1], []byte("}}\n")) + bytes.Count(data[:end+1], []byte("}},\n"))
		switch {
		case len(got) < whole:
			t.Fatalf("cut at %d: %d exchanges, want %d", end, len(got), whole)
		case len(got) == 0 && err == nil:
			t.Fatalf("cut at %d: no exchanges and no error", end)
		case len(got) > 0 && (err != nil || !run.Gaps || run.Complete || len(run.Notes) != 1 || !reflect.DeepEqual(got, want[:len(got)])):
			t.Fatalf("cut at %d: %+v, %v", end, run, err)
		}
	}
}

type endless byte

func (b endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(b)
	}
	return len(p), nil
}

func TestRefusals(t *testing.T) {
	for want, input := range map[string]io.Reader{
		"holds no requests": strings.NewReader(logOf()),
		"upgrade":           strings.NewReader(`{"log": {"_deletetrace": {"version": 2, "run": {}}, "entries": []}}`),
		"not valid JSON":    strings.NewReader(logOf(`{"CANARY": CANARY}`)),
		"nests too deeply":  io.MultiReader(strings.NewReader(`{"log": {"entries": [{"a": `), endless('[')),
		"limit of 64 MiB":   io.MultiReader(strings.NewReader(`{"log": {"entries": [{"a": "`), endless('x')),
	} {
		if _, _, err := read(input); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "CANARY") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add(write(f, trace.Run{}, randomExchanges(rand.New(rand.NewPCG(5, 6)), 2)))
	f.Add([]byte(foreign(2)))
	f.Fuzz(func(t *testing.T, data []byte) {
		exchanges, _, _ := read(bytes.NewReader(data))
		for i, e := range exchanges {
			if e.ID != i+1 {
				t.Fatalf("exchange %d has ID %d", i+1, e.ID)
			}
		}
	})
}

// foreign returns a HAR of Azure deletes, shaped as mitmproxy writes them.
func foreign(count int) string {
	headers := strings.Repeat(`{"name": "x-ms-correlation-request-id", "value": "7b0e4c52-9d13-4a68-b2f1-000000000000"}, `, 7) + `{"name": "Content-Type", "value": "application/json"}`
	entries := make([]string, count)
	for i := range entries {
		entries[i] = fmt.Sprintf(`{"startedDateTime": "2026-03-02T09:00:01.262807+00:00", "time": 85.637, "request": {"method": "DELETE",
			"url": "https://management.azure.com/subscriptions/0/resourceGroups/g/providers/Microsoft.Network/networkSecurityGroups/n%d?api-version=2025-01-01",
			"httpVersion": "HTTP/2.0", "cookies": [], "headers": [%s], "queryString": [{"name": "api-version", "value": "2025-01-01"}], "headersSize": 198, "bodySize": 0},
			"response": {"status": 200, "statusText": "OK", "httpVersion": "HTTP/1.1", "cookies": [], "headers": [%[2]s], "content": {"size": 400, "compression": 0,
			"mimeType": "application/json", "text": "{%s\"id\": 1}"}, "redirectURL": "", "headersSize": 300, "bodySize": 400}, "cache": {},
			"timings": {"connect": 1.5, "ssl": 2.5, "send": 0.5, "receive": 0.5, "wait": 80.5}}`, i, headers, strings.Repeat(`\"provisioningState\": \"Deleting\", `, 12))
	}
	return logOf(entries...)
}

func BenchmarkScan(b *testing.B) {
	text := foreign(5000)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if _, _, err := har.Scan(strings.NewReader(text), func(*trace.Exchange) {}); err != nil {
			b.Fatal(err)
		}
	}
}
