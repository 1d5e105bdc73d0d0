package azure

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
	"github.com/deletetrace/deletetrace/trace"
)

var (
	// ownWords are in errors of no other cloud.
	ownWords = lazy.Compile(`(?i)/subscriptions/[^/ ]+/(?:resourceGroups|providers|operationresults)/|autorest|Client#\w+: |management\.azure\.com|graph\.microsoft\.com|` +
		`\.vault\.azure\.net|\.core\.windows\.net|\(Subscription:|Resource Group(?: Name:)? "|the Azure API|polling after \w+:|RESPONSE \d+: \d+|\bMicrosoft\.[A-Z]\w+/\w+/|ResourceGroupDeletion|ErrorCode=\w+, ErrorMessage=|` +
		`unexpected status \d+ (?:\([^)]*\) )?with (?:error|response|OData|\w+: )|Long running operation|Code="\w+" Message="`)

	autorest  = lazy.Compile(`Code="(?P<code>[^"]*)"(?: Message="(?P<message>.*?)(?:"(?: Target="[^"]*")?(?:(?P<rest> (?:Details|InnerError|AdditionalInfo)=.*)|[^"]*$)|$))?`)
	sdkError  = lazy.Compile(`unexpected status \d+ (?:\([^)]*\) )?with (?:(?:OData )?error: (?:(?P<code>[\w.]+): )?|(?P<code>[A-Z]\w+): )(?P<message>.*)`)
	sdkPoll   = lazy.Compile(`Status: "(?P<status>[^"]*)" Code: "(?P<code>[^"]*)" Message: "(?P<message>.*?)(?:" Activity Id|$)`)
	storage   = lazy.Compile(`ErrorCode=(?P<code>\w+), ErrorMessage=(?P<message>.*)`)
	azcore    = lazy.Compile(`ERROR CODE: (?P<code>[\w.]+)`)
	cliError  = lazy.Compile(`(?:^|: )\((?P<code>[A-Z]\w+)\) (?P<message>.*?)(?: Code: |$)`)
	cliStatus = lazy.Compile(`Operation (?:failed with status:|returned an invalid status(?: code)?) '(?P<code>[\w ]+)'`)

	operation = lazy.Compile(`Client#(\w+): |performing (\w+): |polling after (\w+): `)
	// pollFailed matches how the clients say that it was the operation that failed, and not the request.
	pollFailed = lazy.Compile(`polling failed|Long running operation (?:terminated|failed)|Operation failed with status|^(?i:(?:error )?waiting for )[^#]*: Code="|StatusCode=200|RESPONSE 20\d`)
)

// readError is Cloud.ReadError.
func readError(text cloud.ErrorText) (cloud.Failure, bool) {
	t := errtext.Clean(text.Text)
	isOwn := anyof.HasPrefix(text.Type, "azure", "azapi_", "msgraph_") || strings.HasPrefix(t.Type, "azure") || strings.HasPrefix(t.Command, "az ")
	isOfCLI := text.Type == "" && anyof.Contains(t.Flat, " Message: ", ". Code: ") && cliError().MatchString(t.Flat)
	if !isOwn && !isOfCLI && !ownWords().MatchString(t.Flat) {
		return cloud.Failure{}, false
	}
	t.Parse()
	readReasons(t)
	if name := operation.Find(t.Flat); name != "" {
		t.Method = methodOf(name)
		t.Called(errtext.ActionOf(t.Method))
	}
	t.Failed = t.Failed || t.Reasons != nil && (pollFailed().MatchString(t.Flat) || isOperationsResult(t))

	api, resource, target := subjectOf(t, text)
	failure := t.Failure(api, resource)
	e := &failure.Events[0]
	switch {
	case strings.Contains(t.Flat, "Resource Group still contains Resources"):
		failure.RefusedByClient(leftovers(t.Flat))
	case e.Answer == cloud.NotFound && isOperationURL(t.URL): // that says nothing of the resource
		e.Action, e.State = cloud.Poll, cloud.Unknown
	case e.Problem != nil && !failure.Unsent:
		host, _, _ := trace.SplitURL(resource.Name)
		explain(e, t.Reasons, target, host)
		if (failure.Intent == cloud.Update || failure.Intent == 0) && strings.Contains(e.Problem.Message, "VM is marked for deletion") {
			failure.Intent = cloud.Delete // the update is how an association is destroyed
		}
		// The id of an assignment does not say whose it was.
		if e.Problem.Cause == cloud.Denied {
			e.Problem.Needs = append(e.Problem.Needs, needs(&cloud.Problem{}, target, host)...)
		}
	}
	return failure, errtext.Tells(&failure)
}

