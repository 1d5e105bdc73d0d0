package google

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
	"github.com/deletetrace/deletetrace/trace"
)

var (
	place = lazy.Compile(`^(?:global|us|eu|asia|[a-z]+-[a-z]+\d+(?:-[a-z])?)$`)
	// surelyOurs tells a relative name from a path of the user's that also starts with "projects/", such as an object's.
	surelyOurs = lazy.Compile(`^(?:(?:folders|organizations|accessPolicies|tagKeys|tagValues)/\d+(?:/|$)|liens/[^/]+$|projects/[^/]+(?:$|/(?:global|regions|zones|` +
		`locations|instances|topics|subscriptions|schemas|secrets|datasets|services|roles|operations|databases|sinks|metrics|notes|keys|brands|[a-z]+[A-Z]\w*s)/))`)
)

// terms yields a name's service, collections and places, which alternate with the ids.
func terms(text string, yield func(string)) {
	if service, rest, ok := strings.Cut(text, "#"); ok && isWord(rest) && slices.Contains([]string{compute, "sql", storage, dns, "bigquery"}, service) {
		yield(text)
	}
	if !strings.Contains(text, domain) && !anyof.HasPrefix(text, roots...) && !strings.HasPrefix(text, "projects%2F") {
		return
	}
	if service := serviceAt(text); isWord(service) {
		yield(service)
		return
	}
	r, ok := routeIn(text)
	if !ok {
		return
	}
	if host, _, _ := trace.SplitURL(text); r.version != "" && !strings.Contains(host, ".p.") {
		yield(host)
	}
	words := []string{r.service, r.base(), r.verb}
	for i, p := range r.parts {
		if isWord(p.collection) && (strings.HasSuffix(p.collection, "s") || p.id == "") {
			words = append(words, p.collection)
		}
		if anyof.HasPrefix(p.collection, "locations", "regions", "zones") && place().MatchString(p.id) || p.collection == "services" && isWord(serviceAt(p.id)) {
			words = append(words, p.id)
		}
		if match := connectorPart().FindStringSubmatch(p.id); match != nil {
			words = append(words, "aet-"+match[1]+match[2]+"-")
		}
		// These ids can hold escaped slashes, after which nothing alternates.
		if i > 0 && slices.Contains([]string{"folders", "packages", "files", "logs", "dockerImages", "entries"}, p.collection) {
			r.trailing = ""
			break
		}
	}
	if isWord(r.trailing) && r.version != "" {
		words = append(words, r.trailing)
	}
	for _, word := range words {
		if word != "" {
			yield(word)
		}
	}
}

// routeIn reads a URL, a full name or a relative one, as it stands in a message or in one of Terraform's ids.
func routeIn(text string) (r route, ok bool) {
	if strings.HasPrefix(text, "projects%2F") {
		text = trace.UnescapePath(text)
	}
	switch host, _, _ := strings.Cut(strings.TrimLeft(text, "/"), "/"); {
	case strings.HasPrefix(text, "https://"):
		r, ok = routeOf(text)
		return r, ok && r.version != "" && !isPersonal(r.service)
	case serviceAt(host) == storage:
	case serviceAt(host) != "":
		r.name, ok = parseName("", "//"+strings.TrimLeft(text, "/"))
	case surelyOurs().MatchString(text):
		r.name, ok = parseName("", text)
	}
	return r, ok
}
