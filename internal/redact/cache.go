package redact

import (
	"strings"
)

// A cache remembers a function's recent answers, each in the slot that its argument's hash picks.
type cache struct {
	slots *[512]struct{ text, answer string }
}

func (c *cache) get(text string, compute func(string) string) string {
	if text == "" {
		return ""
	}
	if c.slots == nil {
		c.slots = new([512]struct{ text, answer string })
	}
	slot := &c.slots[keyOf(text)%key(len(c.slots))]
	if slot.text != text {
		text = strings.Clone(text) // which could pin a whole block
		answer := compute(text)
		slot.text, slot.answer = text, answer
	}
	return slot.answer
}
