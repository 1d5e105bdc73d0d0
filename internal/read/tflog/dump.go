package tflog

import (
	"bytes"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/deletetrace/deletetrace/trace"
)

// A dump is a request or a response in wire format, as Go's httputil prints it, being read line by line.
type dump struct {
	message message
	state   dumpState
	// bare is set when its lines have no stamps, and stamped when they do.
	bare, stamped bool
	// head holds the start line, and then each header's name and value. ends has where each of those ends.
	head, body []byte
	ends       []int
	chunked    bool
	// onlyBody is set for a body that is a statement of its own.
	onlyBody bool
	// allHeaders is set by the blank line after them, or by the log's mark of the dump's end.
	allHeaders bool
	// lastChunk is set once a chunked body has ended, and midChunk while no line break is owed.
	lastChunk, midChunk bool
}

type dumpState uint8

const (
	closed dumpState = iota
	beforeStart
	inHeaders
	inBody
)

func (d *dump) isOpen() bool { return d.state != closed }
func (d *dump) inBody() bool { return d.state == inBody }

// isCutRequest reports whether part of a request may be missing at the end of the log.
func (d *dump) isCutRequest(midLine bool) bool {
	return d.isOpen() && len(d.head) > 0 && !d.message.isResponse && (midLine || !d.allHeaders)
}

func (d *dump) begin(m message) {
	*d = dump{message: m, state: beforeStart, head: d.head[:0], ends: d.ends[:0], body: reuse(d.body), midChunk: true}
}

// reuse empties a buffer, unless it has grown too large to keep.
func reuse(buffer []byte) []byte {
	if cap(buffer) > 1<<20 {
		return nil
	}
	return buffer[:0]
}

// takesBare reports whether a line with no stamp belongs to the dump. Its first such line decides.
func (d *dump) takesBare(text []byte) bool {
	if d.isOpen() && !d.stamped && !d.bare {
		d.bare = d.state != beforeStart || isStartLine(text) || hasPrefix(text, "---[") || hasPrefix(text, "Request ID: ")
	}
	return d.bare
}

func isStartLine(text []byte) bool {
	if hasPrefix(text, "HTTP/") {
		return true
	}
	n := bytes.IndexByte(text[:min(len(text), len("OPTIONS "))], ' ')
	return n > 0 && isMethod(text[:n]) && (hasPrefix(text[n+1:], "/") || hasPrefix(text[n+1:], "http"))
}

// add takes a line, and reports whether it ends the dump.
func (d *dump) add(text []byte) bool {
	d.stamped = !d.bare
	if hasPrefix(text, "--------------------") || hasPrefix(text, "====================") || hasPrefix(text, "```") {
		return true
	}
	switch {
	case d.state == beforeStart:
		d.addPreamble(text)
	case isStartLine(text) && d.stamped:
		d.message.doubtful = true // another process of the same provider cut in
	case d.state == inHeaders && len(text) == 0:
		d.state, d.allHeaders = inBody, true
	case isHeader(text) && (d.state == inHeaders || d.isDoubleSpaced(text)):
		d.chunked = d.chunked || string(text) == "Transfer-Encoding: chunked"
		if len(d.head) < maxBody {
			colon := bytes.IndexByte(text, ':')
			d.addToHead(text[:colon])
			d.addToHead(bytes.TrimSpace(text[colon+1:]))
		}
	default:
		d.state = inBody
		d.addBody(text)
	}
	return false
}

func (d *dump) addToHead(text []byte) {
	d.head = append(d.head, text...)
	d.ends = append(d.ends, len(d.head))
}

// addPreamble looks for the start line. Before it, some libraries say which call the dump belongs to.
func (d *dump) addPreamble(text []byte) {
	switch id, isID := cutPrefix(text, "Request ID: "); {
	case isID:
		d.message.key = string(id)
	case !isStartLine(text):
	case d.message.isResponse == hasPrefix(text, "HTTP/"):
		d.addToHead(text)
		d.state = inHeaders
	case d.message.isResponse && !bytes.Contains(text, []byte(" HTTP/")):
		d.message.request.Method, d.message.request.URL, _ = strings.Cut(string(text), " ")
	}
}

