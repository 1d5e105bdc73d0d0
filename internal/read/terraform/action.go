package terraform

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/internal/base/address"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/trace"
)

// A resource is what a round has said of one address.
type resource struct {
	unit, address string
	// cloud is nil unless the resource's ids may be shown. Outside the known clouds an id can be the secret itself,
	// as random_string's is.
	cloud *cloud.Cloud
	// open holds the actions that have not completed, oldest first.
	open        []*action
	lastDestroy *action

	// plan stands for the resource in the events of the refresh and the plan, which also give the next three.
	plan            action
	fullID, timeout string
	removed         bool

	refreshed, planned, created bool
}

func newResource(unit, addr string) *resource {
	res := &resource{unit: unit, address: strings.Clone(addr)}
	res.plan.resource = res
	if resourceType := address.Type(addr); !isCredential(resourceType) {
		res.cloud, _ = all.OfType(resourceType)
	}
	return res
}

// isCredential reports whether the id of such a resource is, or holds, a credential.
func isCredential(resourceType string) bool {
	return anyof.HasSuffix(resourceType, "_api_key", "_access_key", "_token")
}

// find returns the oldest open action that the line can tell of. An address can have a deposed object
// too, which only its id tells apart.
func (res *resource) find(line progress) *action {
	for _, a := range res.open {
		if a.verb == line.verb && (a.id == "" || fullerID(a.id, line.id) == a.id) {
			return a
		}
	}
	return nil
}

// An action is one create, update or destroy of one object.
type action struct {
	resource *resource
	// id is known here even where it is too secret for an event.
	id string
	// summary is the error as the log gave it.
	summary string
	seconds float64
	order   int
	verb    verb

	deposed, replaced bool
	// errored is set when -json output or the log has said that it failed.
	done, errored bool
	// logged and printed say whether the log and the console have told of it.
	logged, printed bool
	// assumed is set if it may never have begun.
	assumed bool
	// listed is set once it has an entry.
	listed bool
}

// wasToldBy reports whether the line's source, the log or the console, has told of the action before.
func (a *action) wasToldBy(line progress) bool {
	if line.logged {
		return a.logged
	}
	return a.printed
}

// learnID takes an id that was just printed.
func (a *action) learnID(printed string) {
	if id := fullerID(a.id, printed); id != a.id {
		a.id = strings.Clone(id)
	}
}

// fullerID chooses between the id known so far and one just printed, which Terraform may have
// shortened by putting "..." in the middle.
func fullerID(known, printed string) string {
	if printed == "" || printed == known {
		return known
	}
	start, end, shortened := strings.Cut(printed, "...")
	if shortened && strings.HasPrefix(known, start) && strings.HasSuffix(known, end) {
		return known
	}
	return printed
}

func (a *action) failedKind() trace.TerraformKind {
	if a.verb == destroy {
		return trace.DestroyFailed
	}
	return trace.CreateFailed
}

// A verb is a kind of work. Those before destroy change nothing.
type verb uint8

const (
	refresh verb = iota
	plan
	forget
	destroy
	create
	update
)

// startKinds holds the event with which each kind of work begins. An update has no events.
var startKinds = [...]trace.TerraformKind{
	refresh: trace.Refreshed,
	plan:    trace.DestroyPlanned,
	forget:  trace.Forgotten,
	destroy: trace.DestroyStarted,
	create:  trace.CreateStarted,
}
