package awsapi

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/internal/base/xmlscan"
)

// recoverMaskedParams undoes some of the AWS provider's log masking. That stars all but the ends of
// any 40 letters, digits and "/+=" in a row, which can be a name, or a form's "Name=value" as a whole.
func (c *Call) recoverMaskedParams() {
	for _, path := range slices.Concat(c.Op.Params...) {
		if !c.params.Has(path) {
			c.params.unmask(path)
			c.unmasked = append(c.unmasked, path)
		}
	}
}

func (n *Node) unmask(path string) {
	name, rest, _ := strings.Cut(path, "/")
	isMissing := !n.Has(name)
	for i := range n.Fields {
		field := &n.Fields[i]
		if isMissing && mayHide(field.Name, name) {
			if len(field.Name) > len(name) {
				field.Text = field.Name[len(name)+1:]
			}
			field.Name = name
		}
		if rest != "" && field.Is(name) {
			field.unmask(rest)
		}
	}
}

// mayHide reports whether a starred text can stand for the name, alone or before "=" and a value.
func mayHide(starred, name string) bool {
	if len(starred) < len(name) || strings.IndexByte(starred, '*') < 1 || len(starred) > len(name) && starred[len(name)] != '*' {
		return false
	}
	for i := range len(name) {
		if starred[i] != '*' && !strings.EqualFold(starred[i:i+1], name[i:i+1]) {
			return false
		}
	}
	return true
}

// Salvage returns, as the pairs of a query, what redaction would lose of a damaged request: the
// identifiers whose names are starred, or the values that analysis reads in what is whole of a cut body.
func (c *Call) Salvage() (pairs []string) {
	params := c.Params()
	if c.exchange.Request.Body.Whole() {
		for _, path := range c.unmasked {
			for _, value := range params.Values(path) {
				pairs = append(pairs, Pair(path, value))
			}
		}
		return pairs
	}
	var whole Node
	switch text := strings.TrimSpace(c.exchange.Request.Body.Text); {
	case strings.HasPrefix(text, "<"):
		whole.Fields = c.nodes.decode(closeXML(text)).Children()
	case strings.HasPrefix(text, "{"):
		// The parser takes a document that ends after any value.
		c.nodes.addJSON("", gjson.Parse(text[:max(1, strings.LastIndex(text, `",`)+1)]), 0)
		whole = c.nodes.pending[len(c.nodes.pending)-1]
	default:
		whole.addForm(text[:max(0, strings.LastIndexByte(text, '&'))])
	}
	var targets []string
	for _, paths := range c.Op.Params {
		targets = append(targets, params.Values(paths...)...)
		for _, path := range paths {
			whole.unmask(path)
		}
	}
	read, _ := c.FieldsRead()
	// What analysis reads is an identifier or a switch, and never a secret.
	return appendPairs(nil, "", &whole, func(name, value string) bool {
		return read[Lower(name)] || IsReference(value) || c.Service.Named[name] != "" || slices.Contains(targets, value) ||
			c.Service.routes == nil && (strings.EqualFold(name, "Action") || name == "Version") || name == "Name" && IsIDFilter(value)
	})
}

// Pair spells the value at a path as a pair of a query.
func Pair(path, value string) string {
	return strings.ReplaceAll(path, "/", ".") + "=" + url.QueryEscape(value)
}

func appendPairs(pairs []string, prefix string, node *Node, isRead func(name, value string) bool) []string {
	counts := map[string]int{}
	for i := range node.Fields {
		field := &node.Fields[i]
		key := prefix + url.QueryEscape(field.Name)
		counts[key]++
		if counts[key] > 1 {
			key += "." + strconv.Itoa(counts[key])
		}
		switch {
		case IsFreeForm(field.Name):
		case field.Text == "":
			pairs = appendPairs(pairs, key+".", field, isRead)
		case isRead(field.Name, field.Text):
			pairs = append(pairs, Pair(key, field.Text))
		}
	}
	return pairs
}

// closeXML ends a cut document after its last whole element.
func closeXML(text string) string {
	end, closers := 0, []string(nil)
	for s := xmlscan.New(text); s.Next(); {
		if s.Kind == xmlscan.End {
			end, closers = s.To, append(closers[:0], s.Open()...)
		}
	}
	text = text[:end]
	for _, name := range slices.Backward(closers) {
		text += "</" + name + ">"
	}
	return text
}
