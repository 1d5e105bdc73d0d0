package all

import (
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/cloud"
)

func TestHost(t *testing.T) {
	for _, row := range []struct {
		cloud cloud.Name
		kind  cloud.HostKind
		hosts string
	}{
		{"azure", cloud.APIHost, `management.azure.com Management.Azure.com:443 westus.management.azure.com management.chinacloudapi.cn.
			kv.vault.azure.net logs.blob.core.windows.net logs.z12.dfs.storage.azure.net app.azconfig.io graph.microsoft.com dod-graph.microsoft.us
			a.api.adu.microsoft.com a.api.wus2.digitaltwins.azure.net a.azureiotcentral.com a.purview.azure.com a.search.windows.net
			a.dev.azuresynapse.net a.services.ai.azure.com`},
		{"azure", cloud.SignInHost, "login.microsoftonline.com login.partner.microsoftonline.cn"},
		{"azure", cloud.ClusterHost, "a-1b2c.hcp.westeurope.azmk8s.io a-1b2c.hcp.chinaeast2.cx.prod.service.azk8s.cn"},
		{"azure", cloud.OtherHost, "notmanagement.azure.com db.database.windows.net site.z6.web.core.windows.net site.z6.web.storage.azure.net"},
		{"aws", cloud.APIHost, `iam.amazonaws.com ec2.us-east-1.amazonaws.com eks.eu-west-1.amazonaws.com rds.us-gov-west-1.amazonaws.com
			api.ecr.us-east-1.amazonaws.com 123456789012.ddb.us-east-1.amazonaws.com 123456789012.s3-control.us-east-1.amazonaws.com
			a.us-east-1.elb.s3.amazonaws.com b.s3.dualstack.eu-west-1.amazonaws.com b.s3-eu-west-1.amazonaws.com ec2.cn-north-1.amazonaws.com.cn
			ec2.us-east-1.api.aws iot.us-east-1.amazonaws.com iam.us-gov.amazonaws.com api.airflow.eu-west-1.amazonaws.com
			fips.eks.us-east-1.amazonaws.com ec2.eusc-de-east-1.api.amazonwebservices.eu sso.us-east-1.amazonaws.com
			vpce-1-a.ec2.us-east-1.vpce.amazonaws.com vpce-1-a-us-east-1a.rds.us-east-1.vpce.amazonaws.com
			vpce-1-a.eks.us-east-1.vpce.amazonaws.com b.bucket.vpce-1-a.s3.us-east-1.vpce.amazonaws.com`},
		{"aws", cloud.SignInHost, `portal.sso.us-east-1.amazonaws.com oidc.us-east-1.amazonaws.com portal.sso-fips.us-east-1.amazonaws.com
			oidc-fips.us-east-1.api.aws us-east-1.signin.aws.amazon.com signin-fips.us-east-1.api.aws`},
		{"aws", cloud.ClusterHost, `a1b2.gr7.us-east-1.eks.amazonaws.com a1b2.us-east-1.eks.amazonaws.com.cn a1b2.eks-cluster.us-east-1.api.aws
			0123456789ABCDEF0123456789ABCDEF.gr7.us-east-1.api.aws`},
		{"aws", cloud.OtherHost, `lb-1.us-east-1.elb.amazonaws.com lb-1.elb.us-east-1.amazonaws.com db.c9x.us-east-1.rds.amazonaws.com
			x.execute-api.us-east-1.amazonaws.com search-x.us-east-1.es.amazonaws.com 123456789012.dkr.ecr.us-east-1.amazonaws.com
			ec2-1-2-3-4.compute-1.amazonaws.com vpce-1-a.vpce-svc-0a1.us-east-1.vpce.amazonaws.com x.c2.airflow.us-east-1.amazonaws.com amazonaws.com`},
		{"ibm", cloud.APIHost, `resource-controller.cloud.ibm.com private.eu-de.resource-controller.cloud.ibm.com eu-de.private.iaas.cloud.ibm.com
			containers.cloud.ibm.com private.ca-tor.containers.cloud.ibm.com s3.direct.eu-de.cloud-object-storage.appdomain.cloud iam.cloud.ibm.com
			api.eu-de.databases.cloud.ibm.com api.link.satellite.cloud.ibm.com config.satellite.cloud.ibm.com a1.api.eu-de.kms.appdomain.cloud api.softlayer.com`},
		{"ibm", cloud.ClusterHost, "c100-e.us-south.containers.cloud.ibm.com c2.private.eu-de.containers.cloud.ibm.com"},
		{"ibm", cloud.OtherHost, "x.databases.appdomain.cloud cloud.ibm.com"},
		{"", cloud.OtherHost, "example.com 127.0.0.1:9443 [::1]:443 ::1 : management.azure.com.example.com notamazonaws.com"},
	} {
		for host := range strings.FieldsSeq(row.hosts) {
			var name cloud.Name
			c, kind := Host(host)
			if c != nil {
				name = c.Name
			}
			if name != row.cloud || kind != row.kind {
				t.Errorf("Host(%q) = %q, %d; want %q, %d", host, name, kind, row.cloud, row.kind)
			}
		}
	}
}

func TestSignInCallsOnAnAPIHost(t *testing.T) {
	for path, want := range map[string]bool{
		"/identity/token": true, "//identity/token": true, "/oidc/token": true, "/v1/../identity/token": true, "": true,
		"/v2/groups/g": false, "/v1/policies/p": false,
	} {
		if IsSignIn("private.iam.cloud.ibm.com:443", path) != want || IsSignIn("eu-de.iaas.cloud.ibm.com", path) {
			t.Errorf("IsSignIn(%q) should be %v, and only on IAM's host", path, want)
		}
	}
}

func TestACloudNeedNotClassifyItsHosts(t *testing.T) {
	hosts := cloud.Hosts{Domains: []string{"cloud.example"}}
	if kind := hosts.KindOf("api.cloud.example"); kind != cloud.APIHost {
		t.Errorf("got kind %d", kind)
	}
}
