package aws

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/advice"
)

func TestCauses(t *testing.T) {
	for _, c := range []struct {
		status              int
		code, message, want string
	}{
		{400, "DependencyViolation", "The subnet has dependencies and cannot be deleted.", "in-use"},
		{400, "InvalidGroup.InUse", "There are active instances using the group.", "in-use"},
		{409, "DeleteConflict", "Cannot delete entity, must detach all policies first.", "in-use"},
		{409, "DeleteConflict", "Cannot delete entity, must delete policies first.", "not-empty"},
		{400, "InvalidDBSubnetGroupStateFault", "At least one database instance: orders is still using it.", "in-use"},
		{400, "InvalidDBParameterGroupState", "One or more database instances are still members of this parameter group.", "in-use"},
		{400, "InvalidDBClusterStateFault", "Cluster cannot be deleted, it still contains DB instances in non-deleting state.", "not-empty"},
		{400, "InvalidDBClusterStateFault", "DB cluster is not currently in the available state.", "busy"},
		{400, "WAFAssociatedItemException", "The resource is being used by another resource.", "in-use"},
		{400, "ValidationException", "Rule can't be deleted since it has targets.", "in-use"},
		{400, "ResourceInUseException", "Attempt to change a resource which is still in use: Table is being updated", "busy"},
		{409, "ResourceInUseException", "Cluster has nodegroups attached", "not-empty"},
		{400, "ClusterContainsServicesException", "Services are active.", "not-empty"},
		{400, "RepositoryNotEmptyException", "It still has images.", "not-empty"},
		{400, "InvalidRequestException", "Backup vault cannot be deleted because it contains recovery points.", "not-empty"},
		{409, "ConflictException", "Another operation is in progress.", "busy"},
		{409, "ConflictException", "The VPC link is referenced by an integration.", "in-use"},
		{409, "ConflictException", "No.", "rejected"},
		{400, "LastDeliveryChannelDeleteFailedException", "It stays, because there is a running configuration recorder.", "in-use"},
		{400, "InvalidRequestException", "Its selections must be deleted prior to its deletion", "in-use"},
		{400, "AuthFailure", "This image is managed by AWS Backup and cannot be deleted via EC2 APIs.", "locked"},
		{409, "DistributionNotDisabled", "It has not been disabled.", "rejected"},
		{400, "ScalingActivityInProgress", "Wait.", "busy"},
		{400, "OperationNotPermitted", "It cannot be deleted because deletion protection is enabled", "locked"},
		{400, "OperationNotPermitted", "Modify its 'disableApiTermination' instance attribute and try again.", "locked"},
		{400, "InvalidParameterCombination", "Cannot delete protected DB Instance, please disable deletion protection and try again.", "locked"},
		{403, "AccessDenied", "Access Denied because object protected by object lock.", "locked"},
		{400, "AccessDeniedException", "User is not authorized to perform: shield:DeleteProtection because no policy is attached", "denied"},
		{403, "ExpiredToken", "Expired.", "unauthenticated"},
		{503, "RequestLimitExceeded", "Request limit exceeded.", "throttled"},
		{400, "ThrottlingException", "Rate exceeded", "throttled"},
		{500, "DependencyTimeoutException", "A dependency timed out.", "internal"},
		{500, "ResourceInUseException", "In use.", "in-use"},
		{400, "IncorrectState", "The gateway has non-deleted VPC Attachments.", "in-use"},
		{400, "InvalidParameterValueException", "It stays because it is a replicated function.", "in-use"},
		{400, "InvalidDBClusterStateFault", "It is part of a global cluster.", "in-use"},
		{400, "InvalidDBClusterStateFault", "Delete the replica cluster first.", "in-use"},
		{409, "ResourceInUseException", "shop has Fargate profile web in status DELETING", "busy"},
		{409, "ResourceInUseException", "shop has Fargate Profiles that are active", "not-empty"},
		{409, "DeleteConflict", "Cannot delete entity, must delete MFA device first.", "not-empty"},
	} {
		events := rpc("kinesis", "Kinesis_20131202.DeleteStream", `{"StreamName": "clicks"}`).fails(c.status, c.code, c.message).events(t)
		if got := summary(events); got != "delete refused "+c.want {
			t.Errorf("%s %q: got %q, want %s", c.code, c.message, got, c.want)
		}
	}
}

