package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/deletetrace/deletetrace/trace"
)

// The lengths of a body that states none.
const (
	chunked  = -1
	unstated = -2
)

// tlsRecordSize is the most that one read of a TLS connection gives.
const tlsRecordSize = 16 << 10

var errNotHTTP = errors.New("the message is not HTTP/1.1")

// A tee passes on all that is read through it, just before it waits for more. So its reader has acted on the
// bytes before the other side can, and whatever the reader makes of them, none is changed or held back.
type tee struct {
	from io.Reader
	// Until to is set, the bytes collect.
	to   func([]byte) error
	read []byte
}

func (t *tee) Read(p []byte) (int, error) {
	if err := t.flush(); err != nil {
		return 0, err
	}
	n, err := t.from.Read(p)
	t.read = append(t.read, p[:n]...)
	return n, err
}

func (t *tee) flush() error {
	if t.to == nil || len(t.read) == 0 {
		return nil
	}
	err := t.to(t.read)
	t.read = t.read[:0]
	return err
}

func (t *tee) messages() *messageReader {
	return &messageReader{Reader: bufio.NewReaderSize(t, tlsRecordSize)}
}

// A messageReader follows the HTTP/1.1 messages that pass in one direction, in order to record them. It checks
// only what it needs to find their ends, and leaves the rest to the side that gets them. net/http's parser refuses
// more, and costs more.
type messageReader struct {
	*bufio.Reader
	lines []byte
}

// A messageHead is a first line, in its three parts, and the header that follows.
type messageHead struct {
	line [3]string
	// header leaves out the host and the framing, as net/http does.
	header trace.Header
	length int64
}

func named(field trace.Field, name string) bool {
	return len(field.Name) == len(name) && strings.EqualFold(field.Name, name)
}

// readLine adds a line to r.lines, and returns it without its ending.
func (r *messageReader) readLine() ([]byte, error) {
	for start := len(r.lines); len(r.lines) < http.DefaultMaxHeaderBytes; {
		part, err := r.ReadSlice('\n')
		r.lines = append(r.lines, part...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.TrimRight(r.lines[start:], "\r\n"), err
		}
	}
	return nil, errNotHTTP
}

// readFields adds lines to r.lines, up to an empty one, and counts them.
func (r *messageReader) readFields() (count int, err error) {
	for ; ; count++ {
		if line, err := r.readLine(); err != nil || len(line) == 0 {
			return count, err
		}
	}
}

// readHead returns a head whose strings are all slices of one. valid says whether its first line can start a message.
func (r *messageReader) readHead(valid func(line [3]string) bool) (head messageHead, err error) {
	var first []byte
	for len(first) == 0 { // Some senders add a line break after a body.
		r.lines = r.lines[:0]
		if first, err = r.readLine(); err != nil {
			return head, err
		}
	}
	head.line = splitFirstLine(first)
	if !valid(head.line) {
		return head, errNotHTTP
	}
	r.lines = r.lines[:0]
	count, err := r.readFields()
	if err != nil {
		return head, err
	}
	head.header, head.length = parseFields(string(r.lines), count), unstated
	err = head.takeFraming()
	return head, err
}

func splitFirstLine(line []byte) (parts [3]string) {
	parts[0], parts[1], _ = strings.Cut(string(line), " ")
	parts[1], parts[2], _ = strings.Cut(parts[1], " ")
	return parts
}

func isHTTP1(proto string) bool { return proto == "HTTP/1.1" || proto == "HTTP/1.0" }

func isRequestLine(line [3]string) bool {
	return httpguts.ValidHeaderFieldName(line[0]) && line[0] != http.MethodConnect && isHTTP1(line[2])
}

func isStatusLine(line [3]string) bool {
	status, _ := strconv.Atoi(line[1])
	return isHTTP1(line[0]) && status >= 100 && status <= 999
}

// parseFields leaves out a line that is no field. One that is folded goes too, since it can be part of a secret.
func parseFields(lines string, count int) trace.Header {
	header := make(trace.Header, 0, count)
	for line := range strings.Lines(lines) {
		if name, value, found := strings.Cut(line, ":"); found && httpguts.ValidHeaderFieldName(name) {
			header = append(header, trace.Field{Name: name, Value: strings.TrimSpace(value)})
		}
	}
	return header
}

// takeFraming finds the body's length, and takes out the fields that are not recorded.
func (h *messageHead) takeFraming() error {
	kept, isChunked := h.header[:0], false
	for _, field := range h.header {
		switch {
		case named(field, "Host"), named(field, "Trailer"):
			continue
		case named(field, "Transfer-Encoding"):
			if !strings.EqualFold(field.Value, "chunked") {
				return errNotHTTP
			}
			isChunked = true
			continue
		case named(field, "Content-Length"):
			length, err := strconv.ParseUint(field.Value, 10, 63)
			if err != nil || h.length != unstated && h.length != int64(length) {
				return errNotHTTP
			}
			h.length = int64(length)
		}
		kept = append(kept, field)
	}
	h.header = kept
	if isChunked {
		h.length = chunked
	}
	return nil
}

// startsRequest waits for the next bytes, and reports whether they are the first line of a request.
func (r *messageReader) startsRequest() (bool, error) {
	if _, err := r.Peek(1); err != nil {
		return false, err
	}
	next, _ := r.Peek(r.Buffered())
	line, _, _ := bytes.Cut(next, []byte("\r\n"))
	return isRequestLine(splitFirstLine(line)), nil
}

// readBody hands over a body's content, piece by piece. One of unstated length ends with the connection.
func (r *messageReader) readBody(length int64, keep func([]byte)) error {
	if length == chunked {
		return r.readChunks(keep)
	}
	for length != 0 {
		if _, err := r.Peek(1); length == unstated && errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		size := int64(r.Buffered())
		if length != unstated {
			size = min(size, length)
			length -= size
		}
		piece, _ := r.Peek(int(size))
		keep(piece)
		_, _ = r.Discard(len(piece)) // They are in the buffer.
	}
	return nil
}

func (r *messageReader) readChunks(keep func([]byte)) error {
	for {
		r.lines = r.lines[:0]
		line, err := r.readLine()
		if err != nil {
			return err
		}
		digits, _, _ := bytes.Cut(line, []byte(";"))
		size, err := strconv.ParseUint(string(bytes.TrimSpace(digits)), 16, 63)
		if err != nil {
			return errNotHTTP
		}
		if size == 0 {
			_, err := r.readFields() // the trailers
			return err
		}
		if err := r.readBody(int64(size), keep); err != nil {
			return err
		}
		if rest, err := r.readLine(); err != nil {
			return err
		} else if len(rest) > 0 {
			return errNotHTTP
		}
	}
}
