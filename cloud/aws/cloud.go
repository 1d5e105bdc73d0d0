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

	Requests: requests,

	Translate: Translate,
	ReadError: ReadError,
	Identify:  Identify,

	Advise:   Advise,
	Settings: settings,

	Hosts: hosts,

	Logs: logs,

	Redaction: redaction,
	Words:     wordList,

	Probes: cloud.Probes{Check: CheckRead, OwnCredentials: true, New: newProber, Covers: func(kind string) bool { return kind == "" || lookupsFor(lookups, kind) != nil }},

	Replay: replay,
}
