// Package loopback finds this machine's own addresses in recorded text. Go's HTTP clients never send these
// through a proxy, so a link to one would let a report reach whatever listens here.
package loopback

import (
	"html"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"

	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

// replacement is reserved for documentation. A client sends it through the proxy, like any other.
const replacement = "192.0.2.1"

var (
	named     = lazy.Compile(`(?i)localhost|127\.\d+\.\d+\.\d+`)
	bracketed = lazy.Compile(`\[[0-9A-Fa-f:.]*:[0-9A-Fa-f:.]*(?:%[^\]]*)?\]`)
	escaped   = lazy.Compile(`(?i)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\u[0-9a-f]{4}|%[0-9a-f]{2}`)
	markup    = lazy.Compile(`(?s)<!--.*?-->|<!\[CDATA\[|\]\]>|<[^<>]*>`)
)

// Remove replaces the loopback hosts that a text spells out. It reports false if the text hides one in a way
// that a client would decode.
func Remove(text string) (clean string, ok bool) {
	clean = named().ReplaceAllString(text, replacement)
	clean = bracketed().ReplaceAllStringFunc(clean, func(host string) string {
		if isLoopback(host) {
			return replacement
		}
		return host
	})
	return clean, !In(clean)
}

// In reports whether a text holds a loopback host, also behind the escapes of JSON, XML and URLs, or in
// letters that a host name's normalisation turns into plain ones.
func In(text string) bool {
	// Markup can split an escape, and escapes can spell markup.
	return isEncodedIn(text) || strings.Contains(text, "<") && isEncodedIn(markup().ReplaceAllString(text, ""))
}

func isEncodedIn(text string) bool {
	const mostLayers = 8
	for range mostLayers {
		for _, form := range []string{text, markup().ReplaceAllString(text, "")} {
			form = fold(form)
			if named().MatchString(form) || slices.ContainsFunc(bracketed().FindAllString(form, -1), isLoopback) {
				return true
			}
		}
		decoded := html.UnescapeString(escaped().ReplaceAllStringFunc(text, unescape))
		if decoded == text {
			return false
		}
		text = decoded
	}
	return true
}

func isLoopback(inBrackets string) bool {
	host, _, _ := strings.Cut(strings.Trim(inBrackets, "[]"), "%")
	address, err := netip.ParseAddr(host)
	return err == nil && address.Unmap().IsLoopback()
}

func unescape(escape string) string {
	hex := func(digits string) rune {
		n, _ := strconv.ParseUint(digits, 16, 16) // the pattern saw to that
		return rune(n)
	}
	switch len(escape) {
	case len("%00"):
		return string([]byte{byte(hex(escape[1:]))})
	case len(`\u0000`):
		return string(hex(escape[2:]))
	}
	return string(utf16.DecodeRune(hex(escape[2:6]), hex(escape[8:])))
}

// fold maps text as IDNA maps a host name, and drops whatever else is not ASCII.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '。':
			return '.'
		case r > unicode.MaxASCII:
			return -1
		}
		return r
	}, norm.NFKC.String(text))
}
