package terraform

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// A preamble is what the lines before an error say of it. Other clients' errors often name neither what was
// being done nor to what.
type preamble struct {
	command command
	// destroying is set once the text has said that Terraform was run to destroy.
	destroying bool
	// applying is set once it has said that Terraform was run for something else.
	applying bool
	// client is a program that has shown itself by other means than its command.
	client string

	inTraceback     bool
	tracebackIndent int
	// resource is the heading, "TYPE (NAME):", of Pulumi's next diagnostics. failedDeletes holds the rows of its
	// table that tell of one.
	resource      string
	failedDeletes []string
}

// note takes a line that is not an error, and reports whether that is certain.
func (p *preamble) note(text string, indent int) bool {
	if next := readCommand(text); next.tool != "" || anyof.HasPrefix(text, "$ ", "➜ ", "❯ ") {
		*p = preamble{command: next}
		if next.tool != "" {
			return true
		}
	}
	switch {
	case strings.HasPrefix(text, "Traceback (most recent call last)"):
		p.inTraceback, p.tracebackIndent, p.client = true, indent, scriptClient
		return true
	case pulumiName(text) != "":
		p.resource, p.client = strings.Clone(text), "Pulumi"
		return true
	case strings.Contains(text, "deleting failed") && len(p.failedDeletes) < 100 && len(text) < 1000:
		p.failedDeletes, p.client = append(p.failedDeletes, strings.Clone(text)+" "), "Pulumi"
	case strings.Contains(text, "urn:pulumi:"):
		p.client = "Pulumi"
	case anyof.Contains(text, "CannotDeleteExternalResource", "delete failed: ", "crossplane.io"):
		p.client = "Crossplane"
	case anyof.Contains(text, "terraform destroy", "tofu destroy", "terragrunt destroy", "-all destroy", "post-test destroy", "Error destroying resource"):
		p.destroying, p.applying = true, false
	case anyof.Contains(text, "terraform apply", "tofu apply", "terraform plan", "tofu plan", "=== RUN"):
		p.destroying = strings.Contains(text, " -destroy")
		p.applying = !p.destroying
	case anyof.Contains(text, "terraform init", "tofu init", "Initializing the backend", "Saved the plan to", "use the -out option"):
		p.applying = !p.destroying
	}
	return false
}

// describe gives an error that begins now what is known of it.
func (p *preamble) describe(f *failure) {
	f.client, f.inDestroy = p.client, p.destroying
	switch {
	case p.resource != "":
		name := pulumiName(p.resource)
		f.heading = p.resource
		if slices.ContainsFunc(p.failedDeletes, func(row string) bool { return strings.Contains(row, " "+name+" ") }) {
			f.deleting, f.name = true, name
		}
	case p.command.tool != "":
		f.client = p.command.tool
		if p.command.deletes {
			f.heading, f.deleting, f.name = "$ "+p.command.text, true, p.command.target
		}
	}
}

// pulumiName returns the name in "package:module:Type (name):", or in the older "package:module:Type: name".
func pulumiName(text string) string {
	kind, name, _ := strings.Cut(text, " ")
	colons := strings.Count(kind, ":")
	if colons < 2 || colons > 4 || len(text) > 400 || strings.ContainsAny(kind, `"=[(`) || !isLower(kind[0]) {
		return ""
	}
	if inner, ok := strings.CutSuffix(name, "):"); ok && strings.HasPrefix(name, "(") {
		return inner[1:]
	}
	kind, ok := strings.CutSuffix(kind, ":")
	typeName := kind[strings.LastIndexByte(kind, ':')+1:]
	if ok && colons > 2 && typeName != "" && isUpper(typeName[0]) && !strings.Contains(name, " ") {
		return name
	}
	return ""
}
