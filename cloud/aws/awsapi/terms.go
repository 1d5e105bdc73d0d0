package awsapi

import (
	"slices"
	"strings"
)

// RouteWords yields what the model fixes of a REST call's path and query.
func (c *Call) RouteWords(yield func(string)) {
	e := c.Service.operations[c.Op.Name]
	if e == nil || e.route == nil {
		return
	}
	for _, word := range slices.Concat(e.route.segments, e.route.query) {
		if !strings.HasPrefix(word, "{") {
			yield(word)
		}
	}
}

// ServiceLabels returns the end of a host name that is AWS's own: its service, region and domain. It returns ""
// for any other text.
func ServiceLabels(host string) string {
	below := CutDomain(host)
	if below == "" {
		return ""
	}
	e := parseEndpoint(below)
	if !isServiceName(e.service) && e.prefix == "" && strings.Contains(e.service, "-") || e.region != "" && e.prefix == e.region && e.service != "s3" {
		return host[len(below):] + "." + e.region + "." + e.service
	}
	if at := strings.LastIndex(below, e.service); at >= 0 {
		return host[at:]
	}
	return host[len(below):]
}

// IDPrefixes yields the prefix of each unique id in a text, such as "sg-" or "tgw-attach-".
func IDPrefixes(text string, yield func(string)) {
	start := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '-' && i > start:
			end := i + 1
			for end < len(text) && hexDigit(text[end]) {
				end++
			}
			// A route's id adds digits to its table's.
			for from := start; end-i > 8 && from < i; from += strings.IndexByte(text[from:], '-') + 1 {
				if id := text[from:min(end, i+18)]; IsEC2ID(id) || from == start && end-i == 18 && IsUniqueID(id) || IsUniqueID(id) && end-i == 9 {
					yield(text[from : i+1])
					break
				}
			}
		case c-'a' >= 26:
			start = i + 1
		}
	}
}
