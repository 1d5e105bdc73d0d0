package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/deletetrace/deletetrace/analyze/rules"
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/cloud/all"
)

// RuleList writes each rule's name, fault and meaning.
func RuleList(w io.Writer, options Options) error {
	p := newPage(w, options)
	for _, rule := range rules.All {
		p.line(p.paint(bold, rule.Name), p.paint(dim, "  "+string(rule.Fault)))
		p.wrap("    ", 4, plain, rule.Meaning)
	}
	return p.out.Flush()
}

// RulePage returns a rule's page. It is Markdown that also reads well in a terminal.
func RulePage(rule *rules.Rule) string {
	var text strings.Builder
	p := newPage(&text, Options{})
	section := func(title, body string) {
		p.line()
		p.line("## ", title)
		p.line()
		// Markdown needs a blank line on each side of indented code.
		for i, part := range strings.Split(body, "\n") {
			if i > 0 && !strings.HasPrefix(body, " ") {
				p.line()
			}
			if strings.HasPrefix(part, " ") {
				p.line(part)
			} else {
				p.wrap("", 0, plain, part)
			}
		}
	}
	p.line("# ", rule.Name)
	p.line()
	p.wrap("", 0, plain, rule.Meaning)
	p.line()
	p.line("- Fault: ", string(rule.Fault))
	p.line("- Severity: ", rule.Severities)
	p.line("- Expected: ", rule.Expected)
	section("Example", "    "+strings.Join(rule.Example, "\n    "))
	section("Clause", clauses(rule.Promise))
	section("Fix", advice.Text(rule.Actions))
	_ = p.out.Flush() // a strings.Builder cannot fail
	return text.String()
}

func clauses(promise cloud.Promise) string {
	var parts []string
	for _, c := range all.Clouds {
		for _, contract := range c.Contracts {
			if clause, ok := contract.Clauses[promise]; ok {
				parts = append(parts, fmt.Sprintf("%s: %s. <%s>", contract.Title, clause.Text, clause.URL))
			}
		}
	}
	if parts == nil {
		return "None is published. This rule is our own judgement."
	}
	return strings.Join(append(parts, "Elsewhere this rule is our own judgement."), "\n")
}
