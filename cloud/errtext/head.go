package errtext

import (
	"cmp"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

// chosen matches what users choose, and so says nothing of the client's intent: names, ids and addresses.
var chosen = lazy.Compile(`\([^()]*\)|"[^"]*"|'[^' ]*'|` + "`[^` ]*`" + `|\S*[/_]\S*|\w+(?:-\w+)+`)

const (
	verb = `(?:\b(?:delet|destroy|remov|creat|updat|read|retriev|detach|deregister|disassociat|terminat|revok|releas|cancel|purg|disabl|stopp|empty|drain|modify)[a-z/]*` +
		`|waiting (?:for|on|until)(?: the)?(?: (?:deletion|removal|delete|update|creation)(?: of)?)?)`
	nounWord = `(?:[\w.&-]+|\([A-Z][a-z]+(?: [A-Z][a-z]+)+\))`
)

// subject matches a verb, a noun and a name. The name is in brackets or quotes, follows "ID:", or is missing.
var subject = lazy.Compile(`(?i)` + verb + ` (?:the )?(` + nounWord + `(?: ` + nounWord + `){0,7}?)` +
	`(?: \("?([^()\s"]+)"?\)| \[([^\[\]\s]+)\]| "([^"]+)"| '([^'\s]+)'| (?:with (?:the )?ID:?|ID:) "?([^\s":]+)(?:"|:? |$)| ([\w.-]+/[\w.-]+) because:|:? \([A-Z][\w ]+:? "| ?: |, got error)`)

var bareSubject = lazy.Compile(`^([A-Z]\w*(?: [A-Z]\w*)*) \(([^()\s"]+)\)`)

var bareName = lazy.Compile(`^(?:\d+|[a-z]\w*[_\d-][\w-]*|\w+(?:-\w+){2,})$`)

var notNoun = lazy.Compile(`(?i)\b(?:with|failed|is|because|status|error|of|to|in|from|for|waiting|after)\b|\w\.\w`)

var pulumiResource = lazy.Compile(`^([\w-]+:[\w/.:-]+:(\w+))(?: \((\S+)\):|: (\S+))$`)

// cutContext reads a first line that gives the command, or Pulumi's resource, and returns the rest.
func (t *Text) cutContext(text string) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if command, ok := strings.CutPrefix(first, "$ "); ok {
		t.Command = command
		verbs := strings.NewReplacer("-", " ", " rb ", " delete ", " rm ", " delete ").Replace(Before(command, " -"))
		t.Intent = IntentOf(verbs)
		return rest
	}
	if match := pulumiResource().FindStringSubmatch(strings.TrimSpace(first)); match != nil {
		t.Type, t.Noun, t.Name = match[1], match[2], match[3]+match[4]
		return rest
	}
	return text
}

// WithoutContext drops the line before an error that only gives the command, or Pulumi's resource.
func WithoutContext(text string) string { return cmp.Or(new(Text).cutContext(text), text) }

func (t *Text) readHead() {
	if t.stopsPlan() != "" {
		t.Intent = cloud.Delete
		return
	}
	t.Intent = cmp.Or(t.Intent, IntentOf(t.Head))
	if t.Intent == 0 && strings.Contains(t.Flat, "waiting for resource to be gone") {
		t.Intent = cloud.Delete
	}
	match := subject().FindStringSubmatch(t.Head)
	if match == nil || notNoun().MatchString(match[1]) {
		match = bareSubject().FindStringSubmatch(t.Head)
	}
	if match != nil && !notNoun().MatchString(match[1]) {
		t.Noun, t.Name = match[1], cmp.Or(strings.Join(match[2:], ""), t.Name)
	}
	t.Noun = strings.TrimPrefix(t.Noun, "Deleting ")
	if at := strings.LastIndexByte(t.Noun, ' '); at > 0 && (t.Name == "" && bareName().MatchString(t.Noun[at+1:]) || t.Noun[at+1:] == t.Name) {
		t.Noun, t.Name = t.Noun[:at], t.Noun[at+1:]
	}
}

var subjectOfMessage = lazy.Compile(`(?:(?:^|: )The |(?:^|: )|(?i:deletion of ))([A-Za-z]+(?: [a-z]+){0,2}?) (?:named )?["']([^"'\s]+)["'] (?:can ?not|can't|is|failed|did not) `)

