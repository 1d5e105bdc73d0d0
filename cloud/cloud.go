// Package cloud says what a cloud must tell us, as one Cloud value, and the events in which it speaks.
// Each package below it holds all that is known of one cloud, and package all lists them.
package cloud

import (
	"github.com/deletetrace/deletetrace/cloud/advice"
	"github.com/deletetrace/deletetrace/trace"
)

// A Cloud is all that the rest of the program knows of one cloud. Its functions keep no state and are
// safe for concurrent use. Only Name, Title, Translate and Redaction.Inspect are required.
type Cloud struct {
	Name Name
	// Title is the subject of a sentence about what the service did, such as "Azure".
	Title string
	// Providers are its Terraform providers, in the order in which to suspect them.
	Providers []Provider
	// Clients start the names of its SDKs and tools in a User-Agent, in lower case.
	Clients []string
	// Support says where a fault of the service is filed.
	Support Contact
	// Contracts are those that its calls can carry in API.Contract.
	Contracts []*Contract

	// Translate reads one exchange, or reports that it is not this cloud's. It reads only whole bodies,
	// and only what redaction keeps.
	Translate func(*trace.Exchange) (Call, bool)
	// ReadError reads an error that a client printed, or reports that it is in no grammar of this cloud's.
	ReadError func(ErrorText) (Failure, bool)
	// Identify returns the resource that one of its providers means by a type and an id, under the key
	// that traffic and other errors would give it.
	Identify func(resourceType, id string) (API, Resource, bool)
	// Advise returns the commands and settings that clear a failed destroy, or that show its cause.
	Advise func(*Case) []advice.Action
	// Settings are all the arguments of its Providers that Advise names.
	Settings []Setting
	// Words is its folder's words.txt: the words that its code looks for, which a report must keep in order to keep
	// its verdict. A test of package words writes that file.
	Words string

	Hosts     Hosts
	Logs      Logs
	Redaction Redaction
	Probes    Probes
	Replay    Replay
	Requests  Requests
}

// Name is a cloud's name, as the JSON output spells it.
type Name string

// A Provider is a Terraform provider.
type Provider struct {
	// Name starts its resource types, as "azurerm" does.
	Name string
	// Namespace is its owner in the registry and on GitHub, such as "hashicorp".
	Namespace string
}

// Product is the provider's name in a User-Agent, and its repository's.
func (p Provider) Product() string { return "terraform-provider-" + p.Name }

// Issues is the URL of the provider's issue tracker.
func (p Provider) Issues() string {
	return "https://github.com/" + p.Namespace + "/" + p.Product() + "/issues"
}

// A Contact says, in our own words, where to file a bug.
type Contact struct{ Text, URL string }

// Requests says how a person refers to one of a cloud's requests, and repeats it.
type Requests struct {
	// IDFields are where a body gives the request's id, besides fields called "request id" in some spelling.
	IDFields []string
	// CorrelationHeaders hold the second id that support asks for, best first.
	CorrelationHeaders []string
	// CurlSigning returns the shell words with which curl signs the request again, or nil if the cloud did not
	// sign it. SigningHeaders are those that curl then sets itself.
	CurlSigning    func(trace.Header) []string
	SigningHeaders []string
}
