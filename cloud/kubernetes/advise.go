package kubernetes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/internal/base/printable"
)

var settings = []cloud.Setting{{
	Type: "helm_release", Kind: "Helm release", Causes: []cloud.Cause{cloud.Misconfigured}, Argument: "disable_webhooks", Value: "true",
	Effect: "Helm skips the chart's hooks, and whatever they would have cleaned up stays", Destroys: true,
}}

// advise is Cloud.Advise. What restores a controller comes first, and what goes round one last.
func advise(c *cloud.Case) []advice.Action {
	a := adviser{Case: c, target: refOf(&c.Target.Resource), kubectl: kubectlFor(c)}
	switch p := c.Problem; {
	case p == nil || p.Cause == cloud.AlreadyDeleting:
		a.unexplained()
	case p.Cause == cloud.Finalizer:
		a.held()
	default:
		a.refused()
	}
	if c.MayBeNamesake() && slices.ContainsFunc(a.last, func(action advice.Action) bool { return action.Kind == advice.Fix }) {
		a.last = []advice.Action{{Kind: advice.Inspect, Text: "There is no last resort yet: the probes went by its name, and may have found a namesake in another cluster. " +
			"If the run used this one, run deletetrace analyze --probe on it again, with " + advice.Command("--ran-in="+cmp.Or(a.context, "CONTEXT")) + "."}}
	}
	return append(a.first, a.last...)
}

type adviser struct {
	*cloud.Case
	kubectl
	target      ref
	first, last []advice.Action
}

func (a *adviser) say(kind advice.Kind, text, command string) {
	if action := (advice.Action{Kind: kind, Text: text, Command: command}); !slices.Contains(a.first, action) && (command != "" || kind != advice.Inspect) {
		a.first = append(a.first, action)
	}
}

func (a *adviser) lastResort(text, command string) {
	if command != "" {
		a.last = append(a.last, advice.Action{Kind: advice.Fix, Text: text, Command: command, Destroys: true})
	}
}

// unexplained covers a wait that ran out with nothing to say why.
func (a *adviser) unexplained() {
	if a.Target.Detail(detailOverdue) != "" {
		a.release(a.target, &a.Target)
	}
	for i := range a.Blockers {
		a.clear(&a.Blockers[i])
	}
	switch {
	case a.first != nil || a.last != nil:
	case a.target.typeName == releases:
		a.say(advice.Inspect, "Helm waits until each object of the release is gone, and for its delete hooks. Those with a time under DELETED are held by their finalizers:",
			a.listAll("-l", "app.kubernetes.io/managed-by=Helm"))
	case a.target.typeName == namespaces:
		a.inspectConditions()
	case a.target.typeName == services || a.target.noun() == "Ingress":
		a.say(advice.Inspect, "It stays until a controller has deleted its load balancer, which that cannot do once it, its nodes or its permissions are gone. See its finalizers and events:",
			a.on("describe", a.target))
	case a.target.typeName == claims:
		a.inspectUsers(a.target)
	case a.target.typeName == "":
		a.say(advice.Inspect, "An object stays while it has finalizers. Find it, and them:", a.listNamed(a.target.name))
	default:
		a.say(advice.Inspect, "An object stays while it has finalizers. See which, and what its events say:", a.on("describe", a.target))
	}
	a.warnOfHelm()
}

func (a *adviser) inspectConditions() {
	a.say(advice.Inspect, "A namespace stays while anything in it has a finalizer, or while any API does not answer. Its conditions say which:",
		a.on("get", a.target, "-o", `jsonpath={range .status.conditions[?(@.status=="True")]}{.message}{"\n"}{end}`))
}

