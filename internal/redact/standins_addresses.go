package redact

import (
	"net/netip"
	"strings"
)

// address returns the stand-in for the IP address that starts there, and the length of that. Addresses keep
// their last part, so that a network still holds its hosts.
func (r *renamer) address(text string, start int) (standIn string, length int) {
	if !r.addresses {
		return "", 0
	}
	address, length := addressAt(text, start)
	switch {
	case length == 0:
		return "", 0
	case !address.IsGlobalUnicast(), isNetmask(address), isWholeBlock(address, text[start+length:]):
		return text[start : start+length], length
	}
	bytes, bits := address.AsSlice(), 24
	if address.Is6() {
		bits = 48
	} else if address.IsPrivate() {
		bits = 16
	}
	network := netip.PrefixFrom(address, bits).Masked()
	if r.networks[network] == 0 {
		r.networks[network] = len(r.networks) + 1
	}
	switch n := r.networks[network]; bits {
	case 16:
		copy(bytes, []byte{10, byte(255 - n)})
		if network.Contains(netip.AddrFrom4([4]byte(bytes))) {
			bytes[1] = 255
		}
	case 24:
		copy(bytes, []byte{240, byte(n >> 8), byte(n)}) // reserved, so nobody's
	default:
		copy(bytes, []byte{0x20, 0x01, 0x0d, 0xb8, byte(n >> 8), byte(n)})
		if [6]byte(bytes[8:14]) != [6]byte{} { // made from a machine's own address
			copy(bytes[8:14], r.appendWord(nil, "h"+strings.ReplaceAll(address.StringExpanded()[20:], ":", ""))[1:])
		}
	}
	renamed, _ := netip.AddrFromSlice(bytes)
	return renamed.String(), length
}

func isNetmask(address netip.Addr) bool { return address.Is4() && address.As4()[0] == 255 }

// isWholeBlock matches such as 10.0.0.0/8, given the text after the address.
func isWholeBlock(address netip.Addr, after string) bool {
	return address.Is4() && strings.HasPrefix(after, "/8") && netip.PrefixFrom(address, 8).Masked().Addr() == address
}

// addressAt returns the IP address that starts there and its length, which is 0 if none does.
func addressAt(text string, start int) (netip.Addr, int) {
	first := span(text, start, hexDigit)
	if first == len(text) || first-start > 4 || first == start || text[first] != '.' && text[first] != ':' || start > 0 && text[start-1] == '.' {
		return netip.Addr{}, 0
	}
	separator, end := text[first], first
	for end < len(text) && end < start+40 && (is(text[end], digit) || text[end] == separator || separator == ':' && is(text[end], hexDigit)) {
		end++
	}
	candidate := text[start:end]
	if !strings.HasSuffix(candidate, "::") {
		candidate = strings.TrimRight(candidate, ".:")
	}
	startsWord := end < len(text) && is(text[end], letter) && len(candidate) == end-start
	if startsWord || strings.Count(candidate, string(separator)) < 2 || separator == ':' && first-start < 4 {
		return netip.Addr{}, 0
	}
	address, err := netip.ParseAddr(candidate)
	if err != nil {
		return netip.Addr{}, 0
	}
	return address, len(candidate)
}
