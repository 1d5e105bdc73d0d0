package azure

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/trace"
)

var replay = cloud.Replay{Setup: replaySetup, ValidID: validID, Attributes: replayAttributes}

// dummyGUID serves as tenant, client and principal, and as the subscription where the recording names none.
const dummyGUID = "00000000-0000-4000-8000-000000000001"

func replaySetup(recorded []*trace.Exchange) cloud.ReplaySetup {
	inSubscription := regexp.MustCompile(`^/subscriptions/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?:/|$)`)
	subscription, environment := "", "public"
	// A provider lists a group before it deletes it, unless it was told not to.
	listsGroups, deletesGroups := false, false
	for _, x := range recorded {
		host, path, _ := trace.SplitURL(x.Request.URL)
		path = strings.ToLower(httpapi.CleanPath(path))
		switch {
		case cloud.Under(host, "usgovcloudapi.net", "microsoft.us"):
			environment = "usgovernment"
		case cloud.Under(host, "chinacloudapi.cn"):
			environment = "china"
		}
		if match := inSubscription.FindStringSubmatch(path); match != nil {
			subscription = cmp.Or(subscription, match[1])
			parts := httpapi.Segments(path)
			inGroup := len(parts) >= 4 && parts[2] == "resourcegroups"
			listsGroups = listsGroups || inGroup && len(parts) == 5 && parts[4] == "resources" && !x.Probe
			deletesGroups = deletesGroups || inGroup && len(parts) == 4 && x.Request.Method == http.MethodDelete
		}
	}
	features := "features {}"
	if deletesGroups && !listsGroups {
		features = "features {\n  resource_group {\n    prevent_deletion_if_contains_resources = false\n  }\n}"
	}
	return cloud.ReplaySetup{
		Blocks: map[string]string{"azurerm": features, "azapi": "", "azuread": ""},
		Variables: []string{
			"ARM_SUBSCRIPTION_ID=" + cmp.Or(subscription, dummyGUID), "AZURE_SUBSCRIPTION_ID=" + cmp.Or(subscription, dummyGUID),
			"ARM_TENANT_ID=" + dummyGUID, "ARM_CLIENT_ID=" + dummyGUID, "ARM_CLIENT_SECRET=replay",
			"AZURE_TENANT_ID=" + dummyGUID, "AZURE_CLIENT_ID=" + dummyGUID, "AZURE_CLIENT_SECRET=replay",
			"ARM_ENVIRONMENT=" + environment, "ARM_SKIP_PROVIDER_REGISTRATION=true",
			"ARM_USE_MSI=false", "ARM_USE_CLI=false", "ARM_USE_OIDC=false", "AZURE_TOKEN_CREDENTIALS=EnvironmentCredential",
		},
		StartUp: startUp,
	}
}

func startUp(r *trace.Request) (trace.Response, bool) {
	reply := func(status int, body string) (trace.Response, bool) {
		return httpapi.ReplyJSON(status, body), true
	}
	host, path, _ := trace.SplitURL(r.URL)
	parts := httpapi.Segments(strings.ToLower(path))
	path = strings.Join(parts, "/")
	const tenant = "https://%[1]s/" + dummyGUID
	switch signIn, manager := cloud.Under(host, signInDomains...), planeOf(host) == managerPlane; {
	case signIn && strings.HasSuffix(path, "/token"):
		claims := fmt.Sprintf(`{"oid":%[1]q,"tid":%[1]q,"appid":%[1]q,"idtyp":"app"}`, dummyGUID)
		return reply(http.StatusOK, `{"token_type":"Bearer","expires_in":86399,"access_token":"`+httpapi.DummyToken(claims)+`"}`)
	case signIn && strings.HasSuffix(path, "/openid-configuration"):
		return reply(http.StatusOK, fmt.Sprintf(`{"issuer":"`+tenant+`/v2.0","authorization_endpoint":"`+tenant+
			`/oauth2/v2.0/authorize","token_endpoint":"`+tenant+`/oauth2/v2.0/token"}`, host))
	case signIn && strings.HasSuffix(path, "/discovery/instance"):
		return reply(http.StatusOK, fmt.Sprintf(`{"tenant_discovery_endpoint":"`+tenant+`/v2.0/.well-known/openid-configuration","metadata":[]}`, host))
	case manager && path == "metadata/endpoints":
		// A recorded answer could send the provider to other hosts, and it does without one.
		return reply(http.StatusNotFound, `{}`)
	case manager && len(parts) == 3 && parts[0] == "subscriptions" && parts[2] == "providers":
		return reply(http.StatusOK, `{"value":[]}`)
	}
	return trace.Response{}, false
}

// validID accepts ARM and Graph ids, URLs of the data planes, and several of these joined.
func validID(id string) bool {
	for part := range strings.SplitSeq(id, "|") {
		if host, _, _ := trace.SplitURL(part); strings.Contains(part, "://") && (!strings.HasPrefix(part, "https://") || planeOf(host) == noPlane) {
			return false
		}
	}
	return !strings.ContainsAny(id, `"\<>`) && !strings.Contains(id, "/../")
}

// replayAttributes gives azapi the type and API version that its id lacks.
func replayAttributes(resourceType string, calls []*trace.Exchange) []cloud.ReplayAttribute {
	for _, x := range calls {
		if call, _ := translate(x); strings.HasPrefix(resourceType, "azapi_") && x.Request.Method == http.MethodDelete && len(call.Events) > 0 {
			return []cloud.ReplayAttribute{{Names: []string{"type"}, Value: call.Events[0].Resource.Kind + "@" + call.API.Version}}
		}
	}
	return nil
}
