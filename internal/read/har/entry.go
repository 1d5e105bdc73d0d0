package har

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/trace"
)

func (s *scanner) entry() *trace.Exchange {
	var (
		e              trace.Exchange
		sent, received content
		millis         float64
		facts          *entryFacts
	)
	for name := range s.members() {
		switch string(name) {
		case "startedDateTime":
			e.Start = parseTime(s.text())
		case "time":
			millis = s.number()
		case "request":
			s.request(&e.Request, &sent)
		case "response":
			s.response(&e, &received)
		case "_deletetrace":
			facts = decode[entryFacts](&s.tokens)
		default:
			s.value()
		}
	}
	if facts != nil {
		facts.restore(&e, sent, received)
		return &e
	}

	e.Request.Body = sent.body(e.Request.Header)
	e.Response.Body = received.body(e.Response.Header)
	if e.Response.Status == 0 || e.ExpectsNoContent() {
		e.Response.Body = trace.NewBody(e.Response.Body.Text)
	}
	e.Failure = failureOf(&e)
	if !e.Start.IsZero() && e.Failure != trace.Unanswered {
		e.End = e.Start.Add(time.Duration(max(millis, 0) * float64(time.Millisecond)))
	}
	return &e
}

func (f *entryFacts) restore(e *trace.Exchange, sent, received content) {
	e.Start, e.End, e.Failure, e.Error = f.Start, f.End, f.Failure, f.Error
	e.Probe, e.Uncertain, e.Operation, e.ResourceType = f.Probe, f.Uncertain, f.Operation, f.ResourceType
	e.Redaction = f.Redaction
	if f.URL != nil {
		e.Request.URL = *f.URL
	}
	sentText, _ := sent.decoded()
	receivedText, _ := received.decoded()
	e.Request.Body = trace.Body{Text: sentText, Size: f.Request.Size, Loss: f.Request.Loss}
	e.Response.Body = trace.Body{Text: receivedText, Size: f.Response.Size, Loss: f.Response.Loss}
}

// failureOf reads the words that Chromium and mitmproxy put in "_error".
func failureOf(e *trace.Exchange) trace.Failure {
	switch {
	case e.Error == "" && e.Response.Status == 0:
		return trace.Unanswered
	case e.Error == "":
		return trace.NoFailure
	case e.Error == "net::ERR_ABORTED" || strings.HasPrefix(e.Error, "Client disconnected") || strings.Contains(e.Error, "by client"):
		return trace.Cancelled
	}
	return trace.TransportError
}

func parseTime(text string) time.Time {
	// ISO 8601, which HAR asks for, allows more zones than RFC 3339.
	for _, layout := range [...]string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UTC()
		}
	}
	return time.Time{}
}

func (s *scanner) request(r *trace.Request, body *content) {
	for name := range s.members() {
		switch string(name) {
		case "method":
			r.Method = strings.ToUpper(s.text())
		case "url":
			r.URL = s.text()
		case "httpVersion":
			r.Proto = s.text()
		case "headers":
			r.Header = s.header()
		case "bodySize":
			body.size = int64(s.number())
		case "postData":
			s.content(body)
		default:
			s.value()
		}
	}
}

func (s *scanner) response(e *trace.Exchange, body *content) {
	for name := range s.members() {
		switch string(name) {
		case "status":
			e.Response.Status = max(int(s.number()), 0)
		case "headers":
			e.Response.Header = s.header()
		case "content":
			s.content(body)
		case "_error":
			e.Error = s.text()
		default:
			s.value()
		}
	}
}

func (s *scanner) content(c *content) {
	var form trace.Header
	for name := range s.members() {
		switch string(name) {
		case "text":
			raw := s.value()
			c.present, c.text = raw.Kind() == '"', string(s.unquote(raw))
		case "size":
			c.size = int64(s.number())
		case "encoding", "_encoding":
			c.base64 = string(s.bytes()) == "base64"
		case "params":
			if c.text != "" {
				s.value()
			} else {
				form = s.header()
			}
		default:
			s.value()
		}
	}
	if c.text == "" && len(form) > 0 {
		pairs := make([]string, len(form))
		for i, field := range form {
			pairs[i] = url.QueryEscape(field.Name) + "=" + url.QueryEscape(field.Value)
		}
		c.present, c.text = true, strings.Join(pairs, "&")
	}
}

// header reads a list of names and values, without the pseudo-headers that browsers put among them.
func (s *scanner) header() trace.Header {
	s.fields = s.fields[:0]
	for ok := s.enter('['); ok && s.more(']'); {
		var field trace.Field
		for name := range s.members() {
			switch string(name) {
			case "name":
				field.Name = s.text()
			case "value":
				field.Value = s.text()
			default:
				s.value()
			}
		}
		if field.Name != "" && field.Name[0] != ':' {
			s.fields = append(s.fields, field)
		}
	}
	if len(s.fields) == 0 {
		return nil
	}
	return slices.Clone(s.fields)
}
