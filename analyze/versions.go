package analyze

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

// maxAgents bounds the distinct User-Agent values that are read, since some hold a request id.
const maxAgents = 256

// A versionSet gathers the versions of Terraform, its providers and their SDKs from User-Agent headers.
type versionSet struct {
	agents   map[string]bool
	versions []trace.Version
	// terraform is set once an agent has named it, or one of its providers.
	terraform bool
}

func (v *versionSet) readUserAgent(agent string) {
	if agent == "" || v.agents[agent] || len(v.agents) >= maxAgents {
		return
	}
	if v.agents == nil {
		v.agents = map[string]bool{}
	}
	agent = strings.Clone(agent)
	v.agents[agent] = true
	v.terraform = v.terraform || anyof.Contains(strings.ToLower(agent), "terraform", "opentofu", "hashicorp")
	for product := range strings.FieldsSeq(agent) {
		name, number, _ := strings.Cut(product, "/")
		number = strings.TrimPrefix(number, "v")
		if isWorthReporting(name) && looksLikeVersion(number) {
			v.versions = withVersion(v.versions, trace.Version{Name: name, Version: number})
		}
	}
}

func isWorthReporting(product string) bool {
	product = strings.ToLower(product)
	return len(product) <= 64 && (anyof.HasPrefix(product, "terraform", "opentofu", "pulumi") ||
		slices.ContainsFunc(all.Clouds, func(c *cloud.Cloud) bool { return anyof.HasPrefix(product, c.Clients...) }))
}

// program returns the client's command, or "" if the run shows that it is neither Terraform nor OpenTofu.
func (v *versionSet) program(run *trace.Run) string {
	switch {
	case run.Client != "", len(v.agents) > 0 && !v.terraform && len(run.Terraform) == 0:
		return ""
	case strings.HasPrefix(run.Command, "tofu"), slices.ContainsFunc(v.with(run.Versions), func(v trace.Version) bool { return v.Name == "OpenTofu" }):
		return "tofu"
	}
	return "terraform"
}

func looksLikeVersion(number string) bool {
	return len(number) <= 32 && strings.Contains(number, ".") && number[0] >= '0' && number[0] <= '9'
}

// with returns the stated versions, then the others. What a source states wins, because OpenTofu's
// providers call it Terraform.
func (v *versionSet) with(stated []trace.Version) []trace.Version {
	all := slices.Clone(stated)
	for _, version := range v.versions {
		if version.Name != "Terraform" || !slices.ContainsFunc(stated, func(s trace.Version) bool { return s.Version == version.Version }) {
			all = withVersion(all, version)
		}
	}
	return all
}

func withVersion(versions []trace.Version, version trace.Version) []trace.Version {
	if slices.ContainsFunc(versions, func(v trace.Version) bool {
		return v.Version == version.Version && strings.EqualFold(v.Name, version.Name)
	}) {
		return versions
	}
	return append(versions, version)
}
