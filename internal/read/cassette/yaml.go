package cassette

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// maxExpansion is how many times its own size a document's aliases may make it.
const maxExpansion = 20

var errAliases = fmt.Errorf("the YAML aliases of this cassette expand it past the limit of %d times its size; save it without aliases", maxExpansion)

func parseYAML(r io.Reader, visit func(node)) ([]byte, error) {
	document, items, rest, err := readDocument(r)
	if err != nil || len(document) > maxSize {
		return nil, err
	}
	var root yaml.Node
	var harm error
	if err := yaml.Unmarshal(document, &root); err != nil {
		// Most often the file ends in the middle of its last interaction.
		if len(items) < 2 || yaml.Unmarshal(document[:items[len(items)-1]], &root) != nil {
			return nil, damage("is not valid YAML, or nests too deeply")
		}
		harm = cutShort
	}
	limit := maxExpansion*len(document) + 1<<20
	if expandedSize(&root, limit, map[*yaml.Node]int{}) > limit {
		return nil, errAliases
	}
	if len(root.Content) > 0 {
		top := yamlNode{root.Content[0]}
		for _, key := range listKeys {
			top.get(key).each(func(_ string, interaction node) { visit(interaction) })
		}
	}
	return rest, harm
}

// readDocument reads up to what follows the document, and finds where each interaction starts.
func readDocument(r io.Reader) (document []byte, items []int, rest []byte, err error) {
	lines := bufio.NewReader(r)
	for keyIndent, itemIndent := -1, -1; err == nil; {
		var line []byte
		line, err = lines.ReadBytes('\n')
		text := bytes.TrimLeft(line, " ")
		indent := len(line) - len(text)
		switch {
		case keyIndent < 0:
			keyIndent = indent
		case indent <= keyIndent && endsDocument(string(text[:min(len(text), 20)])):
			ahead, _ := lines.Peek(lines.Buffered())
			return document, items, append(line, ahead...), nil
		case bytes.HasPrefix(text, []byte("-")) && (itemIndent < 0 || indent == itemIndent):
			itemIndent, items = indent, append(items, len(document))
		}
		document = append(document, line...)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return document, items, []byte{}, err
}

// endsDocument reports whether a line that starts so closes a Markdown fence or opens another document.
func endsDocument(start string) bool {
	return anyof.HasPrefix(start, "```", "~~~", "---", "interactions:", "http_interactions:", "{", "\ufeff")
}

// expandedSize measures a node as if its aliases were written out, but stops once past limit.
func expandedSize(n *yaml.Node, limit int, anchors map[*yaml.Node]int) int {
	if n.Alias != nil {
		return anchors[n.Alias]
	}
	if n.Anchor != "" {
		anchors[n] = limit + 1 // An alias inside its own anchor is endless.
	}
	size := 1 + len(n.Value)
	for _, child := range n.Content {
		size += expandedSize(child, limit, anchors)
		if size > limit {
			break
		}
	}
	if n.Anchor != "" {
		anchors[n] = size
	}
	return size
}

// A yamlNode's value is nil when it is missing.
type yamlNode struct{ value *yaml.Node }

func resolve(n *yaml.Node) yamlNode {
	if n.Alias != nil {
		return yamlNode{n.Alias}
	}
	return yamlNode{n}
}

func (n yamlNode) is(kind yaml.Kind) bool { return n.value != nil && n.value.Kind == kind }

func (n yamlNode) get(key string) node {
	var found node = yamlNode{}
	if n.is(yaml.MappingNode) {
		n.each(func(name string, value node) {
			if name == key {
				found = value
			}
		})
	}
	return found
}

func (n yamlNode) each(visit func(string, node)) {
	switch {
	case n.is(yaml.MappingNode):
		for i := 0; i+1 < len(n.value.Content); i += 2 {
			name, _ := resolve(n.value.Content[i]).text()
			visit(name, resolve(n.value.Content[i+1]))
		}
	case n.is(yaml.SequenceNode):
		for _, item := range n.value.Content {
			visit("", resolve(item))
		}
	}
}

func (n yamlNode) text() (string, bool) {
	switch {
	case !n.is(yaml.ScalarNode) || n.value.Tag == "!!null":
		return "", false
	case n.value.Tag == "!!binary" || n.value.Tag == "!binary": // Ruby writes the second.
		return fromBase64(strings.ReplaceAll(n.value.Value, " ", "")), true
	}
	return n.value.Value, true
}

func (yamlNode) json() string { return "" }
