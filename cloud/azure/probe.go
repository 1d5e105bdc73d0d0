package azure

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	resourcesVersion = "?api-version=2021-04-01"
	locksLink        = "/providers/Microsoft.Authorization/locks?api-version=2020-05-01"
	appsLink         = "/sites?api-version=2023-12-01"

	errNotTheClients cloud.Skip = "the blocker belongs to another subscription, or to the service itself"
	errNoAPIVersion  cloud.Skip = "no api-version is known for that type of resource"
)

// checkRead is Probes.Check. ARM gives out secrets only to a POST.
func checkRead(r *trace.Request) error {
	host, path, query := trace.SplitURL(r.URL)
	switch err := httpapi.CheckMethod(r); {
	case err != nil || r.Method == http.MethodHead || planeOf(host) == managerPlane:
		return err
	case storageService(host) == "":
		return httpapi.CheckRead(r)
	case !strings.Contains(query, "restype=") && (len(httpapi.Segments(path)) > 1 || strings.Contains(path, "PartitionKey")):
		return cloud.ErrSecret
	}
	return nil
}

// readLink is Probes.ReadLink. On ARM a query is never part of a resource's name.
func readLink(del *trace.Request) string {
	host, path, query := trace.SplitURL(del.URL)
	if version := httpapi.Parameter(query, "api-version"); del.Method == http.MethodDelete && version != "" && (planeOf(host) == managerPlane || isARMPath(path)) {
		return "/" + strings.TrimLeft(path, "/") + "?api-version=" + url.QueryEscape(version)
	}
	return httpapi.ReadLink(del)
}

// A prober remembers what it takes to read a resource that the client has not.
type prober struct {
	mu sync.Mutex
	// versions holds an api-version by kind, and asked the namespaces whose provider has given its own. All keys
	// are in lower case.
	versions map[string]string
	asked    map[string]bool
	// waits holds, by group, the client's listings while it waits for that to empty.
	waits map[string]groupWait
}

type groupWait struct {
	listings int
	members  []string
}

func newProber() cloud.Prober {
	p := &prober{versions: map[string]string{}, asked: map[string]bool{}, waits: map[string]groupWait{}}
	return cloud.Prober{Observe: p.observe, Investigate: p.investigate}
}