// isDoubleSpaced reports whether a header follows a blank line, as in text that went through mail.
func (d *dump) isDoubleSpaced(text []byte) bool {
	return d.bare && len(d.head) > 0 && len(d.body) == 0 && 'A' <= text[0] && text[0] <= 'Z'
}

func isHeader(text []byte) bool {
	for i, c := range text {
		if c == ':' {
			return i > 0
		}
		if c <= '"' || c == '<' || c == '=' || c == '[' || c == '{' {
			break
		}
	}
	return false
}

func (d *dump) addBody(text []byte) {
	switch {
	case d.lastChunk || len(d.body) > maxBody || len(d.body)+len(text) == 0:
	case d.chunked && len(text) > 0 && len(text) <= 8 && len(bytes.Trim(text, "0123456789abcdef")) == 0:
		// Sizes are no guide to where a chunk ends, since the log drops carriage returns.
		d.lastChunk, d.midChunk = string(text) == "0", true
	default:
		if !d.midChunk {
			d.body = append(d.body, '\n')
		}
		d.body, d.midChunk = append(d.body, text...), false
	}
}

// end closes the dump. It fails if the start line never came. The next dump overwrites the message.
func (d *dump) end() (*message, bool) {
	m, state := &d.message, d.state
	d.state, d.bare = closed, false
	if state == beforeStart {
		return m, false
	}
	head, header := string(d.head), make(trace.Header, len(d.ends)/2)
	for i := range header {
		ends := d.ends[2*i:]
		header[i] = trace.Field{Name: head[ends[0]:ends[1]], Value: head[ends[1]:ends[2]]}
	}
	first, rest, _ := strings.Cut(head[:d.ends[0]], " ")
	if m.isResponse {
		status, _, _ := strings.Cut(rest, " ")
		m.response.Status, _ = strconv.Atoi(status)
		m.response.Header, m.response.Body = header, d.content(header, m.response.Status)
		// A 202 that lost its headers would seem to give nothing to poll.
		return m, isStatus(m.response.Status) && (m.response.Status != http.StatusAccepted || d.allHeaders)
	}
	m.request = trace.Request{Method: first, URL: rest, Body: d.content(header, 0)}
	// The dump always says HTTP/1.1, whatever was spoken.
	if end := strings.LastIndex(rest, " HTTP/"); end >= 0 {
		m.request.URL = rest[:end]
	}
	m.request.Header = header
	completeURL(&m.request)
	return m, true
}

// completeURL moves the Host header into the URL.
func completeURL(request *trace.Request) {
	if strings.HasPrefix(request.URL, "/") {
		if host := request.Header.Get("Host"); host != "" {
			request.URL = "https://" + host + request.URL
		}
	}
	request.Header = slices.DeleteFunc(request.Header, func(f trace.Field) bool { return f.Name == "Host" })
}

func isStatus(status int) bool { return 100 <= status && status < 600 }

// content returns the body. status is 0 for a request.
func (d *dump) content(header trace.Header, status int) trace.Body {
	size := declaredSize(header.Get("Content-Length"))
	text := bytes.TrimRight(d.body, "\n")
	switch {
	case d.message.doubtful:
		return trace.Body{Loss: trace.Dropped}
	case status == http.StatusNoContent || status == http.StatusNotModified || d.lastChunk && len(text) == 0:
		size = 0
	case !d.allHeaders && !isStructured(text):
		text = nil // a header that was cut, or prose
	case size == unknownSize && !d.chunked:
		// Go gives no length for a request with no body, nor for a response that it reads to the end.
		if status == 0 && !isStructured(text) || len(text) == 0 && header.Get("Connection") == "close" {
			size = 0
		}
	}
	body := newBody(string(text), size)
	if d.chunked && !d.lastChunk && !isStructured(text) && body.Loss == trace.NoLoss && size != 0 {
		body.Loss = trace.Cut
	}
	return body
}