func (a *adviser) held() {
	left := readRemainder(a.Problem.Message)
	known := slices.DeleteFunc(slices.Clone(a.Blockers), func(b cloud.Subject) bool { return b.API.Cloud != Name || b.Detail(detailUID) == "" })
	switch {
	case a.target.typeName == namespaces:
		a.restoreControllers(left.finalizers)
		for _, typeName := range left.types {
			if !slices.ContainsFunc(known, func(b cloud.Subject) bool { return parseRef(b.Name).typeName == typeName }) {
				a.say(advice.Inspect, "List what remains, with its finalizers:", a.list(ref{typeName: typeName, namespace: a.target.name}))
			}
		}
		for _, api := range left.apis {
			a.say(advice.Rerun, "First get the server of "+api+" running again; the namespace then goes by itself.", "")
			a.say(advice.Inspect, "See which Service that is:", a.on("get", apiServiceOf(api)))
		}
		if strings.Contains(a.Problem.Message, "webhook") {
			a.inspectWebhook(a.Problem.Message)
		}
		if a.first == nil && len(known) == 0 {
			a.inspectConditions()
		}
	case a.target.typeName != releases:
		a.releaseFrom(a.target, &a.Target, a.Problem.Finalizers, len(known) > 0)
	}
	for i := range known {
		a.clear(&known[i])
	}
	a.warnOfHelm()
}

// clear advises on a blocker that was seen.
func (a *adviser) clear(b *cloud.Subject) {
	at := refOf(&b.Resource)
	switch backend := b.Detail(detailBackend); {
	case b.API.Cloud != Name:
	case backend != "":
		a.lastResort(fmt.Sprintf("If Service %s is gone for good, remove its registration. Whatever uses that API, such as an autoscaler, stays without it:", backend),
			a.on("delete", at))
	case at.typeName == pods && b.Detail(detailOverdue) == "" && b.Detail(detailFinalizers) == "":
		if owner := b.Detail(detailOwner); owner != "" {
			a.say(advice.Rerun, fmt.Sprintf("%s belongs to %s. Have that removed before the claim that it mounts.", at.short(), owner), "")
		} else {
			a.say(advice.Rerun, "Have "+at.short()+" removed before the claim that it mounts.", "")
		}
		a.lastResort("To go on now, delete the pod. That stops its work, and the claim then goes, with its data unless the volume is retained:",
			a.on("delete", at, "--wait=false"))
	default:
		a.release(at, b)
	}
}

func (a *adviser) release(at ref, s *cloud.Subject) {
	if s.Detail(detailOverdue) != "" {
		node := ref{typeName: "nodes", name: s.Detail(detailNode)}
		a.say(advice.Inspect, at.short()+" is past its grace period, and its node has not confirmed that it stopped. First see whether the node is up:", a.on("get", node))
		a.lastResort("If the node is gone for good, drop the pod. Should the node still run, its containers go on, and can write to their volumes:",
			a.on("delete", at, "--force", "--grace-period=0"))
		return
	}
	users := slices.ContainsFunc(a.Blockers, func(b cloud.Subject) bool { return slices.Contains(b.Holds, s.Key) })
	a.releaseFrom(at, s, strings.Fields(s.Detail(detailFinalizers)), users)
}

// releaseFrom advises on an object's own finalizers. holdersKnown is set if what they wait for has been found.
func (a *adviser) releaseFrom(at ref, s *cloud.Subject, names []string, holdersKnown bool) {
	a.restoreControllers(names)
	var removable, leavesBehind []string
	for _, name := range names {
		switch known := finalizerCalled(name); {
		case known.leavesBehind != "":
			removable, leavesBehind = append(removable, name), append(leavesBehind, known.leavesBehind)
		case holdersKnown:
		case name == claimProtection:
			a.inspectUsers(at)
		case name == instanceCleanup:
			a.say(advice.Rerun, "Its instances must go first, while their controller still runs. Leave this finalizer alone.", "")
			a.say(advice.Inspect, "List them, with their finalizers:", a.list(ref{typeName: at.name}))
		default:
			a.say(advice.Inspect, "See what "+at.short()+" still waits for:", a.on("describe", at))
		}
	}
	if removable == nil {
		return
	}
	if at == a.target {
		a.say(advice.Inspect, "Its events may say what the controller fails on:", a.on("describe", at))
	}
	a.lastResort(fmt.Sprintf("Only if the controller cannot come back, remove %s from %s. That skips the cleanup, and may strand %s:",
		printable.List(removable), at.short(), strings.Join(slices.Compact(leavesBehind), ", and ")), a.removeFinalizers(at, s, removable))
}

