package aws

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/trace"
)

// A wire says how a service that lookups use is addressed. A test holds it to the models.
type wire struct {
	// id is its name in the SDKs' settings, and host the first label of its hosts.
	name, id, host string
	// target starts the X-Amz-Target of a service that speaks JSON.
	target string
}

var wires = []wire{
	{"acm", "ACM", "acm", "CertificateManager"},
	{"backup", "Backup", "backup", ""},
	{"dynamodb", "DynamoDB", "dynamodb", "DynamoDB_20120810"},
	{"ec2", "EC2", "ec2", ""},
	{"ecr", "ECR", "api.ecr", "AmazonEC2ContainerRegistry_V20150921"},
	{"ecs", "ECS", "ecs", "AmazonEC2ContainerServiceV20141113"},
	{"efs", "EFS", "elasticfilesystem", ""},
	{"eks", "EKS", "eks", ""},
	{"elasticache", "ElastiCache", "elasticache", ""},
	{"elb", "Elastic Load Balancing", "elasticloadbalancing", ""},
	{"elbv2", "Elastic Load Balancing v2", "elasticloadbalancing", ""},
	{"events", "EventBridge", "events", "AWSEvents"},
	{"iam", "IAM", "iam", ""},
	{"rds", "RDS", "rds", ""},
	{"route53", "Route 53", "route53", ""},
	{"s3", "S3", "s3", ""},
	{"sts", "STS", "sts", ""},
}

// routes are the links of the lookups that are REST.
var routes = []struct{ call, link string }{
	{"backup ListRecoveryPointsByBackupVault", "/backup-vaults/<id>/recovery-points/?maxResults=20"},
	{"efs DescribeMountTargets", "/2015-02-01/mount-targets?FileSystemId=<id>"},
	{"eks ListFargateProfiles", "/clusters/<id>/fargate-profiles"},
	{"eks ListNodegroups", "/clusters/<id>/node-groups"},
	{"route53 ListResourceRecordSets", "/2013-04-01/hostedzone/<id>/rrset"},
	{"s3 ListObjectVersions", "/<id>?versions&max-keys=20"},
}

// request returns the signed request of a call, with the id as its one parameter.
func (s *session) request(ctx context.Context, call, by, id string) (trace.Request, error) {
	name, operation, _ := strings.Cut(call, " ")
	service := awsapi.ServiceNamed(name)
	var w wire
	for _, w = range wires {
		if w.name == name {
			break
		}
	}
	origin, region, err := s.endpoint(ctx, w, service)
	if err != nil {
		return trace.Request{}, err
	}
	method, link, body, header := http.MethodPost, "/", "", http.Header{}
	for _, route := range routes {
		if route.call == call {
			method, link = http.MethodGet, strings.Replace(route.link, "<id>", url.QueryEscape(id), 1)
		}
	}
	switch {
	case method == http.MethodGet && name == "s3":
		origin, link = s.bucketAt(origin, id, link)
	case method == http.MethodGet:
	case w.target != "":
		body = "{" + strconv.Quote(by) + ":" + strconv.Quote(id) + "}" // An id is plain.
		header.Set("X-Amz-Target", w.target+"."+operation)
		if header.Set("Content-Type", "application/x-amz-json-1.1"); name == "dynamodb" {
			header.Set("Content-Type", "application/x-amz-json-1.0")
		}
	default:
		body = queryForm(service, operation, by, id)
		header.Set("Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
	}
	if s.unproven {
		header.Set(unprovenPlace, "true")
	}
	if s.regionAssumed {
		header.Set(assumedRegion, "true")
	}

	r, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(origin, "/")+link, strings.NewReader(body))
	if err != nil {
		return trace.Request{}, errOwnEndpoints
	}
	r.Header = header
	err = s.sign(ctx, r, body, service.Signing, region)
	signed := trace.Request{Method: method, URL: r.URL.String(), Body: trace.NewBody(body)}
	for name := range r.Header {
		signed.Header = append(signed.Header, trace.Field{Name: name, Value: r.Header.Get(name)})
	}
	return signed, err
}

func queryForm(service *awsapi.Service, operation, by, id string) string {
	form := url.Values{"Action": {operation}, "Version": {service.Version}}
	switch {
	case by == "":
	case service.Name == "ec2":
		form.Set("Filter.1.Name", by)
		form.Set("Filter.1.Value.1", id)
	case strings.HasSuffix(by, "s"):
		form.Set(by+".member.1", id)
	default:
		form.Set(by, id)
	}
	return form.Encode()
}

