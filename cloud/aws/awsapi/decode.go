package awsapi

import (
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"

	"github.com/fxamacker/cbor/v2"
	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/internal/base/xmlscan"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	// maxDepth is far beyond any identifier or state. What lies deeper in JSON is the user's own data.
	maxDepth = 32
	// maxSharedNodes is enough for all but long listings.
	maxSharedNodes = 1024
)

// A builder makes the nodes of one call. They share a few slices, which a later call can use again.
type builder struct {
	// pending holds the nodes whose parent is still open, and closed the fields of all others.
	pending, closed []Node
	xml             xmlscan.Scanner
}

// keep moves the pending nodes from start on to where they will stay.
func (b *builder) keep(start int) []Node {
	nodes := b.pending[start:]
	b.pending = b.pending[:start]
	if cap(b.closed)-len(b.closed) < len(nodes) {
		b.closed = make([]Node, 0, max(len(nodes), min(2*cap(b.closed)+8, maxSharedNodes)))
	}
	from := len(b.closed)
	b.closed = append(b.closed, nodes...)
	return slices.Clip(b.closed[from:])
}

// close makes the nodes from start on the fields of a new node.
func (b *builder) close(name string, start int) {
	fields := b.keep(start)
	b.pending = append(b.pending, Node{Name: name, Fields: fields})
}

// decode reads XML, JSON or a CBOR map. It returns nil for anything else, or anything broken.
func (b *builder) decode(text string) *Node {
	var ok bool
	b.pending = b.pending[:0]
	switch plain := strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF")); {
	case plain == "":
	case text[0]>>5 == 5: // CBOR's major type 5
		var document map[any]any
		if ok = cbor.Unmarshal([]byte(text), &document) == nil; ok {
			b.addCBOR("", document)
		}
	case plain[0] == '<':
		ok = b.addXML(plain)
	case plain[0] == '{' && gjson.Valid(plain):
		b.addJSON("", gjson.Parse(plain), 0)
		ok = true
	}
	if !ok {
		return nil
	}
	return &b.keep(0)[0]
}

func (b *builder) addJSON(name string, value gjson.Result, depth int) {
	switch {
	case depth > maxDepth || value.Type == gjson.Null:
	case value.Type == gjson.String:
		b.pending = append(b.pending, Node{Name: name, Text: value.Str})
	case value.Type != gjson.JSON:
		b.pending = append(b.pending, Node{Name: name, Text: value.Raw})
	case value.IsArray():
		value.ForEach(func(_, member gjson.Result) bool {
			b.addJSON(name, member, depth+1)
			return true
		})
	default:
		start := len(b.pending)
		value.ForEach(func(key, field gjson.Result) bool {
			b.addJSON(key.Str, field, depth+1)
			return true
		})
		b.close(name, start)
	}
}

func (b *builder) addCBOR(name string, value any) {
	switch value := value.(type) {
	case nil, []byte:
	case []any:
		for _, member := range value {
			b.addCBOR(name, member)
		}
	case map[any]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			fields[fmt.Sprint(key)] = field
		}
		start := len(b.pending)
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			b.addCBOR(key, fields[key])
		}
		b.close(name, start)
	default:
		b.pending = append(b.pending, Node{Name: name, Text: fmt.Sprint(value)})
	}
}

// addXML takes each list's members for fields with the list's name.
func (b *builder) addXML(text string) (ok bool) {
	// starts has, for each open element, where its fields begin among the pending nodes.
	starts := make([]int, 0, 16)
	var content []byte
	s := &b.xml
	for s.Reset(text); s.Next(); {
		switch s.Kind {
		case xmlscan.Start:
			if value, isLeaf := s.Leaf(); isLeaf {
				b.pending = append(b.pending, Node{Name: s.Name, Text: strings.TrimSpace(html.UnescapeString(value))})
			} else {
				starts, content = append(starts, len(b.pending)), content[:0]
			}
		case xmlscan.Text, xmlscan.CDATA:
			hasNoFields := len(starts) > 0 && starts[len(starts)-1] == len(b.pending)
			if value := s.Value(); hasNoFields && (len(content) > 0 || strings.TrimSpace(value) != "") {
				content = append(content, value...)
			}
		case xmlscan.End:
			start := starts[len(starts)-1]
			starts = starts[:len(starts)-1]
			switch fields := b.pending[start:]; {
			case len(fields) == 0:
				b.pending = append(b.pending, Node{Name: s.Name, Text: strings.TrimSpace(string(content))})
			case len(starts) > 0 && isMember(fields[0].Name) && isMember(fields[len(fields)-1].Name):
				for i := range fields {
					fields[i].Name = s.Name
				}
			default:
				b.close(s.Name, start)
			}
		}
		if s.Kind == xmlscan.End && len(starts) == 0 {
			return true
		}
	}
	return false
}

func isMember(name string) bool { return name == "member" || name == "item" }

// addForm adds the parameters of a form or a query string. "Filter.2.Value.1" is a field Value of
// the second field called Filter.
func (n *Node) addForm(form string) {
	if form == "" {
		return
	}
	var places map[string]int // where each numbered or nested prefix of a key is in its parent
	for pair := range strings.SplitSeq(form, "&") {
		if pair == "" {
			continue
		}
		key, value, _ := strings.Cut(pair, "=")
		key, value = trace.UnescapeQuery(key), trace.UnescapeQuery(value)
		parent, rest := n, key
		for depth := 0; ; depth++ {
			var name string
			name, rest = cutFormName(rest)
			if rest == "" || depth == maxDepth {
				parent.Fields = append(parent.Fields, Node{Name: name, Text: value})
				break
			}
			prefix := key[:len(key)-len(rest)]
			place, seen := places[prefix]
			if !seen {
				if places == nil {
					places = map[string]int{}
				}
				place, places[prefix] = len(parent.Fields), len(parent.Fields)
				parent.Fields = append(parent.Fields, Node{Name: name})
			}
			parent = &parent.Fields[place]
		}
	}
}

// cutFormName takes the first name off a key, with the "member" and the number that follow it.
func cutFormName(key string) (name, rest string) {
	dot := strings.IndexByte(key, '.')
	if dot < 0 {
		return key, ""
	}
	name, rest = key[:dot], strings.TrimPrefix(key[dot+1:], "member.")
	if after := strings.TrimLeftFunc(rest, isDigit); after == "" || after[0] == '.' {
		rest = strings.TrimPrefix(after, ".")
	}
	return name, rest
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
