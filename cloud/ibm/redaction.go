package ibm

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

var redaction = cloud.Redaction{
	Inspect: inspect,
	Fields: cloud.Fields{
		cloud.Identifier: `*crn *crns *name *resourcegroup *resourcegroupid accountid iamid *instanceid resourceid *planid keyringid
			vpcid hostid workerid cluster workerpool worker controller address destination`,
		cloud.Message: `lastoperation`,
		cloud.Secret:  `payload ciphertext`,
	},
	Parameters: cloud.Fields{cloud.Identifier: `*.id`, cloud.Term: `maturity`, cloud.Volatile: `start`},
	Headers: cloud.Fields{
		cloud.Identifier: `x-auth-resource-group ibm-service-instance-id bluemix-instance x-kms-key-ring`,
		cloud.Term:       `x-region x-amz-date`,
	},
	Credential: aws.SignatureScope,
	IsID:       func(value string) bool { return strings.HasPrefix(value, "crn:") && strings.Count(value, ":") >= 9 },
	Terms:      terms,
	Docs:       "cloud.ibm.com/docs cloud.ibm.com/apidocs",
	Names: `r006-* r010-* r014-* r018-* r022-* r026-* r034-* r038-* r042-* r050-* r058-* IBMid-* iam-ServiceId-* ServiceId-* ApiKey-*
		AccessGroupId-* Profile-* SoftLayer_*`,
	Agents: "ibm platform-services vpc-go-sdk bluemix softlayer keyprotect lang arch os",
}

func inspect(x *trace.Exchange) (cloud.Traffic, bool) {
	host, path, query := trace.SplitURL(x.Request.URL)
	switch {
	case isStorageHost(host):
		return aws.InspectObjectStorage(x), true
	case apiOf(host, path, query).Cloud == "":
		return cloud.Traffic{}, false
	case anyof.Contains(host, "secrets-manager.", "kms.", "hs-crypto.", "softlayer."),
		anyof.Contains(path, "/apikeys", "/resource_keys", "/users", "/connections", "onfig"):
		return cloud.Traffic{Request: cloud.Guarded, Response: cloud.Guarded}, true
	}
	return cloud.Traffic{}, true
}

// terms yields a CRN's service, location and type, and a URL's host and collections.
func terms(text string, yield func(string)) {
	if at := strings.Index(text, "crn:v1:"); at >= 0 {
		for i, field := range strings.SplitN(text[at:], ":", 10) {
			if i < 6 || i == 8 {
				yield(field)
			}
		}
	}
	host, path, _ := trace.SplitURL(text)
	if host == "" || !isAPIHost(host) {
		return
	}
	if at := strings.Index(host, "s3."); isStorageHost(host) && at >= 0 {
		yield(host[at:])
		return
	}
	if strings.HasSuffix(host, ".appdomain.cloud") { // an instance's id comes first
		_, host, _ = strings.Cut(host, ".")
	}
	yield(host)
	if _, below, versioned := strings.Cut(path, "/v"); versioned {
		for i, segment := range strings.Split(below, "/") {
			if i%2 == 1 && !strings.ContainsAny(segment, "0123456789-:") {
				yield(segment)
			}
		}
	}
}
