package kubernetes

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

var (
	fromServer = lazy.Compile(`Error from server(?: \((\w+)\))?: (.*)`)
	// The kubernetes provider's waits, and kubectl's.
	stillExists  = lazy.Compile(`(?i)\b([a-z][a-z ]*?) \(?([\w.:/-]+)\)? still exists(?: with finalizers: \[([^\]]*)\]| \((\w+)\))?`)
	manifestName = lazy.Compile(`waiting for resource "([^"]+)" to be deleted|Error deleting resource ([\w.:-]+): `)
	kubectlWait  = lazy.Compile(`timed out waiting for the condition on ([a-z0-9.-]+)/([\w.:-]+)`)
	releaseName  = lazy.Compile(`uninstall Helm release ([\w.-]+):|failed to delete release: ([\w.-]+)|Release not loaded: ([\w.-]+):|purge the release: [^"]*"sh\.helm\.release\.v1\.([\w.-]+)\.v\d+"`)
	noServer     = lazy.Compile(`(?:cluster unreachable|Unable to connect to the server): (.*)|(The connection to the server \S+ was refused)|` +
		`((?:invalid configuration: )?no configuration has been provided|cannot create REST client: no client config)`)
	// wrapping is what clients put before the server's message.
	wrapping = lazy.Compile(`^(?:Error uninstalling release |Unable to uninstall Helm release \S+ |uninstallation completed with \d+ error\(s\): |error when deleting "[^"]*": |` +
		`Failed to \w+ [^:]*: |Error deleting resource \S+ |\S+ failed to delete kubernetes resource: )+`)
)

// marks are words that only the errors of Kubernetes' clients hold.
var marks = []string{
	"Error from server", "Kubernetes cluster unreachable", "Unable to connect to the server", "The connection to the server ",
	"must be logged in to the server", "uninstallation completed with", "uninstall Helm release", "failed to delete release: ",
	"failed to delete kubernetes resource", "unable to build kubernetes objects", "failed calling webhook", "admission webhook \"",
	"ValidatingAdmissionPolicy '", "\" in API group \"", "object is being deleted: ", "because it is being terminated",
	"still exists with finalizers", "when waiting for resource \"", "timed out waiting for the condition on ", "this namespace may not be deleted",
	"The system is ensuring all content is removed", "cannot create REST client",
}

// readError is Cloud.ReadError, for the kubernetes, helm and kubectl providers, and for kubectl and helm.
func readError(text cloud.ErrorText) (cloud.Failure, bool) {
	at, ours := refOfType(text.Type, text.ID)
	typed, rest, isCommand := cutCommand(text.Text)
	if !ours && !isCommand && text.Type != "" && !strings.Contains(text.Type, ":") {
		return cloud.Failure{}, false
	}
	t := errtext.Clean(rest)
	ours = ours || strings.HasPrefix(t.Type, "kubernetes:")
	named := namedIn(t.Flat)
	isOwn := ours || isCommand || named.name != "" || anyof.Contains(t.Flat, marks...)
	if !isOwn && !strings.Contains(t.Flat, "/api") {
		return cloud.Failure{}, false
	}
	t.Parse()
	called, isCall := parseRoute(t.URL)
	isCall = isCall && called.typeName != "" && (ours || called.unmistakable() || called.typeName == namespaces && !called.prefixed)
	if !isCall {
		if !isOwn {
			return cloud.Failure{}, false
		}
		called = route{}
	}
	// What Helm fails on is one of a release's objects, and not what is being destroyed.
	for _, other := range []ref{typed.ref, named, called.ref, quotedObject(t.Flat)} {
		if at.name == "" && (other.name != "" || at.typeName == "") && (at.typeName != releases || other.typeName == releases) {
			at = other
		}
	}

	failure := cloud.Failure{Intent: cmp.Or(typed.intent, intentOf(t, called))}
	e := cloud.Event{Action: cmp.Or(actionOf(t, called), failure.Intent, cloud.Delete), Resource: at.resource()}
	readAnswer(&e, t, at)
	if e.Answer != cloud.Refused {
		failure.TimedOut = t.TimedOut || e.State.Present()
	}
	failure.Call = cloud.Call{API: at.api(called.server), Target: e.Resource.Short, Events: []cloud.Event{e}}
	if isCall {
		failure.Operation = t.Method
	}
	return failure, errtext.Tells(&failure)
}

