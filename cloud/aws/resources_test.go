package aws

import (
	"slices"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/cloud"
)

const (
	account     = ":eu-west-1:111122223333:"
	balancerARN = "arn:aws:elasticloadbalancing" + account + "loadbalancer/app/shop/50dc6c495c0c9188"
	groupARN    = "arn:aws:elasticloadbalancing" + account + "targetgroup/web/73e2d6bc24d8a067"
	certARN     = "arn:aws:acm" + account + "certificate/0f1e2d3c-1111-2222-3333-444455556666"
	policyARN   = "arn:aws:iam::111122223333:policy/ci/deploy"
	secretARN   = "arn:aws:secretsmanager" + account + "secret:db-AbCdEf"
	ecs         = "AmazonEC2ContainerServiceV20141113."
)

// Each case is a delete and the read with which the Terraform provider follows it. Both must be
// about the same resource.
func TestDeleteAndRead(t *testing.T) {
	for name, c := range map[string]struct {
		remove, read call
		want         string
	}{
		"NAT gateway": {
			form("ec2", "DeleteNatGateway", "NatGatewayId=nat-0a1b2c3d").result(""),
			form("ec2", "DescribeNatGateways", "NatGatewayId.1=nat-0a1b2c3d").result("<natGatewaySet><item><natGatewayId>nat-0a1b2c3d</natGatewayId><state>deleted</state></item></natGatewaySet>"),
			"delete running, read gone",
		},
		"security group, by a filter": {
			form("ec2", "DeleteSecurityGroup", "GroupId=sg-0a1b2c3d").result(""),
			form("ec2", "DescribeSecurityGroups", "Filter.1.Name=group-id&Filter.1.Value.1=sg-0a1b2c3d").result("<securityGroupInfo/>"),
			"delete succeeded, read gone",
		},
		"replication instance, by a filter": {
			rpc("dms", "AmazonDMSv20160101.DeleteReplicationInstance", `{"ReplicationInstanceArn": "arn:aws:dms`+account+`rep:A1"}`).ok(`{}`),
			rpc("dms", "AmazonDMSv20160101.DescribeReplicationInstances", `{"Filters": [{"Name": "replication-instance-arn", "Values": ["arn:aws:dms`+account+`rep:A1"]}]}`).
				fails(400, "ResourceNotFoundFault", "None."),
			"delete running, read not-found gone",
		},
		"volume, hidden by a filter": {
			form("ec2", "DeleteVolume", "VolumeId=vol-0a1b2c3d").result(""),
			form("ec2", "DescribeVolumes", "VolumeId.1=vol-0a1b2c3d&Filter.1.Name=status&Filter.1.Value.1=available").result("<volumeSet/>"),
			"delete running, read",
		},
		"address": {
			form("ec2", "ReleaseAddress", "AllocationId=eipalloc-0a1b2c3d").result(""),
			form("ec2", "DescribeAddresses", "AllocationId.1=eipalloc-0a1b2c3d").result("<addressesSet><item><allocationId>eipalloc-0a1b2c3d</allocationId></item></addressesSet>"),
			"delete succeeded, read live",
		},
		"peering": {
			form("ec2", "DeleteVpcPeeringConnection", "VpcPeeringConnectionId=pcx-0a1b2c3d").result(""),
			form("ec2", "DescribeVpcPeeringConnections", "VpcPeeringConnectionId.1=pcx-0a1b2c3d").result("<vpcPeeringConnectionSet><item><vpcPeeringConnectionId>pcx-0a1b2c3d</vpcPeeringConnectionId><status><code>deleted</code></status></item></vpcPeeringConnectionSet>"),
			"delete running, read gone",
		},
		"database, named in another case": {
			form("rds", "DeleteDBInstance", "DBInstanceIdentifier=Orders&FinalDBSnapshotIdentifier=last").result("<DBInstance><DBInstanceIdentifier>orders</DBInstanceIdentifier><DBInstanceStatus>deleting</DBInstanceStatus></DBInstance>"),
			form("rds", "DescribeDBInstances", "DBInstanceIdentifier=orders").fails(404, "DBInstanceNotFound", "DBInstance orders not found."),
			"delete running deleting, read not-found gone",
		},
		"database, already on its way": {
			form("rds", "DeleteDBCluster", "DBClusterIdentifier=orders").fails(400, "InvalidDBClusterStateFault", "Cluster orders is already being deleted."),
			form("rds", "DescribeDBClusters", "DBClusterIdentifier=orders").result("<DBClusters><DBCluster><DBClusterIdentifier>orders</DBClusterIdentifier><Status>deleting</Status></DBCluster></DBClusters>"),
			"delete refused deleting already-deleting, read deleting",
		},
		"ECS service, by ARN and by name": {
			rpc("ecs", ecs+"DeleteService", `{"cluster": "arn:aws:ecs`+account+`cluster/shop", "service": "arn:aws:ecs`+account+`service/shop/web"}`).ok(`{"service": {"serviceName": "web", "status": "DRAINING"}}`),
			rpc("ecs", ecs+"DescribeServices", `{"cluster": "shop", "services": ["web"], "include": ["TAGS"]}`).ok(`{"services": [{"serviceName": "web", "status": "INACTIVE", "deployments": [{"status": "PRIMARY"}]}], "failures": []}`),
			"delete running deleting, read gone",
		},
		"ECS cluster, missing": {
			rpc("ecs", ecs+"DeleteCluster", `{"cluster": "shop"}`).ok(`{"cluster": {"clusterName": "shop", "status": "INACTIVE"}}`),
			rpc("ecs", ecs+"DescribeClusters", `{"clusters": ["shop"]}`).ok(`{"clusters": [], "failures": [{"arn": "arn:aws:ecs` + account + `cluster/shop", "reason": "MISSING"}]}`),
			"delete succeeded gone, read gone",
		},
		"task definition": {
			rpc("ecs", ecs+"DeregisterTaskDefinition", `{"taskDefinition": "web:7"}`).ok(`{}`),
			rpc("ecs", ecs+"DescribeTaskDefinition", `{"taskDefinition": "web:7"}`).ok(`{"taskDefinition": {"taskDefinitionArn": "arn:aws:ecs` + account + `task-definition/web:7", "status": "INACTIVE"}}`),
			"delete running, read gone",
		},
		"EKS cluster": {
			rest("eks", "DELETE", "/clusters/shop", "").ok(`{"cluster": {"name": "shop", "status": "DELETING"}}`),
			rest("eks", "GET", "/clusters/shop", "").fails(404, "ResourceNotFoundException", "No cluster found."),
			"delete running deleting, read not-found gone",
		},
		"balancer, read by name": {
			form("elbv2", "DeleteLoadBalancer", "LoadBalancerArn="+balancerARN).result(""),
			form("elbv2", "DescribeLoadBalancers", "Names.member.1=shop").result("<LoadBalancers><member><LoadBalancerArn>" + balancerARN + "</LoadBalancerArn><LoadBalancerName>shop</LoadBalancerName><State><Code>active</Code></State></member></LoadBalancers>"),
			"delete running, read live",
		},
		"IAM policy": {
			form("iam", "DeletePolicy", "PolicyArn="+policyARN).result(""),
			form("iam", "GetPolicy", "PolicyArn="+policyARN).fails(404, "NoSuchEntity", "Not there."),
			"delete succeeded, read not-found gone",
		},
		"policy attachment": {
			form("iam", "DetachRolePolicy", "RoleName=ci&PolicyArn="+policyARN).result(""),
			form("iam", "ListAttachedRolePolicies", "RoleName=ci").result("<AttachedPolicies><member><PolicyArn>" + policyARN + "</PolicyArn></member></AttachedPolicies>"),
			"delete succeeded, listed live",
		},
		"function, by ARN and by name": {
			rest("lambda", "DELETE", "/2015-03-31/functions/arn%3Aaws%3Alambda%3Aeu-west-1%3A111122223333%3Afunction%3Athumbs", "").gets(204, ""),
			rest("lambda", "GET", "/2015-03-31/functions/thumbs", "").ok(`{"Configuration": {"FunctionName": "thumbs", "State": "Active"}}`),
			"delete succeeded, read live",
		},
		"bucket, in the host and in the path": {
			rest("shop.logs.s3", "DELETE", "/", "").gets(204, ""),
			rest("s3", "HEAD", "/shop.logs", "").ok(""),
			"delete succeeded, read live",
		},
		"default encryption comes back": {
			rest("logs.s3", "DELETE", "/?encryption", "").gets(204, ""),
			rest("logs.s3", "GET", "/?encryption", "").ok("<ServerSideEncryptionConfiguration><Rule/></ServerSideEncryptionConfiguration>"),
			"delete succeeded, read",
		},
		"object with an odd key": {
			rest("logs.s3", "POST", "/?delete", "<Delete><Object><Key>a b//c&amp;d/</Key></Object></Delete>").ok("<DeleteResult/>"),
			rest("logs.s3", "HEAD", "/a%20b//c%26d/", "").gets(404, ""),
			"delete succeeded, read not-found gone",
		},
		"topic": {
			form("sns", "DeleteTopic", "TopicArn=arn:aws:sns"+account+"alerts").result(""),
			form("sns", "GetTopicAttributes", "TopicArn=arn:aws:sns"+account+"alerts").result("<Attributes><entry><key>Owner</key><value>1</value></entry></Attributes>"),
			"delete succeeded, read live",
		},
		"queue, over the query protocol": {
			form("sqs", "DeleteQueue", "QueueUrl=https://sqs.eu-west-1.amazonaws.com/111122223333/mail").result(""),
			form("sqs", "GetQueueUrl", "QueueName=mail").fails(400, "AWS.SimpleQueueService.NonExistentQueue", "None."),
			"delete succeeded, read not-found gone",
		},
		"key in a listing, which shows no state": {
			rpc("kms", "TrentService.ScheduleKeyDeletion", `{"KeyId": "2d7a"}`).ok(`{"KeyId": "arn:aws:kms` + account + `key/2d7a", "KeyState": "PendingDeletion"}`),
			rpc("kms", "TrentService.ListKeys", `{}`).ok(`{"Keys": [{"KeyId": "2d7a"}]}`),
			"delete succeeded soft-deleted, listed",
		},
		"secret": {
			rpc("secretsmanager", "secretsmanager.DeleteSecret", `{"SecretId": "db"}`).ok(`{"ARN": "` + secretARN + `", "Name": "db", "DeletionDate": 1.8e9}`),
			rpc("secretsmanager", "secretsmanager.DescribeSecret", `{"SecretId": "`+secretARN+`"}`).ok(`{"ARN": "` + secretARN + `", "Name": "db", "DeletedDate": 1.8e9}`),
			"delete succeeded soft-deleted, read soft-deleted",
		},
		"secret, with no answer to tie its name to its ARN": {
			rpc("secretsmanager", "secretsmanager.DeleteSecret", `{"SecretId": "`+secretARN+`"}`).ok(`{}`),
			rpc("secretsmanager", "secretsmanager.DescribeSecret", `{"SecretId": "db"}`).fails(400, "ResourceNotFoundException", "None."),
			"delete succeeded, read not-found gone",
		},
		"hosted zone": {
			rest("route53", "DELETE", "/2013-04-01/hostedzone/Z1", "").ok("<DeleteHostedZoneResponse><ChangeInfo><Id>/change/C1</Id><Status>PENDING</Status></ChangeInfo></DeleteHostedZoneResponse>"),
			rest("route53", "GET", "/2013-04-01/hostedzone/Z1", "").ok("<GetHostedZoneResponse><HostedZone><Id>/hostedzone/Z1</Id></HostedZone></GetHostedZoneResponse>"),
			"delete running, read live",
		},
		"record": {
			rest("route53", "POST", "/2013-04-01/hostedzone/Z1/rrset/", "<R><ChangeBatch><Changes><Change><Action>DELETE</Action><ResourceRecordSet><Name>*.Example.com</Name><Type>A</Type></ResourceRecordSet></Change></Changes></ChangeBatch></R>").ok("<R/>"),
			rest("route53", "GET", "/2013-04-01/hostedzone/Z1/rrset", "").ok(`<R><ResourceRecordSets><ResourceRecordSet><Name>\052.example.com.</Name><Type>A</Type></ResourceRecordSet></ResourceRecordSets></R>`),
			"delete running, listed live",
		},
		"distribution": {
			rest("cloudfront", "DELETE", "/2020-05-31/distribution/E1", "").gets(204, ""),
			rest("cloudfront", "GET", "/2020-05-31/distribution/E1", "").ok("<Distribution><Id>E1</Id><Status>Deployed</Status></Distribution>"),
			"delete succeeded, read live",
		},
		"REST API": {
			rest("apigateway", "DELETE", "/restapis/a1b2", "").gets(202, ""),
			rest("apigateway", "GET", "/restapis/a1b2", "").fails(404, "NotFoundException", "Invalid API identifier."),
			"delete running, read not-found gone",
		},
		"HTTP API stage": {
			rest("apigateway", "DELETE", "/v2/apis/a1b2/stages/%24default", "").gets(204, ""),
			rest("apigateway", "GET", "/v2/apis/a1b2/stages/$default", "").ok(`{"stageName": "$default"}`),
			"delete succeeded, read live",
		},
		"replication group": {
			form("elasticache", "DeleteReplicationGroup", "ReplicationGroupId=cache").result(""),
			form("elasticache", "DescribeReplicationGroups", "ReplicationGroupId=cache").result("<ReplicationGroups><ReplicationGroup><ReplicationGroupId>cache</ReplicationGroupId><Status>deleting</Status></ReplicationGroup></ReplicationGroups>"),
			"delete running, read deleting",
		},
		"mount target": {
			rest("elasticfilesystem", "DELETE", "/2015-02-01/mount-targets/fsmt-0a1b2c3d", "").gets(204, ""),
			rest("elasticfilesystem", "GET", "/2015-02-01/mount-targets?MountTargetId=fsmt-0a1b2c3d", "").ok(`{"MountTargets": [{"MountTargetId": "fsmt-0a1b2c3d", "LifeCycleState": "deleting"}]}`),
			"delete running, read deleting",
		},
		"web ACL": {
			rpc("wafv2", "AWSWAF_20190729.DeleteWebACL", `{"Name": "edge", "Scope": "REGIONAL", "Id": "a1", "LockToken": "x"}`).ok(`{}`),
			rpc("wafv2", "AWSWAF_20190729.GetWebACL", `{"Name": "edge", "Scope": "REGIONAL", "Id": "a1"}`).fails(400, "WAFNonexistentItemException", "None."),
			"delete succeeded, read not-found gone",
		},
		"certificate": {
			rpc("acm", "CertificateManager.DeleteCertificate", `{"CertificateArn": "`+certARN+`"}`).ok(""),
			rpc("acm", "CertificateManager.DescribeCertificate", `{"CertificateArn": "`+certARN+`"}`).ok(`{"Certificate": {"CertificateArn": "` + certARN + `", "Status": "ISSUED"}}`),
			"delete succeeded, read live",
		},
		"Auto Scaling group": {
			form("autoscaling", "DeleteAutoScalingGroup", "AutoScalingGroupName=web&ForceDelete=true").result(""),
			form("autoscaling", "DescribeAutoScalingGroups", "AutoScalingGroupNames.member.1=web").result("<AutoScalingGroups><member><AutoScalingGroupName>web</AutoScalingGroupName><Status>Delete in progress</Status></member></AutoScalingGroups>"),
			"delete running, read deleting",
		},
		"rule on the default bus": {
			rpc("events", "AWSEvents.DeleteRule", `{"Name": "nightly", "EventBusName": "default"}`).ok(""),
			rpc("events", "AWSEvents.DescribeRule", `{"Name": "nightly"}`).fails(400, "ResourceNotFoundException", "None."),
			"delete succeeded, read not-found gone",
		},
		"stream": {
			rpc("kinesis", "Kinesis_20131202.DeleteStream", `{"StreamName": "clicks"}`).ok(""),
			rpc("kinesis", "Kinesis_20131202.DescribeStreamSummary", `{"StreamName": "clicks"}`).ok(`{"StreamDescriptionSummary": {"StreamName": "clicks", "StreamStatus": "DELETING"}}`),
			"delete running, read deleting",
		},
		"vault, denied where it is missing": {
			rest("backup", "DELETE", "/backup-vaults/daily", "").ok(""),
			rest("backup", "GET", "/backup-vaults/daily", "").fails(403, "AccessDeniedException", "Insufficient privileges."),
			"delete succeeded, read refused denied",
		},
		"OpenSearch domain": {
			rest("es", "DELETE", "/2021-01-01/opensearch/domain/search", "").ok(`{"DomainStatus": {"DomainName": "search", "Deleted": true}}`),
			rest("es", "GET", "/2021-01-01/opensearch/domain/search", "").fails(409, "ResourceNotFoundException", "Domain not found."),
			"delete running deleting, read not-found gone",
		},
		"Redshift cluster": {
			form("redshift", "DeleteCluster", "ClusterIdentifier=dw").result(""),
			form("redshift", "DescribeClusters", "ClusterIdentifier=dw").fails(404, "ClusterNotFound", "None."),
			"delete running, read not-found gone",
		},
		"stack that fails": {
			form("cloudformation", "DeleteStack", "StackName=net").result(""),
			form("cloudformation", "DescribeStacks", "StackName=net").result("<Stacks><member><StackName>net</StackName><DeletionTime>2027-01-01T00:00:00Z</DeletionTime><StackStatus>DELETE_FAILED</StackStatus><StackStatusReason>Export vpc cannot be deleted as it is in use by app</StackStatusReason></member></Stacks>"),
			"delete running, read delete-failed in-use",
		},
		"stack that goes": {
			form("cloudformation", "DeleteStack", "StackName=net").result(""),
			form("cloudformation", "DescribeStacks", "StackName=net").fails(400, "ValidationError", "Stack with id net does not exist"),
			"delete running, read not-found gone",
		},
		"job that stays as history": {
			rest("batch", "POST", "/v1/terminatejob", `{"jobId": "j1", "reason": "done"}`).ok(`{}`),
			rest("batch", "POST", "/v1/describejobs", `{"jobs": ["j1"]}`).ok(`{"jobs": [{"jobId": "j1", "status": "FAILED"}]}`),
			"delete succeeded, read",
		},
		"operation newer than the table": {
			rpc("kms", "TrentService.DeleteWidget", `{"WidgetId": "w1", "ClientToken": "x"}`).ok(`{}`),
			rpc("kms", "TrentService.DescribeWidget", `{"WidgetId": "w1"}`).fails(400, "NotFoundException", "None."),
			"delete succeeded, read not-found gone",
		},
		"service newer than the table": {
			rpc("gadgets", "Gadgets.DeleteGadget", `{"GadgetName": "g", "ShelfId": "s"}`).ok(`{}`),
			rpc("gadgets", "Gadgets.GetGadget", `{"ShelfId": "s", "GadgetName": "g"}`).ok(`{"Status": "DELETED"}`),
			"delete succeeded, read",
		},
	} {
		t.Run(name, func(t *testing.T) {
			events := append(c.remove.events(t), c.read.events(t)...)
			if len(events) < 2 {
				t.Fatalf("got %q, want %q", summary(events), c.want)
			}
			if got := summary(events[:2]); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			deleted, read := keysOf(events[0].Resource), keysOf(events[1].Resource)
			if !slices.ContainsFunc(deleted, func(key string) bool { return slices.Contains(read, key) }) {
				t.Errorf("deleted %v, but read %v", deleted, read)
			}
		})
	}
}

