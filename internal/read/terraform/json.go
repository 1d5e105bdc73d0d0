package terraform

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/internal/read/logline"
)

// readJSON takes a line of -json output, or of Terragrunt's --log-format json. It reports whether the line is one.
func (s *Stream) readJSON(u *unit, text string) bool {
	switch {
	case strings.HasPrefix(text, `{"time":`):
		return s.readTerragruntJSON(text)
	case !strings.HasPrefix(text, `{"@`):
		return false
	}
	// A paste can put several on one line.
	for !s.stopped {
		next := strings.Index(text, ` {"@level":`)
		if next < 0 {
			s.readUIMessage(u, text)
			break
		}
		s.readUIMessage(u, text[:next])
		text, s.stopAtRun = text[next+1:], false
	}
	return true
}

func (s *Stream) readTerragruntJSON(text string) bool {
	unitName, message := gjson.Get(text, "working-dir").Str, gjson.Get(text, "msg")
	if unitName != "" && message.Str != "" {
		s.parser.program = "terragrunt"
	}
	for line := range bytes.Lines([]byte(head(message.Str, maxLine))) {
		s.read(logline.Line{Text: logline.Clean(line).Text, Unit: []byte(unitName)})
		if s.stopped {
			break
		}
		s.stopAtRun = false
	}
	return message.Exists()
}

// readUIMessage takes one object of -json output, whose messages are those of plain output.
func (s *Stream) readUIMessage(u *unit, text string) {
	text = head(text, maxLine)
	if !strings.HasSuffix(gjson.Get(text, `\@module`).Str, ".ui") {
		return
	}
	s.endMessage(u)
	s.parser.recognised = true
	at := s.parser.now()
	if at.IsZero() {
		at = logline.Time([]byte(gjson.Get(text, `\@timestamp`).Str))
	}
	message := gjson.Get(text, `\@message`).Str
	switch {
	case strings.HasPrefix(message, "Error: "):
		diagnostic := gjson.Get(text, "diagnostic")
		m := s.newMessage(u, fromTerraform)
		m.at, m.client = at, ""
		m.address, _, _ = cutAddress(strings.Clone(diagnostic.Get("address").Str))
		// A long line is cut before its diagnostic.
		summary := cmp.Or(diagnostic.Get("summary").Str, message[len("Error: "):])
		m.appendLines(summary + "\n\n" + diagnostic.Get("detail").Str)
		s.endMessage(u)
	case strings.Contains(text, `"type":"planned_change"`):
		if line, ok := readPlannedChange(gjson.Get(text, "change")); ok {
			s.addProgress(u, line, at)
		}
	case strings.Contains(text, `"type":"test_cleanup"`):
		for _, left := range gjson.Get(text, "test_cleanup.failed_resources").Array() {
			if addr, _, ok := cutAddress(left.Get("instance").Str); ok {
				line := progress{address: addr, verb: plan, deposed: left.Get("deposed_key").Str != ""}
				s.parser.addLeftover(s.parser.round(u.name), line, at)
			}
		}
	case strings.Contains(text, `"type":"test_file"`):
		u.destroying = gjson.Get(text, "test_file.progress").Str == "teardown"
	case message != "" && !strings.HasPrefix(message, "Warning: "):
		s.readStatus(u, message, at)
	}
}

func readPlannedChange(change gjson.Result) (progress, bool) {
	line := progress{address: change.Get("resource.addr").Str, verb: plan}
	switch change.Get("action").Str {
	case "delete":
	case "replace":
		line.replaced = true
	case "remove", "forget":
		line.verb = forget
	default:
		return line, false
	}
	_, rest, ok := cutAddress(line.address)
	return line, ok && rest == ""
}