// Each case is a refusal, and the delete of the one thing that it names.
func TestBlockersAreKnownByTheirOwnKeys(t *testing.T) {
	for _, pair := range [][2]call{
		{
			form("iam", "DeleteServerCertificate", "ServerCertificateName=web").fails(409, "DeleteConflict", "It is in use by arn:aws:elasticloadbalancing"+account+"loadbalancer/shop. Remove it first."),
			form("elb", "DeleteLoadBalancer", "LoadBalancerName=shop"),
		},
		{
			rpc("acm", "CertificateManager.DeleteCertificate", `{"CertificateArn": "`+certARN+`"}`).fails(400, "ResourceInUseException", certARN+" is in use by ["+balancerARN+"]"),
			form("elbv2", "DeleteLoadBalancer", "LoadBalancerArn="+balancerARN),
		},
		{
			form("ec2", "DeleteVolume", "VolumeId=vol-0a1b2c3d").fails(400, "VolumeInUse", "Volume vol-0a1b2c3d in vpc-0a1b2c3d is attached to i-0a1b2c3d"),
			form("ec2", "TerminateInstances", "InstanceId.1=i-0a1b2c3d"),
		},
		{
			form("rds", "DeleteDBSubnetGroup", "DBSubnetGroupName=data").fails(400, "InvalidDBSubnetGroupStateFault", "Cannot delete 'data' because at least one database instance: orders is still using it."),
			form("rds", "DeleteDBInstance", "DBInstanceIdentifier=orders"),
		},
	} {
		blockers, key := pair[0].events(t)[0].Problem.Blockers, pair[1].events(t)[0].Resource.Key
		if len(blockers) != 1 || !slices.Contains(blockers[0].Keys, key) {
			t.Errorf("got %+v, want only %s", blockers, key)
		}
	}
}

func TestUses(t *testing.T) {
	for _, c := range []struct {
		read call
		want string
	}{
		{
			rest("lambda", "GET", "/2015-03-31/functions/f", "").ok(`{"Configuration": {"FunctionName": "f", "VpcConfig": {"SubnetIds": ["subnet-0a1b2c3d"]},
				"Environment": {"Variables": {"GROUP": "sg-0a1b2c3d"}}}}`),
			"subnet-0a1b2c3d",
		},
		{
			form("rds", "DescribeDBInstances", "").result("<DBInstances><DBInstance><DBInstanceIdentifier>orders</DBInstanceIdentifier>" +
				"<DBSubnetGroup><DBSubnetGroupName>data</DBSubnetGroupName></DBSubnetGroup></DBInstance></DBInstances>"),
			"aws:eu-west-1/rds/dbsubnetgroup/data",
		},
		{
			form("ec2", "DescribeRouteTables", "").result("<routeTableSet><item><routeTableId>rtb-0a1b2c3d</routeTableId><vpcId>vpc-0a1b2c3d</vpcId>" +
				"<associationSet><item><subnetId>subnet-0a1b2c3d</subnetId></item></associationSet></item></routeTableSet>"),
			"vpc-0a1b2c3d",
		},
		{
			form("ec2", "DescribeNetworkAcls", "").result("<networkAclSet><item><networkAclId>acl-0a1b2c3d</networkAclId><vpcId>vpc-0a1b2c3d</vpcId><default>true</default></item></networkAclSet>"),
			"",
		},
		{
			form("elbv2", "DescribeTargetGroups", "").result("<TargetGroups><member><TargetGroupArn>" + groupARN + "</TargetGroupArn><VpcId>vpc-0a1b2c3d</VpcId></member></TargetGroups>"),
			"",
		},
		{form("ec2", "RevokeSecurityGroupIngress", "GroupId=sg-0a1b2c3d&IpPermissions.1.Groups.1.GroupId=sg-1a1b2c3d").result(""), "sg-1a1b2c3d"},
	} {
		if r := c.read.events(t)[0].Resource; strings.Join(r.Uses, " ") != c.want {
			t.Errorf("%s uses %v, want %q", r.Key, r.Uses, c.want)
		}
	}
}

func TestDetachNamesBothEndsAndTheKindInTheWay(t *testing.T) {
	e := form("ec2", "DetachInternetGateway", "VpcId=vpc-0a1b2c3d&InternetGatewayId=igw-0a1b2c3d").
		fails(400, "DependencyViolation", "Network vpc-0a1b2c3d has some mapped public address(es).").events(t)[0]
	if e.Resource.Name != "igw-0a1b2c3d from vpc-0a1b2c3d" || !slices.Equal(e.Resource.Ends, []string{"igw-0a1b2c3d", "vpc-0a1b2c3d"}) {
		t.Errorf("got %+v", e.Resource)
	}
	if p := e.Problem; p.Blockers != nil || p.BlockerKinds[0] != "ec2 Address" {
		t.Errorf("got %+v", p)
	}
}

