package ibm

import (
	"path"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
)

var hosts = cloud.Hosts{
	Domains:  []string{"cloud.ibm.com", "appdomain.cloud", "softlayer.com"},
	Kind:     hostKind,
	IsSignIn: isSignIn,
}

// isSignIn knows that the host which exchanges API keys for tokens also serves groups, policies and identities, under /v1 and /v2.
func isSignIn(host, urlPath string) bool {
	if !cloud.Under(host, "iam.cloud.ibm.com", "iam.test.cloud.ibm.com") {
		return false
	}
	urlPath = path.Clean("/" + urlPath)
	return len(urlPath) < 3 || urlPath[1] != 'v' || !isDigit(urlPath[2])
}

// isAPIHost reports whether a host serves one of IBM Cloud's APIs, object storage included. It may have a port.
func isAPIHost(host string) bool { return hostKind(cloud.HostName(host)) == cloud.APIHost }

// isStorageHost reports whether a host serves IBM's object storage, which speaks S3. It may have a port.
func isStorageHost(host string) bool {
	return cloud.Under(cloud.HostName(host), "cloud-object-storage.appdomain.cloud")
}

func hostKind(host string) cloud.HostKind {
	if cloud.Under(host, "cloud-object-storage.appdomain.cloud", "kms.appdomain.cloud", "secrets-manager.appdomain.cloud", "api.softlayer.com", "api.service.softlayer.com") {
		return cloud.APIHost
	}
	if cloud.Under(host, "satellite.appdomain.cloud") {
		return cloud.ClusterHost
	}
	if !strings.HasSuffix(host, ".cloud.ibm.com") {
		return cloud.OtherHost
	}
	labels := labelsOf(host)
	if len(labels) == 0 {
		return cloud.OtherHost
	}
	switch first, service := labels[0], labels[len(labels)-1]; {
	case service == "login", service == "iam" && strings.HasPrefix(first, "identity"):
		return cloud.SignInHost
	case service == "databases" && first != "api":
		return cloud.OtherHost
	case service != "containers" && service != "satellite", first == "api", first == "config":
	case len(labels) > 2, len(first) > 1 && first[0] == 'c' && isDigit(first[1]): // c100-e.REGION.containers
		return cloud.ClusterHost
	}
	return cloud.APIHost
}

// labelsOf returns those before the domain, the same for a private endpoint as for the public one.
func labelsOf(host string) []string {
	for _, domain := range [...]string{".cloud.ibm.com", ".appdomain.cloud", ".com"} {
		host = strings.TrimSuffix(host, domain)
	}
	return slices.DeleteFunc(strings.Split(host, "."), func(label string) bool { return label == "private" })
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
