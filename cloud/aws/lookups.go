package aws

import (
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
)

// A lookup is one read that shows what holds a kind of resource. A probe sends it, and advice gives it as a
// command. Its answer is read by a holder of the same call.
type lookup struct {
	// held are the kinds that it is for, between commas.
	held string
	// call is the service and operation. by is the parameter that takes the held resource's id, or on EC2 the
	// filter. A read with none lists the whole region.
	call, by string
	// shows completes "List ...". A refusal that has the phrase points at this lookup and no other.
	shows, phrase string
	// query picks the holders out of an answer that has more, for the CLI.
	query string
	// limit is the parameter that keeps a REST probe's answer short.
	limit string

	// A lookup that follows another takes its ids from the answer to that operation, through pick if that is set.
	after, from string
	pick        func(string) string
}

const (
	interfaces   = "ec2 DescribeNetworkInterfaces"
	descriptions = "networkInterfaceSet/description"
)

var lookups = []lookup{
	{held: "ec2 Vpc", call: "ec2 DescribeSecurityGroups", by: "vpc-id", shows: "its security groups", query: "SecurityGroups[].[GroupId,GroupName]"},
	{held: "ec2 Vpc", call: "ec2 DescribeSubnets", by: "vpc-id", shows: "its subnets", query: "Subnets[].SubnetId"},
	{held: "ec2 Vpc", call: "ec2 DescribeRouteTables", by: "vpc-id", shows: "its route tables", query: "RouteTables[?!(Associations[?Main])].RouteTableId"},
	{held: "ec2 Vpc", call: "ec2 DescribeNetworkAcls", by: "vpc-id", shows: "its network ACLs", query: "NetworkAcls[?!IsDefault].NetworkAclId"},
	{held: "ec2 Vpc", call: "ec2 DescribeVpcEndpoints", by: "vpc-id", shows: "its endpoints", query: "VpcEndpoints[].VpcEndpointId"},
	{held: "ec2 Vpc", call: "ec2 DescribeInternetGateways", by: "attachment.vpc-id", shows: "its internet gateway"},
	{held: "ec2 Vpc", call: "ec2 DescribeVpnGateways", by: "attachment.vpc-id", shows: "its VPN gateway"},
	{held: "ec2 Vpc", call: "ec2 DescribeEgressOnlyInternetGateways"},
	{held: "ec2 Vpc", call: interfaces, by: "vpc-id"}, // These lie in subnets, which a person sees first.
	{held: "ec2 Subnet", call: interfaces, by: "subnet-id", shows: "the network interfaces in it"},
	{held: "ec2 SecurityGroup", call: interfaces, by: "group-id", shows: "the network interfaces that use it"},
	{held: "ec2 SecurityGroup", call: "ec2 DescribeSecurityGroups", by: "ip-permission.group-id", shows: "the groups whose inbound rules refer to it"},
	{held: "ec2 SecurityGroup", call: "ec2 DescribeSecurityGroups", by: "egress.ip-permission.group-id", shows: "the groups whose outbound rules refer to it"},
	{held: "ec2 NetworkInterface", call: interfaces, by: "network-interface-id", shows: "what it is attached to"},
	{held: "ec2 Address", call: interfaces, by: "association.allocation-id", shows: "the network interface that has it"},
	{held: "ec2 Address attachment", call: interfaces, by: "association.association-id", shows: "the network interface that has it"},
	{held: gateways, call: "ec2 DescribeInternetGateways", by: "internet-gateway-id", shows: "the VPC that it is attached to"},
	{
		held: gateways, call: interfaces, by: "vpc-id", after: "DescribeInternetGateways", from: "internetGatewaySet/attachmentSet/vpcId",
		shows: "the VPC's public addresses", phrase: "mapped public address",
		query: "NetworkInterfaces[?Association].[Association.PublicIp,NetworkInterfaceId,Description]",
	},
	{held: "ec2 RouteTable", call: "ec2 DescribeRouteTables", by: "route-table-id", shows: "its associations", query: "RouteTables[].Associations"},
	{held: "ec2 Volume", call: "ec2 DescribeVolumes", by: "volume-id", shows: "what it is attached to", query: "Volumes[].Attachments"},
	{held: "ec2 TransitGateway", call: "ec2 DescribeTransitGatewayAttachments", by: "transit-gateway-id", shows: "its attachments"},

	// The owners of network interfaces.
	{held: hasInterface, call: "elbv2 DescribeLoadBalancers", by: "Names", after: "DescribeNetworkInterfaces", from: descriptions, pick: balancerName},
	{held: hasInterface, call: "elb DescribeLoadBalancers", by: "LoadBalancerNames", after: "DescribeNetworkInterfaces", from: descriptions, pick: classicBalancerName},
	{held: hasInterface, call: "rds DescribeDBInstances", after: "DescribeNetworkInterfaces", from: descriptions, pick: ifDatabase},

	{held: "iam Role", call: "iam ListAttachedRolePolicies", by: "RoleName", shows: "its attached policies", phrase: "detach all policies"},
	{held: "iam Role", call: "iam ListRolePolicies", by: "RoleName", shows: "its inline policies", phrase: "delete policies"},
	{held: "iam Role", call: "iam ListInstanceProfilesForRole", by: "RoleName", shows: "its instance profiles", phrase: "instance profile"},
	{held: "iam User", call: "iam ListAttachedUserPolicies", by: "UserName", shows: "its attached policies", phrase: "detach all policies"},
	{held: "iam User", call: "iam ListUserPolicies", by: "UserName", shows: "its inline policies", phrase: "delete policies"},
	{held: "iam User", call: "iam ListGroupsForUser", by: "UserName", shows: "its groups", phrase: "from group"},
	{held: "iam User", call: "iam ListAccessKeys", by: "UserName", shows: "its access keys", phrase: "access key"},
	{held: "iam User", call: "iam GetLoginProfile", by: "UserName", shows: "its console password", phrase: "login profile"},
	{held: "iam User", call: "iam ListMFADevices", by: "UserName", shows: "its MFA devices", phrase: "mfa device"},
	{held: "iam User", call: "iam ListSSHPublicKeys", by: "UserName", shows: "its SSH keys", phrase: "referenced objects"},
	{held: "iam User", call: "iam ListSigningCertificates", by: "UserName", shows: "its signing certificates", phrase: "signing certificate"},
	{held: "iam User", call: "iam ListServiceSpecificCredentials", by: "UserName", shows: "its credentials for single services", phrase: "referenced objects"},
	{held: "iam Group", call: "iam GetGroup", by: "GroupName", shows: "its users", phrase: "users from group"},
	{held: "iam Group", call: "iam ListAttachedGroupPolicies", by: "GroupName", shows: "its attached policies", phrase: "detach all policies"},
	{held: "iam Group", call: "iam ListGroupPolicies", by: "GroupName", shows: "its inline policies", phrase: "delete policies"},
	{held: "iam Policy", call: "iam ListEntitiesForPolicy", by: "PolicyArn", shows: "what it is attached to", phrase: "attached to entities"},
	{held: "iam Policy", call: "iam ListPolicyVersions", by: "PolicyArn", shows: "its versions", phrase: "version"},

	{held: "s3 Bucket", call: "s3 ListObjectVersions", by: "Bucket", shows: "what is in it, old versions included", limit: "max-keys=20"},
	{held: "route53 HostedZone", call: "route53 ListResourceRecordSets", by: "HostedZoneId", shows: "its records"},
	{held: "ecr Repository", call: "ecr ListImages", by: "repositoryName", shows: "its images"},
	{held: "backup BackupVault", call: "backup ListRecoveryPointsByBackupVault", by: "BackupVaultName", shows: "its recovery points", limit: "maxResults=20"},
	{held: "efs FileSystem", call: "efs DescribeMountTargets", by: "FileSystemId", shows: "its mount targets"},
	{held: "events Rule", call: "events ListTargetsByRule", by: "Rule", shows: "its targets"},

	{held: "acm Certificate", call: "acm DescribeCertificate", by: "CertificateArn", shows: "what uses it", query: "Certificate.InUseBy"},
	{held: certificates, call: "elbv2 DescribeListeners", by: "LoadBalancerArn", after: "DescribeCertificate", from: "Certificate/InUseBy", pick: ifBalancer},
	{held: certificates, call: "elbv2 DescribeListenerCertificates", by: "ListenerArn", after: "DescribeListeners", from: "Listeners/ListenerArn"},
	{held: "elbv2 TargetGroup", call: "elbv2 DescribeTargetGroups", by: "TargetGroupArns", shows: "the load balancers that use it", query: "TargetGroups[].LoadBalancerArns"},
	{held: "elbv2 TargetGroup", call: "elbv2 DescribeListeners", by: "LoadBalancerArn", after: "DescribeTargetGroups", from: "TargetGroups/LoadBalancerArns"},
	{held: "elbv2 TargetGroup", call: "elbv2 DescribeRules", by: "ListenerArn", after: "DescribeListeners", from: "Listeners/ListenerArn"},

	{held: "ecs Cluster", call: "ecs ListServices", by: "cluster", shows: "its services", phrase: "services are active"},
	{held: "ecs Cluster", call: "ecs ListTasks", by: "cluster", shows: "its tasks", phrase: "tasks are active"},
	{held: "ecs Cluster", call: "ecs ListContainerInstances", by: "cluster", shows: "its container instances", phrase: "container instances"},
	{held: "eks Cluster", call: "eks ListNodegroups", by: "clusterName", shows: "its node groups", phrase: "groups attached"},
	{held: "eks Cluster", call: "eks ListFargateProfiles", by: "clusterName", shows: "its Fargate profiles", phrase: "fargate"},

	{held: "rds DBSubnetGroup", call: "rds DescribeDBInstances", shows: "the instances in it", query: "DBInstances[?DBSubnetGroup.DBSubnetGroupName=='<held>'].DBInstanceIdentifier"},
	{held: "rds DBSubnetGroup", call: "rds DescribeDBClusters", shows: "the clusters in it", query: "DBClusters[?DBSubnetGroup=='<held>'].DBClusterIdentifier"},
	{held: "rds DBParameterGroup", call: "rds DescribeDBInstances", shows: "the instances that use it", query: "DBInstances[?DBParameterGroups[?DBParameterGroupName=='<held>']].DBInstanceIdentifier"},
	{held: "rds DBCluster", call: "rds DescribeDBInstances", shows: "its instances", query: "DBInstances[?DBClusterIdentifier=='<held>'].DBInstanceIdentifier"},
	{held: "elasticache CacheSubnetGroup", call: "elasticache DescribeCacheClusters", shows: "the clusters in it", query: "CacheClusters[?CacheSubnetGroupName=='<held>'].CacheClusterId"},
}

