package analyze

import "github.com/deletetrace/deletetrace/analyze/event"

// Clauses are the published promises behind a rule. Where a cloud has none, the rule is our own judgement.
type Clauses struct{ ARM, AWS, IBM Clause }

func (c Clauses) of(api event.API) Clause {
	switch {
	case api.ARM:
		return c.ARM
	case api.Cloud == event.AWS:
		return c.AWS
	case api.Cloud == event.IBM:
		return c.IBM
	}
	return Clause{}
}

const (
	armContract = "https://github.com/Azure/azure-resource-manager-rpc/blob/69e229f04cb6b91a82c97fc6f61d56055107c447/v1.0/"
	armAsync    = armContract + "async-api-reference.md"
	armDocs     = "https://github.com/MicrosoftDocs/azure-docs/blob/main/articles/azure-resource-manager/management/"
	awsWaiters  = "https://github.com/hashicorp/terraform-provider-aws/blob/09537f6131639c1d49ebcc38fc11972d6a4b60b5/docs/retries-and-waiters.md"
	ibmHandbook = "https://github.com/ibm-cloud-docs/api-handbook/blob/master/"
	ibmVPC      = "https://github.com/ibm-cloud-docs/vpc/blob/master/delete-vpc.md"
)

var (
	armGoneAfterSuccess = Clause{"after a successful delete the resource must be gone", armAsync + "#delete-resource-asynchronously"}
	armAbsentIs404      = Clause{"reading a resource that does not exist should give 404", armContract + "resource-api-reference.md#get-resource"}
	armLocation         = Clause{"a 202 must carry a Location header to poll", armAsync + "#delete-resource-asynchronously"}
	armPollURL          = Clause{"the URL to poll should answer 202 while work runs, and then the result", armAsync + "#202-accepted-and-location-headers"}
	armOperationBody    = Clause{"an operation must have a status, and an error code when it fails", armAsync + "#azure-asyncoperation-resource-format"}
	armTerminalStates   = Clause{"only Succeeded, Failed and Canceled end an operation", armAsync + "#provisioningstate-property"}
	armFollowOperation  = Clause{"clients should follow the operation's URL until it ends", armDocs + "async-operations.md#url-to-monitor-status"}
	armPollPermission   = Clause{"polling needs permission on the resource group", armDocs + "async-operations.md#permission-for-tracking-async-status"}
	armRefusalIs4xx     = Clause{"a delete that a dependency blocks should get a 4xx", armContract + "Addendum.md#resource-group-deletes"}
	armRetry            = Clause{"clients should retry timeouts, server errors and whatever carries Retry-After", armContract + "Addendum.md#retrying-rest-calls"}
	armLocks            = Clause{"a lock also protects everything beneath its scope", armDocs + "lock-resources.md#lock-inheritance"}

	awsAwait = Clause{"the provider should wait for background operations to finish", awsWaiters}

	ibmConflictIs409 = Clause{"deleting something that others depend on should give 409; 500 is for unexpected faults", ibmHandbook + "fundamentals/status-codes.md"}
	ibmAwait         = Clause{"clients must wait for a resource to disappear before deleting what contains it", ibmVPC}
)