func (p *prober) observe(_ *trace.Exchange, call *cloud.Call) {
	if call.API.Contract != &armContract || len(call.Events) == 0 || call.Events[0].Answer != cloud.OK {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	first := &call.Events[0]
	if call.API.Version != "" && (first.Action == cloud.Read || first.Action == cloud.Delete) {
		p.versions[strings.ToLower(first.Resource.Kind)] = call.API.Version
	}
	if first.Listing == nil || first.Listing.Continues {
		return
	}
	if group, isMembers := strings.CutSuffix(first.Listing.Collection, "/resources"); isMembers && parseID(group).isGroup() {
		wait := groupWait{listings: p.waits[group].listings + 1}
		for _, e := range call.Events[1:min(len(call.Events), 1+cloud.MaxBlockers)] {
			wait.members = append(wait.members, strings.Clone(e.Resource.Name))
		}
		p.waits[group] = wait
	}
}

func (p *prober) investigate(_ context.Context, q *cloud.Question, send cloud.Sender) error {
	if q.Target.API.Contract != &armContract || q.Request == nil || !isARMPath(q.Target.Name) {
		cloud.RepeatBlockers(q, send)
		return nil
	}
	target := parseID(q.Target.Name)
	read := func(path string) (*trace.Exchange, error) { return p.read(parseID(path), target, send) }
	problem, blockers := cmp.Or(q.Problem, &cloud.Problem{}), q.Blockers()
	p.mu.Lock()
	wait := p.waits[target.key]
	p.mu.Unlock()

	var errs []error
	switch {
	case problem.Cause == cloud.Locked:
		for _, scope := range lockedScopes(blockers, target) {
			_, _ = send.Get(escaped(scope) + locksLink)
		}
		return nil
	case wait.listings > 1: // azurerm waits for a group to empty, by a listing that can be stale.
		for _, member := range wait.members {
			_, err := read(member)
			errs = append(errs, err)
		}
	case target.isGroup() && problem.Cause.Blocks():
		_, _ = send.Get(escaped(target.path) + "/resources" + resourcesVersion)
	}
	for _, blocker := range blockers {
		if named := parseID(blocker.Name); isLink(named) {
			errs = append(errs, followLinks(named.parent().path, read, send))
		} else if isARMPath(blocker.Name) && blocker.Keys != nil {
			_, err := read(blocker.Name)
			errs = append(errs, err)
		}
	}
	// The Sender has noted its own.
	for _, own := range []error{errNotTheClients, errNoAPIVersion} {
		if errors.Is(errors.Join(errs...), own) {
			send.Note("probes left what holds " + q.Target.Short + " unread: " + own.Error())
		}
	}
	return nil
}

// lockedScopes returns the scopes that a refusal names, or else the target, whose listing has what it inherits.
func lockedScopes(named []cloud.Mention, target id) (scopes []string) {
	if len(named) > 1 && strings.EqualFold(named[0].Name, target.path) {
		named = named[1:]
	}
	for _, scope := range named {
		if isARMPath(scope.Name) && subscriptionOf(parseID(scope.Name)) == subscriptionOf(target) {
			scopes = append(scopes, scope.Name)
		}
	}
	if scopes == nil {
		return []string{target.path}
	}
	return scopes
}

// followLinks reads a subnet, and then the services that have a link in it.
func followLinks(subnet string, read func(string) (*trace.Exchange, error), send cloud.Sender) error {
	x, err := read(subnet)
	if err != nil {
		return err
	}
	services := linkedServices(gjson.Get(x.Response.Body.Text, "properties"))
	for _, service := range services[:min(len(services), cloud.MaxBlockers)] {
		x, err := read(service.path)
		if err != nil {
			return err
		}
		if service.is("serverFarms") && x.Response.Status == http.StatusOK { // The link is the plan's, and its apps make it.
			_, _ = send.Get(escaped(service.path) + appsLink)
		}
	}
	return nil
}

// read reads the innermost part of a resource whose type is known to be readable. A 404 would pass for a
// resource that is gone, so it never guesses a version, and keeps to the target's subscription.
func (p *prober) read(named, target id, send cloud.Sender) (*trace.Exchange, error) {
	subscription := subscriptionOf(target)
	if subscription == "" || subscriptionOf(named) != subscription || strings.Contains(named.key, "|") {
		return nil, errNotTheClients
	}
	for i, end := range slices.Backward(named.ends) {
		part := parseID(named.path[:end])
		if i < 2 || isWithin(target.key, part.key) && part.key != named.key {
			break
		}
		if x, err := send.Repeat(part.key); !errors.Is(err, cloud.ErrNoRead) {
			return x, err
		}
		if isPart(part) {
			continue
		}
		if version := p.versionOf(part, subscription, send); version != "" {
			return send.Get(escaped(part.path) + "?api-version=" + url.QueryEscape(version))
		}
	}
	return nil, errNoAPIVersion
}

// isPart reports whether a resource tells less of its owner than the one that it is part of.
func isPart(i id) bool { return i.is("ipConfigurations", "frontendIPConfigurations") }

// versionOf asks the resource's provider if traffic has shown no version. It takes the newest, and a preview only
// where there is no other.
func (p *prober) versionOf(resource id, subscription string, send cloud.Sender) string {
	kind, namespace := strings.ToLower(resource.kind), strings.ToLower(resource.namespace())
	p.mu.Lock()
	version, asked := p.versions[kind], p.asked[namespace]
	p.mu.Unlock()
	if version != "" || asked {
		return version
	}
	x, err := send.Get(escaped(subscription+"/providers/"+namespace) + resourcesVersion)
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		return ""
	}
	p.asked[namespace] = true
	for _, entry := range gjson.Get(x.Response.Body.Text, "resourceTypes").Array() {
		var stable, newest string
		for _, version := range entry.Get("apiVersions").Array() {
			newest = max(newest, version.Str)
			if len(version.Str) == len("2006-01-02") {
				stable = max(stable, version.Str)
			}
		}
		listed := namespace + "/" + strings.ToLower(entry.Get("resourceType").Str)
		p.versions[listed] = strings.Clone(cmp.Or(p.versions[listed], stable, newest))
	}
	return p.versions[kind]
}

// subscriptionOf returns the "/subscriptions/ID" that an id starts with, in lower case, or "".
func subscriptionOf(i id) string {
	if len(i.ends) == 0 || !strings.HasPrefix(i.key, "/subscriptions/") {
		return ""
	}
	return i.key[:i.ends[0]]
}

func escaped(path string) string { return (&url.URL{Path: path}).EscapedPath() }
