package terraform

import (
	"strings"

	"github.com/deletetrace/deletetrace/trace"
)

// readVersion reads what `terraform version`, `terraform init` and -json output say of versions.
func readVersion(text string) (trace.Version, bool) {
	if program, rest := cutProgram(text); program != "" {
		number, _, _ := strings.Cut(strings.TrimPrefix(rest, "version: "), " ")
		return NewVersion(program, number)
	}
	for _, lead := range [...]string{"- Installed ", "- Using previously-installed ", "- Using ", "+ provider "} {
		if rest, ok := strings.CutPrefix(text, lead); ok {
			source, rest, _ := strings.Cut(rest, " ")
			number, _, _ := strings.Cut(rest, " ")
			if slash := strings.LastIndexByte(source, '/'); slash >= 0 {
				return NewVersion("terraform-provider-"+source[slash+1:], number)
			}
		}
	}
	return trace.Version{}, false
}

// cutProgram removes the name with which Terraform and OpenTofu start a sentence about themselves.
func cutProgram(text string) (program, rest string) {
	for _, name := range [...]string{"Terraform ", "OpenTofu "} {
		if rest, ok := strings.CutPrefix(text, name); ok {
			return strings.TrimSpace(name), rest
		}
	}
	return "", text
}

// NewVersion returns a version, unless name is no program's or number is not such as v1.2.3-beta1.
func NewVersion(name, number string) (trace.Version, bool) {
	number = strings.TrimPrefix(strings.TrimSpace(number), "v")
	release, label, _ := strings.Cut(number, "-")
	if len(name)+len(number) > 100 || !isName(name) || !isName(label) ||
		strings.Count(release, ".") != 2 || strings.Trim(release, "0123456789.") != "" {
		return trace.Version{}, false
	}
	return trace.Version{Name: strings.Clone(name), Version: strings.Clone(number)}, true
}

func isName(text string) bool { return !strings.ContainsFunc(text, isSeparator) }
