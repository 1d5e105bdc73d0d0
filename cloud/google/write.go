package google

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

// deleted returns what a DELETE addresses.
func (x *exchange) deleted() cloud.Resource {
	if user := httpapi.Parameter(x.query, "name"); x.service == sql && x.trailing == "users" {
		return sqlUser(x.whole(), user, httpapi.Parameter(x.query, "host"))
	}
	r := x.resource()
	r.Singleton = r.Singleton || x.verb != "" // a custom method may take away only a part
	return r
}

func sqlUser(instance name, user, host string) cloud.Resource {
	r := instance.child("users", strings.TrimSuffix(user+"@"+host, "@")).resource()
	r.IDs, r.Collections = append(r.IDs, user+"/"+host+"/"+instance.id()), nil
	return r
}

func (x *exchange) requestField(field string) gjson.Result {
	if !x.Request.Body.Whole() {
		return gjson.Result{}
	}
	return gjson.Get(x.Request.Body.Text, field)
}

func (x *exchange) postEvents() []cloud.Event {
	one := func(action cloud.Action, r cloud.Resource) []cloud.Event { return []cloud.Event{x.write(action, r)} }
	owner := x.name
	if x.verb == "" {
		owner = x.whole()
	}
	switch action := x.action(); {
	case x.has(networking, "services") && (x.is(networking, "connections") || x.trailing == "connections"):
		if network, ok := parseName(compute, x.requestField("consumerNetwork").Str); ok {
			return one(cloud.Delete, connection(network, x.in("services")))
		}
		if network, ok := parseName(compute, x.requestField("network").Str); ok {
			return one(cloud.Create, connection(network, x.in("services")))
		}
	case x.service == dns && x.trailing == "changes":
		return x.changeEvents()
	case action == "destroy", action == "delete", action == "disable" && x.service == usage:
		return one(cloud.Delete, owner.resource())
	case action == "undelete", action == "restore", action == "enable" && x.service == usage:
		return one(cloud.Create, owner.resource())
	case action == "batchEnable":
		return append(one(cloud.Update, x.resource()), x.event(cloud.Deploy, cloud.Resource{}))
	case action == "removePeering" && x.requestField("name").Str != "":
		return one(cloud.Delete, owner.child("peerings", x.requestField("name").Str).resource())
	case action == "addPeering":
		return one(cloud.Create, owner.child("peerings", cmp.Or(x.requestField("networkPeering.name").Str, x.requestField("name").Str)).resource())
	case action == "setIamPolicy":
		return one(cloud.Update, policyOf(owner))
	case action == "" && x.trailing != "":
		if made := x.created(); made.Key != "" {
			return one(cloud.Create, made)
		}
		// What it made, under a name that does not show, may be what the run deleted before.
		return append(one(cloud.Update, x.resource()), x.event(cloud.Deploy, cloud.Resource{}))
	}
	return one(cloud.Update, owner.resource())
}

// policyOf stands apart from its resource, since a change of it makes nothing in that.
func policyOf(owner name) cloud.Resource {
	owner.trailing = "iamPolicy"
	return owner.resource()
}

// created returns what a POST to a collection makes.
func (x *exchange) created() cloud.Resource {
	if x.service == sql && x.trailing == "users" {
		return sqlUser(x.whole(), x.requestField("name").Str, x.requestField("host").Str)
	}
	var given []string
	if target, ok := parseName(x.service, x.answer.targetLink); ok && target.last().collection == x.trailing {
		given = append(given, target.id())
	}
	for pair := range strings.SplitSeq(x.query, "&") {
		if key, value, _ := strings.Cut(pair, "="); anyof.HasSuffix(key, "Id", "_id") && !strings.HasPrefix(key, "request") || key == "name" {
			given = append(given, trace.UnescapeQuery(value))
		}
	}
	if !x.answer.isOperation() && x.trailing != "projects" {
		given = append(given, x.answer.name)
	}
	one := strings.TrimSuffix(x.trailing, "s")
	for _, field := range [...]string{one + "Id", one + "Reference." + one + "Id", one + ".name", "name"} {
		given = append(given, x.requestField(field).Str)
	}
	id := cmp.Or(slices.DeleteFunc(given, func(id string) bool { return strings.HasPrefix(id, trace.Mask) })...)
	if id == "" {
		return cloud.Resource{}
	}
	if !slashed(x.trailing) {
		id = path.Base(id)
	}
	made := x.child(x.trailing, id)
	r := made.resource()
	if x.Request.Body.Whole() {
		addRelations(&r, made, gjson.Parse(x.Request.Body.Text), false)
	}
	return r
}

// changeEvents reads a change of DNS records. One that is deleted and added again is only replaced.
func (x *exchange) changeEvents() (events []cloud.Event) {
	added := map[string]bool{}
	for _, field := range [...]string{"additions", "deletions"} {
		for _, record := range x.requestField(field).Array() {
			r := x.child("rrsets", record.Get("name").Str+"/"+record.Get("type").Str).resource()
			r.IDs = nil
			if field == "additions" {
				added[r.Key] = true
				events = append(events, x.write(cloud.Create, r))
			} else if !added[r.Key] {
				events = append(events, x.write(cloud.Delete, r))
			}
		}
	}
	return events
}
