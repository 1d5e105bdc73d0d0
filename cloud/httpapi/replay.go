package httpapi

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"path"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

// Describe is Replay.Describe for an API whose URLs name its resources. Bodies play no part.
func Describe(x *trace.Exchange) cloud.ReplayRequest {
	host, urlPath, query := trace.SplitURL(x.Request.URL)
	method, urlPath := x.Request.Method, strings.ToLower(CleanPath(urlPath))
	reads := method == http.MethodGet || method == http.MethodHead ||
		method == http.MethodPost && anyof.HasPrefix(path.Base(urlPath), "list", "get", "check")
	request := cloud.ReplayRequest{Route: method + " " + host + urlPath, Arguments: map[string]string{}, Writes: !reads}
	for pair := range strings.SplitSeq(strings.TrimPrefix(Selector(query), "?"), "&") {
		if name, value, _ := strings.Cut(pair, "="); name != "" {
			request.Arguments[name] = strings.ReplaceAll(value, strings.ToLower(trace.Mask), trace.Mask)
		}
	}
	// These leave a URL's meaning alone, but a client that adds one is asking for something else.
	for _, option := range []string{"force", "recursive", "cascade", "purge", "permanent"} {
		if value := Parameter(query, option); value != "" && request.Writes {
			request.Arguments[option] = value
		}
	}
	return request
}

// RefusalStatus is that of Replay.Refuse. Clients neither retry it nor take it for "gone", as some do a 400 or 403.
const RefusalStatus = http.StatusUnprocessableEntity

// Refuse is Replay.Refuse in the commonest shape of a JSON error.
func Refuse(_ *trace.Exchange, code, message string) trace.Response {
	return ReplyJSON(RefusalStatus, fmt.Sprintf(`{"error":{"code":%q,"message":%q}}`, code, message))
}

// Reply returns a response with a body.
func Reply(status int, contentType, body string) trace.Response {
	return trace.Response{Status: status, Header: trace.Header{{Name: "Content-Type", Value: contentType}}, Body: trace.NewBody(body)}
}

// ReplyJSON is Reply for a body in JSON.
func ReplyJSON(status int, body string) trace.Response {
	return Reply(status, "application/json", body)
}

// DummyToken returns a web token with those claims, whose signature is worth nothing. Clients do not check it.
func DummyToken(claims string) string {
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"RS256","typ":"JWT"}`)) + "." + encode([]byte(claims)) + "." + encode([]byte("replay"))
}
