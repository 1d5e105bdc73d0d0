package kubernetes

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// A probe's request notes where its cluster was found, so that a fix can name the same one. Neither is sent.
const (
	contextHeader  = "Kubeconfig-Context"
	variableHeader = "Kubeconfig-Variable"
	// unprovenHeader is added to a read that nothing ties to the run's cluster.
	unprovenHeader = "Kubeconfig-Unproven"
)

// providerVariables name a kubeconfig to the providers, which do not read KUBECONFIG.
var providerVariables = []string{"KUBE_CONFIG_PATH", "KUBE_CONFIG_PATHS"}

// A cluster is the one that the user's kubeconfig leads to.
type cluster struct {
	// url has no final slash.
	url string
	kubectl
	transport http.RoundTripper
}

func loadCluster() (*cluster, error) {
	klog.SetLogger(logr.Discard()) // client-go would write between the command's own lines
	c := new(cluster)
	paths := cmp.Or(os.Getenv(clientcmd.RecommendedConfigPathEnvVar), filepath.Join("~", ".kube", "config"))
	for _, variable := range providerVariables {
		if value := os.Getenv(variable); value != "" && c.variable == "" {
			paths, c.variable = value, variable
		}
	}
	rules := new(clientcmd.ClientConfigLoadingRules)
	for _, path := range filepath.SplitList(paths) {
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~") {
			path = filepath.Join(home, path[1:])
		}
		rules.Precedence = append(rules.Precedence, path)
	}
	file, err := rules.Load()
	if err != nil {
		// The parser's own message can quote the file.
		return nil, errors.New("the kubeconfig cannot be read")
	}
	c.context = cmp.Or(os.Getenv("KUBE_CTX"), file.CurrentContext)
	if file.Contexts[c.context] == nil {
		return nil, errors.New("no kubeconfig names a cluster to ask; set KUBE_CONFIG_PATH or KUBECONFIG, and KUBE_CTX if it has no current context")
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*file, c.context, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("context %s of the kubeconfig cannot be used: %w", c.context, err)
	}
	if config.ExecProvider != nil {
		config.ExecProvider.StdinUnavailable = true // it is the command's
	}
	server, _, err := rest.DefaultServerUrlFor(config)
	if err == nil {
		c.transport, err = rest.TransportFor(config)
	}
	if err != nil {
		return nil, fmt.Errorf("context %s of the kubeconfig cannot be used: %w", c.context, err)
	}
	server.User = nil
	c.url = strings.TrimSuffix(server.String(), "/")
	return c, nil
}

// RoundTrip returns when the request's context ends, although a credential plugin may still be running.
func (c *cluster) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Del(contextHeader)
	r.Header.Del(variableHeader)
	type result struct {
		response *http.Response
		err      error
	}
	done := make(chan result, 1)
	go func() {
		response, err := c.transport.RoundTrip(r) //nolint:bodyclose // the caller closes it, or the ended context does
		done <- result{response, err}
	}()
	select {
	case got := <-done:
		return got.response, got.err
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
}

func (c *cluster) request(path, accept string) trace.Request {
	header := trace.Header{{Name: "Accept", Value: accept}, {Name: contextHeader, Value: c.context}}
	if c.variable != "" {
		header = append(header, trace.Field{Name: variableHeader, Value: c.variable})
	}
	return trace.Request{Method: http.MethodGet, URL: c.url + path, Header: header}
}

func (c *cluster) host() string {
	host, _, _ := trace.SplitURL(c.url)
	return host
}

func kubeconfigDetails(header trace.Header) []cloud.Detail {
	return []cloud.Detail{
		{Name: detailContext, Value: header.Get(contextHeader)}, {Name: detailVariable, Value: header.Get(variableHeader)},
		{Name: cloud.Unproven, Value: cmp.Or(header.Get(unprovenHeader), "no")},
	}
}
