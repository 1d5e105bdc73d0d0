// Package httpapi holds what REST-style APIs have in common: paths, poll links, JSON
// errors, and the plain reading in which DELETE of a URL pairs with GET of the same URL.
package httpapi

import (
	"path"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// Segments splits an escaped path and then decodes each part, so that %2F stays inside its segment.
func Segments(path string) []string {
	segments := make([]string, 0, strings.Count(path, "/")+1)
	for segment := range strings.SplitSeq(path, "/") {
		if segment != "" {
			segments = append(segments, trace.UnescapePath(segment))
		}
	}
	return segments
}

// CleanPath decodes a path and removes its repeated and trailing slashes.
func CleanPath(path string) string {
	if strings.HasPrefix(path, "/") && !strings.HasSuffix(path, "/") && !strings.Contains(path, "//") && strings.IndexByte(path, '%') < 0 {
		return path
	}
	return "/" + strings.Join(Segments(path), "/")
}

// LowerASCII leaves other letters alone, and so keeps the text's length.
func LowerASCII(text string) string {
	lower := append(make([]byte, 0, 256), text...)
	for i, c := range lower {
		lower[i] = lowerByte(c)
	}
	return string(lower)
}

func lowerByte(c byte) byte {
	if c-'A' < 26 {
		c += 'a' - 'A'
	}
	return c
}

// Tail returns the last two segments, such as "experiments/demo".
func Tail(path string) string {
	last := max(strings.LastIndexByte(path, '/'), 0)
	return path[strings.LastIndexByte(path[:last], '/')+1:]
}

// Parameter returns a query parameter's decoded value, or "". The name is matched in any case.
func Parameter(query, name string) string {
	for pair := range strings.SplitSeq(query, "&") {
		if key, value, _ := strings.Cut(pair, "="); strings.EqualFold(key, name) {
			return trace.UnescapeQuery(value)
		}
	}
	return ""
}

// Selector returns the part of a query that can change what a URL names, in one spelling, with its "?".
// Versions, signatures and options on how to delete or what to return do not.
func Selector(query string) string {
	var kept []string
	for pair := range strings.SplitSeq(query, "&") {
		name, _, _ := strings.Cut(pair, "=")
		switch strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(name), "%24"), "$") {
		case "", "api-version", "version", "generation", "maturity",
			"t", "c", "s", "h", "sig", "sv", "se", "st", "sp", "sr", "ss", "srt", "spr",
			"force", "recursive", "cascade", "purge", "permanent", "timeout", "restype",
			"expand", "select", "fields", "include", "top", "limit":
		default:
			kept = append(kept, strings.ToLower(trace.UnescapeQuery(pair)))
		}
	}
	if kept == nil {
		return ""
	}
	slices.Sort(kept)
	return "?" + strings.Join(kept, "&")
}

// pollKey is what a link and the requests that follow it have in common. It leaves out the host, which
// can be regional in one and global in the other.
func pollKey(lowerPath, query string) string { return lowerPath + Selector(query) }

// links returns the operations that a response announces, in the order in which clients prefer them.
func links(response *trace.Response) (found []cloud.Link) {
	for _, name := range [...]string{"Azure-AsyncOperation", "Operation-Location", "Location"} {
		link := cloud.Link{URL: strings.TrimSpace(response.Header.Get(name)), ByStatus: name != "Location"}
		if link.URL == "" {
			continue
		}
		switch host, path, query := trace.SplitURL(link.URL); {
		case host != "" || strings.HasPrefix(path, "/"):
			link.Key = pollKey(LowerASCII(CleanPath(path)), query)
		case strings.Contains(link.URL, trace.Mask) || strings.Contains(strings.ToLower(link.URL), "sanitized"):
			link.Key = trace.Mask // a log or a recorder hid it; the service is not to blame
		}
		found = append(found, link)
	}
	return found
}

// Resource names what a URL addresses. scope stands for the host in keys, and cleanPath is a CleanPath.
func Resource(host, scope, cleanPath, selector string) cloud.Resource {
	return cloud.Resource{
		Key:    scope + cleanPath + selector,
		Name:   "https://" + host + cleanPath,
		Short:  Tail(cleanPath),
		Kind:   path.Base(path.Dir(cleanPath)),
		IDs:    []string{path.Base(cleanPath)},
		Parent: scope + strings.TrimSuffix(path.Dir(cleanPath), "/"),
		// With a selector, nothing says that a later read names the same thing.
		Singleton: selector != "",
	}
}