// namedIn returns the object that a client's own words name.
func namedIn(text string) ref {
	if name := releaseName.Find(text); name != "" {
		return releaseRef(name)
	}
	if name := manifestName.Find(text); name != "" {
		return ref{name: name}
	}
	if match := kubectlWait().FindStringSubmatch(text); match != nil {
		return calledRef(match[1], "", match[2])
	}
	if !strings.Contains(strings.ToLower(text), " still exists") {
		return ref{} // the pattern is slow to fail
	}
	if match := stillExists().FindStringSubmatch(text); match != nil && kindCalled(match[1]) != nil {
		at, _ := refOfType("kubernetes_"+match[1], match[2])
		return at
	}
	return ref{}
}

// calledRef takes a type as people write it.
func calledRef(word, namespace, name string) ref {
	if k := kindCalled(word); k != nil {
		word = k.typeName()
	}
	return newRef(strings.ToLower(word), namespace, name)
}

func intentOf(t *errtext.Text, called route) cloud.Action {
	switch {
	case anyof.Contains(t.Flat, "object is being deleted", "because it is being terminated", "a name that is still in use"):
		return cloud.Create
	case anyof.Contains(t.Flat, " still exists", "error when deleting", "uninstall", "pre-delete", "post-delete", "may not be deleted", "ensuring all content is removed"),
		actionOf(t, called) == cloud.Delete:
		return cloud.Delete
	}
	// The words of a webhook, and its URL, tell nothing of what the client was doing.
	return errtext.IntentOf(errtext.Before(t.Flat, "webhook", "Error from server", " is forbidden", "http"))
}

// actionOf is what the call that failed did, if the text shows that.
func actionOf(t *errtext.Text, called route) cloud.Action {
	if called.typeName != "" && t.Method != http.MethodPost {
		return errtext.ActionOf(t.Method)
	}
	switch verb := rbacDenial.Find(t.Flat); verb {
	case "delete", "deletecollection":
		return cloud.Delete
	case "get", "list", "watch":
		return cloud.Read
	case "create":
		return cloud.Create
	}
	return 0
}

// readAnswer sets what the server said, or how a wait ended.
func readAnswer(e *cloud.Event, t *errtext.Text, at ref) {
	reason, message := "", t.Flat
	if match := fromServer().FindStringSubmatch(message); match != nil {
		reason, message = match[1], match[2]
	}
	message = wrapping().ReplaceAllString(message, "")
	problem := problemOf(0, reason, message)
	switch away := noServer.Find(t.Flat); {
	case strings.Contains(message, " still exists"), t.State != "":
		readWait(e, t, at)
	case problem.Cause == cloud.AlreadyDeleting:
		// Only a namespace that has yet to be emptied answers so.
		problem.Cause, problem.Finalizers, problem.Explanation = cloud.Finalizer, []string{"kubernetes"}, "That stays until the namespace is empty."
		e.Action, e.Answer, e.State, e.Word, e.Problem = cloud.Read, cloud.OK, cloud.Deleting, "Terminating", problem
	case problem.Cause != cloud.Rejected:
		e.Answer, e.Problem = cloud.Refused, problem
	case away != "" || t.Transport != "":
		e.Answer, e.Problem = cloud.Refused, unreachable(cmp.Or(t.Transport, away))
	case anyof.Contains(message, "no matches for kind", "isn't valid for cluster", "resource mapping not found"):
		problem.Cause, problem.Explanation = cloud.Misconfigured, typeIsGone
		e.Answer, e.Problem = cloud.Refused, problem
	case anyof.Contains(message, "pre-delete", "post-delete"),
		at.typeName == releases && anyof.Contains(message, "BackoffLimitExceeded", "failed: DeadlineExceeded"):
		problem.Cause, problem.Explanation = cloud.Misconfigured, hookFailed
		e.Answer, e.Problem = cloud.Refused, problem
	case reason == "NotFound" || strings.HasSuffix(message, `" not found`) || strings.HasSuffix(message, "release: not found"):
		e.Answer, e.State = cloud.NotFound, cloud.Gone
		if strings.Contains(message, "Failed to purge the release") {
			e.Problem = &cloud.Problem{Explanation: recordIsGone}
		}
	case reason != "":
		e.Answer, e.Problem = cloud.Refused, problem
	}
}

