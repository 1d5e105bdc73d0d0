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
	inRequest, inResponse := call.FieldsRead()
	r := &roles{
		request:  messageRoles(op, inRequest, slices.Concat(op.Params...), op.SensitiveParams),
		response: messageRoles(op, inResponse, slices.Concat(slices.Concat(op.Fields...), op.States, awsapi.Paths{op.Label}), op.SensitiveResults),
		key:      lastKey.Add(1), failedKey: lastKey.Add(1),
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

// messageRoles keeps the fields that analysis reads, and the way to them.
func messageRoles(op *awsapi.Operation, read map[string]bool, paths awsapi.Paths, sensitive []string) map[string]cloud.Role {
	roles := map[string]cloud.Role{}
	for _, p := range paths {
		setAll(roles, path.Dir(p), cloud.Object)
	}
	for name := range read {
		roles[name] = cloud.Identifier
	}
	for _, name := range sensitive {
		roles[name] = cloud.Secret
		if read[path.Base(name)] && !isState(op, path.Base(name)) {
			roles[name] = cloud.SecretID
		}
	}
	return roles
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
	case m.errorSecrets() != nil:
		return lastKey.Add(1) // too rare to be worth remembering
	}
	return m.roles.failedKey
}

// errorSecrets returns the fields that the model marks sensitive in the error of a call that failed.
func (m *model) errorSecrets() []string {
	if len(m.Service.SensitiveErrors) == 0 {
		return nil
	}
	return m.Service.SensitiveErrors[m.Err().Code]
}

// Field implements cloud.Model.
func (m *model) Field(inRequest bool, parent, name string) cloud.Role {
	lower := awsapi.Lower(name)
	// What the model says of the result does not hold for an error.
	if !inRequest && m.x.Response.Status >= 300 {
		if slices.Contains(m.errorSecrets(), lower) {
			return cloud.Secret
		}
		return cloud.Undeclared
	}
	own := m.roles.response
	if inRequest {
		own = m.roles.request
	}
	holder := parent
	if m.isFraming(parent) {
		holder = ""
	}
	role, nestedRole := own[lower], own[awsapi.Lower(holder)+"/"+lower]
	switch {
	case nestedRole != cloud.Undeclared:
		return nestedRole
	case role == cloud.Undeclared && own["*"] == cloud.Secret && !m.isFraming(name):
		return cloud.Secret
	case inRequest && lower == "name" && strings.HasPrefix(parent, "Filter"),
		role == cloud.Identifier && m.roles.service[lower] == cloud.Term:
		return cloud.Term
	case role != cloud.Undeclared || m.isFraming(name):
		return role
	case awsapi.IsFreeForm(name):
		return cloud.FreeForm
	case !inRequest && (parent == "" || strings.HasSuffix(parent, "Result")) && awsapi.IsFailureList(name):
		return cloud.Message
	}
	return m.roles.service[lower]
}

// isFraming reports whether a field is the protocol's, and no part of the message.
func (m *model) isFraming(name string) bool {
	return m.Service.Query && (name == "Action" || name == "Version" || name == "ResponseMetadata" || name == "RequestId" ||
		strings.HasPrefix(name, m.Op.Name) && name[len(m.Op.Name):] == "Result")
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
		if awsapi.IsReference(pair[i:]) {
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
