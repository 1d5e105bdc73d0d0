package tflog

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/trace"
)

func ibmRequest(method, id string) string {
	return statement("ibm", fmt.Sprintf("[Debug] Request:\n%s /v1/subnets/%s HTTP/1.1\nHost: ibm.test\n", method, id))
}

func ibmResponse(status int, header, body string) string {
	return statement("ibm", fmt.Sprintf("[Debug] Response:\nHTTP/1.1 %d X\n%sContent-Length: %d\n\n%s", status, header, len(body), body))
}

func TestPairing(t *testing.T) {
	for _, c := range []struct{ name, log, want string }{
		{"by status and body, on one URL",
			relay("azurerm", azureRequest("DELETE", "a")+azureRequest("GET", "a")+azureResponse("a", 200, "{}")+azureResponse("a", 200, "")),
			"\nDELETE management.azure.com a 200 empty\nGET management.azure.com a 200"},
		{"by the id that a body gives as its own",
			ibmRequest("GET", "net") + ibmRequest("GET", "net-2") + ibmRequest("GET", "sub") +
				ibmResponse(200, "", `{"id":"sub","vpc":{"id":"net"}}`) + ibmResponse(404, "", `{"message":"no net-2"}`) + ibmResponse(200, "", `{"id":"net"}`),
			"\nGET ibm.test net 200\nGET ibm.test net-2 404\nGET ibm.test sub 200"},
		{"by an echoed request id",
			ibmRequest("DELETE", "one") + strings.Replace(ibmRequest("DELETE", "two"), "Host", "X-Request-Id: 7\nHost", 1) +
				ibmResponse(409, "X-Request-Id: 7\n", "{}") + ibmResponse(204, "", ""),
			"\nDELETE ibm.test one 204 empty\nDELETE ibm.test two 409"},
		{"an open choice that does not matter",
			ibmRequest("DELETE", "one") + ibmRequest("DELETE", "two") + ibmResponse(409, "", `{"trace":"12ab"}`) + ibmResponse(409, "", `{"trace":"ef34"}`),
			"\nDELETE ibm.test one 409\nDELETE ibm.test two 409"},
		{"an open choice that matters",
			ibmRequest("DELETE", "one") + ibmRequest("DELETE", "two") + ibmResponse(204, "", "") + ibmResponse(409, "", "{}"),
			"\nDELETE ibm.test one 204 empty uncertain\nDELETE ibm.test two 409 uncertain"},
		{"an open choice that is never settled",
			ibmRequest("DELETE", "one") + ibmRequest("DELETE", "two") + ibmResponse(409, "", "{}"),
			"\nDELETE ibm.test one 409 uncertain\nDELETE ibm.test two 0 not-logged"},
		{"a lost response does not shift later ones",
			ibmRequest("GET", "one") + ibmRequest("GET", "one") + ibmResponse(200, "", "{}") + ibmRequest("GET", "one") + ibmResponse(404, "", "{}"),
			"\nGET ibm.test one 0 not-logged\nGET ibm.test one 200\nGET ibm.test one 404"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, run := expect(t, c.log, c.want)
			if noted := strings.Contains(fmt.Sprint(run.Notes), "certainty"); noted != strings.Contains(c.want, "uncertain") {
				t.Errorf("notes %q", run.Notes)
			}
		})
	}
}

// However calls overlap, a response that is not marked uncertain has its request's true status.
func TestWrongPairsAreMarked(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 9))
	certain := 0
	for range 300 {
		var log strings.Builder
		var owed []string
		truth := map[string]int{}
		for n := 0; n < 12 || len(owed) > 0; {
			if len(owed) > 0 && (n == 12 || random.IntN(5) < 3) {
				i := random.IntN(len(owed))
				log.WriteString(owed[i])
				owed = slices.Delete(owed, i, i+1)
				continue
			}
			n++
			id := fmt.Sprint("subnet-", n)
			answers := []struct {
				method string
				status int
				body   string
			}{
				{"DELETE", 204, ""}, {"DELETE", 409, `{"code":"in_use"}`}, {"DELETE", 409, `{"message":"` + id + ` is in use"}`},
				{"DELETE", 500, "{}"}, {"GET", 200, `{"id":"` + id + `"}`}, {"GET", 404, `{"code":"not_found"}`},
			}
			a := answers[random.IntN(len(answers))]
			log.WriteString(ibmRequest(a.method, id))
			owed, truth["https://ibm.test/v1/subnets/"+id] = append(owed, ibmResponse(a.status, "", a.body)), a.status
		}
		exchanges, _ := scan(t, log.String())
		for _, e := range exchanges {
			if !e.Uncertain {
				certain++
				if e.Response.Status != truth[e.Request.URL] {
					t.Fatalf("%s got %d for certain in\n%s", e.Request.URL, e.Response.Status, &log)
				}
			}
		}
	}
	if certain < 300*12/2 {
		t.Errorf("only %d exchanges were certain", certain)
	}
}

func TestUnansweredRequestsAreNotHoarded(t *testing.T) {
	var log strings.Builder
	for n := range 2 * maxPending {
		log.WriteString(ibmRequest("GET", fmt.Sprint(n)))
	}
	text, early := strings.NewReader(log.String()+strings.Repeat("more\n", 300_000)), 0
	if _, err := NewScanner(text).Scan(func(*trace.Exchange) { early += min(text.Len(), 1) }); err != nil || early < maxPending-1 {
		t.Errorf("%d requests were let go before the end: %v", early, err)
	}
}
