package trace

import (
	"net/url"
	"strings"
)

// SplitURL cuts a URL into its host, escaped path and raw query. Unlike url.Parse it accepts what
// logs and cassettes have mangled, and it does not allocate. The host is in lower case, without user
// information or the default HTTPS port, and empty when the URL is relative.
func SplitURL(address string) (host, path, query string) {
	path, query, _ = strings.Cut(address, "?")
	scheme, rest, absolute := strings.Cut(path, "://")
	if !absolute || strings.Contains(scheme, "/") {
		return "", path, query
	}
	host, path = rest, ""
	if slash := strings.IndexByte(rest, '/'); slash >= 0 {
		host, path = rest[:slash], rest[slash:]
	}
	host = host[strings.LastIndexByte(host, '@')+1:]
	return strings.ToLower(strings.TrimSuffix(host, ":443")), path, query
}

// UnescapePath decodes part of a path. What a log has mangled stays as it is.
func UnescapePath(text string) string {
	if strings.IndexByte(text, '%') >= 0 {
		if plain, err := url.PathUnescape(text); err == nil {
			return plain
		}
	}
	return text
}

// UnescapeQuery decodes a name or value of a query or form. What a log has mangled stays as it is.
func UnescapeQuery(text string) string {
	if strings.IndexByte(text, '%') >= 0 || strings.IndexByte(text, '+') >= 0 {
		if plain, err := url.QueryUnescape(text); err == nil {
			return plain
		}
	}
	return text
}
