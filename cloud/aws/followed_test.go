package aws

import (
	"slices"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/cloud"
)

func TestAnAssignmentsDeletionIsFollowed(t *testing.T) {
	const id = "0a1b2c3d-0000-4000-8000-000000000001"
	deleted := rpc("sso", "SWBExternalService.DeleteAccountAssignment",
		`{"InstanceArn":"arn:aws:sso:::instance/i","PermissionSetArn":"arn:aws:sso:::permissionSet/i/p","TargetId":"123456789012","TargetType":"AWS_ACCOUNT","PrincipalType":"GROUP","PrincipalId":"g"}`).
		ok(`{"AccountAssignmentDeletionStatus":{"Status":"IN_PROGRESS","RequestId":"` + id + `"}}`).events(t)[0]
	poll := rpc("sso", "SWBExternalService.DescribeAccountAssignmentDeletionStatus", `{"AccountAssignmentDeletionRequestId":"`+id+`"}`).
		ok(`{"AccountAssignmentDeletionStatus":{"Status":"FAILED","FailureReason":"It broke."}}`).events(t)[0]
	if len(deleted.Links) != 1 || poll.Polls != deleted.Links[0].Key || poll.Progress != cloud.Failed || poll.Problem.Message != "It broke." {
		t.Errorf("got %+v and %+v", deleted, poll)
	}
}

func TestADefinitionBesideTheItemGivesItsUses(t *testing.T) {
	const group, policy = "arn:aws:network-firewall:eu-west-1:123456789012:stateful-rulegroup/g", "arn:aws:network-firewall:eu-west-1:123456789012:firewall-policy/p"
	read := rpc("network-firewall", "NetworkFirewall_20201112.DescribeFirewallPolicy", `{"FirewallPolicyArn":"`+policy+`"}`).
		ok(`{"FirewallPolicyResponse":{"FirewallPolicyArn":"` + policy + `"},"FirewallPolicy":{"StatefulRuleGroupReferences":[{"ResourceArn":"` + group + `"}]}}`).events(t)[0]
	if !slices.Contains(read.Resource.Uses, group) {
		t.Errorf("it uses %v", read.Resource.Uses)
	}
}

func TestAHeldPartGetsItsOwnInspections(t *testing.T) {
	actions := advise(&cloud.Case{
		Target:  cloud.Subject{Resource: cloud.Resource{Kind: "eks Nodegroup", Name: "workers"}},
		Problem: &cloud.Problem{Cause: cloud.InUse, Blockers: []cloud.Mention{{Name: "sg-0a1b2c3d", Managed: true}}},
	})
	if len(actions) == 0 || !strings.Contains(actions[0].Command, "Name=group-id,Values=sg-0a1b2c3d") {
		t.Errorf("got %+v", actions)
	}
}
