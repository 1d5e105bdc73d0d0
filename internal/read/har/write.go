package har

import (
	"bufio"
	"encoding/base64"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deletetrace/deletetrace/trace"
)

// unknownOrigin completes a URL that has no host, since one such URL makes mitmproxy refuse the file.
const unknownOrigin = "https://unknown.invalid/"

// A Writer writes a HAR with one entry to a line. Scan gives back what was written, except that it
// numbers exchanges by position, and that bytes which are not UTF-8 survive only in bodies.
type Writer struct {
	w         *bufio.Writer
	separator string
	err       error
	// entry is filled anew for each exchange, which spares the collector.
	entry entry
}

// NewWriter starts the HAR of a run. version is that of deletetrace.
func NewWriter(w io.Writer, version string, run trace.Run) *Writer {
	writer := &Writer{w: bufio.NewWriter(w), separator: "\n"}
	writer.put(`{"log":{"version":"1.2","creator":`, trace.Version{Name: "deletetrace", Version: version})
	writer.put(`,"_deletetrace":`, logFacts{Version: factsVersion, Run: run})
	writer.text(`,"entries":[`)
	return writer
}

// Add writes an exchange, with the Terraform address of the resource that it concerns, if known.
func (w *Writer) Add(e *trace.Exchange, address string) {
	w.entry.fill(e, address)
	w.put(w.separator, &w.entry)
	w.separator = ",\n"
}

// Close ends the HAR, and returns the first error that writing it met.
func (w *Writer) Close() error {
	w.text("\n]}}\n")
	if w.err != nil {
		return w.err
	}
	return w.w.Flush()
}

func (w *Writer) text(text string) {
	if w.err == nil {
		_, w.err = w.w.WriteString(text)
	}
}

func (w *Writer) put(before string, value any) {
	w.text(before)
	if w.err == nil {
		w.err = json.MarshalWrite(w.w, value, jsontext.AllowInvalidUTF8(true))
	}
}

type entry struct {
	Started  string   `json:"startedDateTime"`
	Time     float64  `json:"time"`
	Request  request  `json:"request"`
	Response response `json:"response"`
	Cache    struct{} `json:"cache"`
	Timings  struct {
		Send    int     `json:"send"`
		Wait    float64 `json:"wait"`
		Receive int     `json:"receive"`
	} `json:"timings"`
	Facts entryFacts `json:"_deletetrace"`
}

type message struct {
	HTTPVersion string `json:"httpVersion"`
	Cookies     []pair `json:"cookies"`
	Headers     []pair `json:"headers"`
	HeadersSize int    `json:"headersSize"`
	BodySize    int64  `json:"bodySize"`
}

type request struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	message
	QueryString []pair `json:"queryString"`
	PostData    struct {
		MimeType string `json:"mimeType"`
		Text     string `json:"text"`
		Encoding string `json:"_encoding,omitempty"`
	} `json:"postData,omitzero"`
}

type response struct {
	Status     int    `json:"status"`
	StatusText string `json:"statusText"`
	message
	RedirectURL string `json:"redirectURL"`
	Content     struct {
		Size     int64  `json:"size"`
		MimeType string `json:"mimeType"`
		Text     string `json:"text"`
		Encoding string `json:"encoding,omitempty"`
	} `json:"content"`
}

type pair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (out *entry) fill(e *trace.Exchange, address string) {
	sent, received := e.Request.Body, e.Response.Body
	*out = entry{
		Request: request{
			Method:      e.Request.Method,
			URL:         e.Request.URL,
			message:     newMessage(e.Request.Proto, e.Request.Header, sent, out.Request.Headers),
			QueryString: queryOf(e.Request.URL),
		},
		Response: response{
			Status:     e.Response.Status,
			StatusText: http.StatusText(e.Response.Status),
			message:    newMessage(e.Request.Proto, e.Response.Header, received, out.Response.Headers),
		},
		Facts: entryFacts{
			Start: e.Start.UTC(), End: e.End.UTC(), Failure: e.Failure, Error: e.Error,
			Probe: e.Probe, Uncertain: e.Uncertain, Operation: e.Operation, ResourceType: e.ResourceType, Address: address,
			Redaction: e.Redaction,
			Request:   bodyFacts{Size: sent.Size, Loss: sent.Loss},
			Response:  bodyFacts{Size: received.Size, Loss: received.Loss},
		},
	}
	if parsed, err := url.Parse(e.Request.URL); err != nil || parsed.Host == "" {
		out.Request.URL, out.Facts.URL = unknownOrigin+url.PathEscape(e.Request.URL), &e.Request.URL
	}

	started := e.Start
	if started.IsZero() {
		started = time.Unix(0, 0)
	} else if e.End.After(e.Start) {
		out.Time = float64(e.End.Sub(e.Start).Microseconds()) / 1000
	}
	out.Started, out.Timings.Wait = started.UTC().Format("2006-01-02T15:04:05.000Z"), out.Time

	if post := &out.Request.PostData; sent.Text != "" {
		post.MimeType = e.Request.Header.Get("Content-Type")
		post.Text, post.Encoding = encode(sent.Text)
	}
	content := &out.Response.Content
	content.Size, content.MimeType = received.Size, e.Response.Header.Get("Content-Type")
	content.Text, content.Encoding = encode(received.Text)
}

func newMessage(proto string, header trace.Header, body trace.Body, buffer []pair) message {
	m := message{HTTPVersion: proto, Headers: buffer[:0], HeadersSize: -1, BodySize: body.Size}
	for _, field := range header {
		m.Headers = append(m.Headers, pair(field))
	}
	return m
}

func queryOf(address string) (pairs []pair) {
	_, _, query := trace.SplitURL(address)
	for parameter := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		name, value, _ := strings.Cut(parameter, "=")
		pairs = append(pairs, pair{name, value})
	}
	return pairs
}

func encode(body string) (text, encoding string) {
	if utf8.ValidString(body) {
		return body, ""
	}
	return base64.StdEncoding.EncodeToString([]byte(body)), "base64"
}
