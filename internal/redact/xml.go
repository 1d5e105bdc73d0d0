package redact

import (
	"html"
	"strings"
)

// xmlWalk scans by hand: encoding/xml is some ten times slower, and cannot say where an attribute stands.
type xmlWalk[P any] struct {
	splicer
	visitor visitor[P]
	at      int
}

func walkXML[P any](v visitor[P], root P, text string) (string, bool) {
	w := xmlWalk[P]{splicer: splicer{text: text}, visitor: v, at: strings.IndexByte(text, '<')}
	if !w.content(root, "", 0) {
		return "", false
	}
	return w.result(), true
}

// content reads up to and including the end tag of the named element, or to the end of the document.
func (w *xmlWalk[P]) content(at P, name string, depth int) bool {
	for depth <= maxDepth {
		length := strings.IndexByte(w.text[w.at:], '<')
		if length < 0 {
			return depth == 0 && strings.TrimSpace(w.text[w.at:]) == ""
		}
		if length > 0 && strings.TrimSpace(w.text[w.at:w.at+length]) != "" {
			if depth == 0 {
				return false
			}
			w.rewrite(at, w.at, w.at+length)
		}
		w.at += length

		var ok bool
		switch rest := w.text[w.at:]; {
		case strings.HasPrefix(rest, "</"):
			closed, _, found := strings.Cut(rest[2:], ">")
			w.at += len("</>") + len(closed)
			return found && depth > 0 && strings.TrimSpace(closed) == name
		case strings.HasPrefix(rest, "<![CDATA["):
			ok = w.section(at, "<![CDATA[", "]]>")
		case strings.HasPrefix(rest, "<!--"):
			aside, _ := w.visitor.member(at, "#comment")
			ok = w.section(aside, "<!--", "-->")
		case strings.HasPrefix(rest, "<?xml "):
			declaration, _, found := strings.Cut(rest, "?>")
			w.at += len(declaration) + len("?>")
			ok = found && depth == 0 && len(declaration) < 64
		default:
			ok = w.element(at, depth)
		}
		if !ok {
			return false
		}
	}
	return false
}

// section rewrites text in which nothing is escaped.
func (w *xmlWalk[P]) section(at P, opener, closer string) bool {
	start := w.at + len(opener)
	text, _, found := strings.Cut(w.text[start:], closer)
	if found {
		w.replace(start, start+len(text), w.visitor.value(at, text))
		w.at = start + len(text) + len(closer)
	}
	return found
}

func (w *xmlWalk[P]) element(parent P, depth int) bool {
	w.at++
	name := w.name()
	if name == "" || strings.EqualFold(name, "html") {
		return false
	}
	var at P
	switch local := name[strings.IndexByte(name, ':')+1:]; {
	case depth == 0:
		at = parent // like the braces round a JSON document
	case local == "item" || local == "member":
		at = w.visitor.element(parent)
	default:
		at, _ = w.visitor.member(parent, local)
	}
	for {
		rest := strings.TrimLeft(w.text[w.at:], " \t\r\n")
		w.at = len(w.text) - len(rest)
		switch {
		case strings.HasPrefix(rest, ">"):
			w.at++
			return w.content(at, name, depth+1)
		case strings.HasPrefix(rest, "/>"):
			w.at += 2
			return true
		case !w.attribute(at):
			return false
		}
	}
}

func (w *xmlWalk[P]) attribute(element P) bool {
	name := w.name()
	rest := w.text[w.at:]
	if name == "" || !strings.HasPrefix(rest, `="`) && !strings.HasPrefix(rest, `='`) {
		return false
	}
	length := strings.IndexByte(rest[2:], rest[1])
	if length < 0 {
		return false
	}
	if strings.HasPrefix(name, "xmlns:") {
		name = "xmlns"
	}
	at, _ := w.visitor.member(element, name)
	w.rewrite(at, w.at+2, w.at+2+length)
	w.at += length + 3
	return true
}

func (w *xmlWalk[P]) name() string {
	start := w.at
	for w.at < len(w.text) && (is(w.text[w.at], wordByte) || w.text[w.at] == ':' || w.text[w.at] == '.') {
		w.at++
	}
	return w.text[start:w.at]
}

func (w *xmlWalk[P]) rewrite(at P, start, end int) {
	old := html.UnescapeString(w.text[start:end])
	if text := w.visitor.value(at, old); text != old {
		w.replace(start, end, html.EscapeString(text))
	}
}
