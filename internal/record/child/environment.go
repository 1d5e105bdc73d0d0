// Package child runs a command so that its traffic goes through a proxy, and otherwise as if the user
// had started it.
package child

import (
	"cmp"
	"iter"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud/all"
)

// A Variable is one setting in an environment.
type Variable struct{ Name, Value string }

// caVariables name the files from which Go, OpenSSL, Python (and so boto3), curl, Node and Git take their roots.
var caVariables = []string{
	"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO",
}

// neverProxied are loopback, where plugins talk to their hosts, and the addresses at which a machine
// or container gets its own credentials.
var neverProxied = []string{"localhost", "127.0.0.1", "::1", "169.254.169.254", "169.254.170.2", "169.254.170.23"}

// honourCAFile makes Go 1.27 on macOS and Windows read SSL_CERT_FILE even in a module written for an older Go.
const honourCAFile = "x509sslcertoverrideplatform=1"

// A Scope says which traffic must reach the proxy.
type Scope interface {
	// Decrypts reports whether a host is recorded.
	Decrypts(host string) bool
	// CanHide reports whether a NO_PROXY entry might cover a recorded host.
	CanHide(entry string) bool
}

// Variables returns what to change in this process's environment so that a command uses the proxy and
// trusts the bundle. The NO_PROXY entries that it leaves out still apply at the proxy.
func Variables(proxyURL, bundle string, scope Scope) []Variable {
	direct := slices.DeleteFunc(slices.Clone(neverProxied), scope.Decrypts)
	for entry := range strings.SplitSeq(cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy")), ",") {
		entry = strings.TrimSpace(entry)
		if entry != "" && !scope.CanHide(entry) && !slices.Contains(direct, entry) {
			direct = append(direct, entry)
		}
	}
	var variables []Variable
	for _, v := range []Variable{{"HTTPS_PROXY", proxyURL}, {"HTTP_PROXY", proxyURL}, {"NO_PROXY", strings.Join(direct, ",")}} {
		variables = append(variables, v, Variable{strings.ToLower(v.Name), v.Value})
	}
	for _, name := range caVariables {
		variables = append(variables, Variable{name, bundle})
	}
	for name, path := range cloudBundles() {
		if path != "" || runtime.GOOS == "darwin" || runtime.GOOS == "windows" { // where older Go ignores SSL_CERT_FILE
			variables = append(variables, Variable{name, bundle})
		}
	}
	debug := os.Getenv("GODEBUG")
	if !strings.HasSuffix(debug, honourCAFile) {
		debug = strings.TrimPrefix(debug+","+honourCAFile, ",")
	}
	return append(variables, Variable{"NODE_USE_ENV_PROXY", "1"}, Variable{"GODEBUG", debug})
}

// cloudBundles yields the variable of each cloud that has its own, and the user's file for it, or "".
func cloudBundles() iter.Seq2[string, string] {
	return func(yield func(name, path string) bool) {
		for _, c := range all.Clouds {
			bundle := c.Hosts.Bundle
			path := os.Getenv(bundle.Variable)
			if path == "" && bundle.Configured != nil {
				path = bundle.Configured()
			}
			if bundle.Variable != "" && !yield(bundle.Variable, path) {
				return
			}
		}
	}
}
