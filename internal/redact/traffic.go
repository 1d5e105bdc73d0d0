package redact

import (
	"net/http"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/trace"
)

// content says what an exchange's bodies hold, unless the reply is an error.
type content uint8

const (
	resources   content = iota
	someSecrets         // resources with secrets in plainly named fields, so FullBodies does not apply
	secrets             // nothing worth keeping but the structure
	opaque              // a payload or a token exchange
)

// traffic is what the request says about the exchange as a whole.
type traffic struct {
	path    string
	aws     bool
	content content
}

func trafficOf(x *trace.Exchange) traffic {
	host, path, query := trace.SplitURL(x.Request.URL)
	service := signedService(x.Request.Header.Get("Authorization"))
	t := traffic{path: path}
	t.aws = service != "" || containsAny(host, ".amazonaws.com", ".api.aws", ".cloud-object-storage.") ||
		x.Request.Header.Get("X-Amz-Target") != "" || strings.HasPrefix(x.Request.Body.Text, "Action=")
	if x.Request.Body.Text == "" && x.Response.Body.Text == "" {
		return t
	}
	last := path[strings.LastIndexByte(path, '/')+1:]
	switch {
	case isTokenExchange(x.Request.Method, path, last), isS3Object(host, service, path, query), isAzurePayload(host, path, query):
		t.content = opaque
	case t.aws:
		if hasAnyPrefix(host, "ssm.", "secretsmanager.", "kms.", "sts.") || service == "ssm" || service == "secretsmanager" || service == "kms" || service == "sts" {
			t.content = someSecrets
		}
	case isSecretStore(host, path), isSecretAction(x.Request.Method, path, last):
		t.content = secrets
	case strings.Contains(host, "secrets-manager.") || strings.Contains(host, "kms."):
		t.content = someSecrets
	}
	return t
}

// signedService returns the service in a SigV4 scope.
func signedService(authorization string) string {
	scope, _, signed := strings.Cut(authorization[:min(len(authorization), 256)], "/aws4_request")
	if !signed {
		return ""
	}
	return scope[strings.LastIndexByte(scope, '/')+1:]
}

func isTokenExchange(method, path, last string) bool {
	return last == "token" && (method == http.MethodPost || strings.Contains(path, "/oauth2/")) ||
		last == "credentials" && strings.HasPrefix(path, "/federation/") || strings.HasPrefix(path, "/oauth2/") && method == http.MethodPost ||
		strings.HasPrefix(path, "/latest/")
}

// isS3Object reports whether the bodies are an object's content, in S3 or in IBM's object storage.
func isS3Object(host, service, path, query string) bool {
	bucketInHost := containsAny(host, ".s3.", ".s3-", ".s3express-")
	if !bucketInHost && service != "s3" && !hasAnyPrefix(host, "s3.", "s3-") || strings.HasPrefix(path, "/v20180820/") {
		return false
	}
	key := strings.TrimPrefix(path, "/")
	if !bucketInHost {
		_, key, _ = strings.Cut(key, "/")
	}
	if key == "" {
		return false
	}
	if hasParameter(query, "partNumber") {
		return true
	}
	return !hasParameter(query, "acl", "tagging", "attributes", "retention", "legal-hold", "uploads", "uploadId")
}

// isAzurePayload reports whether the bodies are a blob, a file, messages, table rows or documents.
func isAzurePayload(host, path, query string) bool {
	_, service, _ := strings.Cut(host, ".")
	inContainer := strings.Contains(strings.Trim(path, "/"), "/")
	switch {
	case hasAnyPrefix(service, "blob.", "file.", "dfs.", "queue.", "web."):
		return (inContainer || !hasParameter(query, "restype", "resource", "comp") && len(path) > 1) && !strings.Contains(query, "comp=list")
	case strings.HasPrefix(service, "table."):
		return len(path) > 1 && !hasPrefixFold(path, "/Tables") && !hasParameter(query, "comp")
	case strings.HasPrefix(service, "documents."):
		return strings.Contains(path, "/docs")
	case strings.HasPrefix(service, "servicebus."):
		return strings.Contains(path, "/messages")
	}
	return false
}

func hasParameter(query string, names ...string) bool {
	for pair := range strings.SplitSeq(query, "&") {
		if name, _, _ := strings.Cut(pair, "="); slices.Contains(names, name) {
			return true
		}
	}
	return false
}

// isSecretStore reports whether the request is for values in Key Vault or App Configuration.
func isSecretStore(host, path string) bool {
	return containsAny(host, ".vault.", ".managedhsm.") && hasAnyPrefix(path, "/secrets", "/deletedsecrets", "/keys", "/deletedkeys") ||
		strings.Contains(host, ".azconfig.") && hasAnyPrefix(path, "/kv", "/revisions")
}

// isSecretAction reports whether the request is for keys or settings, as ARM's listKeys is.
func isSecretAction(method, path, last string) bool {
	if method != http.MethodPost {
		return (strings.EqualFold(last, "appsettings") || strings.EqualFold(last, "connectionstrings")) &&
			strings.HasSuffix(strings.ToLower(path[:len(path)-len(last)]), "/config/")
	}
	last = strings.ToLower(last)
	if !hasPrefixFold(path, "/subscriptions/") && !hasPrefixFold(path, "/providers/") {
		return last == "addpassword" || last == "addkey" || last == "listkeys"
	}
	return hasAnyPrefix(last, "list", "regenerate", "generate", "retrieve", "get", "export") ||
		containsAny(last, "key", "secret", "credential", "token", "password", "connectionstring", "publishxml", "getaccess")
}
