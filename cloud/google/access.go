package google

import (
	"strings"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

// The keys that tie a denial to the binding, the account or the API that the run removed before it.

func accessOf(principal string) string { return "google access of " + strings.ToLower(principal) }

// accessTo is for the denials, which are most, that do not say who called. service is "" for every one.
func accessTo(scope, service string) string { return "google access to " + service + " in " + scope }

func enabled(service string) string { return "google service " + service }

var (
	bindingID  = lazy.Compile(`^(.+?)/((?:(?:projects|organizations)/[^/]+/)?roles/[^/]+)(?:/\w+:([^/]+))?`)
	caller     = lazy.Compile(`([\w.+-]+@[\w.-]+\w)\]? does not have`)
	permission = lazy.Compile(`\b([a-z]+)\.[a-zA-Z]+\.(?:delete|get|list|update|disable|destroy|set|remove)[a-zA-Z]*\b`)
)

// grants returns what the IAM binding with that Terraform id allowed. A role that cannot delete is no cause of a denial.
func grants(id string) (keys []string) {
	match := bindingID().FindStringSubmatch(id)
	if match == nil {
		return nil
	}
	scope, member := match[1][strings.LastIndexByte(match[1], '/')+1:], match[3]
	role, predefined := strings.CutPrefix(strings.ToLower(match[2]), "roles/")
	if predefined && !anyof.Contains(role, "admin", "owner", "editor", "deleter") {
		return nil
	}
	if member != "" {
		keys = append(keys, accessOf(member))
	}
	if predefined {
		keys = append(keys, accessTo(scope, role[:max(strings.IndexByte(role, '.'), 0)]))
	}
	return keys
}

// neededAccess returns the rights that a denied call may have lacked.
func neededAccess(message string, target name) (keys []string) {
	if principal := caller.Find(message); principal != "" {
		return []string{accessOf(principal)}
	}
	service := permission.Find(message)
	if service == "" {
		service = strings.Replace(target.service, sql, "cloudsql", 1)
	}
	for _, p := range target.parts {
		keys = append(keys, accessTo(p.id, service), accessTo(p.id, ""))
	}
	return keys
}