// isOperationsResult reports whether the error is a poll's, and faults the operation and not the poll.
func isOperationsResult(t *errtext.Text) bool {
	isOfPoll := t.Status >= http.StatusInternalServerError || t.Status == http.StatusNotFound || cloud.CauseOfStatus(t.Status) == cloud.Denied
	return t.Action == cloud.Read && isOperationURL(t.URL) && !isOfPoll
}

func isOperationURL(url string) bool {
	return anyof.Contains(strings.ToLower(url), "operations/", "operationresults/", "operationstatus", "asyncoperation")
}

// methodOf says how an SDK's operation, such as "CreateOrUpdate" or "LinkerDelete", goes over the wire.
func methodOf(operation string) string {
	switch {
	case anyof.Contains(operation, "Delete", "Purge"):
		return http.MethodDelete
	case anyof.Contains(operation, "Create", "Update", "Put", "Set"):
		return http.MethodPut
	case anyof.Contains(operation, "Get", "List"):
		return http.MethodGet
	}
	return http.MethodPost
}

// readReasons takes the service's error from whichever client's grammar quotes it.
func readReasons(t *errtext.Text) {
	if quoted := autorest.Groups(t.Flat); quoted != nil {
		_, inner, _ := strings.Cut(quoted["rest"], "=")
		if !strings.HasPrefix(quoted["rest"], " AdditionalInfo") && !t.Body.Exists() {
			t.Body = gjson.Parse(inner)
		}
		t.Says(quoted["code"], errtext.Before(quoted["message"], " RequestId:", " For help resolving this issue"))
		return
	}
	if len(httpapi.Reasons(t.Body)) > 0 && !sdkError().MatchString(t.Flat) {
		return
	}
	t.Body = gjson.Result{}
	for _, grammar := range []lazy.Regexp{sdkPoll, sdkError, azcore, storage, cliError, cliStatus} {
		if quoted := grammar.Groups(t.Flat); quoted != nil {
			t.Says(cmp.Or(quoted["code"], quoted["status"]), errtext.Before(quoted["message"], " RequestId:"))
			return
		}
	}
}

var (
	quotedID       = lazy.Compile(`"(/(?:subscriptions|providers)/[^"]+)"`)
	ownScope       = lazy.Compile(`(?:^The|' over) scope '(/[^']+)'`)
	subscriptionID = lazy.Compile(`/subscriptions/([^/ ]+)/`)
	nameInMessage  = lazy.Compile(`(?i)^(subnet|network security group|route table|public ip address|network interface|nat gateway|disk|server farm) '?([^\s']+)'? (?:is|can)`)
	nameInCommand  = lazy.Compile(` (?:--name|-n|--ids)[ =]["']?([^\s"']+)`)
)

