package aws

import (
	_ "embed"

	"github.com/deletetrace/deletetrace/cloud"
)

// Name is the cloud's name.
const Name cloud.Name = "aws"

//go:embed words.txt
var wordList string

// Cloud is all that is known of AWS.
var Cloud = cloud.Cloud{
	Name:      Name,
	Title:     "AWS",
	Providers: []cloud.Provider{{Name: "aws", Namespace: "hashicorp"}, {Name: "awscc", Namespace: "hashicorp"}},
	Clients:   []string{"aws-sdk-", "aws-cli"},
	Support:   cloud.Contact{Text: "With AWS: open a support case and quote the request ids.", URL: "https://console.aws.amazon.com/support/home"},
	Contracts: []*cloud.Contract{&contract},

	Translate: Translate,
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

var contract = cloud.Contract{
	Title:            "AWS",
	NotFoundIsNot404: true,
	ReadsAreNotLinks: true,
	Clauses: map[cloud.Promise]cloud.Clause{
		cloud.ClientAwaitsDelete: {
			Text: "the provider should wait for background operations to finish",
			URL:  "https://github.com/hashicorp/terraform-provider-aws/blob/09537f6131639c1d49ebcc38fc11972d6a4b60b5/docs/retries-and-waiters.md",
		},
	},
}
