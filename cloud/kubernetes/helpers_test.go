package kubernetes

import (
	"encoding/binary"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	server = "https://cluster.test:6443"
	marked = `"deletionTimestamp":"2026-03-02T09:00:00Z"`
)

var markedAt = time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)

// exchange is a request such as "GET /api/v1/…", answered some seconds after the object was marked.
func exchange(request string, seconds, status int, body string) *trace.Exchange {
	method, path, _ := strings.Cut(request, " ")
	date := markedAt.Add(time.Duration(seconds) * time.Second).Format(http.TimeFormat)
	return &trace.Exchange{
		Request:  trace.Request{Method: method, URL: server + path},
		Response: trace.Response{Status: status, Header: trace.Header{{Name: "Audit-Id", Value: "a1"}, {Name: "Date", Value: date}}, Body: trace.NewBody(body)},
	}
}

// objectJSON takes further fields of the metadata, and of the object.
func objectJSON(kind, name, metadata string, rest ...string) string {
	return fmt.Sprintf(`{"kind":%q,"apiVersion":"v1","metadata":{%s}%s}`, kind,
		strings.TrimSuffix(fmt.Sprintf(`"name":%q,"uid":"u-%[1]s",%s`, name, metadata), ","), strings.TrimSuffix(","+strings.Join(rest, ","), ","))
}

func heldJSON(kind, name, finalizer string) string {
	return objectJSON(kind, name, fmt.Sprintf(`%s,"finalizers":[%q]`, marked, finalizer))
}

func failureJSON(reason, message string) string {
	return fmt.Sprintf(`{"kind":"Status","apiVersion":"v1","metadata":{},"status":"Failure","message":%q,"reason":%q}`, message, reason)
}

const (
	contentRemains    = "Some resources are remaining: pods. has 2 resource instances, widgets.example.com has 1 resource instances"
	finalizersRemain  = "Some content in the namespace has finalizers remaining: example.com/cleanup in 1 resource instances"
	discoveryFails    = "Discovery failed for some groups, 1 failing: unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1: stale GroupVersion discovery"
	webhookIsDown     = `Internal error occurred: failed calling webhook "check.gate.example": failed to call webhook: Post "https://gate-webhook.infra.svc:443/v?timeout=10s": no endpoints available`
	cleanupOfBalancer = "service.kubernetes.io/load-balancer-cleanup"
)

func namespaceJSON(messages ...string) string {
	conditions := `{"type":"NamespaceDeletionContentFailure","status":"False","message":"All content successfully deleted"}`
	for _, message := range messages {
		conditions += fmt.Sprintf(`,{"type":"NamespaceContentRemaining","status":"True","message":%q}`, message)
	}
	return objectJSON("Namespace", "shop", marked, `"spec":{"finalizers":["kubernetes"]}`, `"status":{"conditions":[`+conditions+`]}`)
}

// outline words an event: "delete ok running deleting pods/shop/web finalizer".
func outline(e cloud.Event) string {
	words := []string{
		[]string{"", "delete", "read", "listed", "list", "poll", "create", "update"}[e.Action],
		[]string{"", "ok", "not-found", "refused"}[e.Answer],
		[]string{"", "running", "succeeded", "failed"}[e.Progress],
		[]string{"", "live", "deleting", "delete-failed", "gone", "soft-deleted"}[e.State],
		e.Resource.Name,
	}
	if e.Problem != nil {
		words = append(words, map[cloud.Cause]string{
			cloud.Rejected: "rejected", cloud.Finalizer: "finalizer", cloud.Misconfigured: "misconfigured", cloud.Policy: "policy", cloud.Locked: "locked",
			cloud.Denied: "denied", cloud.Unauthenticated: "unauthenticated", cloud.Unreachable: "unreachable", cloud.Exists: "exists",
			cloud.Reserved: "reserved", cloud.Internal: "internal", cloud.AlreadyDeleting: "already-deleting",
		}[e.Problem.Cause])
	}
	if e.Listing != nil && e.Listing.Complete {
		words = append(words, "complete")
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func outlines(events []cloud.Event) string {
	var lines []string
	for _, e := range events {
		lines = append(lines, outline(e))
	}
	return strings.Join(lines, "; ")
}

func eventOf(t *testing.T, x *trace.Exchange) cloud.Event {
	t.Helper()
	call, _ := translate(x)
	if len(call.Events) != 1 {
		t.Fatalf("got %q, want one event", outlines(call.Events))
	}
	return call.Events[0]
}

// pb and pbNumber encode one protobuf field.
func pb(number int, parts ...string) string {
	content := strings.Join(parts, "")
	return string(binary.AppendUvarint(binary.AppendUvarint(nil, uint64(number<<3|2)), uint64(len(content)))) + content
}

func pbNumber(number int, n int64) string {
	return string(binary.AppendUvarint(binary.AppendUvarint(nil, uint64(number<<3)), uint64(n)))
}

func pbTime(number int) string { return pb(number, pbNumber(1, markedAt.Unix()), pbNumber(2, 0)) }

func pbBody(kind string, fields ...string) string {
	return magic + pb(1, pb(1, "v1"), pb(2, kind)) + pb(2, fields...) + pb(3) + pb(4)
}

// pbMetadata is that of an object that is being deleted.
func pbMetadata(name string, fields ...string) string {
	return pb(1, pb(1, name), pb(2), pb(3, "shop"), pb(4), pb(5, "u-"+name), pb(6, "7"), pbNumber(7, 0), pbTime(8), pbTime(9), strings.Join(fields, ""))
}

// logged damages a body as a log does.
func logged(body string) string { return string([]rune(body)) }
