package httpapi

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

// CauseOf classifies an error by its code, then its wording, then its HTTP status. The status of an error
// inside an operation's body is 0 or 200.
func CauseOf(problem *cloud.Problem, status int) cloud.Cause {
	message := prose(problem.Message)
	coded, worded := firstCause(codePhrases, Words(problem.Code)), causeOfWording(problem.Message, message)
	stated := cmp.Or(coded, cloud.CauseOfStatus(status))
	refuses := hasAny(message, refusals)
	switch {
	case stated == cloud.Rejected, slices.Contains(narrower[stated], worded):
		return worded
	// A loose phrase in a 5xx page must not turn it into a refusal.
	case stated == cloud.Internal && worded.Blocks() && refuses:
		return worded
	// Some APIs send every error as a 5xx. One that tells of the resource's condition is no fault of theirs.
	case stated == cloud.Internal && coded == cloud.Rejected && status == http.StatusInternalServerError &&
		worded != cloud.Internal && tellsOfCondition().MatchString(message):
		return worded
	// Some APIs refuse a delete with the status of a failed sign-in.
	case stated == cloud.Denied && coded == cloud.Rejected && worded == cloud.InUse && hasAny(message, heldBy) && !hasAny(message, permissionWords):
		return worded
	// Some APIs forbid a delete to everyone, with the status that others keep for permissions.
	case stated == cloud.Denied && status != http.StatusUnauthorized && refuses && !hasAny(message, permissionWords):
		return worded
	}
	return stated
}

// causeOfWording is given a message, and its prose.
func causeOfWording(message, prose string) cloud.Cause {
	switch cause := firstCause(messagePhrases, prose); {
	case cause != cloud.Rejected || message == "":
		return cause
	case inTransition().MatchString(message):
		return cloud.Busy
	case strings.Contains(prose, "permission") && lacksPermission().MatchString(prose):
		return cloud.Denied
	case namesObstacle().MatchString(negated().Replace(prose)):
		return cloud.InUse
	}
	return cloud.Rejected
}

// inTransition matches a message that blames a state which passes by itself.
var inTransition = lazy.Compile(`(?i)\b(?:status|state)(?: is| of|:)? ` + passingState + `|\bin (?:the |an? )?` + passingState + `['"]? (?:state|status)`)

const (
	passingState = `['"]?(?:(?:creat|updat|modify|delet|provision|reboot|start|stopp|upgrad|resiz|snapshott|migrat|scal)ing|backing-up|(?:[a-z]+_)?pending|[a-z_]+_in_progress)\b`
	removalVerb  = `(?:delete|remove|detach|disassociate|unassign|unlink|unbind|deregister|unregister|release|terminate|destroy)`
)

var lacksPermission = lazy.Compile(`permissions? (?:(?:to|on|for) [^.]{0,120} )?(?:is|are) required|(?:lacks?|lacking|needs?|requires) (?:the )?(?:required |necessary )?permission`)

// namesObstacle matches the sentences in which a service says that other resources must go first, whatever it calls them.
var namesObstacle = lazy.Compile(`(?:\.|,|;|please|must|need to) ` + removalVerb + ` [^.]{0,100}\b(?:first|before|prior to)\b|\bfirst ` + removalVerb + ` |` +
	`must be (?:deleted|removed|detached|disassociated|unassigned|released|terminated) (?:first|before|prior to)|` +
	`(?:delet|remov|destroy)\w* [^.]{0,80}\b(?:while|because|as|since|when) (?:there (?:are|is) (?:still |active |existing |other |one or more |\d)|it (?:still )?(?:has|holds|owns) [^nb]|(?:it|they) (?:still )?belongs? to)|` +
	`there are (?:still|active|existing) `)

// tellsOfCondition matches a message that says how the resource is, or has to be.
var tellsOfCondition = lazy.Compile(`\b(?:is|are) (?:still |currently )?(?:running|powered on|started|mounted|protected|in use|attached to|not empty|not stopped)(?:$|[.,;:]| -| by | and | so )|` +
	`\b(?:must|needs to|has to) be (?:stopped|disabled|powered off|shut down|deactivated|empty|detached)|protection mode`)