// idOfMessage matches a message that starts with a noun and an id, and nounOfRefusal one that has only the noun.
var (
	idOfMessage   = lazy.Compile(`(?:^|: )(?:The )?([A-Za-z]+(?: [a-z]+)??) (?:with (?:ID|id) ([\w-]*\d[\w-]*)|\[(\d{4,})|(` + httpapi.UniqueID + `))(?:,| is | has | can| references | still )`)
	nounOfRefusal = lazy.Compile(`(?i)(?:cannot|can't|can not|unable to) (?:delete|remove) (?:the |an? |this )?([a-z]+(?: [a-z]+)??)(?: '([^' ]+)',?)? (?:because|while|that|since|as|is) `)
)

// NameFromMessage takes the resource from the service's message, if the client's own words name none.
func (t *Text) NameFromMessage() {
	if t.Name != "" {
		return
	}
	text := httpapi.AllText(t.Reasons) + ": " + t.Flat
	if match := subjectOfMessage().FindStringSubmatch(text); match != nil {
		t.Noun, t.Name = cmp.Or(strings.TrimSuffix(t.Noun, " "+match[2]), match[1]), match[2]
		return
	}
	match := idOfMessage().FindStringSubmatch(text)
	if match != nil && (t.Noun == "" || strings.HasSuffix(strings.ToLower(t.Noun), strings.ToLower(match[1]))) {
		t.Noun, t.Name, t.NameIsGuess = cmp.Or(t.Noun, match[1]), cmp.Or(match[2:]...), true
		return
	}
	match = nounOfRefusal().FindStringSubmatch(text)
	if match != nil && t.Noun == "" && !slices.Contains([]string{"it", "this", "entity", "resource"}, match[1]) {
		t.Noun, t.Name = match[1], match[2]
	}
}

// aboutTerraform matches the errors that Terraform has of its own state, files and configuration.
var aboutTerraform = lazy.Compile(`state lock|ocking state|module cache|^(?:Invalid|Unsupported|Missing|Unknown|Duplicate|Incorrect|Reference to) `)

// IntentOf returns what the first verb in a client's own words does, or 0.
func IntentOf(words string) cloud.Action {
	if aboutTerraform().MatchString(words) {
		return 0
	}
	words, previous := strings.Replace(words, "reating/", "reating ", 1), ""
	for word := range strings.FieldsSeq(httpapi.Words(chosen().ReplaceAllString(words, " "))) {
		switch word {
		case "deleted", "destroyed", "removed", "terminated", "detached", "purged":
			if previous == "be" || previous == "become" {
				return cloud.Delete
			}
		case "delete", "deleting", "deletion", "destroy", "destroying", "destruction", "remove", "removing", "removal", "detach", "detaching",
			"deregister", "deregistering", "disassociate", "disassociating", "terminate", "terminating", "revoke", "revoking", "releasing",
			"cancel", "cancelling", "canceling", "purge", "purging", "uninstall", "uninstalling", "uninstallation", "emptying", "drain", "draining",
			"deprovision", "deprovisioning", "unassigning", "dropping":
			return cloud.Delete
		case "create", "creating", "creation", "install", "installing", "installation", "launching", "provisioning", "importing":
			return cloud.Create
		case "update", "updating", "modify", "modifying", "setting", "putting", "patching", "upgrade", "upgrading", "attaching", "adding":
			return cloud.Update
		case "read", "reading", "retrieve", "retrieving", "listing", "describing", "getting", "refreshing", "fetching":
			return cloud.Read
		}
		previous = word
	}
	return 0
}

// refusesDelete matches how a service's code or message says that what it turned down was a delete.
var refusesDelete = lazy.Compile(`(?i)(?:can ?not|can't|could not|couldn't|unable to|failed to) ?(?:be ?(?:\w+ly )?(?:deleted|destroyed)|delete)|` +
	`(?:can ?not|can't) (?:remove|be removed) |\bDelete\w+Input\.|before deleting|tried to delete|perform delete operation|deletion ?(?:blocked|failed|timeout)`)
