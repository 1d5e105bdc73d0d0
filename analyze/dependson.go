package analyze

import (
	"fmt"
	"slices"
	"strings"
)

// splitAddress returns an address's module calls and the resource within the last of them, all without
// instance keys: module.net["a"].aws_eip.nat[0] gives [module.net] and aws_eip.nat.
func splitAddress(address string) (modules []string, resource string) {
	var bare strings.Builder
	inKey, inString := false, false
	for i := 0; i < len(address); i++ {
		switch c := address[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '[' || c == ']':
			inKey = c == '['
		case !inKey:
			bare.WriteByte(c)
		}
	}
	parts := strings.Split(bare.String(), ".")
	for len(parts) > 3 && parts[0] == "module" {
		modules, parts = append(modules, "module."+parts[1]), parts[2:]
	}
	return modules, strings.Join(parts[:min(2, len(parts))], ".")
}

// dependsOn returns the advice that makes Terraform destroy the blockers before the target. Destroy runs
// in reverse order, so each blocker must depend on the target. A depends_on can only name what is in its
// own module, so it goes where the two addresses part.
func dependsOn(target *resource, blockers []*resource) string {
	var lines []string
	for _, blocker := range blockers {
		if target.address == nil || blocker.address == nil {
			continue
		}
		from, to := pathOf(blocker.address.text), pathOf(target.address.text)
		shared := 0
		for shared < min(len(from), len(to)) && from[shared] == to[shared] {
			shared++
		}
		if shared == min(len(from), len(to)) {
			continue // instances of one resource cannot depend on each other
		}
		line := fmt.Sprintf("In %s, add:\n    depends_on = [%s]", strings.Join(from[:shared+1], "."), to[shared])
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if lines == nil {
		return fmt.Sprintf("Make the resource for %s depend on the one for %s, with depends_on. Destroy runs in reverse order, so it is then deleted first.",
			blockers[0].title(), target.title())
	}
	return strings.Join(lines, "\n") + "\nApply that before the next destroy, which runs in reverse order."
}

func pathOf(address string) []string {
	modules, resource := splitAddress(address)
	return append(modules, resource)
}
