package tflog

import (
	"bytes"
	"strconv"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/internal/read/logline"
	"github.com/deletetrace/deletetrace/trace"
)

// route passes an entry to what it starts or continues.
func (r *reader) route(s *source, e entry) {
	text, tagged := cutTags(e.text)
	if r.startFields(s, e.stamp, text) {
		return
	}
	text, whole := cutTimestamp(text)
	switch {
	case r.startStatement(s, e.stamp, text, tagged):
		if whole {
			r.closeStatement(s)
		}
	case !e.relayed:
		r.readCore(r.unit, e.stamp, text)
	case tagged || whole:
		r.closeStatement(s)
	case s.dump.isOpen():
		if s.dump.add(e.text) {
			r.closeStatement(s)
		}
	case !r.started:
		r.resumeDump(s, e.stamp, text)
	}
}

// readBare takes a line with no stamp: the rest of a statement of many lines, or console output.
func (r *reader) readBare(s *source, line logline.Line) {
	r.endSplit(s)
	switch u := r.unit; {
	case s.fields.open && continuesFields(line.Text):
		r.addFields(s, line.Text)
		return
	case u.inError:
		u.inError = r.console.LoggedMore(line.Text)
		if u.inError {
			return
		}
	case hasPrefix(line.Text, "  ") && !s.dump.isOpen() && r.started:
		// Most console output is indented, and no statement starts so.
		if !hasPrefix(line.Text, "  | ") {
			r.readConsole(line)
		}
		return
	}
	// Excerpts can lose their stamps, or only the date.
	text, tagged := cutTags(line.Text)
	if logline.Matches(text, "00:00:00") {
		_, level, _ := bytes.Cut(text, []byte(" "))
		text, tagged = cutTags(level)
	}
	if hasPrefix(text, "provider.") || hasPrefix(text, "plugin") && tagged {
		if from, rest, relayed := r.cutSource(r.unit, text); relayed {
			r.take(r.unit, from, entry{nil, rest, true})
			return
		}
	}
	if tagged && s.dump.bare {
		r.closeStatement(s)
	}
	if len(text) > 0 && (tagged || r.isHeading(text)) && (r.startFields(s, nil, text) || r.startStatement(s, nil, text, tagged)) {
		return
	}
	if !r.started && len(text) > 0 && (continuesFields(text) && r.resumeFields(s, text) || r.resumeDump(s, nil, text)) {
		return
	}
	if s.dump.takesBare(line.Text) {
		text, whole := cutTimestamp(line.Text)
		if s.dump.add(text) || whole {
			s.dump.allHeaders = s.dump.allHeaders || whole
			r.closeStatement(s)
		}
		// With no stamp to end it, a dump runs on into console output, which is never indented.
		if whole || len(text) == 0 || !s.dump.inBody() || strings.IndexByte(" \t{}<", text[0]) >= 0 {
			return
		}
	}
	if !hasPrefix(line.Text, "  | ") {
		r.readConsole(line)
	}
}

// isHeading reports whether a line with no stamp and no level starts a statement beyond doubt. A short heading,
// such as "Response:", could be anyone's words.
func (r *reader) isHeading(text []byte) bool {
	o := r.find(text)
	return o != nil && len(o.text) >= 10
}

// newMessage starts a message at the time of the stamp.
func (r *reader) newMessage(s *source, stamp []byte) message {
	r.started = true
	r.console.BesideTraffic = r.pairs.emitted > 0
	return message{source: s, at: r.clock.tick(stamp), lastID: r.pairs.lastID}
}

// startFields reports whether the text starts a structured entry.
func (r *reader) startFields(s *source, stamp, text []byte) bool {
	if len(text) == 0 {
		return false
	}
	// Terraform does not unpack a structured entry that came in pieces.
	if text[0] == '{' && isJSONEntry(text) {
		e := parseJSONEntry(text)
		e.stamp = stamp
		return r.readJSONFields(s, e)
	}
	o := r.find(text)
	if o == nil || o.fields == nil || !hasPrefix(text[len(o.text):], ":") {
		return false
	}
	r.closeStatement(s)
	s.fields.begin(o.fields, o.kind, r.newMessage(s, stamp))
	r.addFields(s, text[len(o.text)+1:])
	return true
}

// startStatement reports whether the text starts some other statement that tells of HTTP traffic.
func (r *reader) startStatement(s *source, stamp, text []byte, tagged bool) bool {
	if len(text) == 0 {
		return false
	}
	if o := r.find(text); o != nil && o.format != nil && o.format.Read != nil {
		if statement, ok := o.format.Read(text); ok {
			r.readStatement(s, stamp, o.format, statement)
			return true
		}
	}
	rest, failed := cutPrefix(text, "[ERR] ")
	return (failed || tagged || !s.dump.isOpen()) && r.readRetry(s, stamp, rest)
}

