package terraform

import (
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// readPlanned reads a plan's heading, such as "# cloud_network.main will be destroyed", without its "# ".
func readPlanned(text string) (progress, bool) {
	addr, rest, ok := cutAddress(text)
	p := progress{address: addr, verb: plan}
	p.deposed = strings.HasPrefix(rest, " (deposed")
	if p.deposed {
		_, rest, _ = strings.Cut(rest, ")")
	}
	switch {
	case !ok:
	case strings.HasPrefix(rest, " will be destroyed"):
	case anyof.HasPrefix(rest, " must be replaced", " will be replaced", " is tainted, so "):
		p.replaced = true
	case anyof.HasPrefix(rest, " will no longer be managed", " will be removed from "):
		p.verb = forget
	default:
		ok = false
	}
	return p, ok
}

// readListed reads "- ADDRESS", as in the plan of Terraform 0.11 and in what `terraform test` left behind.
func readListed(text string) (progress, bool) {
	mark, text, _ := strings.Cut(text, " ")
	addr, rest, ok := cutAddress(text)
	p := progress{address: addr, verb: plan, replaced: mark == "-/+"}
	p.deposed = rest != "" && !p.replaced
	return p, ok && (mark == "-" || p.replaced) && (rest == "" || strings.HasPrefix(rest, " ("))
}

// isValue reports whether a line, without its indentation, is part of a value in a plan, an output or a
// configuration. Most lines of most output are.
func isValue(text string) bool {
	if strings.HasSuffix(text, " -> null") {
		return true
	}
	if len(text) > 2 && text[1] == ' ' && (text[0] == '-' || text[0] == '+' || text[0] == '~') {
		text = text[2:]
		if text[0] == '"' || text == "{" || strings.HasPrefix(text, `resource "`) {
			return true
		}
	}
	n := 0
	for n < len(text) && (isLower(text[n]) || text[n] == '_' || isDigit(text[n]) || isUpper(text[n])) {
		n++
	}
	rest, spaces := cutIndent(text[n:])
	switch {
	case rest == "":
		return false
	case spaces == 0:
		return n == 0 && (rest[0] == '}' || rest[0] == ']')
	}
	return rest[0] == '=' || rest == "{"
}

// A planned is the resource whose values a plan is showing.
type planned struct {
	resource *resource
	// fullID is the attribute that says where it is, until that is found, and indent is the most that it can have.
	fullID string
	indent int
}

// newPlanned is given the indentation of the resource's heading.
func newPlanned(res *resource, indent int) planned {
	const ofAttribute, ofBlock = 6, 4
	if res.cloud == nil {
		return planned{resource: res}
	}
	logs := &res.cloud.Logs
	return planned{resource: res, fullID: logs.FullID, indent: indent + ofAttribute + ofBlock*logs.FullIDDepth}
}

// read picks from a value's line the two things that say something of a destroy and are no secret.
func (p *planned) read(text string, indent int) {
	if p.resource == nil || len(text) < 3 {
		return
	}
	if text[1] == ' ' {
		text = text[2:]
	}
	switch {
	case strings.HasPrefix(text, "delete "):
		value := quotedValue(text[len("delete"):])
		if _, err := time.ParseDuration(value); err == nil && len(value) < 20 {
			p.resource.timeout = strings.Clone(value)
		}
	case p.fullID != "" && indent <= p.indent && strings.HasPrefix(text, p.fullID):
		if value := quotedValue(text[len(p.fullID):]); value != "" && len(value) <= maxID {
			p.resource.fullID = strings.Clone(value)
			p.fullID = ""
		}
	}
}

// quotedValue reads ` = "VALUE"`.
func quotedValue(text string) string {
	text, ok := strings.CutPrefix(strings.TrimSpace(text), `= "`)
	value, _, closed := strings.Cut(text, `"`)
	if !ok || !closed {
		return ""
	}
	return value
}
