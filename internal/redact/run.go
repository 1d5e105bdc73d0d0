package redact

import (
	"slices"
	"strings"
	"sync"

	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/address"
	"github.com/deletetrace/deletetrace/internal/redact/words"
	"github.com/deletetrace/deletetrace/trace"
)

// longestError is beyond what any reader keeps. It bounds the work on a report from a stranger.
const longestError = 32 << 10

// A Run is the facts of a run, without secrets. Only this package can make one.
type Run struct{ facts func() trace.Run }

// Trace returns the facts.
func (r Run) Trace() trace.Run { return r.facts() }

// Run returns a run's facts redacted. The work is done when they are first read, since a recorder replaces
// them far more often than it stores them. Until then, the run's slices may only be appended to.
func (r *Redactor) Run(run trace.Run) Run {
	return Run{sync.OnceValue(func() trace.Run {
		run = cloneRun(run)
		for i, note := range run.Notes {
			run.Notes[i] = Text(r.memory.replace(note, wasSecret))
		}
		for i, v := range run.Versions {
			run.Versions[i] = trace.Version{Name: identifier(v.Name), Version: identifier(v.Version)}
		}
		for _, event := range run.Terraform {
			r.memory.kept(r.memory.replace(event.ID, wasTagged))
		}
		for i := range run.Terraform {
			r.event(&run.Terraform[i])
		}
		return run
	})}
}

func cloneRun(run trace.Run) trace.Run {
	run.Notes, run.Versions, run.Terraform = slices.Clone(run.Notes), slices.Clone(run.Versions), slices.Clone(run.Terraform)
	return run
}

func (r *Redactor) event(event *trace.TerraformEvent) {
	event.Address, event.Unit = r.withPlainKeys(event.Address), identifier(event.Unit)
	switch c, _ := all.OfType(address.Type(event.Address)); {
	case event.ID == "" || isMasked(event.ID):
	case c == nil && event.Address != "" && !isPlainID(event.ID): // a password's id can be the password
		event.ID = r.memory.tag(event.ID)
	default:
		event.ID = identifier(withoutSecretPaths(r.memory.replace(event.ID, wasTagged), false))
	}
	event.FullID, event.Timeout = identifier(r.memory.replace(event.FullID, wasTagged)), identifier(event.Timeout)
	if len(event.Error) > longestError {
		event.Error = event.Error[:max(0, strings.LastIndexAny(event.Error[:longestError], " \n"))]
	}
	if event.Error != "" {
		event.Error = r.memory.scrub(withoutClientOutput(r.withPlainKeys(event.Error)), false)
	}
}

// withPlainKeys tags each for_each key of the addresses in a text that is not plain, since it can be a URL or a token.
func (r *Redactor) withPlainKeys(text string) string {
	s := splicer{text: text}
	for at := 0; ; {
		open := strings.Index(text[at:], `["`)
		if open < 0 {
			return s.result()
		}
		start := at + open + len(`["`)
		at = closingQuote(text, start, `"`)
		isKey := open > 0 && is(text[start-3], wordByte) && strings.HasPrefix(text[at:], `"]`)
		if key := text[start:at]; isKey && !isMasked(key) && !isPlainKey(key) {
			r.memory.masked(key, false)
			s.replace(start, at, keyTag(key))
		}
	}
}

// keyTag is the same in every run if the key is too long to guess, so that a baseline still knows its address.
func keyTag(key string) string {
	if len(key) >= 32 {
		return tagged(key, nil)
	}
	return tagged(key, processKey())
}

// isPlainKey reports whether a key is a cloud's id, or a short name, host, path or network with nothing random in it.
func isPlainKey(key string) bool {
	if isID(key) {
		return identifier(key) == key
	}
	if len(key) > 80 || strings.Contains(key, "://") || isGUID(key) {
		return false
	}
	for rest := key; rest != ""; {
		end := span(rest, 0, alphanumeric)
		word := rest[:end]
		isName := !has(word, upper) && len(word) < 16 && (len(word) < 10 || !has(word, digit) || !has(strings.TrimRight(word, "0123456789"), digit)) ||
			!has(word, digit) && len(word) <= 12 && !has(word[1:], upper) || len(word) <= 5 || words.Phrase(word)
		if !isName || end < len(rest) && strings.IndexByte("-_./:* @", rest[end]) < 0 {
			return false
		}
		rest = rest[min(end+1, len(rest)):]
	}
	return Text(key) == key && (!strings.Contains(key, ":") || !strings.Contains(key, "@"))
}