func (r *reader) readStatement(s *source, stamp []byte, format *cloud.LogFormat, statement cloud.LogStatement) {
	// Two processes of one provider wrote at once.
	interleaved := s.dump.state == beforeStart && format.BodyFit == nil
	r.closeStatement(s)
	switch statement.Kind {
	case cloud.LogRequest, cloud.LogResponse, cloud.LogBody:
		m := r.newMessage(s, stamp)
		m.format, m.isResponse, m.doubtful = format, statement.Kind == cloud.LogResponse, interleaved
		m.request.Method, m.request.URL, m.operation = statement.Method, statement.URL, statement.Operation
		if statement.Elapsed > 0 {
			m.sent = m.at.Add(-statement.Elapsed)
		}
		s.dump.begin(m)
		if statement.Kind == cloud.LogBody {
			s.dump.state, s.dump.onlyBody = inBody, true
			s.dump.addBody(statement.Rest)
		} else {
			s.dump.addPreamble(statement.Rest)
		}
	case cloud.LogExchange:
		r.addExchange(statement.Exchange, stamp)
	case cloud.LogAttempt:
		if call := r.pairs.findCall(statement.Method, statement.URL); call != nil {
			call.announced = statement.Status
		}
	case cloud.LogFailure:
		r.pairs.failLatest(statement.Operation, statement.Reason, r.clock.tick(stamp))
	}
}

func (r *reader) addExchange(e *trace.Exchange, stamp []byte) {
	r.started = true
	if e == nil {
		r.tally.leaveOut()
		return
	}
	judge := func(header trace.Header, body trace.Body) trace.Body {
		size := declaredSize(header.Get("Content-Length"))
		if body.Empty() && size == unknownSize {
			size = 0
		}
		return newBody(body.Text, size)
	}
	e.Start, e.End = r.clock.tick(stamp), r.clock.tick(stamp)
	e.Request.Body = judge(e.Request.Header, e.Request.Body)
	if isStatus(e.Response.Status) {
		e.Response.Body = judge(e.Response.Header, e.Response.Body)
	} else {
		e.Response = trace.Response{}
		e.Failure, e.Error = failureOf(e.Error)
	}
	r.pairs.addWhole(e)
}

// resumeDump opens a dump at its start line, where an excerpt has lost the heading that names its format.
func (r *reader) resumeDump(s *source, stamp, text []byte) bool {
	if !isStartLine(text) || !hasPrefix(text, "HTTP/") && !bytes.Contains(text, []byte(" HTTP/")) {
		return false
	}
	m := r.newMessage(s, stamp)
	m.isResponse = hasPrefix(text, "HTTP/")
	s.dump.begin(m)
	s.dump.addPreamble(text)
	return true
}

// closeStatement hands on whatever the source was in the middle of.
func (r *reader) closeStatement(s *source) {
	switch format := s.dump.message.format; {
	case s.fields.open:
		r.closeFields(s)
	case !s.dump.isOpen():
	case format != nil && format.BodyFit != nil:
		r.closeSplitDump(s)
	default:
		if m, ok := s.dump.end(); ok {
			r.pairs.add(m)
		} else {
			r.tally.leaveOut()
		}
	}
}

// drain ends a source at the end of the log, which can come in the middle of a line.
func (r *reader) drain(s *source, midLine bool) {
	r.endSplit(s)
	// A field or a URL that was cut short would name the wrong call.
	if s.fields.open && s.name != "" || s.dump.isCutRequest(midLine) {
		s.fields.open, s.dump.state = false, closed
		r.tally.leaveOut()
	}
	r.closeStatement(s)
	r.releaseBodiless(s, len(s.bodiless))
}

// readRetry reads go-retryablehttp's notes, which are all that some SDKs log of an attempt that was not the last:
//
//	DELETE URL
//	DELETE URL (status: 429): retrying in 2s (34 left)
//	[ERR] DELETE URL request failed: REASON
func (r *reader) readRetry(s *source, stamp, text []byte) bool {
	method, rest, _ := bytes.Cut(text[:min(len(text), len("OPTIONS http"))], []byte(" "))
	if !hasPrefix(rest, "http") || !isMethod(method) {
		return false
	}
	r.closeStatement(s)
	if r.pairs.lastID > maxPending && bytes.IndexByte(text[len(method)+1:], ' ') < 0 {
		return true // only announces the call
	}
	url, note, _ := strings.Cut(string(text[len(method)+1:]), " ")
	url = strings.TrimSuffix(url, ":")
	call := r.pairs.findCall(string(method), url)
	if call == nil {
		r.pairs.announce(string(method), url)
		return true
	}
	if reason, failed := strings.CutPrefix(note, "request failed: "); failed {
		call.fail(reason, r.clock.tick(stamp))
	} else if before, after, ok := strings.Cut(note, "retrying in "); ok {
		status, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(before, "(status: "), "): "))
		after, _, _ = strings.Cut(after, " ")
		wait, _ := time.ParseDuration(after)
		r.pairs.retry(call, status, r.clock.tick(stamp), wait)
	}
	return true
}

func isMethod(word []byte) bool {
	switch string(word) {
	case "GET", "HEAD", "PUT", "POST", "PATCH", "DELETE", "MERGE", "OPTIONS":
		return true
	}
	return false
}
