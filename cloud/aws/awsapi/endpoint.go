package awsapi

import (
	"strings"

	"github.com/deletetrace/deletetrace/internal/base/anyof"
)

// An endpoint is what a host name says of a call. All of it is empty for a custom endpoint.
type endpoint struct {
	// service is a name from the index, or else the label in a service's place.
	service, region string
	// prefix is what stands before the service: a bucket, an account.
	prefix string
}

// parseEndpoint reads what CutDomain leaves of a host.
func parseEndpoint(labels string) endpoint {
	var e endpoint
	for labels != "" && e.service == "" {
		var last string
		labels, last = cutLast(labels, '.')
		if IsRegion(last) {
			e.region = last
		} else if last != "dualstack" && last != "vpce" && last != "global" {
			e.service = strings.TrimSuffix(last, "-fips")
		}
	}
	switch rest, dashed := strings.CutPrefix(e.service, "s3-"); {
	case dashed && IsRegion(rest):
		e.service, e.region = "s3", rest
	case dashed && (rest == "external-1" || rest == "accelerate" || rest == "accesspoint"), strings.HasPrefix(e.service, "s3express-"):
		e.service = "s3"
	}
	if labels != "" && e.service != "s3" {
		// Some services take two labels, as "api.ecr" does.
		if rest, last := cutLast(labels, '.'); isServiceName(last + "." + e.service) {
			labels, e.service = rest, last+"."+e.service
		}
		if e.region == "" && IsRegion(labels) {
			e.region = labels
		}
	}
	if !strings.HasPrefix(labels, "bucket.vpce-") {
		e.prefix, _, _ = strings.Cut(labels, ".bucket.vpce-")
	}
	return e
}

// cutLast cuts a text at the last separator. With none, all of it is the last part.
func cutLast(text string, separator byte) (rest, last string) {
	at := strings.LastIndexByte(text, separator)
	return text[:max(at, 0)], text[at+1:]
}

// Domains are those of AWS's APIs, in every partition.
var Domains = []string{
	"amazonaws.com", "api.aws", "amazonaws.com.cn", "api.amazonwebservices.com.cn", "amazonaws.eu", "api.amazonwebservices.eu",
	"c2s.ic.gov", "api.aws.ic.gov", "sc2s.sgov.gov", "api.aws.scloud", "cloud.adc-e.uk", "api.cloud-aws.adc-e.uk",
	"csp.hci.ic.gov", "api.aws.hci.ic.gov",
}

// CutDomain returns what precedes one of Domains, or "".
func CutDomain(host string) string {
	for _, domain := range Domains {
		if rest, ok := strings.CutSuffix(host, domain); ok && strings.HasSuffix(rest, ".") {
			return rest[:len(rest)-1]
		}
	}
	return ""
}

// IsRegion accepts the likes of "eu-west-1", "us-gov-east-1" and "eusc-de-east-1", and nothing that a shell or a
// URL could take for more than a word.
func IsRegion(name string) bool {
	words := strings.TrimRightFunc(name, isDigit)
	if digits := len(name) - len(words); digits < 1 || digits > 2 || len(name) > 30 || !strings.HasSuffix(words, "-") {
		return false
	}
	area, place, _ := strings.Cut(words, "-")
	isOther := func(r rune) bool { return r != '-' && (r < 'a' || r > 'z') }
	return len(area) >= 2 && len(area) <= 4 && area != "vpce" && len(place) > 1 && !strings.ContainsFunc(words, isOther)
}

// isIBM reports whether the host is IBM Cloud's, whose object storage takes AWS signatures too.
func isIBM(host string) bool {
	return anyof.HasSuffix(host, ".appdomain.cloud", ".softlayer.net", ".networklayer.com", ".ibm.com")
}

// customBucket returns the bucket in the name of an S3 host that is not AWS's own, as in
// "logs.s3.example.net", or "" when the path holds it.
func customBucket(host string) string {
	if at := strings.LastIndex(host, ".s3."); at >= 0 {
		return host[:at]
	}
	name, _, _ := strings.Cut(host, ":")
	if bucket, ok := strings.CutSuffix(name, ".localhost"); ok && bucket != "s3" {
		return bucket
	}
	return ""
}

// A Scope is what a signature says of its request.
type Scope struct {
	// Key is the access key's id. It and Region are empty in a SigV4a signature, which holds in several regions.
	Key, Region string
	// Service is the name that the service signs by.
	Service string
}

// ParseScope reads "KEY/20270101/eu-west-1/ec2/aws4_request", alone or in an Authorization header.
func ParseScope(credential string) Scope {
	rest, _, found := strings.Cut(credential, "/aws4_request")
	if !found {
		return Scope{}
	}
	rest, service := cutLast(rest, '/')
	rest, region := cutLast(rest, '/')
	if strings.TrimLeftFunc(region, isDigit) == "" { // the date
		return Scope{Service: service}
	}
	rest, _ = cutLast(rest, '/') // the date
	return Scope{Key: rest[strings.IndexByte(rest, '=')+1:], Region: region, Service: service}
}
