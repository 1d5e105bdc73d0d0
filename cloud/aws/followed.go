package aws

import (
	"path"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
)

// A follower describes a service whose deletes hand out a token, which another operation polls.
type follower struct {
	// token is where a delete's result has it, and param where the poll's request does.
	token, poll, param string
	// item is where the poll's result has the status and any error.
	item, status string
}

var followed = map[string]follower{
	"cloudcontrol":     {"ProgressEvent/RequestToken", "GetResourceRequestStatus", "RequestToken", "ProgressEvent", "OperationStatus"},
	"cloudformation":   {"OperationId", "DescribeStackSetOperation", "OperationId", "StackSetOperation", "Status"},
	"sso-admin":        {"AccountAssignmentDeletionStatus/RequestId", "DescribeAccountAssignmentDeletionStatus", "AccountAssignmentDeletionRequestId", "AccountAssignmentDeletionStatus", "Status"},
	"iam":              {"DeletionTaskId", "GetServiceLinkedRoleDeletionStatus", "DeletionTaskId", "", "Status"},
	"route53":          {"ChangeInfo/Id", "GetChange", "Id", "ChangeInfo", "Status"},
	"servicediscovery": {"OperationId", "GetOperation", "OperationId", "Operation", "Status"},
}

// linkKey uses the token's last part, since Route 53 hands out "/change/C1" and is asked for "C1".
func (t *translator) linkKey(token string) string { return t.space.key("operation", path.Base(token)) }

// follow adds the operation that the answer announces to the deletes that it accepted.
func (t *translator) follow(events []cloud.Event) []cloud.Event {
	f, ok := followed[t.Service.Name]
	if !ok || !t.succeeded() || t.Result().Get(f.token) == "" {
		return events
	}
	for i := range events {
		if e := &events[i]; e.Action == cloud.Delete {
			e.Progress, e.Links = cloud.Running, []cloud.Link{{Key: t.linkKey(t.Result().Get(f.token)), ByStatus: true}}
			t.readProgress(e, f)
		}
	}
	return events
}

func (t *translator) poll(f follower) []cloud.Event {
	token := t.Params().Get(f.param)
	// Services forget a token once the work is done, and promise nothing else.
	if token == "" || t.err != nil && isNotFound(nil, *t.err, t.x.Response.Status) {
		return nil
	}
	e := t.answered(cloud.Poll, cloud.Resource{})
	e.Polls = t.linkKey(token)
	if t.succeeded() {
		t.readProgress(&e, f)
	}
	return []cloud.Event{e}
}

func (t *translator) readProgress(e *cloud.Event, f follower) {
	for item := range t.Result().All(f.item) {
		e.Word = item.Get(f.status)
		switch e.Word {
		case "":
		case "SUCCESS", "SUCCEEDED", "INSYNC":
			e.Progress = cloud.Succeeded
		case "FAILED", "FAIL", "CANCEL_COMPLETE", "STOPPED":
			t.fail(e, item)
		default:
			e.Progress = cloud.Running
		}
	}
}

func (t *translator) fail(e *cloud.Event, item *awsapi.Node) {
	if item.Get("ErrorCode") == "NotFound" {
		e.Progress, e.State = cloud.Succeeded, cloud.Gone
		return
	}
	about := *e
	if id := item.Get("Identifier"); id != "" { // a poll has no resource, but its message names the target
		about.Resource.IDs = []string{id}
	}
	e.Progress, e.Problem = cloud.Failed, t.failure(&about, item)
	for _, user := range item.Values("Reason/RoleUsageList/Resources") {
		e.Problem.Cause = cloud.InUse
		e.Problem.Blockers = append(e.Problem.Blockers, mentions(referencesIn(user), &e.Resource)...)
	}
}
