package aws

import (
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/trace"
)

// A model is the cloud.Model of one call.
type model struct {
	*awsapi.Call
	x     *trace.Exchange
	roles *roles
}

// roles are those of one operation's fields, by name in lower case or by "parent/name".
type roles struct {
	request, response, service map[string]cloud.Role
	// nested is set if any is given with its parent.
	nested bool
	// key stands for them in a reply that succeeded, and failedKey in an error.
	key, failedKey uint64
}

var lastKey atomic.Uint64

// knownRoles caches them by *awsapi.Operation, and a service's own by *awsapi.Service.
var knownRoles sync.Map

func rolesOf(call *awsapi.Call) *roles {
	op := call.Op
	if known, ok := knownRoles.Load(op); ok {
		return known.(*roles)
	}
	request, response := call.FieldsRead()
	r := &roles{request: map[string]cloud.Role{}, response: map[string]cloud.Role{}, key: lastKey.Add(1), failedKey: lastKey.Add(1)}
	for _, side := range []struct {
		roles     map[string]cloud.Role
		read      map[string]bool
		paths     []awsapi.Paths
		sensitive []string
	}{
		{r.request, request, op.Params, op.SensitiveParams},
		{r.response, response, slices.Concat(op.Fields, []awsapi.Paths{op.States, {op.Label}}), op.SensitiveResults},
	} {
		for _, p := range slices.Concat(side.paths...) {
			setAll(side.roles, path.Dir(p), cloud.Object)
		}
		for name := range side.read {
			side.roles[name] = cloud.Identifier
		}
		for _, name := range side.sensitive {
			r.nested = r.nested || strings.Contains(name, "/")
			if side.read[path.Base(name)] && !isState(op, path.Base(name)) {
				side.roles[name] = cloud.SecretID
			} else {
				side.roles[name] = cloud.Secret
			}
		}
	}
	for _, p := range op.Items { // a list called Secrets or Parameters can be what the call is about
		setAll(r.response, p, cloud.Object)
	}
	for name, role := range r.response {
		if role == cloud.Identifier && isState(op, name) && name != "name" {
			r.response[name] = cloud.Term
		}
	}
	if op.Verb != cloud.Create && op.Verb != cloud.Update {
		setAll(r.request, "filter/filters", cloud.Filter)
	}
	if !op.Guessed {
		r.service = serviceRoles(call.Service)
		knownRoles.Store(op, r)
	}
	return r
}

func isState(op *awsapi.Operation, name string) bool {
	return slices.ContainsFunc(op.States, func(p string) bool { return strings.EqualFold(path.Base(p), name) })
}

// setAll gives a role to each name on a path that has none yet.
func setAll(roles map[string]cloud.Role, path string, role cloud.Role) {
	for name := range strings.SplitSeq(strings.ToLower(path), "/") {
		if roles[name] == cloud.Undeclared && name != "" && name != "." {
			roles[name] = role
		}
	}
}

func serviceRoles(service *awsapi.Service) map[string]cloud.Role {
	if known, ok := knownRoles.Load(service); ok {
		return known.(map[string]cloud.Role)
	}
	roles := make(map[string]cloud.Role, len(service.Enums)+len(service.Maps))
	for _, name := range service.Enums {
		roles[name] = cloud.Term
	}
	for _, name := range service.Maps {
		roles[name] = cloud.FreeForm
	}
	for name := range service.Named {
		roles[strings.ToLower(name)] = cloud.Identifier
	}
	knownRoles.Store(service, roles)
	return roles
}

// Key implements cloud.Model.
func (m *model) Key() uint64 {
	switch {
	case m.x.Response.Status < 300:
		return m.roles.key
	case m.Service.SensitiveErrors != nil && m.Err() != nil && m.Service.SensitiveErrors[m.Err().Code] != nil:
		return lastKey.Add(1) // too rare to be worth remembering
	}
	return m.roles.failedKey
}

// Field implements cloud.Model.
func (m *model) Field(inRequest bool, parent, name string) cloud.Role {
	own := m.roles.response
	if inRequest {
		own = m.roles.request
	}
	folded := awsapi.AppendLower(make([]byte, 0, 64), name)
	role := own[string(folded)]
	switch failed := !inRequest && m.x.Response.Status >= 300; {
	case failed && m.Service.SensitiveErrors != nil && m.Err() != nil && slices.Contains(m.Service.SensitiveErrors[m.Err().Code], string(folded)):
		return cloud.Secret
	case failed:
		return cloud.Undeclared // what the model says of the result does not hold for an error
	case m.roles.nested && m.nestedRole(own, parent, name) != cloud.Undeclared:
		return m.nestedRole(own, parent, name)
	case role == cloud.Undeclared && len(m.Op.SensitiveParams)+len(m.Op.SensitiveResults) > 0 && own["*"] == cloud.Secret && !m.isFraming(name):
		return cloud.Secret
	case len(name) == len("Name") && inRequest && strings.EqualFold(name, "Name") && strings.HasPrefix(parent, "Filter"):
		return cloud.Term
	case role == cloud.Identifier && m.roles.service[string(folded)] == cloud.Term:
		return cloud.Term
	case role != cloud.Undeclared:
		return role
	case m.isFraming(name):
		return cloud.Undeclared
	case awsapi.IsFreeForm(name):
		return cloud.FreeForm
	case !inRequest && (parent == "" || strings.HasSuffix(parent, "Result")) && awsapi.IsFailureList(name):
		return cloud.Message
	}
	return m.roles.service[string(folded)]
}

// isFraming reports whether a field is the protocol's, and no part of the message.
func (m *model) isFraming(name string) bool {
	return m.Service.Query && (name == "Action" || name == "Version" || name == "ResponseMetadata" || name == "RequestId" ||
		strings.HasPrefix(name, m.Op.Name) && name[len(m.Op.Name):] == "Result")
}

func (m *model) nestedRole(roles map[string]cloud.Role, parent, name string) cloud.Role {
	if m.isFraming(parent) {
		parent = ""
	}
	return roles[string(awsapi.AppendLower(append(awsapi.AppendLower(make([]byte, 0, 128), parent), '/'), name))]
}

// Identifies implements cloud.Model.
func (m *model) Identifies(inRequest bool, name, value string) bool {
	if !inRequest && strings.EqualFold(name, "description") && m.Service.Name == "ec2" {
		_, namesOwner := interfaceOwner(value)
		return namesOwner
	}
	return inRequest && name == "" && isStarredIdentifier(value)
}

// starredLength is the length of the runs whose middle the provider's log replaces with stars.
const starredLength = 40

// isStarredIdentifier reports whether a form's "Name=value", starred as a whole, shows no more than the
// ends of that run, or else the rest of an identifier.
func isStarredIdentifier(pair string) bool {
	if len(pair) < starredLength || strings.Count(pair[:starredLength], "*") < starredLength-8 {
		return false
	}
	for i := range starredLength {
		if isReference(pair[i:]) {
			return true
		}
	}
	return len(pair) == starredLength
}

// Terms implements cloud.Model.
func (m *model) Terms(yield func(string)) {
	yield(m.Op.Name)
	yield(m.Version)
	yield(m.Service.Name)
	if target := m.x.Request.Header.Get("X-Amz-Target"); strings.HasSuffix(target, "."+m.Op.Name) {
		yield(target)
	}
	_, path, _ := trace.SplitURL(m.x.Request.URL)
	if strings.HasSuffix(path, "/operation/"+m.Op.Name) {
		yield(path)
	}
	m.RouteWords(yield)
}
