package tflog

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/internal/read/logline"
	"github.com/deletetrace/deletetrace/internal/read/terraform"
)

// A unit is one Terraform process, of which Terragrunt or a CI job can run several at once.
type unit struct {
	name string
	// sources[0] stands for Terraform itself, and for providers that the log does not name.
	sources []*source
	// last printed the latest entry, which lines with no stamp can continue.
	last *source
	// prefix is the shape of what stood before that entry, if logline did not know it.
	prefix string
	process
}

// A source is one provider. Its lines come in order, with other sources' lines between them.
type source struct {
	name string
	dump dump
	// fields holds the structured entry that is being read.
	fields fieldsEntry
	// split holds the pieces so far of a line that was too long for the plugin's pipe.
	split, splitStamp []byte
	// bodiless holds the responses whose bodies come as entries of their own.
	bodiless []*message
}

// An entry is one line of the log.
type entry struct {
	stamp, text []byte
	// relayed is set when Terraform passed the line on from a provider.
	relayed bool
}

func (r *reader) enter(name []byte) *unit {
	if r.unit != nil && r.unit.name == string(name) {
		return r.unit
	}
	u := r.units[string(name)]
	if u == nil && len(r.units) < maxSources {
		u = &unit{name: string(name), sources: []*source{{}}}
		u.last = u.sources[0]
		r.units[u.name] = u
	}
	if u != nil {
		r.unit = u
	}
	return r.unit
}

func (r *reader) sortedUnits() []*unit {
	return slices.SortedFunc(maps.Values(r.units), func(a, b *unit) int { return strings.Compare(a.name, b.name) })
}

func (r *reader) readLine(line logline.Line) {
	u := r.enter(line.Unit)
	if u.prefix != "" {
		line.Text = logline.CutShape(line.Text, u.prefix)
	}
	if r.readEntry(u, line) {
		return
	}
	if !u.last.fields.open || !continuesFields(line.Text) {
		if at := entryOffset(line.Text); at > 0 && r.readEntry(u, logline.Line{Text: line.Text[at:], Unit: line.Unit}) {
			u.prefix = logline.ShapeOf(line.Text[:at])
			return
		}
	}
	r.readBare(u.last, line)
}

// readEntry takes the line if it is an entry of the log, in text or JSON.
func (r *reader) readEntry(u *unit, line logline.Line) bool {
	if isJSONEntry(line.Text) {
		r.readJSON(u, line)
		return true
	}
	stamp, text, ok := logline.Entry(line.Text)
	if !ok {
		return false
	}
	s, text, relayed := r.cutSource(u, text)
	r.take(u, s, entry{stamp, text, relayed})
	return true
}

// cutSource reads the "provider.terraform-provider-NAME_v6.46.0_x5: " that a message starts with.
func (r *reader) cutSource(u *unit, text []byte) (s *source, rest []byte, relayed bool) {
	// Before Terraform 0.10, providers were part of it.
	if rest, ok := cutPrefix(text, "plugin: terraform"); ok {
		_, rest, _ = bytes.Cut(rest, []byte(":"))
		rest, _ = cutPrefix(rest, " ")
		return u.sources[0], rest, true
	}
	if !hasPrefix(text, "provider.") && !hasPrefix(text, "plugin.") {
		return u.sources[0], text, false
	}
	name, rest, _ := bytes.Cut(text, []byte(":"))
	rest, _ = cutPrefix(rest, " ")
	return r.source(u, bytes.TrimRight(name, " ")), rest, true
}

func (r *reader) source(u *unit, name []byte) *source {
	if u.last.name == string(name) {
		return u.last
	}
	for _, s := range u.sources {
		if s.name == string(name) {
			return s
		}
	}
	if len(u.sources) == maxSources || len(name) > 256 {
		return u.sources[0]
	}
	s := &source{name: string(name)}
	u.sources = append(u.sources, s)
	_, program, _ := strings.Cut(strings.TrimSuffix(s.name, ".exe"), ".")
	program, version, _ := strings.Cut(program, "_v")
	version, _, _ = strings.Cut(version, "_")
	r.tally.addVersion(terraform.NewVersion(program, version))
	return s
}

// A provider's line reaches Terraform in pieces of 64 KiB. Redaction by hand changes their length.
const minPiece, maxPiece = 56 << 10, 72 << 10

// take rejoins the pieces of a long line before it is routed.
func (r *reader) take(u *unit, s *source, e entry) {
	r.tally.ofTerraform = r.tally.ofTerraform || e.relayed
	if u.last.fields.open || u.last.dump.bare {
		r.closeStatement(u.last)
	}
	u.last, u.inError = s, false
	piece := e.relayed && minPiece <= len(e.text) && len(e.text) <= maxPiece
	if len(s.split) > 0 && e.relayed {
		if _, tagged := cutTags(e.text); !tagged && len(s.split) < maxLine {
			s.split = append(s.split, e.text...)
			if !piece {
				r.endSplit(s)
			}
			return
		}
		r.endSplit(s)
	}
	if piece {
		s.split, s.splitStamp = bytes.Clone(e.text), bytes.Clone(e.stamp)
		return
	}
	r.route(s, e)
}

func (r *reader) endSplit(s *source) {
	if text := s.split; len(text) > 0 {
		s.split = nil
		r.route(s, entry{s.splitStamp, text, true})
	}
}

// cutTags removes the provider's own stamp and level, which mark the first line of a statement.
func cutTags(text []byte) (rest []byte, tagged bool) {
	rest = text
	if n := bytes.IndexByte(text[:min(len(text), 32)], '('); n > 0 && hasPrefix(text[n:], "(internal) ") {
		rest = text[n+len("(internal) "):] // "NAME-provider (internal) ", before Terraform 0.10
	}
	for {
		n := logline.LevelLen(rest)
		if n == 0 {
			n = logline.StampLen(rest)
		}
		if n == 0 {
			return rest, tagged
		}
		for rest, tagged = rest[n:], true; len(rest) > 0 && rest[0] == ' '; {
			rest = rest[1:]
		}
	}
}

// cutTimestamp removes the field with which Terraform ends a provider's statement, if it came whole.
func cutTimestamp(text []byte) (rest []byte, found bool) {
	const field, longest = " timestamp=", 48
	if n := len(text); n < len(field)+20 || text[n-1] != 'Z' && text[n-1] != '0' && text[n-1] != '5' && text[n-1] != '"' {
		return text, false
	}
	from := max(0, len(text)-longest)
	at := bytes.Index(text[from:], []byte(field))
	if at < 0 {
		return text, false
	}
	return bytes.TrimSuffix(bytes.TrimSuffix(text[:from+at], []byte(":")), []byte("\r")), true
}
