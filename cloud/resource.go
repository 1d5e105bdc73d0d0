package cloud

// A Resource is what one event knows of a resource's identity and relations.
//
// Keys are compared byte for byte, so a cloud folds case where its API does. An identifier that is
// unique across services (an ARM id, an ARN, a CRN, "sg-0a1b") serves as a key as it stands, so that
// whoever mentions it need not know its kind.
type Resource struct {
	Key string
	// Aliases are other keys of this same resource. A name that two live resources can share is not one.
	Aliases []string

	// Name is the whole identifier as users should copy it. It holds the identifier that the request used.
	Name string
	// Short is a few words for tables, such as "experiments/demo" or "InternetGateway igw-0c5d".
	Short string
	// Kind is the resource's type, such as "Microsoft.Network/networkInterfaces" or "ec2 Address".
	Kind string
	// IDs are its bare identifiers (name, id, ARN, URL), any of which Terraform may use as its id.
	IDs []string

	// Parent is the key of the container that takes this resource along, or that cannot go before it.
	Parent string
	// Owner is the key of the resource for which the service made this one, and should remove it.
	Owner string
	// Uses are the keys of the other resources that this one refers to, and UsedBy of those that it says use it.
	Uses, UsedBy []string
	// Holds are the keys of the resources that certainly cannot be deleted while this one is as it is.
	Holds []string
	// Enables are the keys of the resources, or of their containers, whose deletes need this one, as they do
	// an access policy, a role, a key or a controller. They are also matched against Problem.Needs.
	Enables []string
	// Collections are the listings that would include it.
	Collections []string

	// Ends are the keys of what a relationship joins, the one that is being detached first. They outlive it.
	Ends []string
	// Singleton is set for a setting that a delete resets, and that may stay readable afterwards.
	Singleton bool
	// Group is set for a container into which services put resources of their own.
	Group bool
	// Lock is set for a resource that protects its Parent, and all inside that, from deletes.
	Lock bool
	// Implicit is set for what goes by itself with what it lies in or uses, and so never blocks that, as a
	// network's default routes do.
	Implicit bool
	// Content is set for data in its Parent, such as an object in a bucket. There can be millions, so they
	// are told as one.
	Content bool

	// Description is a noun phrase for sentences, where Short would not do: "a rule of security group
	// bastion (sg-0c41)".
	Description string
	// Details are what the cloud's own Advise needs in order to write a command. Analysis only carries them.
	Details []Detail
}

// A Detail is one named value.
type Detail struct{ Name, Value string }

// Detail returns the first value with that name, or "".
func (r *Resource) Detail(name string) string {
	for _, detail := range r.Details {
		if detail.Name == name {
			return detail.Value
		}
	}
	return ""
}

// AnyCluster is in the Enables of a cloud's managed Kubernetes cluster, and in the Needs of a call that could
// not reach a cluster.
const AnyCluster = "any cluster"
