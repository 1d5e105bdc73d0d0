package kubernetes

import (
	"slices"
	"strings"
)

// A finalizer is what is known of those whose names start so.
type finalizer struct {
	prefix string
	// waits ends the sentence "NAME stays until …".
	waits string
	// leavesBehind is what removing it by hand may leave behind. It is empty if that is never the way out.
	leavesBehind string
	// controller is who removes it, as controllerKeys would shorten its name, if the finalizer's name does not tell.
	controller string
	// routine is set if every healthy delete of such an object shows it for a while.
	routine bool
}

const (
	claimProtection  = "kubernetes.io/pvc-protection"
	volumeProtection = "kubernetes.io/pv-protection"
	instanceCleanup  = "customresourcecleanup.apiextensions.k8s.io"
	foreground       = "foregroundDeletion"

	balancer    = "the load balancer, with its addresses and firewall rules, which go on costing money and can keep the network from being deleted"
	awsBalancer = "the AWS Load Balancer Controller has deleted the load balancer, target groups and security groups"
	gkeBalancer = "GKE's controller has deleted the load balancer's parts"
)

var finalizers = []finalizer{
	{claimProtection, "no pod uses the claim", "", "", true},
	{volumeProtection, "no claim is bound to the volume", "", "", true},
	{instanceCleanup, "every instance of the type is gone, and an instance stays while it has finalizers of its own", "", "", true},
	{foreground, "the objects that it owns, such as its pods, are gone", "", "", true},
	{"orphan", "the garbage collector has released the objects that it owns", "", "", true},
	{"batch.kubernetes.io/job-tracking", "the Job controller has counted the pod", "a wrong count in its Job's status", "", true},
	{"service.kubernetes.io/load-balancer-cleanup", "the cloud's controller has deleted the load balancer", balancer, "cloud", true},
	{"service.k8s.aws/resources", awsBalancer, balancer, "awsloadbalancer", true},
	{"ingress.k8s.aws/resources", awsBalancer, balancer, "awsloadbalancer", true},
	{"group.ingress.k8s.aws/", awsBalancer, balancer, "awsloadbalancer", true},
	{"elbv2.k8s.aws/resources", "the AWS Load Balancer Controller has deregistered the targets", "targets and security group rules", "awsloadbalancer", true},
	{"networking.gke.io/", gkeBalancer, balancer, "", true},
	{"gke.networking.io/", gkeBalancer, balancer, "", true},
	{"kubernetes.io/pv-controller", "the disk behind the volume is deleted", "the disk", "", true},
	{"external-provisioner.volume.kubernetes.io/", "the CSI driver has deleted the disk", "the disk", "", true},
	{"external-attacher/", "the CSI driver has detached the disk from its node", "a disk that is still attached", "", true},
	{"snapshot.storage.kubernetes.io/", "the snapshot controller is done with it", "the snapshot in the cloud", "snapshot", true},
	{"karpenter.", "Karpenter has terminated the nodes that it launched", "running instances, which keep their subnets and security groups", "", true},
	{"resources-finalizer.argocd.argoproj.io", "Argo CD has deleted all that the application deployed", "all that the application deployed", "", true},
	{"finalizers.fluxcd.io", "Flux has removed what it deployed", "what Flux deployed", "flux", true},
	{"finalizer.managedresource.crossplane.io", "Crossplane's provider has deleted the cloud resource", "the cloud resource", "", true},
	{"cnrm.cloud.google.com/", "Config Connector has deleted the cloud resource", "the cloud resource", "configconnector", true},
}

func finalizerCalled(name string) finalizer {
	for _, f := range finalizers {
		if name == f.prefix || strings.ContainsAny(f.prefix, "./") && strings.HasPrefix(name, f.prefix) {
			return f
		}
	}
	return finalizer{
		waits:        "the controller that set it has cleaned up, which it cannot if it is not running, or is failing",
		leavesBehind: "whatever its controller made for it, in the cluster or in a cloud",
	}
}

func isRoutine(name string) bool { return finalizerCalled(name).routine }

// Nothing in a cluster says which controller a finalizer, a webhook or an API belongs to, but they are
// named after it. These keys let a workload that a run removed be matched with what then waited for it.

// controllerKeys are the keys that a workload or a release with this name stands for.
func controllerKeys(name string) []string {
	words := strings.Split(name, "-")
	all := len(words)
	roles := []string{"controller", "operator", "manager", "webhook", "admission", "application", "server", "apiserver", "system"}
	for len(words) > 1 && slices.Contains(roles, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	base := strings.TrimRight(strings.Join(words, ""), "0123456789")
	keys := []string{"controller:" + base}
	if len(words) < all {
		keys = append(keys, "operator:"+stem(base))
	}
	return keys
}

// domainNeeds are the keys of the controllers that a name such as "finalizer.keda.sh/x" may belong to.
func domainNeeds(name string) (keys []string) {
	domain, _, _ := strings.Cut(name, "/")
	parts := strings.Split(domain, ".")
	for _, part := range parts[:max(len(parts)-1, 1)] {
		if !slices.Contains([]string{
			"k8s", "kubernetes", "x-k8s", "finalizer", "finalizers", "service", "ingress", "group", "networking", "storage", "volume", "batch", "cloud", "app", "apps",
			"api", "core", "webhook", "validate", "validation", "mutate", "mutation", "admission", "external", "custom",
		}, part) {
			keys = append(keys, controllerKeys(part)[0])
		}
	}
	return keys
}

// finalizerNeeds are the keys of the controllers that may be the one to remove finalizers from objects of the types.
func finalizerNeeds(names []string, typeNames ...string) (keys []string) {
	for _, name := range names {
		switch known := finalizerCalled(name); {
		case known.controller != "":
			keys = append(keys, "controller:"+known.controller)
		case known.leavesBehind != "":
			keys = append(keys, domainNeeds(name)...)
		}
	}
	for _, typeName := range typeNames {
		if plural, _, _ := strings.Cut(typeName, "."); plural != "" && kindOf(typeName) == nil {
			keys = append(keys, "operator:"+stem(plural))
		}
	}
	return keys
}

// apiNeeds are the keys of what may serve an aggregated API.
func apiNeeds(group string) []string {
	switch group {
	case "external.metrics.k8s.io":
		return []string{"controller:keda", "controller:prometheusadapter"}
	case "custom.metrics.k8s.io":
		return []string{"controller:prometheusadapter"}
	}
	return domainNeeds(group)
}

func backendKey(service ref) string { return "backend:" + service.id() }
