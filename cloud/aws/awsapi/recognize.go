package awsapi

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/deletetrace/deletetrace/trace"
)

// clues are what a request shows of its service and operation.
type clues struct {
	endpoint
	host, path string
	signing    string
	// target and operation come from X-Amz-Target, an RPC path or the Action parameter.
	target, operation string
	version           string
	// loggedService and loggedOperation are the two halves of Exchange.Operation.
	loggedService, loggedOperation string
}

// Recognize names the service and operation of an exchange, or returns nil if it is no AWS call.
// Other traffic costs little, and does not load the table.
func Recognize(x *trace.Exchange) *Call {
	r := &x.Request
	host, path, query := trace.SplitURL(r.URL)
	below, target := CutDomain(host), r.Header.Get("X-Amz-Target")
	scope := ParseScope(r.Header.Get("Authorization"))
	if below == "" {
		isMarked := scope.Service != "" || target != "" || strings.Contains(x.Operation, "/") || strings.Contains(query, "X-Amz-Credential=") ||
			r.Header.Get("Smithy-Protocol") != "" || isQueryForm(r.Body.Text) || isQueryForm(query)
		if !isMarked || isIBM(host) {
			return nil
		}
	}

	c := newCall(x, query)
	if scope.Service == "" {
		scope = ParseScope(c.params.Get("X-Amz-Credential"))
	}
	k := clues{endpoint: parseEndpoint(below), host: host, path: path, signing: scope.Service}
	if k.region == "" && strings.Contains(scope.Region, "-") {
		k.region = scope.Region
	}
	k.loggedService, k.loggedOperation, _ = strings.Cut(x.Operation, "/")
	k.target, k.operation = rpcNames(r.Method, path, target)
	if k.target == "" && k.operation == "" {
		c.form = formOf(r)
		k.operation = c.protocolParam("Action")
	}
	k.version = c.protocolParam("Version")
	return c.finish(&k, c.resolve(&k))
}

// RecognizeS3 reads an exchange with any host as S3, for the clouds that copy that API. A bucket
// in the host name stands before ".s3.". It returns nil if no S3 operation fits.
func RecognizeS3(x *trace.Exchange) *Call {
	host, path, query := trace.SplitURL(x.Request.URL)
	c, k := newCall(x, query), clues{host: host, path: path}
	return c.finish(&k, c.resolveRoute(ServiceNamed("s3"), &k))
}

// finish adds the region and version to a call whose operation was found, and gives up any other.
func (c *Call) finish(k *clues, found bool) *Call {
	if !found {
		c.Release()
		return nil
	}
	c.Version = c.Service.Version
	if c.Service.Query {
		c.Version = cmp.Or(k.version, c.Version)
	}
	if !c.Service.Global {
		c.Region = k.region
		if c.Region == "" && k.service != "" {
			c.Region = "us-east-1"
		}
	}
	return c
}

// rpcNames reads the service and operation in X-Amz-Target, or in the path of a CBOR call.
func rpcNames(method, path, target string) (service, operation string) {
	if dot := strings.LastIndexByte(target, '.'); dot >= 0 {
		return target[:dot], target[dot+1:]
	}
	if method != http.MethodPost {
		return "", ""
	}
	if at := strings.LastIndex(path, "/service/"); at >= 0 {
		service, operation, ok := strings.Cut(path[at+len("/service/"):], "/operation/")
		if ok && !strings.Contains(operation, "/") {
			return service, operation
		}
	}
	return "", ""
}

// formOf returns a request's body if that is a whole form.
func formOf(r *trace.Request) string {
	if r.Body.Text == "" || !r.Body.Whole() || r.Method == http.MethodPut {
		return ""
	}
	isMasked := strings.HasPrefix(r.Body.Text, "Acti*") // by a log
	if isMasked || isQueryForm(r.Body.Text) || strings.Contains(r.Header.Get("Content-Type"), "x-www-form-urlencoded") {
		return strings.TrimSpace(r.Body.Text)
	}
	return ""
}

// isQueryForm looks at the ends of the text only, since it may be a large upload.
func isQueryForm(text string) bool {
	const window = 512
	head, tail := text[:min(len(text), window)], text[max(0, len(text)-window):]
	return (strings.HasPrefix(head, "Action=") || strings.Contains(head, "&Action=")) &&
		(strings.Contains(head, "Version=20") || strings.Contains(tail, "Version=20"))
}

// protocolParam finds a parameter in the query or the form, without decoding the others.
func (c *Call) protocolParam(name string) string {
	if value := c.params.Get(name); value != "" {
		return value
	}
	for pair := range strings.SplitSeq(c.form, "&") {
		if len(pair) > len(name)+1 && pair[len(name)] == '=' && equalFold(pair[:len(name)], name) {
			return trace.UnescapeQuery(pair[len(name)+1:])
		}
	}
	return ""
}

// resolve sets the service and operation, or reports that the clues lead to none.
func (c *Call) resolve(k *clues) bool {
	name := cmp.Or(k.loggedOperation, k.operation)
	// Older logs and the signature give one name to several services. Of those, the version decides.
	var likeliest *Service
	for _, serviceName := range [...]string{k.loggedService, k.target, k.service, k.signing, k.version} {
		for s := range ServicesCalled(serviceName) {
			if s.routes != nil {
				if c.resolveRoute(s, k) {
					return true
				}
				continue
			}
			op := s.Operation(name)
			if op != nil && (!s.Query || k.version == "" || k.version == s.Version) {
				c.Service, c.Op = s, op
				return true
			}
			if likeliest == nil || op != nil && likeliest.Operation(name) == nil {
				likeliest = s
			}
		}
	}
	if likeliest == nil {
		unknown := cmp.Or(k.signing, k.service)
		likeliest = &Service{Name: unknown, Signing: unknown}
	}
	c.Service, c.Op = likeliest, likeliest.Operation(name)
	if c.Op == nil && k.operation != "" && isOperationName(name) && c.Service.Name != "" {
		c.Op = &Operation{Name: name, Verb: VerbOf(name), Guessed: true}
		c.Op.guessKind(c.Params())
		c.Op.setFullNames(c.Service)
	}
	return c.Op != nil
}

// resolveRoute is resolve for a REST service. It adds the path's labels to the parameters.
func (c *Call) resolveRoute(s *Service, k *clues) bool {
	request := &c.exchange.Request
	segments := make([]string, 0, 16)
	if s.Name == "s3" {
		if k.service == "s3-control" || strings.HasPrefix(k.path, "/v20180820/") {
			return false
		}
		bucket := k.prefix
		if k.service != "s3" {
			bucket = customBucket(k.host)
		}
		if bucket != "" {
			segments = append(segments, bucket)
		}
	}
	segments = appendSegments(segments, k.path)
	e := s.operations[k.loggedOperation]
	if e == nil {
		e = s.bestRoute(request, segments, &c.params)
	}
	if e == nil {
		return false
	}
	if _, ok := e.route.matchPath(segments, nil); ok {
		e.route.matchPath(segments, &c.params)
	}
	for _, name := range e.route.needs {
		if value := request.Header.Get(name); value != "" {
			c.params.Fields = append(c.params.Fields, Node{Name: name, Text: value})
		}
	}
	c.Service, c.Op = s, s.load(e)
	return true
}