// A read of the second thing must never count for or against the delete of the first.
func TestLookAlikesStayApart(t *testing.T) {
	function := `{"Configuration": {"FunctionName": "f", "FunctionArn": "arn:aws:lambda` + account + `function:f", "State": "Active"}}`
	const permissionSet = `{"InstanceArn": "arn:aws:sso:::instance/ssoins-1", "PermissionSetArn": "arn:aws:sso:::permissionSet/ssoins-1/ps-1"}`
	group := func(id string) call {
		return form("ec2", "DescribeSecurityGroups", "GroupName.1=web").result("<securityGroupInfo><item><groupId>" + id + "</groupId><groupName>web</groupName></item></securityGroupInfo>")
	}
	component := func(version string) call {
		arn := "arn:aws:imagebuilder" + account + "image-recipe/base/" + version
		return rest("imagebuilder", "GET", "/GetImageRecipe?imageRecipeArn="+arn, "").ok(`{"imageRecipe": {"arn": "` + arn + `", "name": "base"}}`)
	}
	key := func(id string) call {
		return rpc("kms", "TrentService.DescribeKey", `{"KeyId": "alias/app"}`).ok(`{"KeyMetadata": {"KeyId": "` + id + `", "KeyState": "Enabled"}}`)
	}
	for name, pair := range map[string][2]call{
		"a version and its function": {
			rest("lambda", "DELETE", "/2015-03-31/functions/arn:aws:lambda"+account+"function:f?Qualifier=3", "").gets(204, ""),
			rest("lambda", "GET", "/2015-03-31/functions/f", "").ok(function),
		},
		"a setting and its function": {
			rest("lambda", "DELETE", "/2017-10-31/functions/f/concurrency", "").gets(204, ""),
			rest("lambda", "GET", "/2015-03-31/functions/f", "").ok(function),
		},
		"a policy and its file system": {
			rest("elasticfilesystem", "DELETE", "/2015-02-01/file-systems/fs-0a1b2c3d/policy", "").ok(""),
			rest("elasticfilesystem", "GET", "/2015-02-01/file-systems?FileSystemId=fs-0a1b2c3d", "").ok(`{"FileSystems": [{"FileSystemId": "fs-0a1b2c3d"}]}`),
		},
		"replication and its file system": {
			rest("elasticfilesystem", "DELETE", "/2015-02-01/file-systems/fs-0a1b2c3d/replication-configuration", "").ok(""),
			rest("elasticfilesystem", "DELETE", "/2015-02-01/file-systems/fs-0a1b2c3d", "").ok(""),
		},
		"an inline policy and its permission set": {
			rpc("sso", "SWBExternalService.DeleteInlinePolicyFromPermissionSet", permissionSet).ok(`{}`),
			rpc("sso", "SWBExternalService.DeletePermissionSet", permissionSet).ok(`{}`),
		},
		"a detach and its gateway": {
			form("ec2", "DetachInternetGateway", "InternetGatewayId=igw-0a1b2c3d&VpcId=vpc-0a1b2c3d").result(""),
			form("ec2", "DeleteInternetGateway", "InternetGatewayId=igw-0a1b2c3d").result(""),
		},
		"a registration and its instance": {
			rpc("servicediscovery", "Route53AutoNaming_v20170314.DeregisterInstance", `{"ServiceId": "srv-1", "InstanceId": "i-0123a4b5c6d7e8f90"}`).ok(`{}`),
			form("ec2", "TerminateInstances", "InstanceId.1=i-0123a4b5c6d7e8f90").result(""),
		},
		"names that end in hex digits": {
			form("iam", "DeleteRole", "RoleName=app-0a1b2c3d").result(""),
			rest("lambda", "DELETE", "/2015-03-31/functions/app-0a1b2c3d", "").gets(204, ""),
		},
		"an object and its version": {
			rest("logs.s3", "DELETE", "/a?versionId=1", "").gets(204, ""),
			rest("logs.s3", "HEAD", "/a", "").ok(""),
		},
		"a stack and the tombstone of its forerunner": {
			form("cloudformation", "DeleteStack", "StackName=net").result(""),
			form("cloudformation", "ListStacks", "").result("<StackSummaries><member><StackName>net</StackName><StackId>arn:aws:cloudformation" + account + "stack/net/1</StackId><StackStatus>DELETE_COMPLETE</StackStatus></member></StackSummaries>"),
		},
		"versions of one name":           {component("1.0.0"), component("2.0.0")},
		"groups of one name in two VPCs": {group("sg-0a1b2c3d"), group("sg-1a1b2c3d")},
		"keys behind one alias":          {key("old"), key("new")},
	} {
		t.Run(name, func(t *testing.T) {
			first, second := keysOf(pair[0].events(t)[0].Resource), keysOf(pair[1].events(t)[0].Resource)
			if slices.ContainsFunc(first, func(key string) bool { return slices.Contains(second, key) }) {
				t.Errorf("%v and %v share a key", first, second)
			}
		})
	}
}