const (
	typeIsGone   = "The cluster no longer serves the object's type: its CustomResourceDefinition was removed first, or an upgrade dropped that version."
	recordIsGone = "Helm deleted the release's objects, and then found its own record gone, as when the chart holds the namespace, or something else uninstalls it too."
	hookFailed   = "One of the chart's delete hooks failed, and Helm stops at that."
)

// readWait reads the error of a client that gave up on an object which it could still see.
func readWait(e *cloud.Event, t *errtext.Text, at ref) {
	e.Action, e.Answer, e.State, e.Word = cloud.Read, cloud.OK, cloud.Deleting, cmp.Or(t.State, "Terminating")
	if match := stillExists().FindStringSubmatch(t.Flat); match != nil && strings.TrimSpace(match[3]) != "" {
		e.Problem = heldBy(at, strings.Fields(match[3]))
	} else if match != nil && match[4] == "Bound" {
		e.Problem = heldBy(at, []string{volumeProtection})
	}
}

// A command is a kubectl or helm command line.
type command struct {
	ref
	intent cloud.Action
}

// cutCommand reads a first line such as "$ kubectl -n shop delete pvc data".
func cutCommand(text string) (c command, rest string, found bool) {
	line, rest, _ := strings.Cut(text, "\n")
	words := strings.Fields(line)
	if len(words) < 3 || words[0] != "$" || words[1] != "kubectl" && words[1] != "helm" && words[1] != "oc" {
		return c, text, false
	}
	namespace, operands := splitFlags(words[2:])
	operands = append(operands, "", "", "")
	switch verb := operands[0]; {
	case words[1] == "helm" && slices.Contains([]string{"uninstall", "delete", "del", "un"}, verb):
		c = command{releaseRef(operands[1]), cloud.Delete}
	case verb == "delete":
		word, name, joined := strings.Cut(operands[1], "/")
		if !joined {
			name = operands[2]
		}
		c = command{calledRef(word, namespace, name), cloud.Delete}
	case slices.Contains([]string{"install", "create", "apply"}, verb):
		c.intent = cloud.Create
	case slices.Contains([]string{"upgrade", "patch", "edit", "rollback"}, verb):
		c.intent = cloud.Update
	case slices.Contains([]string{"get", "list", "describe", "logs", "status"}, verb):
		c.intent = cloud.Read
	}
	return c, rest, true
}

func splitFlags(words []string) (namespace string, operands []string) {
	takesValue := []string{"-n", "--namespace", "-f", "--filename", "-k", "-l", "--selector", "-o", "--context", "--kube-context", "--kubeconfig", "--timeout", "--grace-period"}
	for i := 0; i < len(words); i++ {
		flag, value, joined := strings.Cut(words[i], "=")
		if !joined && slices.Contains(takesValue, flag) && i+1 < len(words) {
			i++
			value = words[i]
		}
		if flag == "-n" || flag == "--namespace" {
			namespace = value
		} else if !strings.HasPrefix(flag, "-") {
			operands = append(operands, flag)
		}
	}
	return namespace, operands
}
