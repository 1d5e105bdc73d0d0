package snippet

import (
	"errors"
	"regexp"
	"strings"

	"github.com/deletetrace/deletetrace/internal/printable"
	"github.com/deletetrace/deletetrace/trace"
)

// RequestID returns the id by which the service's support can find the request.
func RequestID(response trace.Response) (string, error) {
	for _, ending := range []string{"requestid", "transactionid", "correlationid"} {
		var best trace.Field // the shortest name is the plainest kind: request-id, not routing-request-id
		for _, field := range response.Header {
			name := strings.ReplaceAll(strings.ToLower(field.Name), "-", "")
			known := field.Value != "" && field.Value != trace.Mask
			if known && strings.HasSuffix(name, ending) && (best.Name == "" || len(field.Name) < len(best.Name)) {
				best = field
			}
		}
		if best.Name != "" {
			return printable.Line(best.Value), nil
		}
	}
	inBody := regexp.MustCompile(`(?i)request_?id(?:>|"\s*:\s*")([\w.:-]+)`).FindStringSubmatch(response.Body.Text)
	if inBody == nil || inBody[1] == trace.Mask {
		return "", errors.New("this response holds no request id")
	}
	return inBody[1], nil
}
