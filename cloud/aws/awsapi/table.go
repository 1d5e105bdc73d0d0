// Package awsapi knows what AWS calls look like on the wire: which service and operation a request
// is, what it does, and where its identifiers and states are. The facts come from a table that is
// generated from botocore's service models (Apache-2.0, see NOTICE).
package awsapi

import "github.com/deletetrace/deletetrace/cloud"

//go:generate go run ./gen -o table.zip

// A Service is one AWS API.
type Service struct {
	// Name is botocore's, which is also the AWS CLI's for nearly all: "ec2", "elbv2", "logs".
	Name string
	// Signing is the name in the SigV4 scope, which several services can share.
	Signing string
	Version string
	// ID is its name in the SDKs' settings, and Host starts the names of its hosts.
	ID, Host string
	// Target starts the X-Amz-Target of a service that speaks JSON, and JSONVersion ends its Content-Type.
	Target, JSONVersion string
	// Query is set where the Action parameter can name the operation.
	Query bool
	// Global is set where names are the same in every region.
	Global bool
	// Named maps the fields that hold the name of one of the service's resources to its noun.
	Named map[string]string
	// SensitiveErrors holds, by error code, the fields of an error that the model marks sensitive.
	SensitiveErrors map[string][]string
	// Maps are the names, in lower case, of the fields whose keys are the user's own, and Enums of those whose
	// values the model lists.
	Maps  []string
	Enums []string

	operations map[string]*entry
	// routes holds a REST service's operations by method.
	routes map[string][]*entry
	// deletes maps each folded noun to the name of its delete.
	deletes func() map[string]string
}

// An Operation is one call of a service, and how it identifies the resource that it concerns.
type Operation struct {
	// Name is such as "DeleteVpc", and FullName "ec2 DeleteVpc".
	Name, FullName string
	// Guessed is set if it is newer than the table, and known only by its name.
	Guessed bool
	// Verb is Read, Delete, Create, Update or Deploy. A Create may make or restore a resource of the operation's
	// Kind. A Deploy may also make resources that the table cannot name.
	Verb cloud.Action
	// URI is a REST operation's, such as "/clusters/{name}/node-groups".
	URI string
	// Kind is nil unless the operation concerns something that can be deleted.
	Kind *Kind
	// Params says where the request has each of the Kind's slots.
	Params []Paths
	// Prefix is the parameter that narrows a listing to the names that start with it.
	Prefix string
	// NewName is the parameter with which an update renames the resource.
	NewName string

	// Items says where the result describes the resource. Many is set when it is a list of them.
	Items Paths
	Many  bool
	// Fields says where an item has each of the Kind's slots.
	Fields []Paths
	// Label is where an item has a name that other resources may share.
	Label  string
	States Paths

	// RawRequest and RawResponse are set when that body is the user's own data, not a document of the API.
	RawRequest  bool
	RawResponse bool
	// SensitiveParams and SensitiveResults are the names, in lower case, of the fields at any depth that the
	// model marks sensitive. "parent/name" is one inside another, and "*" the whole message.
	SensitiveParams  []string
	SensitiveResults []string
}

// Paths are alternative places in a document, best first, as Node.All takes them.
type Paths []string

// A Kind is a type of thing that can be deleted.
type Kind struct {
	// Noun is such as "Vpc". FullName is "ec2 Vpc", or for a Relation such as "ec2 Volume attachment".
	Noun, FullName string
	// Slots are the values that identify it, outermost first.
	Slots []Slot
	// Own is set when the last slot is its own identifier, and not that of what it belongs to.
	Own bool
	// Borrowed is set when that identifier may be another resource's too, and so needs the noun beside it.
	Borrowed bool
	// Singleton is a setting of which its parent has one. Relation joins other resources.
	Singleton bool
	Relation  bool
	// Subject is the slot of a Relation that names what is detached.
	Subject int
	// Background is set when the service answers a delete before it has finished.
	Background bool
	// Lingers is set when it stays readable during or after its delete, so that only its state tells.
	Lingers bool
	// Stays is set when a record of it may remain for good, with no state that says it is gone.
	Stays bool
	// Gone holds the folded states, and NotFound the error codes, that its waiters take for gone.
	Gone     []string
	NotFound []string
}

// A Slot is one of the values that identify a resource.
type Slot struct {
	Optional bool
	// Of is the noun of the other resource that the value names, if that is known. Within are the
	// slots that make up that resource's scope.
	Of     string
	Within []int
}
