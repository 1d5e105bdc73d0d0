package awsapi

import (
	"fmt"
	"html"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/fxamacker/cbor/v2"
	"github.com/tidwall/gjson"
)

const (
	// maxDepth is far beyond any identifier or state. What lies deeper in JSON is the user's own data.
	maxDepth = 32
	// maxXMLDepth is beyond any document that AWS sends.
	maxXMLDepth = 256
)

// decodeDocument reads XML, JSON or a CBOR map. It returns nil for anything else, or anything broken.
func decodeDocument(text string) *Node {
	if text != "" && text[0]>>5 == 5 { // CBOR's major type 5
		return decodeCBOR(text)
	}
	switch text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF")); {
	case strings.HasPrefix(text, "<"):
		return decodeXML(text)
	case strings.HasPrefix(text, "{") && gjson.Valid(text):
		b := newBuilder()
		b.addJSON("", gjson.Parse(text), 0)
		return &b.pending[0]
	}
	return nil
}

// A builder collects nodes whose parent is still open, so that each parent allocates once.
type builder struct{ pending []Node }

func newBuilder() builder { return builder{make([]Node, 0, 8)} }

// close makes the nodes from start on the fields of a new node.
func (b *builder) close(name string, start int) {
	fields := slices.Clone(b.pending[start:])
	b.pending = append(b.pending[:start], Node{Name: name, Fields: fields})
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

func decodeCBOR(text string) *Node {
	var document map[any]any
	if cbor.Unmarshal([]byte(text), &document) != nil {
		return nil
	}
	b := newBuilder()
	b.addCBOR("", document)
	return &b.pending[0]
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

// decodeXML reads the plain XML that AWS sends, some ten times as fast as encoding/xml.
func decodeXML(text string) *Node {
	type element struct {
		name  string
		start int
	}
	b, open, content := newBuilder(), make([]element, 0, 16), make([]string, 0, 4)
	for {
		before, rest, found := strings.Cut(text, "<")
		if !found {
			return nil
		}
		content = append(content, html.UnescapeString(before))
		if data, ok := strings.CutPrefix(rest, "![CDATA["); ok {
			data, text, _ = strings.Cut(data, "]]>")
			content = append(content, data)
			continue
		}
		if strings.HasPrefix(rest, "!--") {
			_, text, _ = strings.Cut(rest, "-->")
			continue
		}
		var tag string
		if tag, text, found = strings.Cut(rest, ">"); !found || tag == "" {
			return nil
		}
		if tag[0] == '?' || tag[0] == '!' {
			continue
		}
		if len(open) > maxXMLDepth {
			return nil
		}
		if tag[0] != '/' {
			open, content = append(open, element{elementName(tag), len(b.pending)}), content[:0]
			if !strings.HasSuffix(tag, "/") {
				continue
			}
		} else if len(open) == 0 || open[len(open)-1].name != elementName(tag[1:]) {
			return nil
		}
		closed := open[len(open)-1]
		open = open[:len(open)-1]
		switch fields := b.pending[closed.start:]; {
		case len(fields) == 0:
			b.pending = append(b.pending, Node{Name: closed.name, Text: strings.TrimSpace(strings.Join(content, ""))})
		case len(open) > 0 && isMember(fields[0].Name) && isMember(fields[len(fields)-1].Name):
			for i := range fields {
				fields[i].Name = closed.name
			}
		default:
			b.close(closed.name, closed.start)
		}
		if content = content[:0]; len(open) == 0 {
			return &b.pending[0]
		}
	}
}

func elementName(tag string) string {
	for i := range len(tag) {
		if tag[i] <= ' ' || tag[i] == '/' {
			return tag[:i]
		}
	}
	return tag
}

func isMember(name string) bool { return name == "member" || name == "item" }

// addForm adds the parameters of a form or a query string. "Filter.2.Value.1" is a field Value of
// the second field called Filter.
func (n *Node) addForm(form string) {
	if form != "" {
		n.Fields = slices.Grow(n.Fields, 4)
	}
	var places map[string]int // where each numbered or nested prefix of a key is in its parent
	for pair := range strings.SplitSeq(form, "&") {
		if pair == "" {
			continue
		}
		key, value, _ := strings.Cut(pair, "=")
		key, value = unescape(url.QueryUnescape, key), unescape(url.QueryUnescape, value)
		parent, rest := n, key
		for depth := 0; ; depth++ {
			var name string
			if name, rest = cutFormName(rest); rest == "" || depth == maxDepth {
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
	name, rest, _ = strings.Cut(key, ".")
	rest = strings.TrimPrefix(rest, "member.")
	if number, after, _ := strings.Cut(rest, "."); strings.Trim(number, "0123456789") == "" {
		rest = after
	}
	return name, rest
}

// unescape leaves alone what a log has mangled.
func unescape(decode func(string) (string, error), text string) string {
	if plain, err := decode(text); err == nil {
		return plain
	}
	return text
}
