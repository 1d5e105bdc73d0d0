package kubernetes

import (
	"slices"
	"strings"
)

// A kind is a built-in type of object.
type kind struct {
	name, plural, group string
	// short is kubectl's abbreviation.
	short  string
	traits traits
}

type traits uint8

const (
	clusterWide traits = 1 << iota
	// awaited is set if the kubernetes provider reads it until it is gone.
	awaited
	// runsPods is set if it can be a controller.
	runsPods
)

const (
	namespaces  = "namespaces"
	pods        = "pods"
	secrets     = "secrets"
	services    = "services"
	claims      = "persistentvolumeclaims"
	volumes     = "persistentvolumes"
	definitions = "customresourcedefinitions.apiextensions.k8s.io"
	apiServices = "apiservices.apiregistration.k8s.io"
)

var kinds = []kind{
	{"Namespace", "namespaces", "", "ns", clusterWide | awaited},
	{"Pod", "pods", "", "po", awaited},
	{"Service", "services", "", "svc", awaited},
	{"ConfigMap", "configmaps", "", "cm", 0},
	{"Secret", "secrets", "", "", 0},
	{"ServiceAccount", "serviceaccounts", "", "sa", 0},
	{"Endpoints", "endpoints", "", "ep", 0},
	{"LimitRange", "limitranges", "", "limits", 0},
	{"ResourceQuota", "resourcequotas", "", "quota", 0},
	{"ReplicationController", "replicationcontrollers", "", "rc", awaited},
	{"PersistentVolumeClaim", "persistentvolumeclaims", "", "pvc", awaited},
	{"PersistentVolume", "persistentvolumes", "", "pv", clusterWide | awaited},
	{"Node", "nodes", "", "no", clusterWide},
	{"Deployment", "deployments", "apps", "deploy", awaited | runsPods},
	{"StatefulSet", "statefulsets", "apps", "sts", awaited | runsPods},
	{"DaemonSet", "daemonsets", "apps", "ds", runsPods},
	{"ReplicaSet", "replicasets", "apps", "rs", 0},
	{"Job", "jobs", "batch", "", awaited},
	{"CronJob", "cronjobs", "batch", "cj", awaited},
	{"HorizontalPodAutoscaler", "horizontalpodautoscalers", "autoscaling", "hpa", 0},
	{"PodDisruptionBudget", "poddisruptionbudgets", "policy", "pdb", 0},
	{"Ingress", "ingresses", "networking.k8s.io", "ing", awaited},
	{"IngressClass", "ingressclasses", "networking.k8s.io", "", clusterWide | awaited},
	{"NetworkPolicy", "networkpolicies", "networking.k8s.io", "netpol", 0},
	{"EndpointSlice", "endpointslices", "discovery.k8s.io", "", 0},
	{"Role", "roles", "rbac.authorization.k8s.io", "", 0},
	{"RoleBinding", "rolebindings", "rbac.authorization.k8s.io", "", 0},
	{"ClusterRole", "clusterroles", "rbac.authorization.k8s.io", "", clusterWide},
	{"ClusterRoleBinding", "clusterrolebindings", "rbac.authorization.k8s.io", "", clusterWide},
	{"StorageClass", "storageclasses", "storage.k8s.io", "sc", clusterWide | awaited},
	{"CSIDriver", "csidrivers", "storage.k8s.io", "", clusterWide | awaited},
	{"PriorityClass", "priorityclasses", "scheduling.k8s.io", "pc", clusterWide},
	{"RuntimeClass", "runtimeclasses", "node.k8s.io", "", clusterWide},
	{"CustomResourceDefinition", "customresourcedefinitions", "apiextensions.k8s.io", "crd", clusterWide},
	{"APIService", "apiservices", "apiregistration.k8s.io", "", clusterWide},
	{"ValidatingWebhookConfiguration", "validatingwebhookconfigurations", "admissionregistration.k8s.io", "", clusterWide},
	{"MutatingWebhookConfiguration", "mutatingwebhookconfigurations", "admissionregistration.k8s.io", "", clusterWide},
	{"ValidatingAdmissionPolicy", "validatingadmissionpolicies", "admissionregistration.k8s.io", "", clusterWide},
}

// typeName is such as "deployments.apps", as kubectl and the server's messages spell it.
func (k *kind) typeName() string { return joinType(k.plural, k.group) }

func joinType(plural, group string) string {
	if group == "" {
		return plural
	}
	return plural + "." + group
}

// kindOf finds a built-in type by its plural and group.
func kindOf(typeName string) *kind {
	plural, group, _ := strings.Cut(typeName, ".")
	for i := range kinds {
		// Old clusters also served Ingresses and workloads in the group "extensions".
		if k := &kinds[i]; k.plural == plural && (k.group == group || group == "extensions") {
			return k
		}
	}
	return nil
}

// kindCalled finds a built-in type by any word that people and providers use: "pvc", "Ingress Class", "config_map".
func kindCalled(word string) *kind {
	word, group, _ := strings.Cut(strings.ToLower(word), ".")
	word = stem(strings.ReplaceAll(strings.ReplaceAll(word, "_", ""), " ", ""))
	for i := range kinds {
		if k := &kinds[i]; word != "" && (word == stem(k.plural) || word == stem(k.short)) && (group == "" || group == k.group) {
			return k
		}
	}
	return nil
}

// stem is what a type's singular, its plural, and the plural that the kubectl provider makes up ("networkpolicys")
// have in common.
func stem(word string) string {
	word = strings.TrimRight(word, "es")
	if base, found := strings.CutSuffix(word, "i"); found {
		return base + "y"
	}
	return word
}

// isGroup reports whether a word can be an API group. All but the oldest are domain names.
func isGroup(word string) bool {
	return strings.Contains(word, ".") || slices.Contains([]string{"apps", "batch", "autoscaling", "policy", "extensions"}, word)
}
