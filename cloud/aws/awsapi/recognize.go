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
	if below == "" {
		isSigned := strings.Contains(r.Header.Get("Authorization"), "/aws4_request") || strings.Contains(query, "X-Amz-Credential=")
		isInProtocol := target != "" || r.Header.Get("Smithy-Protocol") != "" || isQueryForm(r.Body.Text) || isQueryForm(query)
		if !isSigned && !isInProtocol && !strings.Contains(x.Operation, "/") || isIBM(host) {
			return nil
		}
	}

	c := newCall(x, query)
	k := clues{endpoint: parseEndpoint(below), host: host, path: path}
	if k.region == "" {
		if region := c.signature().Region; strings.Contains(region, "-") {
			k.region = region
		}
	}
	k.loggedService, k.loggedOperation, _ = strings.Cut(x.Operation, "/")
	k.target, k.operation = rpcNames(r.Method, path, target)
	if k.target == "" && k.operation == "" {
		c.form = formOf(r)
		k.operation, k.version = c.actionAndVersion()
	}
	return c.finish(&k, c.resolve(&k))
}

// RecognizeS3 reads an exchange with any host as S3, for the clouds that copy that API. A bucket
// in the host name stands before ".s3.". It returns nil if no S3 operation fits.
func RecognizeS3(x *trace.Exchange) *Call {
	host, path, query := trace.SplitURL(x.Request.URL)
	c, k := newCall(x, query), clues{host: host, path: path}
	return c.finish(&k, c.resolveRoute(ServiceNamed("s3"), &k))
}

// signature returns the scope of the request's, from its header or its query.
func (c *Call) signature() Scope {
	return cmp.Or(ParseScope(c.exchange.Request.Header.Get("Authorization")), ParseScope(c.params.Get("X-Amz-Credential")))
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

// actionAndVersion finds those in the query or the form, without decoding the other parameters.
func (c *Call) actionAndVersion() (action, version string) {
	for pair := range strings.SplitSeq(c.form, "&") {
		if value, ok := strings.CutPrefix(pair, "Action="); ok {
			action = cmp.Or(action, value)
		} else if value, ok := strings.CutPrefix(pair, "Version="); ok {
			version = cmp.Or(version, value)
		}
	}
	return cmp.Or(c.params.Get("Action"), action), cmp.Or(c.params.Get("Version"), version)
}

// resolve sets the service and operation, or reports that the clues lead to none.
func (c *Call) resolve(k *clues) bool {
	if c.resolveIn(k.loggedService, k) || c.resolveIn(k.target, k) || c.resolveIn(k.service, k) {
		return true
	}
	signing := c.signature().Service
	if c.resolveIn(signing, k) || c.resolveIn(k.version, k) || c.Op != nil {
		return true
	}
	name, unknown := cmp.Or(k.loggedOperation, k.operation), cmp.Or(signing, k.service)
	if k.operation == "" || !isOperationName(name) || c.Service == nil && unknown == "" {
		return false
	}
	c.Service = cmp.Or(c.Service, &Service{Name: unknown, Signing: unknown})
	c.Op = &Operation{Name: name, Verb: VerbOf(name), Guessed: true}
	c.Op.guessKind(c.Params())
	c.Op.setFullNames(c.Service)
	return true
}

// resolveIn tries the services that a name can mean. Older logs and the signature give one name to several, of which
// the version decides. If none fits, the call is left with the closest so far.
func (c *Call) resolveIn(serviceName string, k *clues) bool {
	for s := range ServicesCalled(serviceName) {
		if s.routes != nil {
			if c.resolveRoute(s, k) {
				return true
			}
			continue
		}
		op := s.Operation(cmp.Or(k.loggedOperation, k.operation))
		fits := op != nil && (!s.Query || k.version == "" || k.version == s.Version)
		if fits || c.Service == nil || c.Op == nil && op != nil {
			c.Service, c.Op = s, op
		}
		if fits {
			return true
		}
	}
	return false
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
