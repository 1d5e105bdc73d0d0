package trace

import (
	"net/url"
	"strings"
	"unicode/utf8"
)

// SplitURL cuts a URL into its host, escaped path and raw query. Unlike url.Parse it accepts what
// logs and cassettes have mangled, and it does not allocate. The host is in lower case, without user
// information or the default HTTPS port, and empty when the URL is relative.
func SplitURL(address string) (host, path, query string) {
	path = address
	if mark := strings.IndexByte(address, '?'); mark >= 0 {
		path, query = address[:mark], address[mark+1:]
	}
	slash := strings.IndexByte(path, '/')
	if slash < 1 || !strings.HasPrefix(path[slash-1:], "://") {
		return "", path, query
	}
	host, path = path[slash+2:], ""
	slash = strings.IndexByte(host, '/')
	if slash >= 0 {
		host, path = host[:slash], host[slash:]
	}
	// Few hosts have an "@" or a capital, and one look costs less than two searches.
	for i := range len(host) {
		if c := host[i]; c == '@' || 'A' <= c && c <= 'Z' || c >= utf8.RuneSelf {
			host = strings.ToLower(host[strings.LastIndexByte(host, '@')+1:])
			break
		}
	}
	return strings.TrimSuffix(host, ":443"), path, query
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