// restoreControllers gives the first advice for finalizers that a controller outside Kubernetes' core removes.
func (a *adviser) restoreControllers(names []string) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return finalizerCalled(name).leavesBehind == "" })
	if len(names) == 0 || slices.ContainsFunc(a.first, func(action advice.Action) bool { return strings.HasPrefix(action.Text, restoreFirst) }) {
		return
	}
	a.say(advice.Rerun, restoreFirst+printable.List(names)+" running again, with its permissions; the delete then ends by itself. "+
		"Order the destroy so that the controller outlives its objects.", "")
}

const restoreFirst = "First get the controller behind "

func (a *adviser) inspectUsers(claim ref) {
	if claim.valid() {
		a.say(advice.Rerun, "A claim stays while a pod uses it. Remove those pods, or what owns them, and leave the finalizer alone.", "")
		a.say(advice.Inspect, `They are under "Used By":`, a.on("describe", claim))
	}
}

func (a *adviser) warnOfHelm() {
	if a.target.typeName == releases && a.Problem != nil {
		a.say(advice.Rerun, "Helm drops its record of the release even so. The next destroy will then succeed whether or not these objects have gone.", "")
	}
}

func (a *adviser) refused() {
	switch p := a.Problem; {
	case webhookDown().MatchString(p.Message):
		a.inspectWebhook(p.Message)
	case webhookDenial().MatchString(p.Message):
		a.say(advice.Inspect, "Do what the webhook's message asks, or ask whoever owns it. See which configuration holds "+webhookDenial.Find(p.Message)+":", a.listWebhooks())
	case policyDenial().MatchString(p.Message):
		a.say(advice.Inspect, "Read the policy, and ask whoever owns it:", a.on("get", calledRef("validatingadmissionpolicy", "", policyDenial.Find(p.Message)), "-o", "yaml"))
	case p.Cause == cloud.Denied && a.target.valid() && a.target.typeName != "" && a.target.typeName != releases:
		verb := cmp.Or(rbacDenial.Find(p.Message), "delete")
		a.say(advice.Inspect, "With the client's credentials, check the role binding:", a.command(a.target.namespace, "auth", "can-i", verb, a.target.typeName))
	case p.Explanation == pluginFailed:
		a.say(advice.Rerun, "Run that program by hand to see why. It may need installing, or a new sign-in to its cloud. Then destroy again.", "")
	case p.Cause == cloud.Unauthenticated && a.Terraform:
		a.say(advice.Edit, "Give the provider an exec block, which fetches tokens as it needs them, in place of a fixed token.", "")
	case p.Cause == cloud.Unreachable:
		a.say(advice.Inspect, "See whether the cluster is still there, and can be reached from here:", a.command("", "cluster-info"))
		if a.Terraform {
			a.say(advice.Edit, "Destroy what runs in a cluster before the cluster and the way to it, best from a configuration of its own.", "")
		}
	case p.Explanation == hookFailed:
		a.say(advice.Inspect, "See why the hook's Job failed:", a.command("", "get", "jobs,pods", "-A", "--field-selector=metadata.namespace!=kube-system"))
		a.last = cloud.Edits(settings, a.Case)
	case p.Explanation == typeIsGone:
		a.say(advice.Rerun, "Install the definition again, so that the client can see that the object is gone. Order the destroy so that definitions outlive their objects.", "")
	case p.Cause == cloud.Exists || p.Cause == cloud.Reserved:
		a.say(advice.Inspect, "See whether the old object has gone by now, or which finalizers keep it:", a.on("describe", a.target))
	}
}

func (a *adviser) inspectWebhook(message string) {
	a.say(advice.Rerun, "First get the webhook's server running again, and order the destroy so that it outlives what it guards.", "")
	if service := backendOf(message); service.name != "" {
		a.say(advice.Inspect, "See what is behind its Service:", a.on("describe", service))
	}
	if !strings.Contains(message, "conversion webhook") {
		a.say(advice.Inspect, "If the webhook is gone for good, its configuration must be deleted too, which ends its checks for the whole cluster. Find that:", a.listWebhooks())
	}
}
