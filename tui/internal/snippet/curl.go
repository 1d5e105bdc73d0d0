// Package snippet makes the text that a user copies out of a redacted exchange.
package snippet

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/trace"
)

// longestBody keeps the line within what terminals pass to the clipboard.
const longestBody = 16 << 10

// Curl returns one shell line that repeats a request. Shell variables stand for its credentials, and the
// file BODY for content that was not kept. Nothing in the request can end a quote or become an option.
func Curl(request trace.Request) (string, error) {
	if !strings.HasPrefix(request.URL, "https://") && !strings.HasPrefix(request.URL, "http://") {
		return "", errors.New("the source does not hold this request's whole URL")
	}
	words := []string{"curl", "-i", "-X", quote(request.Method)}
	if request.Method == http.MethodHead {
		words = []string{"curl", "--head"}
	}
	words = append(words, "--globoff", quote(request.URL))
	words = append(words, credentials(request.Header)...)
	for _, field := range request.Header {
		if repeatable(field.Name) {
			words = append(words, "-H", quote(field.Name+": "+field.Value))
		}
	}
	switch body := request.Body; {
	case body.Empty() || body.Text == "" && body.Size == 0:
	case !body.Whole() || len(body.Text) > longestBody:
		words = append(words, "--data-binary", "@BODY")
	case printable.Line(body.Text) == body.Text:
		words = append(words, "--data-raw", quote(body.Text))
	default:
		words = slices.Concat([]string{"printf", quote(octal(body.Text)), "|"}, words, []string{"--data-binary", "@-"})
	}
	return strings.Join(words, " "), nil
}

func credentials(header trace.Header) []string {
	// A signature holds for one request only, so curl must make a new one.
	for _, c := range all.Clouds {
		if sign := c.Requests.CurlSigning; sign != nil && sign(header) != nil {
			return sign(header)
		}
	}
	authorization := header.Get("Authorization")
	// Logs and cassettes leave the header out, though the request had one.
	if authorization == "" || authorization == trace.Mask || strings.HasPrefix(authorization, "Bearer") {
		return []string{"-H", `"Authorization: Bearer $TOKEN"`}
	}
	return []string{"-H", `"Authorization: $AUTHORIZATION"`}
}

// repeatable rules out what curl sets itself, and names that it would read as a file.
func repeatable(name string) bool {
	name = strings.ToLower(name)
	switch name {
	case "authorization", "proxy-authorization", "host", "connection", "proxy-connection",
		"content-length", "content-encoding", "transfer-encoding", "accept-encoding":
		return false
	}
	for _, c := range all.Clouds {
		if slices.ContainsFunc(c.Requests.SigningHeaders, func(signing string) bool { return strings.EqualFold(signing, name) }) {
			return false
		}
	}
	return name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
}

// quote keeps backslashes outside the quotes too, where fish reads them as sh does.
func quote(word string) string {
	if word != "" && strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
		return word
	}
	return "'" + strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`).Replace(printable.Line(word)) + "'"
}

// octal spells bytes as a format for printf.
func octal(text string) string {
	var format strings.Builder
	for i, b := range []byte(text) {
		if b < ' ' || b > '~' || b == '%' || b == '\\' || i == 0 && b == '-' {
			fmt.Fprintf(&format, `\%03o`, b)
		} else {
			format.WriteByte(b)
		}
	}
	return format.String()
}