func TestAnIDThatRedactionTagsIsReadBack(t *testing.T) {
	redacted := func(operation, client string, status int, reply string) cloud.Event {
		c := rpc("cognito-idp", "AWSCognitoIdentityProviderService."+operation, `{"UserPoolId":"p_1","ClientId":"`+client+`"}`)
		call, _ := Translate(Redacted(c.gets(status, reply).Exchange))
		if len(call.Events) != 1 {
			t.Fatalf("%s gives %+v", operation, call.Events)
		}
		return call.Events[0]
	}
	const notFound = `{"__type":"ResourceNotFoundException"}`
	deleted := redacted("DeleteUserPoolClient", "tangerine7", 200, "{}").Resource
	if strings.Contains(deleted.Key, "tangerine7") || deleted.Collections != nil {
		t.Errorf("it is not tagged, or a listing that spells it otherwise would show it gone: %+v", deleted)
	}
	for reply, want := range map[string]cloud.State{notFound: cloud.Gone, `{"UserPoolClient":{"ClientId":"tangerine7"}}`: cloud.Live} {
		status := map[cloud.State]int{cloud.Gone: 400, cloud.Live: 200}[want]
		if read := redacted("DescribeUserPoolClient", "tangerine7", status, reply); read.Resource.Key != deleted.Key || read.State != want {
			t.Errorf("%s is read as %+v", reply, read)
		}
	}
	if other := redacted("DescribeUserPoolClient", "tangerine8", 400, notFound); other.Resource.Key == deleted.Key {
		t.Errorf("two clients share the key %s", deleted.Key)
	}
}
