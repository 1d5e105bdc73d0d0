// Package kubernetes is all that is known of Kubernetes' API, and of Helm, which is a client of it.
//
// A cluster is never decrypted, so the evidence is a client's error, a log or a HAR, and probes through the
// user's kubeconfig. A delete there answers 200 and only marks the object, which stays while it has finalizers.
package kubernetes

import (
	_ "embed"

	"github.com/deletetrace/deletetrace/cloud"
)

// Name is the cloud's name.
const Name cloud.Name = "kubernetes"

//go:embed words.txt
var wordList string

// Cloud is all that is known of Kubernetes. It has no Hosts, since a cluster's can be any.
var Cloud = cloud.Cloud{
	Name:      Name,
	Title:     "Kubernetes",
	Providers: []cloud.Provider{{Name: "kubernetes", Namespace: "hashicorp"}, {Name: "helm", Namespace: "hashicorp"}, {Name: "kubectl", Namespace: "gavinbunney"}},
	Support:   cloud.Contact{Text: "With whoever runs the cluster: quote the audit ids."},
	Contracts: []*cloud.Contract{&contract},

	Translate: translate,
	ReadError: readError,
	Identify:  identify,
	Advise:    advise,
	Settings:  settings,

	Logs:      logs,
	Redaction: redaction,
	Words:     wordList,
	Probes:    probes,
}

var contract = cloud.Contract{
	Title:                "Kubernetes",
	ContentsAreResources: true,
	IDsAreAmbiguous:      true,
	SlowMeansHeld:        true,
	Clauses: map[cloud.Promise]cloud.Clause{
		cloud.FinalizersHold: {
			Text: "a deleted object stays, marked as terminating, until its controllers have removed all of its finalizers",
			URL:  "https://kubernetes.io/docs/concepts/overview/working-with-objects/finalizers/",
		},
	},
}
