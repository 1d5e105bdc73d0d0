package azure

import (
	"net/http"
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

var redaction = cloud.Redaction{
	Inspect: inspect,
	Fields: cloud.Fields{
		cloud.Identifier: `*name subscriptionid tenantid principalid objectid clientid appid *resourcegroup scope managedby namespace
			*addressprefix *addressprefixes privateipaddress`,
		cloud.Term: `servicename linkedresourcetype tier family *effect recoverylevel *mode *option *policies sku/name
			locations zones`,
		cloud.RequestID: `operationid`,
		cloud.URL:       `recoveryid kid vaulturi`,
		cloud.Number:    `*days attributes/created attributes/updated`,
		cloud.Object:    `attributes`,
		cloud.FreeForm:  `notes`,
		cloud.Output:    `instanceview/error instanceview/output substatuses`,
		cloud.Secret:    `commandtoexecute scriptcontent`,
	},
	Parameters: cloud.Fields{
		cloud.Term:       `comp restype resource forcedeletiontypes`,
		cloud.Identifier: `versionid snapshot`,
		// The parts of a signed URL, which change when Azure signs the same one again.
		cloud.Volatile: `t c s h marker skiptoken`,
	},
	Headers: cloud.Fields{
		cloud.Identifier: `x-ms-deleted-container-name`,
		cloud.Term: `x-ms-date x-ms-version x-ms-failure-cause x-ms-delete-snapshots x-ms-lease-state x-ms-lease-status
			x-ms-lease-action x-ms-lease-duration x-ms-blob-type x-ms-keyvault-region x-ms-keyvault-service-version
			x-ms-async-operation-timeout`,
		cloud.ErrorCode: `x-ms-error-code`,
		cloud.RequestID: `x-msedge-ref x-azure-ref x-ms-original-request-ids`,
		cloud.URL:       `azure-asyncoperation`,
		cloud.Message:   `x-azure-externalerror`,
		cloud.Volatile:  `x-ms-blob-content-md x-ms-content-crc`,
		cloud.Secret:    `x-ms-authorization-auxiliary`,
	},
	Credential: func(value string) string {
		if scheme, _, _ := strings.Cut(value, " "); scheme == "SharedKey" || scheme == "SharedKeyLite" || scheme == "SharedAccessSignature" {
			return scheme + " " + trace.Mask
		}
		return ""
	},
	IsID:  func(value string) bool { return idStart(value) == 0 && strings.Count(value, "/") >= 2 },
	Terms: terms,
	Docs:  "aka.ms/ go.microsoft.com/fwlink learn.microsoft.com/ docs.microsoft.com/",
	Names: `GatewaySubnet AzureFirewallSubnet AzureFirewallManagementSubnet AzureBastionSubnet RouteServerSubnet NetworkWatcherRG
		AppServiceLink MC_* NetworkWatcher_* privatelink web current master eq ne resourceType assignedTo atScope principalId
		onmicrosoft EXT appid iss cancel aad aadB2C AlexaChannel DirectLineChannel
		DirectLineSpeechChannel EmailChannel FacebookChannel LineChannel MsTeamsChannel SlackChannel SmsChannel WebChatChannel`,
	Agents: "azsdk azure azurecli autorest go-autorest pid-222c6c49-1b0a-5959-a213-6608f9eb8820 msrest kiota",
}

func inspect(x *trace.Exchange) (cloud.Traffic, bool) {
	plane := planeOfCall(x)
	if plane == noPlane {
		return cloud.Traffic{}, false
	}
	host, path, query := trace.SplitURL(x.Request.URL)
	content := cloud.Resources
	switch {
	case plane == dataPlane && isPayload(host, path, query):
		content = cloud.Payload
	case plane == dataPlane && isSecretStore(host, path), isSecretAction(x.Request.Method, path):
		content = cloud.Secrets
	}
	return cloud.Traffic{Request: content, Response: content}, true
}

// isPayload reports whether the bodies are a blob, a file, messages, table rows or documents.
func isPayload(host, path, query string) bool {
	has := func(name string) bool { return httpapi.Parameter(query, name) != "" }
	switch storageService(host) {
	case "":
		return anyof.Contains(path, "/docs", "/digitaltwins", "/telemetry", "/threads", "/files") || strings.HasSuffix(path, "/query")
	case "table":
		return len(path) > 1 && !strings.HasPrefix(strings.ToLower(path), "/tables") && !has("comp")
	}
	inContainer := strings.Contains(strings.Trim(path, "/"), "/")
	return (inContainer || !has("restype") && !has("resource") && !has("comp") && len(path) > 1) && httpapi.Parameter(query, "comp") != "list"
}

// isSecretStore reports whether the request is for values in Key Vault or App Configuration.
func isSecretStore(host, path string) bool {
	return anyof.Contains(host, ".vault.", ".managedhsm.") && anyof.HasPrefix(path, "/secrets", "/deletedsecrets", "/keys", "/deletedkeys") ||
		strings.Contains(host, ".azconfig.") && anyof.HasPrefix(path, "/kv", "/revisions")
}

// isSecretAction reports whether the request is for keys or settings, as listKeys is.
func isSecretAction(method, path string) bool {
	last := path[strings.LastIndexByte(path, '/')+1:]
	if method != http.MethodPost {
		return isOneOf(last, "appsettings", "connectionstrings") && strings.HasSuffix(strings.ToLower(path[:len(path)-len(last)]), "/config/")
	}
	last = strings.ToLower(last)
	if idStart(path) != 0 {
		return last == "addpassword" || last == "addkey" || last == "listkeys"
	}
	return anyof.HasPrefix(last, "list", "regenerate", "generate", "retrieve", "get", "export") ||
		anyof.Contains(last, "key", "secret", "credential", "token", "password", "connectionstring", "publishxml", "getaccess")
}

// idStart returns where a resource id starts in a text, or -1.
func idStart(text string) int {
	for at := 0; ; at++ {
		slash := strings.IndexByte(text[at:], '/')
		if slash < 0 {
			return -1
		}
		at += slash
		for _, start := range [...]string{"/subscriptions/", "/providers/microsoft."} {
			if len(text)-at >= len(start) && text[at+1]|0x20 == start[1] && strings.EqualFold(text[at:at+len(start)], start) {
				return at
			}
		}
	}
}

// isNamespace reports whether a segment names a resource provider of Microsoft's, or of a partner whose
// resources azurerm manages.
func isNamespace(segment string) bool {
	segment = strings.ToLower(segment)
	return strings.HasPrefix(segment, "microsoft.") || slices.Contains([]string{
		"dynatrace.observability", "newrelic.observability", "nginx.nginxplus", "oracle.database", "paloaltonetworks.cloudngfw", "qumulo.storage",
	}, segment)
}

// terms yields a resource id's namespaces, types and locations, which alternate with the names.
func terms(text string, yield func(string)) {
	text, _, _ = strings.Cut(text, "?")
	if at := idStart(text); at >= 0 {
		text = text[at+1:]
	} else if len(text) > len("Microsoft.") && strings.EqualFold(text[:len("Microsoft.")], "Microsoft.") {
		text = "providers/" + text
	} else {
		return
	}
	kind := ""
	for segment := range strings.SplitSeq(text, "/") {
		switch {
		case segment == "":
		case kind == "":
			kind = segment
			if strings.ContainsAny(segment, "-_.@ ") {
				return // a name had a slash in it
			}
			yield(segment)
		case strings.EqualFold(kind, "providers") && isNamespace(segment), strings.EqualFold(kind, "locations"):
			yield(segment)
			fallthrough
		default:
			kind = ""
		}
	}
}
