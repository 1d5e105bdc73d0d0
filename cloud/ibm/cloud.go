package ibm

import (
	_ "embed"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
)

// Name is the cloud's name.
const Name cloud.Name = "ibm"

//go:embed words.txt
var wordList string

// Cloud is all that is known of IBM Cloud.
var Cloud = cloud.Cloud{
	Name:      Name,
	Title:     "IBM Cloud",
	Providers: []cloud.Provider{{Name: "ibm", Namespace: "IBM-Cloud"}},
	Clients:   []string{"ibm-go-sdk", "platform-services-go"},
	Support:   cloud.Contact{Text: "With IBM Cloud: open a support case and quote the transaction ids.", URL: "https://cloud.ibm.com/unifiedsupport/supportcenter"},
	Contracts: []*cloud.Contract{&contract},

	Requests: cloud.Requests{IDFields: []string{"trace", "incidentId"}, CorrelationHeaders: []string{"Transaction-Id", "X-Global-Transaction-Id"}},

	Translate: translate,
	ReadError: readError,
	Identify:  identify,

	Advise:   advise,
	Settings: settings,

	Hosts: hosts,

	Logs: logs,

	Redaction: redaction,
	Words:     wordList,

	Probes: cloud.Probes{Check: checkRead, ReadLink: httpapi.ReadLink, New: newProber},

	Replay: replay,
}
