package aws

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

// AWS gives its identifiers any name at all, so the table of operations adds to these.
var redaction = cloud.Redaction{
	Inspect: func(x *trace.Exchange) (cloud.Traffic, bool) {
		if call := awsapi.Recognize(x); call != nil {
			return inspect(x, call), true
		}
		host := x.Request.Host()
		if strings.HasPrefix(awsapi.ServiceLabels(host), "s3") { // not known as any call of S3's
			return cloud.Traffic{Request: cloud.Payload, Response: cloud.Payload}, true
		}
		return cloud.Traffic{}, awsapi.CutDomain(host) != "" && hostKind(host) == cloud.APIHost
	},
	Fields: cloud.Fields{
		cloud.Identifier: `*name *names *identifier *identifiers *arn *arns *id *ids account
			*cidr *cidrblock cidrip cidripv publicip privateipaddress *queueurl *queueurls
			imagedigest imagetag resourcerecord/value invalidparameters`,
		cloud.Term: `availabilityzone attribute *attributenames ipprotocol engine *version operationstatus
			filter/name instancestate/name`,
		cloud.RequestID: `requesttoken operationid hostid`,
		cloud.Number:    `*port *days ttl weight`,
		cloud.Volatile:  `*marker *locktoken *changetoken *checksum *sha *md`,
		cloud.Message:   `message failuredescription/details failures/details errordetail unprocessedaccounts/result processingresult`,
		cloud.Secret:    `stringtosign stringtosignbytes canonicalrequest canonicalrequestbytes mfa *secretid *tokenid *passwordid`,
		cloud.Output:    `diagnostics *outputcontent *errorcontent`,
	},
	Parameters: cloud.Fields{
		cloud.Term:   `x-id list-type encoding-type x-amz-algorithm x-amz-date list aws_iam find format mode scope select-type view x-amz-client-auth-method`,
		cloud.Number: `x-amz-expires max-keys`,
	},
	Headers: cloud.Fields{
		cloud.Identifier: `x-amz-version-id x-amz-account-id x-amz-expected-bucket-owner`,
		cloud.Term: `x-amz-date x-amz-target x-amzn-query-mode amz-sdk-request amz-sdk-retry smithy-protocol x-deletetrace-region x-deletetrace-unproven x-amz-bucket-region
			x-amz-retry-after x-amz-server-side-encryption x-amz-storage-class x-amz-transition-default-minimum-object-size`,
		cloud.ErrorCode: `x-amzn-errortype x-amzn-query-error x-amz-error-code`,
		cloud.RequestID: `amz-sdk-invocation-id x-amz-id x-amz-cf-id x-amzn-trace-id`,
		cloud.Message:   `x-amzn-errormessage x-amz-error-message`,
		cloud.Volatile:  `x-amz-content-sha x-amz-crc x-amz-checksum-crc x-amz-checksum-crcc x-amz-checksum-crcnvme x-amz-checksum-sha`,
	},
	Credential: SignatureScope,
	IsID:       awsapi.IsReference,
	Terms:      terms,
	Docs:       "docs.aws.amazon.com/ aws.amazon.com/premiumsupport/ repost.aws/knowledge-center/",
	Names: `AWSServiceRoleFor* AWSReservedSSO_* ENI-* amazon-rds amazon-elb amazon-elasticache amazon-redshift amazon-elasticsearch
		amazon-aws service-role aws-service-role aws-reserved root null LATEST AWSCURRENT AWSPREVIOUS terraform-* r-* net gwy
		AIDA* AROA* AGPA* AIPA* ANPA*`,
	Agents: "apn aws aws-sdk-go aws-sdk-go-v2 aws-cli boto3 botocore ua os lang md api m cfg ft exec-env",
}

// InspectObjectStorage is Redaction.Inspect for another cloud's S3-compatible storage.
func InspectObjectStorage(x *trace.Exchange) cloud.Traffic {
	if call := awsapi.RecognizeS3(x); call != nil {
		return inspect(x, call)
	}
	return cloud.Traffic{Request: cloud.Payload, Response: cloud.Payload}
}

func inspect(x *trace.Exchange, call *awsapi.Call) cloud.Traffic {
	traffic := cloud.Traffic{Model: &model{Call: call, x: x, roles: rolesOf(call)}}
	service, op := call.Service.Name, call.Op
	if service == "ssm" || service == "secretsmanager" || service == "kms" || service == "sts" {
		traffic.Request, traffic.Response = cloud.Guarded, cloud.Guarded
	}
	if op.RawRequest {
		traffic.Request = cloud.Payload
	}
	if op.RawResponse || service == "sts" && op.Name != "GetCallerIdentity" {
		traffic.Response = cloud.Payload
	}
	return traffic
}

// SignatureScope is Redaction.Credential for SigV4. It keeps the scope, which names the region and the service.
func SignatureScope(value string) string {
	scheme, rest, inHeader := strings.Cut(value, " Credential=")
	if !inHeader {
		rest = value
	}
	rest, _, _ = strings.Cut(rest, ",")
	_, scope, _ := strings.Cut(rest, "/")
	switch {
	case !strings.HasSuffix(scope, "/aws4_request") || strings.Count(scope, "/") > 3 || len(scope) > 96 || strings.ContainsAny(scope, " =\n"):
		return ""
	case !inHeader:
		return trace.Mask + "/" + scope
	case scheme != "AWS4-HMAC-SHA256" && scheme != "AWS4-ECDSA-P256-SHA256":
		return ""
	}
	return scheme + " Credential=" + trace.Mask + "/" + scope + ", SignedHeaders=" + trace.Mask + ", Signature=" + trace.Mask
}

// terms yields the service and region of a host or an ARN, an ARN's type, and the prefixes of ids.
func terms(text string, yield func(string)) {
	for rest := text; ; {
		at := strings.Index(rest, "arn:aws")
		if at < 0 {
			break
		}
		if arn, ok := awsapi.ParseARN(rest[at:]); ok {
			fields := strings.SplitN(rest[at:], ":", 6)
			yield(strings.Join(fields[:4], ":"))
			// Some services put a name where others have the type.
			if !strings.ContainsAny(arn.Type, "0123456789.") && !anyof.HasPrefix(arn.Service, "execute-api", "codepipeline", "codecommit", "sqs") {
				yield(arn.Type)
			}
			if fields[4] == "aws" { // a managed policy
				yield(arn.Name)
			}
		}
		rest = rest[at+1:]
	}
	if strings.Contains(text, "aws") {
		host := text
		if inURL, _, _ := trace.SplitURL(text); inURL != "" {
			host = inURL
		}
		yield(awsapi.ServiceLabels(host))
		if strings.HasPrefix(text, "com.amazonaws.") && !strings.Contains(text, "vpce-svc-") {
			yield(text)
		}
	}
	awsapi.IDPrefixes(text, yield)
}
