package google_test

import (
	"strconv"
	"strings"

	"github.com/deletetrace/deletetrace/trace"
)

var shorthand = strings.NewReplacer("$P", "projects/acme-prod", "$N", "projects/914427310058", "$L", "https://www.googleapis.com/compute/v1/projects/acme-prod")

// readExchange reads METHOD URL [BODY] -> STATUS [BODY]. SERVICE/PATH can stand for the URL.
func readExchange(line string) (x trace.Exchange) {
	request, response, _ := strings.Cut(line, " -> ")
	words := append(strings.SplitN(request, " ", 3), "", "")
	if service, path, _ := strings.Cut(words[1], "/"); service != "https:" {
		words[1] = "https://" + service + ".googleapis.com/" + path
	}
	json := trace.Header{{Name: "Content-Type", Value: "application/json"}}
	x.Request = trace.Request{Method: words[0], URL: words[1], Header: json, Body: trace.NewBody(words[2])}
	status, body, _ := strings.Cut(response, " ")
	x.Response.Status, _ = strconv.Atoi(status)
	x.Response.Header, x.Response.Body = json, trace.NewBody(body)
	return x
}
