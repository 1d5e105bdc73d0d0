package redact

import (
	"html"
	"strings"

	"github.com/deletetrace/deletetrace/internal/base/xmlscan"
)

var xmlText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func walkXML(v visitor, root place, text string) (string, bool) {
	type element struct {
		at place
		// renamed is empty while its name stays.
		renamed string
	}
	out, open := splicer{text: text}, make([]element, 0, 12)
	rewrite := func(at place, from, to int) {
		old := html.UnescapeString(text[from:to])
		if value := v.value(at, old); value != old && text[from-1] == '>' {
			out.replace(from, to, xmlText.Replace(value))
		} else if value != old {
			out.replace(from, to, html.EscapeString(value))
		}
	}
	s := xmlscan.New(text)
	for s.Next() {
		current := element{at: root}
		if len(open) > 0 {
			current = open[len(open)-1]
		}
		switch from, to := s.Content(); s.Kind {
		case xmlscan.Start:
			child := element{at: current.at}
			switch local := s.Name[strings.IndexByte(s.Name, ':')+1:]; {
			case len(open) == 0: // like the braces round a JSON document
				if strings.EqualFold(local, "html") {
					return "", false
				}
			case local == "item" || local == "member":
				child.at = v.element(current.at)
			default:
				var name string
				if child.at, name = v.member(current.at, local); name != local {
					child.renamed = name
					out.replace(from+1, from+1+len(s.Name), name)
				}
			}
			open = append(open, child)
			if to-from > len(s.Name)+len("</>") {
				for a := range s.Attributes() {
					name, _, _ := strings.Cut(a.Name, ":")
					at, _ := v.member(child.at, name)
					rewrite(at, a.From, a.To)
				}
			}
		case xmlscan.End:
			if open = open[:len(open)-1]; current.renamed != "" && from < to {
				out.replace(from, to, "</"+current.renamed+">")
			}
		case xmlscan.Text:
			if strings.TrimSpace(strings.TrimPrefix(text[from:to], byteOrderMark)) == "" {
				continue
			}
			if len(open) == 0 {
				return "", false
			}
			rewrite(current.at, from, to)
		case xmlscan.Comment:
			current.at, _ = v.member(current.at, "#comment")
			fallthrough
		case xmlscan.CDATA:
			out.replace(from, to, v.value(current.at, text[from:to]))
		case xmlscan.Directive:
			if len(open) > 0 || !strings.HasPrefix(text[from:], "<?xml ") || to-from > 66 {
				return "", false
			}
		}
	}
	return out.result(), s.Whole()
}
