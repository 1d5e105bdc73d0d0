// Package address parses Terraform's addresses of managed resources, such as module.net["a"].type_name.nat[0].
package address

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An Address names one instance of a managed resource.
type Address struct {
	// Modules are the calls that lead to it, outermost first.
	Modules []Step
	Type    string
	Step
}

// A Step is a module call or a resource, with its instance key.
type Step struct {
	Name string
	// Key is as it stands between the brackets: 0, or "a" with its quotes. It is empty if there is none.
	Key string
}

// Parse reads a text that is one address and nothing else.
func Parse(text string) (Address, bool) {
	var a Address
	if n, _ := scan(text, &a); n == 0 || n < len(text) {
		return Address{}, false
	}
	return a, true
}

// Len returns the length of the address that text starts with, or 0. It does not allocate.
func Len(text string) int {
	n, _ := scan(text, nil)
	return n
}

// Type returns the resource type of the address that text starts with, or "". It does not allocate.
func Type(text string) string {
	_, resourceType := scan(text, nil)
	return resourceType
}

// String returns the address as Terraform prints it.
func (a Address) String() string {
	var text strings.Builder
	for _, module := range a.Modules {
		text.WriteString("module." + module.String() + ".")
	}
	return text.String() + a.Type + "." + a.Step.String()
}

// String returns the name, with the key in brackets.
func (s Step) String() string {
	if s.Key == "" {
		return s.Name
	}
	return s.Name + "[" + s.Key + "]"
}

// scan measures an address, and fills a with its parts unless a is nil.
func scan(text string, a *Address) (length int, resourceType string) {
	resourceType, rest := cutName(skipModules(text, a))
	rest, dotted := strings.CutPrefix(rest, ".")
	if !dotted || !strings.Contains(resourceType, "_") { // "data" and "ephemeral" have no underscore
		return 0, ""
	}
	step, rest := cutStep(rest)
	if step.Name == "" {
		return 0, ""
	}
	if a != nil {
		a.Type, a.Step = resourceType, step
	}
	return len(text) - len(rest), resourceType
}

func skipModules(text string, a *Address) string {
	for strings.HasPrefix(text, "module.") {
		step, rest := cutStep(text[len("module."):])
		if step.Name == "" || !strings.HasPrefix(rest, ".") {
			return ""
		}
		text = rest[1:]
		if a != nil {
			a.Modules = append(a.Modules, step)
		}
	}
	return text
}

func cutStep(text string) (step Step, rest string) {
	step.Name, rest = cutName(text)
	key, ok := strings.CutPrefix(rest, "[")
	if !ok {
		return step, rest
	}
	quoted, _ := strconv.QuotedPrefix(key)
	after := key[len(quoted):]
	if quoted == "" {
		after = strings.TrimLeft(key, "0123456789")
	}
	if after == key || !strings.HasPrefix(after, "]") {
		return step, rest
	}
	step.Key = key[:len(key)-len(after)]
	return step, after[1:]
}

func cutName(text string) (name, rest string) {
	n := 0
	for n < len(text) && isNameByte[text[n]] {
		n++
	}
	if n < len(text) && text[n] >= utf8.RuneSelf {
		n = len(text) - len(strings.TrimLeftFunc(text[n:], IsNameRune))
	}
	return text[:n], text[n:]
}

// isNameByte is IsNameRune for ASCII, since every line of Terraform's progress starts with an address.
var isNameByte = func() (table [256]bool) {
	for c := range rune(utf8.RuneSelf) {
		table[c] = IsNameRune(c)
	}
	return table
}()

// IsNameRune reports whether r can be part of a module's or a resource's name.
func IsNameRune(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' || r == '-'
	}
	return unicode.In(r, unicode.Letter, unicode.Mark, unicode.Nd, unicode.Nl)
}