// subjectOf returns the resource that the client was at. Where the text does not show its type, the id has only
// what it does show, for finding the resources that the message names beside it.
func subjectOf(t *errtext.Text, text cloud.ErrorText) (cloud.API, cloud.Resource, id) {
	message := httpapi.AllText(t.Reasons)
	parts := readSpelled(t.Head)
	if strings.Contains(t.Flat, "ResourceGroupDeletion") && parts.name+parts.group == "" {
		t.NameFromMessage()
	}
	noun, name := t.Noun, cmp.Or(t.Name, parts.name, nameInCommand.Find(t.Command))
	if match := nameInMessage().FindStringSubmatch(message); match != nil && (name == "" || t.Type != "") {
		noun, name = match[1], match[2]
	}
	group := "/subscriptions/" + cmp.Or(parts.subscription, trace.UnknownID) + "/resourceGroups/" + cmp.Or(parts.group, trace.UnknownID)

	given := []string{text.ID, quotedID.Find(t.Head), name, pathEndingIn(message, noun, name)}
	// A denial can be about a wider scope than the resource.
	if scope := ownScope.Find(message); name == "" || strings.HasPrefix(message, "The scope") || strings.HasSuffix(scope, "/"+name) {
		given = append(given, scope)
	}
	if t.URL != "" && !isOperationURL(t.URL) {
		given = append(given, t.URL)
	}
	if parts.path != "" {
		given = append(given, group+"/providers"+parts.path)
	}
	if strings.EqualFold(noun, "Resource Group") && parts.name == "" || strings.HasPrefix(t.Command, "az group ") {
		name = cmp.Or(name, parts.group)
		if name != "" {
			subscription := cmp.Or(parts.subscription, subscriptionID.Find(t.Flat), trace.UnknownID)
			given = append(given, "/subscriptions/"+subscription+"/resourceGroups/"+name)
		}
	}
	for i, candidate := range given {
		resourceType := text.Type
		if i > 0 {
			resourceType = ""
		}
		isID := isARMPath(candidate) || strings.HasPrefix(candidate, "https://") || candidate != "" && anyof.HasPrefix(resourceType, "azuread", "msgraph")
		if isID && !strings.Contains(candidate, "...") {
			api, r, _ := identify(resourceType, candidate)
			return api, r, idOf(&r)
		}
	}

	api := cloud.API{Cloud: Name, Contract: &armContract}
	if anyof.Contains(t.Flat, "keyvault.BaseClient", "Directory_", "Request_", ".core.windows.net") {
		api.Contract = &dataContract
	}
	r := errtext.Named(string(Name), noun, cmp.Or(name, text.ID))
	if parts.group == "" {
		return api, r, id{}
	}
	r.Parent = keyOf(group)
	if r.Key != "" {
		r.Key = r.Parent + "/" + r.Key
	}
	return api, r, parseID(group + "/providers/" + trace.UnknownID + "/" + trace.UnknownID + "/" + name)
}

// idOf returns a resource's ARM id, or that of which it is a setting. It is empty on a data plane.
func idOf(r *cloud.Resource) id {
	switch {
	case len(r.Ends) > 0:
		return parseID(r.Ends[0])
	case isARMPath(r.Name):
		return parseID(r.Name)
	}
	return id{}
}

// pathEndingIn returns the start of an id in a message that ends in the name, and whose type fits the noun.
func pathEndingIn(message, noun, name string) string {
	words := strings.Fields(strings.ToLower(noun))
	if name == "" || len(words) == 0 {
		return ""
	}
	stem := strings.TrimSuffix(words[len(words)-1], "y")
	for _, path := range mentioned().FindAllString(message, maxMentions) {
		named := parseID(httpapi.CleanPath(strings.TrimRight(path, ".:")))
		for _, key := range named.lineage() {
			if path[0] == '/' && strings.HasSuffix(key, "/"+keyOf(name)) && strings.Contains(httpapi.Tail(key), stem) {
				return named.path[:len(key)]
			}
		}
	}
	return ""
}

var listedID = lazy.Compile("`(/subscriptions/[^`]+)`")

// leftovers reads azurerm's own check that a group is empty. Names in its list can hold spaces.
func leftovers(text string) *cloud.Problem {
	problem := &cloud.Problem{
		Cause: cloud.NotEmpty, Message: "the Resource Group still contains Resources.",
		Explanation: "The provider checks this itself, under prevent_deletion_if_contains_resources, and sent no delete.",
	}
	for _, match := range listedID().FindAllStringSubmatch(text, maxMentions) {
		member := parseID(httpapi.CleanPath(match[1]))
		problem.Blockers = append(problem.Blockers, cloud.Mention{Name: member.path, Keys: []string{member.key}})
	}
	return problem
}
