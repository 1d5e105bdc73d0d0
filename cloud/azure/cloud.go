// Package azure is all that is known of Azure Resource Manager, the Azure data planes and Microsoft Graph.
package azure

import (
	_ "embed"

	"github.com/deletetrace/deletetrace/cloud"
)

// Name is the cloud's name.
const Name cloud.Name = "azure"

//go:embed words.txt
var wordList string

// Cloud is all that is known of Azure.
var Cloud = cloud.Cloud{
	Name:  Name,
	Title: "Azure",
	Providers: []cloud.Provider{
		{Name: "azurerm", Namespace: "hashicorp"}, {Name: "azapi", Namespace: "Azure"}, {Name: "azuread", Namespace: "hashicorp"},
		{Name: "azurestack", Namespace: "hashicorp"}, {Name: "msgraph", Namespace: "microsoft"},
	},
	Clients: []string{"azsdk-", "go-autorest", "azurecli"},
	Support: cloud.Contact{
		Text: "With Azure: open a support request and quote the request ids, or file it in public with the service's API specification.",
		URL:  "https://github.com/Azure/azure-rest-api-specs/issues",
	},
	Contracts: []*cloud.Contract{&armContract, &dataContract},

	Requests: cloud.Requests{CorrelationHeaders: []string{"X-Ms-Correlation-Request-Id"}},

	Translate: translate,
	ReadError: readError,
	Identify:  identify,

	Advise:   advise,
	Settings: settings,

	Hosts: hosts,

	Logs: logs,

	Redaction: redaction,
	Words:     wordList,

	Probes: cloud.Probes{Check: checkRead, ReadLink: readLink, New: newProber},

	Replay: replay,
}
