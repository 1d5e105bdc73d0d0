// Package lazy compiles regular expressions on first use, which keeps start-up short.
package lazy

import (
	"cmp"
	"regexp"
	"sync"
)

// A Regexp returns its compiled expression.
type Regexp func() *regexp.Regexp

// Compile returns an expression that panics on first use if it is wrong.
func Compile(expression string) Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Find returns the first group that is not empty in the first match, or "".
func (r Regexp) Find(text string) string {
	if match := r().FindStringSubmatch(text); match != nil {
		return cmp.Or(match[1:]...)
	}
	return ""
}

// Groups returns the named groups of the first match, or nil. Of several with one name, the first that is not empty counts.
func (r Regexp) Groups(text string) map[string]string {
	match := r().FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	groups := map[string]string{}
	for i, name := range r().SubexpNames() {
		groups[name] = cmp.Or(groups[name], match[i])
	}
	return groups
}
