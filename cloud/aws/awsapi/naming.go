package awsapi

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// Fold keeps a name's letters and digits, in lower case, so that "DELETE_FAILED" equals "DeleteFailed".
func Fold(name string) string { return string(appendFolded(make([]byte, 0, 64), name)) }

func appendFolded(folded []byte, name string) []byte {
	for _, r := range name {
		switch {
		case 'a' <= r && r <= 'z':
			folded = append(folded, byte(r))
		case 'A' <= r && r <= 'Z':
			folded = append(folded, byte(r)+'a'-'A')
		case unicode.IsDigit(r) || unicode.IsLetter(r):
			folded = utf8.AppendRune(folded, unicode.ToLower(r))
		}
	}
	return folded
}

// AppendLower appends a name of the API's, which is ASCII, in lower case. With a buffer on the stack
// it costs a fraction of strings.ToLower.
func AppendLower(lower []byte, name string) []byte {
	from := len(lower)
	lower = append(lower, name...)
	for i, c := range lower[from:] {
		if c-'A' < 26 {
			lower[from+i] = c + 'a' - 'A'
		}
	}
	return lower
}

// Lower is AppendLower for a name that is only compared. The compiler then keeps it off the heap.
func Lower(name string) string { return string(AppendLower(make([]byte, 0, 32), name)) }

// CutVerb splits an operation's name: "BatchDeleteImage" gives "Delete" and "Image".
func CutVerb(operation string) (verb, noun string) {
	verb = operation
	if end := strings.IndexFunc(operation[min(1, len(operation)):], unicode.IsUpper); end >= 0 {
		verb, noun = operation[:end+1], operation[end+1:]
	}
	switch thing, deletion := strings.CutSuffix(noun, "Deletion"); {
	case (verb == "Batch" || verb == "Admin") && noun != "":
		return CutVerb(noun)
	case deletion && (verb == "Schedule" || verb == "Start"):
		return "Delete", thing
	case deletion && verb == "Cancel":
		return "Restore", thing
	}
	return verb, noun
}

// VerbOf says what an operation does, going by its name.
func VerbOf(operation string) cloud.Action {
	verb, noun := CutVerb(operation)
	if strings.HasPrefix(noun, "Tags") || strings.HasSuffix(noun, "Tags") || strings.HasSuffix(noun, "Tagging") {
		if verb != "Get" && verb != "List" && verb != "Describe" {
			return cloud.Update
		}
	}
	switch verb {
	case "Get", "Describe", "List", "Head", "Search", "Lookup":
		return cloud.Read
	case "Delete", "Deregister", "Terminate", "Release", "Deprovision", "Unsubscribe",
		"Detach", "Disassociate", "Dissociate", "Remove", "Revoke":
		return cloud.Delete
	case "Create", "Put", "Register", "Import", "Restore", "Undelete", "Recover", "Copy", "Clone", "Rename",
		"Run", "Allocate", "Provision", "Request", "Upload", "Publish", "Subscribe", "Replicate", "Define", "Invite",
		"Attach", "Associate", "Add", "Authorize", "Grant", "Set", "Enable", "Start":
		return cloud.Create
	}
	return cloud.Update
}

// IsRelationVerb reports whether a delete with that verb ends a relation, and leaves what it joined.
func IsRelationVerb(verb string) bool {
	return verb == "Detach" || verb == "Disassociate" || verb == "Dissociate" || verb == "Remove" || verb == "Revoke"
}

// CutForm splits a field's name into what it identifies and how: "LoadBalancerArns" gives
// "LoadBalancer" and "arn". The form is "id", "identifier", "name", "arn", "url", or empty.
func CutForm(field string) (stem, form string) {
	singular := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(field, "List"), "Set"), "s")
	for _, form := range [...]string{"identifier", "id", "name", "arn", "url"} {
		cut := len(singular) - len(form)
		if cut >= 0 && strings.EqualFold(singular[cut:], form) && (cut == 0 || singular[cut] < 'a' || singular[cut-1] == '-') {
			return singular[:cut], form
		}
	}
	return field, ""
}

func isOperationName(name string) bool {
	return name != "" && name[0] >= 'A' && name[0] <= 'Z' && len(Fold(name)) == len(name)
}

// guessKind applies AWS's naming conventions to an operation that is newer than the table. It
// finds the resource in the request only, so a reply can show it gone but never live.
func (op *Operation) guessKind(params *Node) {
	verb, noun := CutVerb(op.Name)
	kind := &Kind{Noun: strings.TrimSuffix(noun, "s"), Relation: IsRelationVerb(verb), Lingers: true}
	var scope []string
	var own string
	for i := range params.Fields {
		field := params.Fields[i].Name
		switch stem, form := CutForm(field); {
		case form == "" || field == own || field == "AWSAccessKeyId":
		case own == "" && !kind.Relation && strings.HasSuffix(Fold(kind.Noun), Fold(stem)):
			own = field
		default:
			scope = append(scope, field)
		}
	}
	slices.Sort(scope)
	scope = slices.Compact(scope)
	if own != "" {
		kind.Own, scope = true, append(scope, own)
	}
	switch {
	case op.Verb == cloud.Create:
		op.Verb = cloud.Deploy
	case op.Verb == cloud.Delete || op.Verb == cloud.Read && kind.Own:
		op.Kind, kind.Slots = kind, make([]Slot, len(scope))
		for _, field := range scope {
			op.Params = append(op.Params, Paths{field})
		}
	}
}

// StateOf classifies a resource's state, such as "shutting-down" or "DELETE_FAILED", after Fold.
func StateOf(word string) cloud.State {
	switch word {
	case "deleted", "terminated", "deletecomplete", "deletecompleted", "deletesuccessful", "deletesucceeded", "deregistered",
		"detached", "disassociated", "removed", "released", "destroyed", "deprovisioned":
		return cloud.Gone
	case "pendingdeletion", "pendingreplicadeletion", "scheduledfordeletion":
		return cloud.SoftDeleted
	case "shuttingdown", "draining", "detaching", "deregistering", "destroying":
		return cloud.Deleting
	}
	switch {
	case !speaksOfEnd(word):
		return cloud.Live
	case anyof.Contains(word, "fail", "error", "unsuccessful"):
		return cloud.DeleteFailed
	}
	return cloud.Deleting
}

func speaksOfEnd(word string) bool {
	for _, stem := range [...]string{"delet", "terminat", "deprovision", "disassociat", "remov"} {
		if _, ending, found := strings.Cut(word, stem); found && anyof.HasPrefix(ending, "ing", "ion", "e", "al") {
			return true
		}
	}
	return false
}

// IsFailureList reports whether a field of a result lists the items of a batch that did not succeed.
func IsFailureList(name string) bool {
	name = Lower(name)
	return anyof.HasPrefix(name, "failed", "failures", "unsuccessful", "unprocessed", "errorentries", "invalidparameters") ||
		anyof.HasSuffix(name, "errors", "notfound")
}
