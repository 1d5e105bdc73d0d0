package httpapi

import (
	"strings"
	"sync"

	"github.com/deletetrace/deletetrace/cloud"
)

// causePhrases is a cause with the fragments that point to it. Each fragment starts at a word.
type causePhrases struct {
	cause     cloud.Cause
	fragments []string
}

// codePhrases are tried in order on the words of a code.
var codePhrases = []causePhrases{
	{cloud.Reserved, []string{
		"soft delete", "deleted but recoverable", "flag must be set for restore", "reclamation", "name reserved", "recently deleted", "deleted recently",
	}},
	{cloud.AlreadyDeleting, []string{"already delet", "already being deleted"}},
	{cloud.Busy, []string{
		"another operation", "in progress", "inprogress", "being deleted", "being created", "retryable", "transitioning", "busy", "concurrent",
		"operation aborted", "optimistic lock", "too many updates", "ongoing", "conflicting operation", "temporarily un",
		"not ready", "operation preempted", "update conflict",
	}},
	{cloud.Throttled, []string{"throttl", "too many requests", "rate limit", "ratelimit", "request limit exceeded", "slow down"}},
	{cloud.Policy, []string{"disallowed by", "policy violation", "deny assignment", "org policy"}},
	{cloud.Locked, []string{
		"locked", "deletion protect", "delete protect", "purge protect", "termination protect", "lease id missing", "legal hold", "immutable due",
		"immutable item", "immutability", "protected from",
	}},
	{cloud.NotEmpty, []string{"not empty", "notempty", "non empty", "still contains", "cannot delete resource"}},
	{cloud.Exists, []string{"already exist", "already taken", "already owned", "name already in use", "name unavailable", "name not available", "duplicate"}},
	{cloud.InUse, []string{
		"in use", "inuse", "dependency violation", "dependencies", "dependent res", "dependent obj", "dependents", "has dependen",
		"resource dependency", "resource associated", "referenced", "still attached", "still used",
	}},
	{cloud.Unauthenticated, []string{
		"authentic", "unauthentic", "expired token", "token expired", "invalid token", "invalid credential", "bad credential", "invalid api key",
	}},
	{cloud.Denied, []string{"authoriz", "unauthoriz", "not authorized", "forbidden", "access denied", "permission denied", "insufficient permission", "insufficient privilege"}},
	{cloud.Internal, []string{
		"internal error", "internal server", "internal operation", "internal execution", "internal failure", "internal service", "internal exception",
		"server error", "service unavailable", "service failure", "unexpected error", "gateway timeout", "bad gateway",
	}},
}

