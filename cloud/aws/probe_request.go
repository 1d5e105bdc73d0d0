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

// request returns the signed request of a lookup, with the id as its one parameter.
func (s *session) request(ctx context.Context, l *lookup, id string) (trace.Request, error) {
	service, op := awsapi.OperationNamed(l.call)
	origin, region, err := s.endpoint(ctx, service)
	if err != nil {
		return trace.Request{}, err
	}
	method, link, body, header := http.MethodPost, "/", "", http.Header{}
	switch {
	case op.URI != "":
		method, link = http.MethodGet, restLink(op.URI, l, id)
		if service.Name == "s3" {
			origin, link = s.bucketAt(origin, id, link)
		}
	case service.Target != "":
		body = "{" + strconv.Quote(l.by) + ":" + strconv.Quote(id) + "}" // An id is plain.
		header.Set("X-Amz-Target", service.Target+"."+op.Name)
		header.Set("Content-Type", "application/x-amz-json-"+service.JSONVersion)
	default:
		body = queryForm(service, op.Name, l.by, id)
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

// restLink puts the id in the URI's one label, or else in its query.
func restLink(uri string, l *lookup, id string) string {
	before, label, hasLabel := strings.Cut(uri, "{")
	if !hasLabel {
		return withQuery(uri, l.by+"="+url.QueryEscape(id))
	}
	_, after, _ := strings.Cut(label, "}")
	return withQuery(before+url.QueryEscape(id)+after, l.limit)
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
func (s *session) endpoint(ctx context.Context, service *awsapi.Service) (origin, region string, err error) {
	region = s.region
	if s.client != nil {
		if signed := signatureOf(s.client); signed.Key != "" && signed.Service == service.Signing && service.Name == "s3" {
			return originOf(s.client.URL), region, nil
		}
		s.access.mu.Lock()
		origin = s.access.origins[service.Signing+" "+region]
		s.access.mu.Unlock()
		if origin != "" {
			return origin, region, nil
		}
	}
	host, domain := service.Host, domainOf(ctx, region)
	if s.usesFIPS() {
		host += "-fips"
	}
	switch {
	case !service.Global || service.Name == "s3" || service.Name == "sts":
		host += "." + region
	case strings.HasPrefix(region, "us-gov-"):
		host, region = service.Host+".us-gov", "us-gov-west-1"
	case domain == "amazonaws.com":
		region = "us-east-1"
	case strings.HasPrefix(region, "cn-") && service.Name == "route53":
		region = "cn-northwest-1"
	case strings.HasPrefix(region, "cn-"):
		host, region = host+".cn-north-1", "cn-north-1"
	case service.Name == "iam":
		host += "." + region
	}
	if configured := s.configuredEndpoint(ctx, service.ID); configured != "" {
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

// domainOf returns the domain under which the SDK finds a region's services.
func domainOf(ctx context.Context, region string) string {
	endpoint, _ := sts.NewDefaultEndpointResolverV2().ResolveEndpoint(ctx, sts.EndpointParameters{Region: &region})
	_, domain, _ := strings.Cut(endpoint.URI.Host, "."+region+".")
	return domain
}
