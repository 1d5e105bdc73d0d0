// Package hosts tells a cloud's own API hosts from everything else, including the endpoints that
// customers get under the same domains.
package hosts

import (
	"slices"
	"strings"
)

// Kind is what a host serves.
type Kind uint8

// The kinds of host.
const (
	Other Kind = iota
	// SignIn hands out tokens, and is never decrypted.
	SignIn
	ARM
	// AzureData is a data plane such as Key Vault or Storage.
	AzureData
	Graph
	AWS
	IBM
	// IBMStorage is IBM's object storage, which speaks S3.
	IBMStorage
)

// IsCloudAPI reports whether deletes are expected there, so that the proxy should decrypt it.
func (k Kind) IsCloudAPI() bool { return k > SignIn }

// Of classifies a host name, given with or without a port.
func Of(host string) Kind {
	host, _, _ = strings.Cut(strings.ToLower(host), ":")
	host = strings.TrimSuffix(host, ".")
	for domain := host; domain != ""; _, domain, _ = strings.Cut(domain, ".") {
		below := strings.TrimSuffix(host[:len(host)-len(domain)], ".")
		switch domain {
		case "management.azure.com", "management.usgovcloudapi.net", "management.chinacloudapi.cn":
			return ARM
		case "graph.microsoft.com", "graph.microsoft.us", "dod-graph.microsoft.us", "microsoftgraph.chinacloudapi.cn":
			return Graph
		case "login.microsoftonline.com", "login.microsoftonline.us", "login.microsoft.com", "login.windows.net",
			"login.chinacloudapi.cn", "login.partner.microsoftonline.cn", "signin.aws", "signin.aws.amazon.com":
			return SignIn
		case "vault.azure.net", "vault.usgovcloudapi.net", "vault.azure.cn",
			"managedhsm.azure.net", "managedhsm.usgovcloudapi.net", "managedhsm.azure.cn",
			"azconfig.io", "azconfig.azure.us", "azconfig.azure.cn",
			"dev.azuresynapse.net", "dev.azuresynapse.usgovcloudapi.net", "dev.azuresynapse.azure.cn",
			"batch.azure.com", "batch.usgovcloudapi.net", "batch.chinacloudapi.cn":
			return AzureData
		case "core.windows.net", "core.usgovcloudapi.net", "core.chinacloudapi.cn":
			return azureStorage(below)
		case "amazonaws.com", "amazonaws.com.cn", "amazonaws.eu", "api.aws", "api.amazonwebservices.com.cn":
			return aws(below)
		case "cloud.ibm.com":
			return ibm(below)
		case "cloud-object-storage.appdomain.cloud":
			return IBMStorage
		}
	}
	return Other
}

func lastLabel(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func azureStorage(below string) Kind {
	switch lastLabel(below) {
	case "blob", "dfs", "file", "queue", "table":
		return AzureData
	}
	return Other
}

// aws reads the labels before the domain. APIs are named SERVICE[.REGION], with a bucket, an account or a
// qualifier in front. Customers' endpoints put the region first (NAME.REGION.rds), or use a label of
// their own (NAME.elb.REGION).
func aws(below string) Kind {
	labels := strings.Split(below, ".")
	labels = slices.DeleteFunc(labels, func(label string) bool { return label == "dualstack" || label == "vpce" })
	regional := len(labels) > 1 && isRegion(labels[len(labels)-1])
	if regional {
		labels = labels[:len(labels)-1]
	}
	if len(labels) == 0 {
		return Other
	}
	service, front := labels[len(labels)-1], labels[:len(labels)-1]
	switch {
	case strings.HasPrefix(service, "s3-website"):
		return Other
	case service == "s3" || strings.HasPrefix(service, "s3-") || strings.HasPrefix(service, "s3express-"):
		return AWS
	case service == "oidc" || service == "signin" || slices.Equal(labels, []string{"portal", "sso"}):
		return SignIn
	case len(front) == 0:
		return AWS
	case slices.Contains(customerServices, service), slices.Contains(front, "dkr"):
		return Other
	case !regional && slices.ContainsFunc(front, isRegion):
		return Other
	}
	return AWS
}

// customerServices are labels under which anything further is a customer's own endpoint.
var customerServices = []string{
	"airflow", "aoss", "appsync-api", "appsync-realtime-api", "cache", "compute", "compute-1", "credentials", "docdb",
	"eks", "elb", "es", "execute-api", "grafana-workspace", "iot", "kafka", "kafka-serverless", "lambda-url",
	"memorydb", "mq", "neptune", "rds", "redshift", "redshift-serverless", "transfer",
}

// isRegion matches names such as us-east-1 and us-gov-west-1.
func isRegion(label string) bool {
	parts := strings.Split(label, "-")
	return len(parts) >= 3 && len(parts[0]) <= 4 && strings.Trim(parts[len(parts)-1], "0123456789") == ""
}

// ibm keeps out cluster API servers (c100-e.REGION.containers) and the host that exchanges API keys.
func ibm(below string) Kind {
	labels := strings.Split(below, ".")
	switch labels[len(labels)-1] {
	case "", "login", "databases":
		return Other
	case "iam":
		return SignIn
	case "containers", "satellite":
		if first := labels[0]; len(first) > 1 && first[0] == 'c' && first[1] >= '0' && first[1] <= '9' ||
			len(slices.DeleteFunc(labels, func(label string) bool { return label == "private" })) > 2 {
			return Other
		}
	}
	return IBM
}