// bucketAt moves a bucket's name into the host where the client had it there, or where AWS allows that.
func (s *session) bucketAt(origin, bucket, link string) (newOrigin, newLink string) {
	inHost := strings.TrimPrefix(link, "/"+url.QueryEscape(bucket))
	scheme, host, _ := strings.Cut(origin, "://")
	switch {
	case strings.HasPrefix(host, bucket+".") && s.client != nil:
		return origin, "/" + inHost
	case awsapi.CutDomain(host) != "" && s.client == nil && strings.Trim(bucket, "abcdefghijklmnopqrstuvwxyz0123456789-") == "":
		return scheme + "://" + bucket + "." + host, "/" + inHost
	}
	return origin, link
}

func (s *session) sign(ctx context.Context, r *http.Request, body, service, region string) error {
	sum := sha256.Sum256([]byte(body))
	hash := hex.EncodeToString(sum[:])
	isS3 := strings.HasPrefix(service, "s3")
	if isS3 {
		r.Header.Set("X-Amz-Content-Sha256", hash)
	}
	return v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = isS3 }).SignHTTP(ctx, s.credentials, r, hash, service, region, time.Now())
}

// endpoint returns where a service is asked, and the region to sign for. It is where the client asked it, or else
// what the user's configuration says, or else AWS's own. Nothing in a file has a part in it but the region's name.
func (s *session) endpoint(ctx context.Context, w wire, service *awsapi.Service) (origin, region string, err error) {
	region = s.region
	if s.client != nil {
		if signed := signatureOf(s.client); signed.Key != "" && signed.Service == service.Signing && w.name == "s3" {
			return originOf(s.client.URL), region, nil
		}
		s.access.mu.Lock()
		origin = s.access.origins[service.Signing+" "+region]
		s.access.mu.Unlock()
		if origin != "" {
			return origin, region, nil
		}
	}
	host, domain := w.host, s.partition(ctx, region)
	if s.usesFIPS() {
		host += "-fips"
	}
	switch {
	case !service.Global || w.name == "s3" || w.name == "sts":
		host += "." + region
	case strings.HasPrefix(region, "us-gov-"):
		host, region = w.host+".us-gov", "us-gov-west-1"
	case domain == "amazonaws.com":
		region = "us-east-1"
	case strings.HasPrefix(region, "cn-") && w.name == "route53":
		region = "cn-northwest-1"
	case strings.HasPrefix(region, "cn-"):
		host, region = host+".cn-north-1", "cn-north-1"
	case w.name == "iam":
		host += "." + region
	}
	if configured := s.configuredEndpoint(ctx, w.id); configured != "" {
		return configured, region, nil
	}
	// A client that talks to an emulator must not lead to a call to AWS.
	if s.client != nil && awsapi.CutDomain(s.client.Host()) == "" {
		return "", "", errOwnEndpoints
	}
	return "https://" + host + "." + domain, region, nil
}

// configuredEndpoint follows the SDK's order: the service's variable, the general one, then the profile likewise.
func (s *session) configuredEndpoint(ctx context.Context, id string) string {
	if ignore, _, _ := config.GetIgnoreConfiguredEndpoints(ctx, s.config.ConfigSources); ignore {
		return ""
	}
	for _, source := range s.config.ConfigSources {
		if _, isProfile := source.(config.SharedConfig); isProfile && os.Getenv("AWS_ENDPOINT_URL") != "" {
			break
		}
		if source, ok := source.(interface {
			GetServiceBaseEndpoint(context.Context, string) (string, bool, error)
		}); ok {
			if endpoint, found, _ := source.GetServiceBaseEndpoint(ctx, id); found {
				return endpoint
			}
		}
	}
	if s.config.BaseEndpoint != nil {
		return *s.config.BaseEndpoint
	}
	return ""
}

func (s *session) usesFIPS() bool {
	return sts.NewFromConfig(*s.config).Options().EndpointOptions.UseFIPSEndpoint == sdk.FIPSEndpointStateEnabled
}

// partition returns the domain under which the SDK finds a region's services.
func (s *session) partition(ctx context.Context, region string) string {
	endpoint, _ := sts.NewDefaultEndpointResolverV2().ResolveEndpoint(ctx, sts.EndpointParameters{Region: &region})
	_, domain, _ := strings.Cut(endpoint.URI.Host, "."+region+".")
	return domain
}