// narrower holds, for what a code or a status says, the causes to which wording can narrow that.
var narrower = map[cloud.Cause][]cloud.Cause{
	cloud.Denied:    {cloud.Locked, cloud.Policy, cloud.Unauthenticated, cloud.Throttled},
	cloud.InUse:     {cloud.NotEmpty, cloud.Locked, cloud.AlreadyDeleting},
	cloud.Busy:      {cloud.AlreadyDeleting},
	cloud.Throttled: {cloud.Busy},
}

// FitCause reads a refusal in the light of its action. Only a delete can find its work already under way.
func FitCause(e *cloud.Event) {
	switch {
	case e.Problem.Cause != cloud.AlreadyDeleting:
	case e.Action == cloud.Delete:
		e.State = cloud.Deleting
	case e.Action != cloud.Read:
		e.Problem.Cause = cloud.Busy
	}
}

func firstCause(table []causePhrases, words string) cloud.Cause {
	words = negated().Replace(words)
	for _, s := range table {
		if hasAny(words, s.fragments) {
			return s.cause
		}
	}
	return cloud.Rejected
}

// Words turns ScopeLocked, SCOPE_LOCKED or DBScopeLocked into words in lower case, each after a space, so
// that DeletionBlocked is no lock.
func Words(code string) string {
	var words strings.Builder
	letters := []rune(" " + code + " ")
	for i := 1; i < len(letters)-1; i++ {
		previous, r, next := letters[i-1], letters[i], letters[i+1]
		if !unicode.IsLetter(r) {
			continue
		}
		if !unicode.IsLetter(previous) || unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsLower(next)) {
			words.WriteByte(' ')
		}
		words.WriteRune(unicode.ToLower(r))
	}
	return words.String()
}

// prose returns a message without its ids and quoted names, which users choose.
func prose(message string) string {
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(message, "**", "")))
	words = slices.DeleteFunc(words, func(word string) bool { return strings.ContainsAny(word, `/_"`) || word[0] == '\'' })
	return " " + strings.ReplaceAll(strings.Join(words, " "), "’", "'")
}

func hasAny(words string, fragments []string) bool {
	for _, fragment := range fragments {
		for rest := words; ; {
			at := strings.Index(rest, fragment)
			if at < 0 {
				break
			}
			if at > 0 && rest[at-1] == ' ' {
				return true
			}
			rest = rest[at+1:]
		}
	}
	return false
}

// IsMalformed reports whether an error faults the form of the request, which only the client's code decides.
func IsMalformed(problem *cloud.Problem, status int) bool {
	return status == http.StatusUnsupportedMediaType || status == http.StatusLengthRequired ||
		problem != nil && (hasAny(Words(problem.Code), []string{"unsupported media type", "invalid request content", "serialization exception", "malformed xml"}) ||
			problem.Code == "InvalidParameter" && strings.Contains(problem.Message, "missing required field"))
}

// IsOfDefault reports whether an error refuses a delete because the resource is its container's default.
func IsOfDefault(problem *cloud.Problem) bool {
	return problem != nil && ofDefault().MatchString(prose(problem.Message))
}

var ofDefault = lazy.Compile(`\b(?:can ?not|can't) (?:delete|remove) (?:the |a )?default\b|\bdefault(?: [a-z]+){1,3} (?:can ?not|can't) be (?:deleted|removed)`)

// IsUnsupported reports whether an error says that no delete of this resource can ever work.
func IsUnsupported(problem *cloud.Problem, status int) bool {
	if problem == nil {
		return false
	}
	message := prose(problem.Message)
	if hasAny(message, []string{"state", "status", "while", "until", "unless", "when", "first", "before", "version", "with"}) {
		return false
	}
	return hasAny(message, neverDeleted) ||
		status == http.StatusMethodNotAllowed && (problem.Message == "" || hasAny(message, []string{"method", "unsupported"}))
}
