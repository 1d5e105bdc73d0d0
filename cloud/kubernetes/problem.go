package kubernetes

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

var (
	webhookDown    = lazy.Compile(`failed calling (?:admission )?webhook "([^"]+)"|conversion webhook for ([^\s,]+)`)
	webhookDenial  = lazy.Compile(`admission webhook "([^"]+)" denied the request`)
	policyDenial   = lazy.Compile(`ValidatingAdmissionPolicy '([^']+)'`)
	webhookService = lazy.Compile(`https://([\w-]+)\.([\w-]+)\.svc\b`)
	rbacDenial     = lazy.Compile(`cannot (\w+) resource "([\w/-]+)" in API group "([\w.-]*)"(?: in the namespace "([\w-]+)")?`)
	quoted         = lazy.Compile(`(?:^|[:\s])([a-z]+s(?:\.[a-z0-9.-]+)?) "([\w.:-]+)"(?: is forbidden| already exists| not found|: )`)
)

// problemOf classifies a Status, or the text that a client printed of one. code is 0 if it is not known.
func problemOf(code int, reason, message string) *cloud.Problem {
	problem := &cloud.Problem{Code: reason, Message: message, Cause: cloud.CauseOfStatus(code)}
	down, denier, policy := webhookDown.Find(message), webhookDenial.Find(message), policyDenial.Find(message)
	switch {
	case down != "":
		problem.Cause, problem.Needs = cloud.Misconfigured, domainNeeds(down)
		asked := "The cluster must first ask webhook " + down
		if strings.Contains(message, "conversion webhook") {
			asked = "The cluster must first ask the conversion webhook of " + down
		}
		problem.Explanation = asked + ", and that does not answer."
		if service := backendOf(message); service.name != "" {
			problem.Explanation = asked + ", and its " + service.short() + " does not answer."
			problem.Needs = append(problem.Needs, backendKey(service), controllerKeys(strings.TrimSuffix(service.name, "-service"))[0])
		}
	case denier != "":
		problem.Cause, problem.Explanation = cloud.Policy, "Admission webhook "+denier+" forbids it, whatever the caller's permissions."
		if anyof.Contains(strings.ToLower(message), "protect", "locked") {
			problem.Cause = cloud.Locked
		}
	case policy != "":
		problem.Cause, problem.Explanation = cloud.Policy, "ValidatingAdmissionPolicy "+policy+" forbids it, whatever the caller's permissions."
	case strings.Contains(message, "namespace may not be deleted"):
		problem.Cause, problem.Explanation = cloud.Policy, "Kubernetes never lets this namespace be deleted."
	case strings.Contains(message, "object is being deleted"):
		problem.Cause, problem.Explanation = cloud.Exists, "The old object still exists: it is marked for deletion, and keeps its name until its finalizers are done."
	case strings.Contains(message, "because it is being terminated"):
		problem.Cause, problem.Explanation = cloud.Reserved, "The namespace is still being deleted, and takes nothing new."
	case strings.Contains(message, "The system is ensuring all content is removed"):
		problem.Cause = cloud.AlreadyDeleting
	case strings.Contains(message, "disruption budget"):
		problem.Cause, problem.Explanation = cloud.Policy, "A PodDisruptionBudget forbids evicting the pod until another is ready."
	case reason == "AlreadyExists" || anyof.Contains(message, `" already exists`, "a name that is still in use"):
		problem.Cause = cloud.Exists
	case strings.Contains(message, "getting credentials: "):
		problem.Cause, problem.Explanation = cloud.Unauthenticated, pluginFailed
	case code == http.StatusUnauthorized || reason == "Unauthorized" || strings.Contains(message, `User "system:anonymous"`) ||
		anyof.Contains(message, "Unauthorized", "asked for the client to provide credentials", "must be logged in"):
		problem.Cause, problem.Needs = cloud.Unauthenticated, []string{cloud.AnyCluster}
		problem.Explanation = "The cluster did not accept the client's credentials. A token that was fetched when the run began may have expired, or the run may have removed the access that it used."
	case reason == "Forbidden" || rbacDenial().MatchString(message):
		problem.Cause = cloud.Denied
	case anyof.Contains(message, "the object has been modified", "etcdserver: leader changed"):
		problem.Cause = cloud.Busy
	case reason == "TooManyRequests" || strings.Contains(message, "has received too many requests"):
		problem.Cause = cloud.Throttled
	case anyof.Contains(message, "etcdserver: ", "currently unable to handle the request", "an error on the server", "Internal error occurred"):
		problem.Cause = cloud.Internal
	}
	return problem
}

// backendOf returns the Service in a webhook's URL.
func backendOf(message string) ref {
	if match := webhookService().FindStringSubmatch(message); match != nil {
		return ref{services, match[2], match[1]}
	}
	return ref{}
}

// quotedObject returns the object in a message such as `deployments.apps "web" already exists`.
func quotedObject(message string) (at ref) {
	if match := quoted().FindStringSubmatch(message); match != nil {
		at = ref{typeName: match[1], name: match[2]}
	}
	if match := rbacDenial().FindStringSubmatch(message); match != nil {
		at.namespace = match[4]
	}
	return newRef(at.typeName, at.namespace, at.name)
}

const pluginFailed = "The program that fetches the client's token failed, so the cluster was never asked."

const noAddress = "The client had no address for the cluster. A provider that is configured from a cluster's attributes gets none once that cluster is gone or about to be replaced."

func unreachable(message string) *cloud.Problem {
	problem := &cloud.Problem{Cause: cloud.Unreachable, Message: cmp.Or(message, "no answer"), Needs: []string{cloud.AnyCluster}}
	switch {
	case anyof.Contains(message, "127.0.0.1:80:", "[::1]:80:", "localhost:8080", "127.0.0.1:8080:", "[::1]:8080:",
		"no configuration has been provided", "no client config", "has no server defined"):
		problem.Explanation = noAddress
	case strings.Contains(message, "no such host"):
		problem.Explanation = "The cluster's name no longer resolves, as when the cluster has been deleted."
	case strings.Contains(message, "x509: "):
		problem.Explanation = "The server's certificate is not from the CA that the client was given, as when the cluster has been replaced or a proxy is in between."
	default:
		problem.Explanation = "The cluster's API server gave no answer: it is gone, or the way to it is."
	}
	return problem
}

// hasDryRunField finds DeleteOptions' field 5 with the value "All".
func hasDryRunField(protobuf string) bool { return strings.Contains(protobuf, "*\x03All") }
