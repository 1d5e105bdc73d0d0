package aws

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
)

var hosts = cloud.Hosts{
	Domains: slices.Concat(awsapi.Domains, signInDomains, []string{"on.aws"}),
	Kind:    hostKind,
	Bundle:  cloud.Bundle{Variable: "AWS_CA_BUNDLE", Configured: profileBundle},
}

var signInDomains = []string{
	"signin.aws", "signin.aws.amazon.com", "signin-fips.aws.amazon.com", "signin.amazonaws.cn", "signin.amazonaws-eusc.eu",
	"signin.amazonaws-us-gov.com", "signin-fips.amazonaws-us-gov.com",
}

// hostKind reads the labels before the domain. APIs are named SERVICE[.REGION], with a bucket, an account or a
// qualifier in front. Customers' endpoints put the region first (NAME.REGION.rds), or use a label of
// their own (NAME.elb.REGION).
func hostKind(host string) cloud.HostKind {
	below := awsapi.CutDomain(host)
	switch {
	case cloud.Under(host, signInDomains...):
		return cloud.SignInHost
	case cloud.Under(host, "on.aws") && strings.Contains("."+host, ".neptune-graph."):
		return cloud.APIHost
	case below == "":
		return cloud.OtherHost
	}
	labels := slices.AppendSeq(make([]string, 0, 8), strings.SplitSeq(below, "."))
	if labels[len(labels)-1] == "vpce" && strings.HasPrefix(labels[0], "vpce-") {
		labels = labels[1:] // the name of a VPC endpoint, before that of its service
	}
	labels = slices.DeleteFunc(labels, func(label string) bool {
		return label == "dualstack" || label == "vpce" || label == "fips" || label == "us-gov"
	})
	regional := len(labels) > 1 && awsapi.IsRegion(labels[len(labels)-1])
	if regional {
		labels = labels[:len(labels)-1]
	}
	if len(labels) == 0 {
		return cloud.OtherHost
	}
	service, front := strings.TrimSuffix(labels[len(labels)-1], "-fips"), labels[:len(labels)-1]
	switch {
	case strings.HasPrefix(service, "s3-website"), strings.HasPrefix(service, "vpce-svc-"):
		return cloud.OtherHost
	case service == "s3" || strings.HasPrefix(service, "s3-") || strings.HasPrefix(service, "s3express-"):
		return cloud.APIHost
	case service == "oidc" || service == "signin" || service == "sso" && len(front) > 0:
		return cloud.SignInHost
	case len(front) == 0, service == "neptune-graph":
		return cloud.APIHost
	case service == "eks" || service == "eks-cluster" || isClusterID(front[0]):
		return cloud.ClusterHost
	case slices.Contains(customerServices, service) && !slices.Contains(apiPrefixes, strings.TrimSuffix(front[0], "-fips")),
		slices.Contains(front, "dkr"), slices.Contains(front, "dkr-ecr"), !regional && slices.ContainsFunc(front, awsapi.IsRegion):
		return cloud.OtherHost
	}
	return cloud.APIHost
}

// customerServices are labels under which anything further is a customer's own endpoint, but for apiPrefixes.
var (
	customerServices = []string{
		"airflow", "aoss", "appsync-api", "appsync-realtime-api", "cache", "compute", "compute-1", "credentials", "docdb",
		"elb", "es", "execute-api", "grafana-workspace", "iot", "kafka", "kafka-serverless", "lambda-url",
		"memorydb", "mq", "neptune", "rds", "redshift", "redshift-serverless", "transfer",
	}
	apiPrefixes = []string{"api", "env", "ops", "data", "data-ats", "greengrass-ats"}
)

// isClusterID matches the first label of an EKS cluster, which over IPv6 is ID.gr7.REGION.api.aws.
func isClusterID(label string) bool {
	return len(label) == 32 && strings.Trim(label, "0123456789abcdef") == ""
}

// profileBundle returns the ca_bundle of the profile in use, or "".
func profileBundle() string {
	home, _ := os.UserHomeDir()
	config, _ := os.ReadFile(cmp.Or(os.Getenv("AWS_CONFIG_FILE"), filepath.Join(home, ".aws", "config")))
	profile, section := cmp.Or(os.Getenv("AWS_PROFILE"), os.Getenv("AWS_DEFAULT_PROFILE"), "default"), ""
	for line := range strings.Lines(string(config)) {
		if header, ok := strings.CutPrefix(strings.TrimSpace(line), "["); ok {
			header, _, _ = strings.Cut(header, "]")
			section = strings.Trim(strings.TrimPrefix(header, "profile "), ` "`)
		} else if name, path, _ := strings.Cut(line, "="); section == profile && strings.TrimSpace(name) == "ca_bundle" {
			return strings.TrimSpace(path)
		}
	}
	return ""
}
