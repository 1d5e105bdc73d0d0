package azure

import (
	"time"

	"github.com/deletetrace/deletetrace/cloud"
)

const (
	armSpec  = "https://github.com/Azure/azure-resource-manager-rpc/blob/69e229f04cb6b91a82c97fc6f61d56055107c447/v1.0/"
	armAsync = armSpec + "async-api-reference.md"
	armDocs  = "https://github.com/MicrosoftDocs/azure-docs/blob/main/articles/azure-resource-manager/management/"
)

// armContract is the contract of Azure Resource Manager.
var armContract = cloud.Contract{
	Title: "Azure Resource Manager",
	// The contract allows no time at all. This is our allowance.
	GoneWithin:           20 * time.Second,
	StrictOperations:     true,
	ContentsAreResources: true,
	CreateReadsFirst:     true,
	Clauses: map[cloud.Promise]cloud.Clause{
		cloud.GoneAfterSuccess:       {Text: "after a successful delete the resource must be gone", URL: armAsync + "#delete-resource-asynchronously"},
		cloud.AbsentIsNotFound:       {Text: "reading a resource that does not exist should give 404", URL: armSpec + "resource-api-reference.md#get-resource"},
		cloud.ReadableWhileDeleting:  {Text: "the resource must show a non-terminal state while it is being deleted", URL: armAsync + "#delete-resource-asynchronously"},
		cloud.AcceptedHasLink:        {Text: "a 202 must carry a Location header to poll", URL: armAsync + "#delete-resource-asynchronously"},
		cloud.LinkGivesResult:        {Text: "the URL to poll should answer 202 while work runs, and then the result", URL: armAsync + "#202-accepted-and-location-headers"},
		cloud.OperationHasStatus:     {Text: "an operation must have a status, and an error code when it fails", URL: armAsync + "#azure-asyncoperation-resource-format"},
		cloud.OperationEnds:          {Text: "only Succeeded, Failed and Canceled end an operation", URL: armAsync + "#provisioningstate-property"},
		cloud.ClientFollowsOperation: followOperation,
		cloud.ClientAwaitsDelete:     followOperation,
		cloud.PollNeedsPermission:    {Text: "polling needs permission on the resource group", URL: armDocs + "async-operations.md#permission-for-tracking-async-status"},
		cloud.RefusalIsClientError:   {Text: "a delete that a dependency blocks should get a 4xx", URL: armSpec + "Addendum.md#resource-group-deletes"},
		cloud.ClientRetries:          {Text: "clients should retry timeouts, server errors and whatever carries Retry-After", URL: armSpec + "Addendum.md#retrying-rest-calls"},
		cloud.LockIsInherited:        {Text: "a lock also protects everything beneath its scope", URL: armDocs + "lock-resources.md#lock-inheritance"},
	},
}

var followOperation = cloud.Clause{Text: "clients should follow the operation's URL until it ends", URL: armDocs + "async-operations.md#url-to-monitor-status"}

// dataContract covers Storage, Key Vault, Graph and the like, which promise nothing.
var dataContract = cloud.Contract{LagsBriefly: true}