// confirmations show that a protected resource is in the region that was asked, where an error did not say.
var confirmations = []lookup{
	{held: "dynamodb Table", call: "dynamodb DescribeTable", by: "TableName"},
	{held: "rds DBInstance", call: "rds DescribeDBInstances", by: "DBInstanceIdentifier"},
	{held: "rds DBCluster", call: "rds DescribeDBClusters", by: "DBClusterIdentifier"},
}

// witnesses find a resource by an id that no other account or region has. Their from is its owner's account.
var witnesses = []lookup{
	{held: "ec2 Vpc", call: "ec2 DescribeVpcs", by: "vpc-id", from: "vpcSet/ownerId"},
	{held: "ec2 Subnet", call: "ec2 DescribeSubnets", by: "subnet-id", from: "subnetSet/ownerId"},
	{held: aGroup, call: "ec2 DescribeSecurityGroups", by: "group-id", from: "securityGroupInfo/ownerId"},
	{held: "ec2 RouteTable", call: "ec2 DescribeRouteTables", by: "route-table-id", from: "routeTableSet/ownerId"},
	{held: anInterface, call: interfaces, by: "network-interface-id", from: "networkInterfaceSet/ownerId"},
}

func ifDatabase(description string) string {
	if description != "RDSNetworkInterface" {
		return ""
	}
	return description
}

func ifBalancer(user string) string {
	if arn, ok := awsapi.ParseARN(user); !ok || arnSpace(arn).service != "elbv2" {
		return ""
	}
	return user
}

func lookupsFor(table []lookup, kind string) (found []*lookup) {
	for i := range table {
		if isAmong(kind, table[i].held) {
			found = append(found, &table[i])
		}
	}
	return found
}
