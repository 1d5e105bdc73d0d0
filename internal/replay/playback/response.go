package playback

import (
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
	"github.com/deletetrace/deletetrace/internal/replay/loopback"
	"github.com/deletetrace/deletetrace/trace"
)

// sanitize makes a recorded response fit to be served, or reports that it cannot be.
func sanitize(recorded trace.Response) (response trace.Response, ok bool) {
	response.Status = recorded.Status
	if recorded.Body.Whole() {
		if response.Body.Text, ok = loopback.Remove(withoutMasks(recorded.Body.Text)); !ok {
			return response, false
		}
	}
	for _, field := range recorded.Header {
		switch name := strings.ToLower(field.Name); {
		case !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(field.Value) || isOnlyMask(field.Value):
		// These describe the bytes and the connection as they were.
		case anyof.Contains(name, "content-length", "encoding", "connection", "keep-alive", "upgrade", "trailer", "alt-svc", "md5", "crc", "checksum"):
		case name == "retry-after":
			response.Header = append(response.Header, trace.Field{Name: field.Name, Value: "1"})
		case strings.Contains(name, "retry-after"), name == "date": // from which clients correct their clocks
		default:
			if field.Value, ok = loopback.Remove(field.Value); !ok {
				return response, false
			}
			response.Header = append(response.Header, field)
		}
	}
	return response, true
}

func respond(r *http.Request, response trace.Response) *http.Response {
	body := response.Body.Text
	if r.Method == http.MethodHead || response.Status == http.StatusNoContent || response.Status == http.StatusNotModified {
		body = ""
	}
	header := http.Header{"Content-Length": {strconv.Itoa(len(body))}}
	for _, field := range response.Header {
		header.Add(field.Name, field.Value)
	}
	return &http.Response{
		StatusCode: response.Status, Status: strconv.Itoa(response.Status) + " " + http.StatusText(response.Status),
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Request: r,
		Header: header, Body: io.NopCloser(strings.NewReader(body)), ContentLength: int64(len(body)),
	}
}

func isOnlyMask(text string) bool {
	tag, masked := strings.CutPrefix(text, trace.Mask)
	return masked && strings.Trim(tag, "_0123456789abcdef") == ""
}

// isPageToken reports whether a masked field must stay, so that a client goes on to the next page.
func isPageToken(name string) bool { return anyof.HasSuffix(strings.ToLower(name), "token", "marker") }

var maskedElement = lazy.Compile(`<([\w:.-]+)(?:\s[^<>]*)?>` + trace.Mask + `(?:_[0-9a-f]+)?</[\w:.-]+>`)

// withoutMasks removes the masked fields of JSON and XML. Clients cope with a field that is missing far
// better than with a word where they expect a number, a time or a document.
func withoutMasks(body string) string {
	switch {
	case !isMasked(body):
		return body
	case gjson.Valid(body):
		var kept strings.Builder
		writeUnmasked(&kept, gjson.Parse(body), 0)
		return kept.String()
	case !strings.HasPrefix(strings.TrimLeft(body, "\ufeff \r\n\t"), "<"):
		return body
	}
	return maskedElement().ReplaceAllStringFunc(body, func(element string) string {
		if isPageToken(maskedElement.Find(element)) {
			return element
		}
		return ""
	})
}

func writeUnmasked(out *strings.Builder, value gjson.Result, depth int) {
	const deepest = 64 // each level reads its text again
	if value.Type != gjson.JSON || depth == deepest || !isMasked(value.Raw) {
		out.WriteString(value.Raw)
		return
	}
	brackets, separator := "{}", ""
	if value.IsArray() {
		brackets = "[]"
	}
	out.WriteByte(brackets[0])
	value.ForEach(func(name, field gjson.Result) bool {
		if !isOnlyMask(field.Str) || isPageToken(name.Str) {
			out.WriteString(separator)
			separator = ","
			if brackets == "{}" {
				out.WriteString(name.Raw + ":")
			}
			writeUnmasked(out, field, depth+1)
		}
		return true
	})
	out.WriteByte(brackets[1])
}
