// Package google is all that is known of Google Cloud.
//
// A delete there usually answers 200 with an operation, whose polls answer 200 too, also once it has failed.
package google

import (
	_ "embed"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// Name is the cloud's name.
const Name cloud.Name = "google"

//go:embed words.txt
var wordList string

// Cloud is all that is known of Google Cloud.
var Cloud = cloud.Cloud{
	Name:  Name,
	Title: "Google Cloud",
	// The types of google-beta start with "google" too.
	Providers: []cloud.Provider{{Name: "google", Namespace: "hashicorp"}, {Name: "google-beta", Namespace: "hashicorp"}},
	Clients:   []string{"google-api-", "google-cloud-sdk", "gcloud"},
	Support: cloud.Contact{
		Text: "With Google Cloud: open a support case and quote the operation's name, or file it in the product's public tracker.",
		URL:  "https://cloud.google.com/support/docs/issue-trackers",
	},
	Contracts: []*cloud.Contract{&aip, &older},

	Translate: translate,
	ReadError: readError,
	Identify:  identify,
	Advise:    advise,
	Settings:  settings,

	Hosts:     hosts,
	Logs:      logs,
	Redaction: redaction,
	Words:     wordList,
	Probes:    probes,
	Replay:    replay,
	Requests:  requests,
}

const aipSite = "https://google.aip.dev/"

// aip is the contract of the APIs that are built to the API Improvement Proposals. Those guide a design and
// give no time limit, so timing alone never makes an error of the service's.
var aip = cloud.Contract{
	Title:                "Google Cloud APIs that follow the AIPs",
	ContentsAreResources: true,
	LagsBriefly:          true,
	DeniesWhatIsAbsent:   true,
	Clauses: map[cloud.Promise]cloud.Clause{
		cloud.GoneAfterSuccess:      {Text: "once a delete is complete, reads must reflect it", URL: aipSite + "135"},
		cloud.ReadableWhileDeleting: {Text: "a resource should stay readable while its delete runs", URL: aipSite + "151"},
		cloud.OperationHasStatus:    {Text: "an operation that fails must say why in its error", URL: aipSite + "151"},
		cloud.RefusalIsClientError:  {Text: "a delete that children block must fail with FAILED_PRECONDITION", URL: aipSite + "135"},
	},
}

// older covers the APIs that came before the AIPs, and do not follow them.
var older = cloud.Contract{LagsBriefly: true, DeniesWhatIsAbsent: true}

func apiOf(service, version string) cloud.API {
	api := cloud.API{Cloud: Name, Contract: &aip, Service: service, Version: version}
	switch service {
	case "", compute, sql, storage, gke, dns, manager, "bigquery", "iam", "deploymentmanager", "appengine", "dataflow", "pubsub", "logging",
		"monitoring", "admin", networking:
		api.Contract = &older
	}
	return api
}

// requests has a curl command sign in as gcloud is.
var requests = cloud.Requests{
	SigningHeaders: []string{"Authorization"},
	CurlSigning: func(header trace.Header) []string {
		if header.Get("X-Goog-Api-Client") == "" && !strings.Contains(header.Get("User-Agent"), "google") {
			return nil
		}
		return []string{"-H", `"Authorization: Bearer $(gcloud auth print-access-token)"`}
	},
}
