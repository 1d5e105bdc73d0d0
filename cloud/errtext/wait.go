package errtext

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

var (
	lastState = lazy.Compile(`last state: '([^']*)'|unexpected state '([^']*)'`)
	lastError = lazy.Compile(`last error: ?(.*)|timeout: [\dhms.]+\): (.*)`)
	timedOut  = lazy.Compile(`(?i)timeout while waiting|deadline exceeded|timed out|exceeded max wait time|timeout (?:exceeded|reached|expired|waiting)|polling timeout`)
	transport = lazy.Compile(`dial (?:tcp|udp)\b.*|(?:read|write) tcp .*|proxyconnect .*|(?:tls|x509): .*|(?:net/http: )?TLS handshake timeout|connection (?:reset by peer|refused)|` +
		`no such host|http2: .*|Client\.Timeout exceeded[^)]*|": (?:unexpected )?EOF$|Could not connect to the endpoint URL.*`)
)

// readWait finds how one of Terraform's waiters ended, or why no answer came.
func (t *Text) readWait() {
	t.State, t.TimedOut = lastState.Find(t.Flat), timedOut().MatchString(t.Flat)
	if t.Status == 0 {
		t.Transport = strings.TrimPrefix(transport().FindString(t.Flat), `": `)
	}
	// A service can say that something of its own timed out.
	if t.Status >= 400 && !strings.Contains(t.Flat, "timeout while waiting") && !strings.Contains(t.Flat, "context deadline exceeded") {
		t.TimedOut = false
	}
	reason := strings.TrimLeft(lastError.Find(t.Flat), ": ")
	if strings.HasPrefix(reason, "%!s(") || reason == "<nil>" {
		reason = ""
	}
	if t.Reasons == nil && reason != "" && t.Transport == "" {
		t.Reasons = []httpapi.Reason{{Message: reason}}
	}
	state := strings.ToLower(t.State)
	t.Failed = strings.Contains(state, "fail") || strings.Contains(state, "error") || state != "" && t.Reasons != nil && t.Status < 400 && !t.TimedOut
}
