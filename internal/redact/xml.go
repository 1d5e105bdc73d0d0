package redact

import (
	"html"
	"strings"
	"sync"

	"github.com/deletetrace/deletetrace/internal/base/xmlscan"
)

var xmlText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

type xmlWalk struct {
	splicer
	visitor visitor
	scanner xmlscan.Scanner
}

var xmlWalks = sync.Pool{New: func() any { return new(xmlWalk) }}

func walkXML(v visitor, root place, text string) (string, bool) {
	w := xmlWalks.Get().(*xmlWalk)
	w.text, w.visitor = text, v
	w.scanner.Reset(text)
	ok := w.document(root)
	text = w.result()
	w.splicer, w.visitor = splicer{}, nil
	xmlWalks.Put(w)
	return text, ok
}

func (w *xmlWalk) document(root place) bool {
	s := &w.scanner
	for s.Next() {
		token := w.text[s.From:s.To]
		switch s.Kind {
		case xmlscan.Start: // the root is like the braces round a JSON document
			if strings.EqualFold(localName(s.Name), "html") || !w.element(root, "") {
				return false
			}
		case xmlscan.Text:
			if !isBlank(token) {
				return false
			}
		case xmlscan.Directive:
			if !strings.HasPrefix(token, "<?xml ") || len(token) > 66 {
				return false
			}
		default:
			w.literal(root)
		}
	}
	return s.Whole()
}

// element rewrites the attributes and the content of the element that has just started. renamed is empty if its
// name stays.
func (w *xmlWalk) element(at place, renamed string) bool {
	s := &w.scanner
	if s.To-s.From > len(s.Name)+len("</>") {
		for a := range s.Attributes() {
			name, _, _ := strings.Cut(a.Name, ":")
			attribute, _ := w.visitor.member(at, name)
			w.escaped(attribute, a.From, a.To, html.EscapeString)
		}
	}
	if renamed == "" {
		if text, isLeaf := s.Leaf(); isLeaf {
			w.characters(at, s.From-len(text), s.From)
			return true
		}
	}
	for s.Next() {
		switch s.Kind {
		case xmlscan.Start:
			if !w.element(w.child(at)) {
				return false
			}
		case xmlscan.End:
			if renamed != "" && s.From < s.To {
				w.replace(s.From, s.To, "</"+renamed+">")
			}
			return true
		case xmlscan.Text:
			w.characters(at, s.From, s.To)
		case xmlscan.Directive:
			return false
		default:
			w.literal(at)
		}
	}
	return false
}

// child steps into the element that has just started.
func (w *xmlWalk) child(parent place) (at place, renamed string) {
	s := &w.scanner
	name := localName(s.Name)
	if name == "item" || name == "member" {
		return w.visitor.element(parent), ""
	}
	at, renamed = w.visitor.member(parent, name)
	if renamed == name {
		return at, ""
	}
	w.replace(s.From+1, s.From+1+len(s.Name), renamed)
	return at, renamed
}

func (w *xmlWalk) characters(at place, from, to int) {
	if from < to && !isBlank(w.text[from:to]) {
		w.escaped(at, from, to, xmlText.Replace)
	}
}

func (w *xmlWalk) escaped(at place, from, to int, escape func(string) string) {
	old := html.UnescapeString(w.text[from:to])
	if text := w.visitor.value(at, old); text != old {
		w.replace(from, to, escape(text))
	}
}

// literal rewrites a comment or a CDATA section.
func (w *xmlWalk) literal(at place) {
	if w.scanner.Kind == xmlscan.Comment {
		at, _ = w.visitor.member(at, "#comment")
	}
	from, to := w.scanner.Content()
	w.replace(from, to, w.visitor.value(at, w.text[from:to]))
}

func localName(name string) string { return name[strings.IndexByte(name, ':')+1:] }

func isBlank(text string) bool {
	return !is(text[0], wordByte) && strings.TrimSpace(strings.TrimPrefix(text, byteOrderMark)) == ""
}
