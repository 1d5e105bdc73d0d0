package terraform

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

// errorFields start the error in a record of a structured log, in JSON or as key=value, likeliest first.
var errorFields = [...]string{`"error":`, `"err":`, ` error=`, ` err=`, `"stderr":`, messageField}

const messageField = ` msg=`

// readRecord takes a record of a structured log, as controllers and clean-up tools write, if it has an error.
func (s *Stream) readRecord(u *unit, text string) bool {
	if !strings.Contains(text, `"`) {
		return false
	}
	for _, field := range errorFields {
		before, value := cutField(text, field)
		if !strings.Contains(value, " ") {
			continue
		}
		// A plain message is the error only if it quotes a service's code, and is no line of Terraform's output.
		if field == messageField && (!hasCode(value) || !strings.HasSuffix(before, "level=error") || anyof.Contains(value, "Error: ", "\n", "│")) {
			continue
		}
		m := s.newMessage(u, unmarked)
		m.deleting = m.deleting || errtext.IntentOf(strings.ReplaceAll(before, `"`, " ")) == cloud.Delete
		m.client = cmp.Or(m.client, markedTool(value), unknownClient)
		m.appendLines(value)
		s.endMessage(u)
		return true
	}
	return s.readUnlabelled(u, text)
}

// cutField returns the quoted value of a record's field, and what stands before the field.
func cutField(record, field string) (before, value string) {
	before, after, _ := strings.Cut(record, field)
	// With nothing before it, or at the start of an object that the line quotes, it is a field of some body.
	inBody := len(before) < 8 || strings.HasSuffix(before, "{") && strings.Contains(before, ": ")
	if quoted, err := strconv.QuotedPrefix(strings.TrimLeft(after, " ")); err == nil && quoted[0] == '"' && !inBody {
		value, _ = strconv.Unquote(quoted)
	}
	return before, value
}

// readUnlabelled takes a record in JSON whose message tells of a failed delete, and whose longest field says why.
func (s *Stream) readUnlabelled(u *unit, text string) bool {
	if !strings.HasPrefix(text, `{"`) {
		return false
	}
	record := gjson.Parse(text)
	message, longest := record.Get("msg").Str, ""
	if !anyof.Contains(strings.ToLower(message), "error", "fail", "unable") || errtext.IntentOf(message) != cloud.Delete {
		return false
	}
	record.ForEach(func(key, field gjson.Result) bool {
		if len(field.Str) > len(longest) && key.Str != "stacktrace" {
			longest = field.Str
		}
		return true
	})
	m := s.newMessage(u, unmarked)
	m.deleting, m.client = true, cmp.Or(m.client, unknownClient)
	m.append(oneLine(longest))
	s.endMessage(u)
	return true
}

var pulumiRow = lazy.Compile(`([a-z][\w-]*:[\w/.]+:[A-Z]\w*) +(\S+) +(?:\*\*deleting failed\*\*|deleting)(?: \(\d+s\))? +error: (.+)`)

// readPulumiRow takes the line of progress in which Pulumi, with no terminal, gives a delete's error.
func (s *Stream) readPulumiRow(u *unit, text string) bool {
	if !strings.Contains(text, "deleting") || !strings.Contains(text, " error: ") {
		return false
	}
	groups := pulumiRow().FindStringSubmatch(text)
	if groups == nil || strings.HasSuffix(text, "occurred:") {
		return false
	}
	m := s.newMessage(u, fromTool)
	resourceType, name, reason := groups[1], strings.Clone(groups[2]), groups[3]
	m.heading, m.name = resourceType+" ("+name+"):", name
	m.client, m.deleting = "Pulumi", true
	m.append(reason)
	s.endMessage(u)
	return true
}
