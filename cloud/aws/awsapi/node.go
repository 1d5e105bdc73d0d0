package awsapi

import (
	"iter"
	"strings"
)

// A Node is a field of a request or a result, whatever its encoding. A list has no node of its own:
// each member is a field with the list's name. Names are compared without case. A nil Node is empty.
type Node struct {
	Name, Text string
	Fields     []Node
}

// All yields the nodes at a path of names joined by "/". The empty path is the node itself.
func (n *Node) All(path string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n != nil {
			n.walk(path, yield)
		}
	}
}

func (n *Node) walk(path string, yield func(*Node) bool) bool {
	if path == "" {
		return yield(n)
	}
	for i := range n.Fields {
		field := &n.Fields[i]
		end := len(field.Name)
		if end > len(path) || end < len(path) && path[end] != '/' || !equalFold(field.Name, path[:end]) {
			continue
		}
		if !field.walk(path[min(end+1, len(path)):], yield) {
			return false
		}
	}
	return true
}

// Is reports whether the node has that name.
func (n *Node) Is(name string) bool { return equalFold(n.Name, name) }

// equalFold is for names of the API's, which are ASCII and mostly spelt alike.
func equalFold(a, b string) bool { return len(a) == len(b) && (a == b || strings.EqualFold(a, b)) }

// Empty reports whether the node holds nothing.
func (n *Node) Empty() bool { return n == nil || n.Text == "" && len(n.Fields) == 0 }

// Get returns the first text at any of the paths, or "".
func (n *Node) Get(paths ...string) string {
	for _, path := range paths {
		for found := range n.All(path) {
			if found.Text != "" {
				return found.Text
			}
		}
	}
	return ""
}

// Values returns the texts at the first of the paths that has any.
func (n *Node) Values(paths ...string) []string { return n.AppendValues(nil, paths...) }

// AppendValues appends what Values returns.
func (n *Node) AppendValues(values []string, paths ...string) []string {
	before := len(values)
	for _, path := range paths {
		for found := range n.All(path) {
			if found.Text != "" {
				values = append(values, found.Text)
			}
		}
		if len(values) > before {
			break
		}
	}
	return values
}

// Children returns the node's fields.
func (n *Node) Children() []Node {
	if n == nil {
		return nil
	}
	return n.Fields
}

// Has reports whether there is a node at the path, be it empty.
func (n *Node) Has(path string) bool {
	for range n.All(path) {
		return true
	}
	return false
}