func TestAddressThatAServiceHoldsIsNoDenial(t *testing.T) {
	for _, c := range []struct{ action, params, code, message, want string }{
		{"ReleaseAddress", "AllocationId=eipalloc-0a1b2c3d", "AuthFailure", "No permission to access the specified resource.", "in-use"},
		{"ReleaseAddress", "AllocationId=eipalloc-0a1b2c3d", "AuthFailure", "The credentials are not valid.", "unauthenticated"},
		{"DeleteVpc", "VpcId=vpc-0a1b2c3d", "AuthFailure", "No permission to access the specified resource.", "denied"},
		{"DetachNetworkInterface", "AttachmentId=ela-attach-0a1b2c3d", "OperationNotPermitted", "Not for 'ela-attach' attachments.", "in-use"},
	} {
		if got := summary(form("ec2", c.action, c.params).fails(400, c.code, c.message).events(t)); got != "delete refused "+c.want {
			t.Errorf("%s %q: got %q, want %s", c.action, c.message, got, c.want)
		}
	}
}

func TestHiddenIDComesFromTheMessageOrIsAPlaceholder(t *testing.T) {
	refused := func(action, params, message string) call {
		return form("ec2", action, params).fails(400, "DependencyViolation", message)
	}
	for want, c := range map[string]call{
		"Values=vpc-0a1b2c3d":    refused("DetachInternetGateway", "VpcId=unknown&InternetGatewayId=unknown", "vpc-0a1b2c3d is held."),
		"Values=VPC_ID":          refused("DetachInternetGateway", "VpcId=unknown&InternetGatewayId=unknown", "It is held."),
		"Values=subnet-0a1b2c3d": refused("DeleteSubnet", "SubnetId=unknown", "'subnet-0a1b2c3d' is held."),
		"--role-name ROLE_NAME":  form("iam", "DeleteRole", "RoleName=depl********oyer").fails(409, "DeleteConflict", "No."),
		certARN:                  rpc("acm", "CertificateManager.DeleteCertificate", `{"CertificateArn": "unknown"}`).fails(400, "ResourceInUseException", certARN+" is in use."),
	} {
		if e := c.events(t)[0]; !strings.Contains(advice.Text(advise(&cloud.Case{Target: cloud.Subject{Resource: e.Resource}, Problem: e.Problem})), want) || len(e.Problem.Blockers) > 0 || e.Resource.Collections != nil {
			t.Errorf("got %+v in %v, want %s", e.Problem, e.Resource.Collections, want)
		}
	}
}

func TestInterfacesPointAtTheirOwners(t *testing.T) {
	describe := func(description string) cloud.Resource {
		return form("ec2", "DescribeNetworkInterfaces", "").result("<networkInterfaceSet><item><networkInterfaceId>eni-0a1b2c3d</networkInterfaceId>" +
			"<subnetId>subnet-0a1b2c3d</subnetId><requesterManaged>true</requesterManaged><description>" + description + "</description></item></networkInterfaceSet>").
			events(t)[0].Resource
	}
	for description, remove := range map[string]call{
		"ELB app/shop/50dc6c495c0c9188": form("elbv2", "DeleteLoadBalancer", "LoadBalancerArn="+balancerARN),
		"ELB shop":                      form("elb", "DeleteLoadBalancer", "LoadBalancerName=shop"),
		"AWS Lambda VPC ENI-make-thumbs-0f1e2d3c-1111-2222-3333-444455556666": rest("lambda", "DELETE", "/2015-03-31/functions/make-thumbs", ""),
		"Interface for NAT Gateway nat-0a1b2c3d":                              form("ec2", "DeleteNatGateway", "NatGatewayId=nat-0a1b2c3d"),
		"EFS mount target for fs-0a1b2c3d (fsmt-0a1b2c3d)":                    rest("elasticfilesystem", "DELETE", "/2015-02-01/mount-targets/fsmt-0a1b2c3d", ""),
	} {
		if r := describe(description); !slices.Contains(keysOf(remove.events(t)[0].Resource), r.Owner) || r.Uses == nil {
			t.Errorf("%s: got %+v", description, r)
		}
	}
	if r := describe("RDSNetworkInterface"); r.Owner != "" || r.Uses != nil {
		t.Errorf("an interface of unknown ownership could be blamed: %+v", r)
	}
}

// The work shows in the allocations, which must not grow with the square of the batch.
func TestRefusalOfABatchIsReadOnce(t *testing.T) {
	for _, code := range []string{"InvalidInstanceID.NotFound", "DependencyViolation"} {
		allocations := func(size int) float64 {
			var params, message strings.Builder
			for i := range size {
				fmt.Fprintf(&params, "InstanceId.%d=i-%017x&", i+1, i)
				fmt.Fprintf(&message, "i-%017x, ", i)
			}
			c := form("ec2", "TerminateInstances", params.String()).fails(400, code, message.String())
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			Translate(c.Exchange)
			runtime.ReadMemStats(&after)
			return float64(after.TotalAlloc - before.TotalAlloc)
		}
		allocations(1) // loads the table
		if small, large := allocations(200), allocations(800); large > 8*small {
			t.Errorf("%s: 200 items take %.0f bytes, and 800 take %.0f", code, small, large)
		}
	}
}