// messagePhrases are tried in order on the prose of a message.
var messagePhrases = []causePhrases{
	{cloud.Policy, []string{
		"service control policy", "resource control policy", "explicit deny in a resource-based policy", "disallowed by policy", "deny assignment",
		"organization policy", "denied by policy", "blocked by policy",
	}},
	{cloud.Unauthenticated, []string{
		"token is expired", "token has expired", "token expired", "expired token", "token is invalid", "invalid token", "token included in the request is",
		"credentials have expired", "invalid credentials", "bad credentials", "invalid api key", "unable to authenticate", "authentication failed",
		"authentication required", "not authenticated", "session has expired",
	}},
	{cloud.Denied, []string{
		"not authorized", "not authorised", "does not have authorization", "permission denied", "not have permission", "insufficient permission",
		"insufficient privilege",
	}},
	{cloud.Reserved, []string{
		"soft delete", "soft-delete", "softdelete", "deleted state", "deleted but recoverable", "reclamation", "name is reserved", "recently deleted",
		"deleted recently",
	}},
	{cloud.Locked, []string{
		"is locked", "are locked", "deletion protect", "deletionprotection", "delete protect", "deleteprotection", "delete-protect", "purge protection",
		"protection mode", "deletion is protected", "termination protection", "terminationprotection", "protected against", "protected from",
		"is protected", "object lock", "vault lock", "legal hold",
	}},
	{cloud.Denied, []string{"access denied", "accessdenied", "access is denied"}},
	{cloud.AlreadyDeleting, []string{
		"already being deleted", "already deleting", "deletion is already in progress", "delete is already in progress", "deletion already in progress",
		"already in the process of being deleted", "already marked for deletion", "already scheduled for deletion", "already pending deletion",
	}},
	{cloud.Busy, []string{
		"another operation", "conflicting operation", "in progress", "in-progress", "being deleted", "being created", "being updated", "being modified",
		"being provisioned", "is busy", "currently creating", "currently updating", "currently modifying", "concurrent", "in status deleting",
		"in status creating", "in status updating", "ongoing operation", "operation running", "operation is running", "pending operation",
		"pending event", "pending task", "pending action", "another task", "another action", "another request", "exclusive lock", "not in terminal",
		"not in a terminal", "updating state", "transitioning state",
	}},
	{cloud.NotEmpty, []string{
		"not empty", "non-empty", "nonempty", "must be empty", "nested resource", "child resource", "still contains", "it contains", "that contains",
		"contains one or more", "contains at least", "contains active", "contains existing", "has children", "child namespace", "containing objects",
	}},
	{cloud.Exists, []string{"already exist", "already taken", "is taken", "name is not available", "name is already in use"}},
	{cloud.InUse, []string{
		"in use", "in-use", "used by", "being used", "still used", "using it", "using this", "is using", "are using", "still using", "referenced",
		"references", "referencing", "attached", "associated", "dependent", "dependencies", "depends on", "depend on", "linked", "still has",
		"still have", "because it has", "because there is a running", "because there are still", "since it has", "as it has", "has active",
		"has some active", "being accessed by", "have active", "with active", "has existing", "with existing", "has one or more", "allocated to",
		"assigned to", "bound to", "must be detached", "must detach", "must first remove", "must first delete", "must first detach", "must delete all",
		"must remove all", "must be deleted before", "must be deleted prior", "must be removed before", "must be removed prior", "be deleted first",
		"be removed first", "must be moved or deleted", "please delete all", "please remove all", "cnamed", "please disassociate", "please detach",
		"unless its related", "actively serving", "ip allocation", "with members", "members of", "member of", "part of the following", "required by",
		"depended on by", "relies on", "rely on", "mounted on", "mounted by", "mounted to", "still connected", "still applied", "still registered",
		"foreign key constraint",
	}},
	{cloud.Throttled, []string{"rate exceeded", "rate limit", "too many requests", "throttl"}},
	{cloud.Internal, []string{
		"internal error", "internal server error", "internal execution error", "internal failure", "intermittent error", "unexpected error",
		"gateway timeout", "bad gateway", "service unavailable",
	}},
	// A bare "try again" usually follows what the user has to mend first.
	{cloud.Busy, []string{
		"again later", "at a later time", "again in", "again after", "retry later", "retry in", "retry after", "request later", "please retry", "please wait",
	}},
}

// negated takes out of a code or a message the words that would point to the opposite of what they say.
var negated = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(" not in use", "", " not attached", "", " not associated", "", " not linked", "", " not a member of", "", " not locked", "", " token in use", "")
})

// refusals are the ways in which a message says that the service will not delete.
var refusals = []string{
	"cannot delete", "cannot be deleted", "can not delete", "can not be deleted", "can't delete", "can't be deleted",
	"cannot remove", "cannot be removed", "can't remove", "can't be removed", "cannot destroy", "cannot be destroyed", "cannot be dropped",
	"still in use", "in use by", "is not empty",
}

// heldBy are the phrases that what holds a resource follows.
var heldBy = []string{
	"used by", "in use by", "referenced in", "referenced by", "references", "attached to", "associated with", "associated to", "assigned to", "bound to",
	"required by", "depended on by", "part of the following", "still in use on",
}

// neverDeleted say that the API has no delete for a resource.
var neverDeleted = []string{
	"unsupported operation", "delete is not supported", "deletion is not supported", "does not support delet", "delete method is not",
	"delete operation is not supported",
}

// permissionWords are in a message that is about the caller.
var permissionWords = []string{
	"permission", "privilege", "authoriz", "authoris", "access", "role", "scope", "token", "credential", "admin", "owner", "you ", "user", "allowed", "right",
}
