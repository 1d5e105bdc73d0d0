package google

import (
	"path"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

const domain = "googleapis.com"

// The services that need more than the common conventions.
const (
	compute    = "compute"
	sql        = "sqladmin"
	storage    = "storage"
	gke        = "container"
	dns        = "dns"
	manager    = "cloudresourcemanager"
	networking = "servicenetworking"
	usage      = "serviceusage"
)

var hosts = cloud.Hosts{
	Domains:  []string{domain, "accounts.google.com", "gke.goog"},
	Kind:     hostKind,
	IsSignIn: isSignIn,
	Bundle:   cloud.Bundle{Variable: "CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE"},
}

func hostKind(host string) cloud.HostKind {
	switch service := serviceAt(host); {
	case cloud.Under(host, "gke.goog"), service == "connectgateway":
		return cloud.ClusterHost
	case host == "accounts.google.com", isSignInService(service):
		return cloud.SignInHost
	// A client certificate cannot pass through a proxy that decrypts.
	case service == "", isPersonal(service), strings.Contains(host, ".mtls."):
		return cloud.OtherHost
	}
	return cloud.APIHost
}

// isPersonal reports whether a service under the same domain holds people's own data, and no infrastructure.
func isPersonal(service string) bool {
	switch service {
	case "drive", "gmail", "sheets", "docs", "slides", "forms", "calendar", "people", "chat", "tasks", "photoslibrary", "youtube", "maps", "fonts", "generativelanguage":
		return true
	}
	return false
}

func isSignInService(service string) bool {
	return slices.Contains([]string{"oauth2", "sts", "iamcredentials", "openidconnect", "securetoken"}, service)
}

func isSignIn(host, urlPath string) bool {
	isShared := serviceAt(host) == "www"
	if !isShared && !strings.Contains(urlPath, ":") {
		return false
	}
	urlPath = path.Clean("/" + urlPath)
	return isShared && anyof.HasPrefix(urlPath, "/oauth2/", "/userinfo/", "/identitytoolkit/", "/token") ||
		anyof.HasSuffix(urlPath, ":signBlob", ":signJwt", ":generateAccessToken", ":generateIdToken")
}

// serviceAt returns the service of SERVICE, REGION-SERVICE, SERVICE.REGION.rep, SERVICE-ENDPOINT.p or BUCKET.storage
// under googleapis.com, or "".
func serviceAt(host string) string {
	below, ok := strings.CutSuffix(host, "."+domain)
	if !ok {
		return ""
	}
	if strings.HasSuffix(below, "."+storage) {
		return storage
	}
	first, rest, _ := strings.Cut(below, ".")
	if rest == "p" {
		first, _, _ = strings.Cut(first, "-")
	}
	return first[strings.LastIndexByte(first, '-')+1:]
}
