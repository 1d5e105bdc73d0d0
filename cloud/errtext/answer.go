package errtext

import (
	"cmp"
	"html"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

var (
	request = lazy.Compile(`\b(DELETE|Delete|GET|Get|PUT|Put|POST|Post|PATCH|Patch|HEAD|Head):? (?:API call to |request to )?"?(https?://[^\s"\]]*[^\s":,\]])|\b(DELETE|GET|PUT|POST|PATCH) (?:request to )?(/[^\s"\]]*[^\s":,\]])`)
	status  = lazy.Compile(`(?i)\b(?:status ?_?(?:code)?"? ?[:=]? ?\(?"?|(?:response|http(?:/[\d.]+)?|(?:http)?error|code|got|returned|received)(?: code)? ?[:=]? ?[(\['"]?)([2-5]\d\d)(?:[^\w.-]|\. |\.?$)|` +
		`\b([45]\d\d)[ -]\(?(?:bad |notauth|incorrectstate|unauth|forbid|not |method |conflict|gone|precond|unproc|locked|failed |too many|internal |service un|gateway |client error|server error)|` +
		`(?:https?://\S+ |\]\[|^|: \[?) ?([45]\d\d)(?:[ :\]]|$)`)
	requestID = lazy.Compile(`(?i)\brequest[ _-]?id"? ?[:=] ?(?:\[ ?)?["']?([\w-]{8,})`)
	// labelled matches a code and a message that are not in JSON.
	labelledCode    = lazy.Compile(`(?i)\b(?:error[ _]?)?code ?[:=] ?["']?([A-Za-z][\w.]*\w)(?:[^=\w]|$)`)
	labelledMessage = lazy.Compile(`(?i)\b(?:error[ _]?)?(?:message|msg|description|desc|detail) ?[:=] ?(?:"([^"]+)"|(.+))`)
	nextField       = lazy.Compile(`(?i)(?:[,;] error[ _]?code|(?:^|[,;]? )(?:opc[ -])?(?:request|response|trace)[ _-]?id| Reason: \w+\. Params) ?[:=].*`)
	// cutMessage matches a body that ends inside its first message.
	cutMessage = lazy.Compile(`"(?:errors?|message)" ?: ?\[? ?"+([^"]+)$`)
	// deletedURL matches the URL of a delete that is not written after its method.
	deletedURL = lazy.Compile(`deleting [a-z ]+ from (https?://\S+): |(https?://\S+) DELETE: `)
	// listedErrors matches the particulars that go with a general message.
	listedErrors = lazy.Compile(`\bErrors: \[(.+)\], Message: `)
	// xmlError matches the body of an error in XML.
	xmlError = lazy.Compile(`<Code>([\w.]+)</Code> ?(?:<Message>([^<]*))?`)
	// leadingCode matches "Service error:Conflict. TEXT" and "409-Conflict, TEXT", and trailingCode "TEXT (in_use)".
	leadingCode  = lazy.Compile(`(?:Service error:|(?:^|: )[45]\d\d-)([A-Z][A-Za-z]+)[.,] (.+?)(?:\.? http status code:| Suggestion: |$)`)
	trailingCode = lazy.Compile(`^(.+) \(([a-z]+(?:_[a-z]+)+|protected|locked|conflict|forbidden|unauthorized)(?:, [0-9a-f-]{8,})?\)$`)
	// listHeading matches what only announces the errors, and statusLabel what is left of a status at a message's end.
	listHeading = lazy.Compile(`^(?:Errors: |\d+ errors? occurred: |\* )+`)
	statusLabel = lazy.Compile(`(?i)[ ,.(-]*\b(?:http )?(?:status ?code|status|code)$`)
	bareCode    = lazy.Compile(`(?:^\[?|[:,] |api error )([A-Z]+[a-z]+(?:\.?[A-Z]+[a-z]+)+|[A-Z]+(?:_[A-Z]+)+) ?: (.+)`)
	statusText  = lazy.Compile(`(?i)^[\s):,.\]'"-]*(?:\(request "[^"]*"\) |instead\b:? ?)?(?:\d{3} )?(?:\(?(?:bad request|unauthorized|forbidden|not found|conflict|internal server error|unprocessable entity)(?:\)? ?[:,-]|\)|$))?\s*(?:with (?:error|response): )?`)
)

// readAnswer finds an HTTP request and its answer, in the layouts that most SDKs share.
func (t *Text) readAnswer() {
	if match := request().FindStringSubmatch(t.Flat); match != nil {
		t.Method, t.URL = strings.ToUpper(match[1]+match[3]), match[2]+match[4]
		t.Action = ActionOf(t.Method)
		if t.Action == cloud.Delete {
			t.Called(cloud.Delete)
		}
	} else if url := deletedURL.Find(t.Flat); url != "" {
		t.Method, t.URL = http.MethodDelete, url
		t.Called(cloud.Delete)
	}
	afterStatus := ""
	const mostStatuses = 4 // a client may say which it expected before the one that came
	for _, at := range status().FindAllStringSubmatchIndex(t.Flat, mostStatuses) {
		start := max(at[2], at[4], at[6])
		t.Status, _ = strconv.Atoi(t.Flat[start : start+3])
		if t.Status >= http.StatusBadRequest {
			afterStatus = statusText().ReplaceAllString(t.Flat[start+3:], "")
			break
		}
	}
	t.RequestID = requestID.Find(t.Flat)
	if t.Intent == 0 && refusesDelete().MatchString(t.Flat) {
		t.Intent = cloud.Delete
	}

	t.Reasons = httpapi.Reasons(t.Body)
	if t.Body.Exists() && !slices.ContainsFunc(t.Reasons, func(r httpapi.Reason) bool { return r.Message != "" }) {
		if cut := cutMessage.Find(t.Flat); cut != "" {
			t.Reasons = append(t.Reasons, httpapi.Reason{Message: strings.TrimSpace(cut)})
		}
	}
	if t.Reasons == nil {
		t.readPlainReason(afterStatus)
	}
}

// readPlainReason finds a code and a message that are not in JSON.
func (t *Text) readPlainReason(afterStatus string) {
	plain := t.Flat
	if t.Body.Exists() {
		plain, afterStatus = Before(plain, `{"`, `{ "`), Before(afterStatus, `{"`, `{ "`)
	}
	code, message := labelledCode.Find(plain), nextField().ReplaceAllString(labelledMessage.Find(plain), "")
	message = cmp.Or(listedErrors.Find(plain), message)
	if match := bareCode().FindStringSubmatch(plain); match != nil && code == "" {
		code, message = match[1], cmp.Or(message, match[2])
	}
	if match := xmlError().FindStringSubmatch(plain); match != nil {
		code, message = match[1], html.UnescapeString(match[2])
	} else if match := leadingCode().FindStringSubmatch(plain); match != nil && code == "" {
		code, message = match[1], match[2]
	} else if match := trailingCode().FindStringSubmatch(t.LastClause()); match != nil && code == "" && t.Status == 0 {
		code, message = match[2], match[1]
	}
	if t.Status >= http.StatusBadRequest && message == "" && code == "" {
		message = listHeading().ReplaceAllString(nextField().ReplaceAllString(Before(afterStatus, " Suggestion: "), ""), "")
		if strings.Count(message, `"`)%2 == 1 {
			message = strings.TrimRight(message, `" `)
		}
		if !strings.ContainsFunc(message, unicode.IsLetter) || t.Body.Exists() {
			message = statusLabel().ReplaceAllString(t.LastClause(), "")
		}
		if t.URL != "" && strings.Contains(message, t.URL) {
			message = ""
		}
	}
	if code != "" || t.Status != 0 {
		t.Says(code, message)
	}
}

// LastClause is what follows the client's account of what it was doing, or else all of Head.
func (t *Text) LastClause() string {
	rest := t.Head
	if at := strings.Index(rest, t.Name); t.Name != "" && at >= 0 {
		rest = rest[at:]
	}
	if at := strings.LastIndex(rest, `"): `); at >= 0 {
		rest = rest[at:]
	}
	if _, after, found := strings.Cut(rest, ": "); found {
		return strings.Trim(after, " :,")
	}
	return strings.Trim(t.Head, " :,")
}

// ActionOf says what a request does, by its method alone.
func ActionOf(method string) cloud.Action {
	switch method {
	case http.MethodDelete:
		return cloud.Delete
	case http.MethodGet, http.MethodHead:
		return cloud.Read
	}
	return cloud.Update
}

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
