package aws

import (
	"slices"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
)

var holders = []holder{
	{
		call: interfaces, items: "networkInterfaceSet", remover: "DeleteNetworkInterface", slots: []string{"networkInterfaceId"},
		holds: []string{"vpcId", "subnetId", "groupSet/groupId", "association/allocationId"}, details: interfaceDetails, more: describeInterface,
	},
	{
		call: interfaces, items: "networkInterfaceSet", remover: "DetachNetworkInterface", slots: []string{"attachment/attachmentId"},
		holds: []string{"networkInterfaceId"}, details: interfaceDetails, more: describeInterface, byProbe: true,
	},
	{
		call: "ec2 DescribeSecurityGroups", items: "securityGroupInfo", remover: "DeleteSecurityGroup", slots: []string{"groupId"},
		holds: []string{"vpcId"}, title: "security group <groupName> (<0>)", details: []string{"groupName"}, more: describeGroup,
	},
	{call: "ec2 DescribeSubnets", items: "subnetSet", remover: "DeleteSubnet", slots: []string{"subnetId"}, holds: []string{"vpcId"}, title: "subnet <0>"},
	{
		call: "ec2 DescribeRouteTables", items: "routeTableSet", remover: "DeleteRouteTable", slots: []string{"routeTableId"}, holds: []string{"vpcId"},
		title: "route table <0>", details: []string{"associationSet/routeTableAssociationId"}, implicit: "associationSet/main=true",
	},
	{
		call: "ec2 DescribeRouteTables", items: "routeTableSet/associationSet", remover: "DisassociateRouteTable", slots: []string{"routeTableAssociationId"},
		holds: []string{"routeTableId"}, title: "the association with <subnetId><gatewayId>", details: []string{"subnetId", "gatewayId"}, implicit: "main=true",
	},
	{
		call: "ec2 DescribeNetworkAcls", items: "networkAclSet", remover: "DeleteNetworkAcl", slots: []string{"networkAclId"}, holds: []string{"vpcId"},
		title: "network ACL <0>", implicit: "default=true",
	},
	{call: "ec2 DescribeVpcEndpoints", items: "vpcEndpointSet", remover: "DeleteVpcEndpoints", slots: []string{"vpcEndpointId"}, holds: []string{"vpcId"}, title: "VPC endpoint <0>"},
	{
		call: "ec2 DescribeInternetGateways", items: "internetGatewaySet", remover: "DetachInternetGateway", slots: []string{"internetGatewayId", "attachmentSet/vpcId"},
		holds: []string{"attachmentSet/vpcId"}, title: "attached internet gateway <0>", more: nameGatewayByVPC,
	},
	{
		call: "ec2 DescribeVpnGateways", items: "vpnGatewaySet", remover: "DetachVpnGateway", slots: []string{"vpnGatewayId", "attachments/vpcId"},
		holds: []string{"attachments/vpcId"}, title: "attached VPN gateway <0>", implicit: "attachments/state=detached",
	},
	{
		call: "ec2 DescribeEgressOnlyInternetGateways", items: "egressOnlyInternetGatewaySet", remover: "DeleteEgressOnlyInternetGateway",
		slots: []string{"egressOnlyInternetGatewayId"}, holds: []string{"attachmentSet/vpcId"}, title: "egress-only gateway <0>",
	},
	{
		call: "ec2 DescribeVolumes", items: "volumeSet/attachmentSet", remover: "DetachVolume", slots: []string{"volumeId", "instanceId"},
		holds: []string{"volumeId"}, title: "the attachment to instance <1>", implicit: "status=detached",
	},
	{
		call: "ec2 DescribeTransitGatewayAttachments", items: "transitGatewayAttachments", remover: "DeleteTransitGatewayVpcAttachment",
		slots: []string{"transitGatewayAttachmentId"}, holds: []string{"transitGatewayId"}, title: "attachment <0> of <resourceId>",
		details: []string{"resourceId", "resourceType"}, implicit: "state=deleted", byProbe: true,
	},

	{
		call: "elbv2 DescribeLoadBalancers", items: "LoadBalancers", remover: "DeleteLoadBalancer", slots: []string{"LoadBalancerArn"},
		holds: []string{"VpcId", "AvailabilityZones/SubnetId", "SecurityGroups"}, title: "load balancer <LoadBalancerName>",
		details: []string{"LoadBalancerName", "Type", "AvailabilityZones/SubnetId", "SecurityGroups", "VpcId"},
	},
	{
		call: "elb DescribeLoadBalancers", items: "LoadBalancerDescriptions", remover: "DeleteLoadBalancer", slots: []string{"LoadBalancerName"},
		holds: []string{"VPCId", "Subnets", "SecurityGroups"}, title: "load balancer <0>", details: []string{"Subnets", "SecurityGroups", "VPCId"},
	},
	{
		call: "elbv2 DescribeListeners", items: "Listeners", remover: "DeleteListener", slots: []string{"ListenerArn"},
		holds:   []string{"DefaultActions/TargetGroupArn", "DefaultActions/ForwardConfig/TargetGroups/TargetGroupArn", "Certificates/CertificateArn"},
		details: []string{"Port", "Protocol", "DefaultActions/ForwardConfig/TargetGroups/TargetGroupArn"}, more: describeListener,
	},
	{
		call: "elbv2 DescribeRules", items: "Rules", remover: "DeleteRule", slots: []string{"RuleArn"},
		holds:   []string{"Actions/TargetGroupArn", "Actions/ForwardConfig/TargetGroups/TargetGroupArn"},
		details: []string{"Priority", "Actions/ForwardConfig/TargetGroups/TargetGroupArn"}, implicit: "IsDefault=true", more: describeListener,
	},
	{
		call: "elbv2 DescribeListenerCertificates", items: "Certificates", remover: "RemoveListenerCertificates", slots: []string{"$ListenerArn", "CertificateArn"},
		holds: []string{"CertificateArn"}, implicit: "IsDefault=true", more: describeListener,
	},

	{call: "iam ListAttachedRolePolicies", items: "AttachedPolicies", remover: "DetachRolePolicy", slots: []string{"$RoleName", "PolicyArn"}, holds: []string{"Role $RoleName", "PolicyArn"}, more: describeAttachedPolicy},
	{call: "iam ListAttachedUserPolicies", items: "AttachedPolicies", remover: "DetachUserPolicy", slots: []string{"$UserName", "PolicyArn"}, holds: []string{"User $UserName", "PolicyArn"}, more: describeAttachedPolicy},
	{call: "iam ListAttachedGroupPolicies", items: "AttachedPolicies", remover: "DetachGroupPolicy", slots: []string{"$GroupName", "PolicyArn"}, holds: []string{"Group $GroupName", "PolicyArn"}, more: describeAttachedPolicy},
	{call: "iam ListEntitiesForPolicy", items: "PolicyRoles", remover: "DetachRolePolicy", slots: []string{"RoleName", "$PolicyArn"}, holds: []string{"$PolicyArn"}, more: describeAttachedPolicy},
	{call: "iam ListEntitiesForPolicy", items: "PolicyUsers", remover: "DetachUserPolicy", slots: []string{"UserName", "$PolicyArn"}, holds: []string{"$PolicyArn"}, more: describeAttachedPolicy},
	{call: "iam ListEntitiesForPolicy", items: "PolicyGroups", remover: "DetachGroupPolicy", slots: []string{"GroupName", "$PolicyArn"}, holds: []string{"$PolicyArn"}, more: describeAttachedPolicy},
	{call: "iam ListRolePolicies", items: "PolicyNames", remover: "DeleteRolePolicy", slots: []string{"$RoleName", ""}, holds: []string{"Role $RoleName"}, title: "inline policy <1>"},
	{call: "iam ListUserPolicies", items: "PolicyNames", remover: "DeleteUserPolicy", slots: []string{"$UserName", ""}, holds: []string{"User $UserName"}, title: "inline policy <1>"},
	{call: "iam ListGroupPolicies", items: "PolicyNames", remover: "DeleteGroupPolicy", slots: []string{"$GroupName", ""}, holds: []string{"Group $GroupName"}, title: "inline policy <1>"},
	{
		call: "iam ListInstanceProfilesForRole", items: "InstanceProfiles", remover: "RemoveRoleFromInstanceProfile", slots: []string{"InstanceProfileName", "$RoleName"},
		holds: []string{"Role $RoleName"}, title: "instance profile <0>",
	},
	{call: "iam ListGroupsForUser", items: "Groups", remover: "RemoveUserFromGroup", slots: []string{"GroupName", "$UserName"}, holds: []string{"User $UserName"}, title: "the membership of <1> in group <0>"},
	{call: "iam GetGroup", items: "Users", remover: "RemoveUserFromGroup", slots: []string{"$GroupName", "UserName"}, holds: []string{"Group $GroupName"}, title: "the membership of <1> in group <0>"},
	// The ids of these are never stored, so all of a user's are one.
	{call: "iam ListAccessKeys", items: "AccessKeyMetadata", noun: "AccessKeys", slots: []string{"$UserName"}, holds: []string{"User $UserName"}, title: "an access key of <0>", byProbe: true},
	{call: "iam ListMFADevices", items: "MFADevices", noun: "MFADevices", slots: []string{"$UserName"}, holds: []string{"User $UserName"}, title: "an MFA device of <0>", byProbe: true},
	{call: "iam ListSSHPublicKeys", items: "SSHPublicKeys", noun: "SSHPublicKeys", slots: []string{"$UserName"}, holds: []string{"User $UserName"}, title: "an SSH key of <0>", byProbe: true},
	{call: "iam ListSigningCertificates", items: "Certificates", noun: "SigningCertificates", slots: []string{"$UserName"}, holds: []string{"User $UserName"}, title: "a signing certificate of <0>", byProbe: true},
	{
		call: "iam ListServiceSpecificCredentials", items: "ServiceSpecificCredentials", noun: "ServiceSpecificCredentials", slots: []string{"$UserName"},
		holds: []string{"User $UserName"}, title: "a service-specific credential of <0>", byProbe: true,
	},
	{call: "iam GetLoginProfile", items: "LoginProfile", remover: "DeleteLoginProfile", slots: []string{"$UserName"}, holds: []string{"User $UserName"}, title: "the console password of <0>"},
	{
		call: "iam ListPolicyVersions", items: "Versions", remover: "DeletePolicyVersion", slots: []string{"$PolicyArn", "VersionId"}, holds: []string{"$PolicyArn"},
		title: "old version <1>", implicit: "IsDefaultVersion=true",
	},

	{
		call: "ecr ListImages", items: "imageIds", noun: "Images", slots: []string{"$repositoryName"}, holds: []string{"Repository $repositoryName"},
		title: "an image in <0>", byProbe: true,
	},
	{
		call: "backup ListRecoveryPointsByBackupVault", items: "RecoveryPoints", remover: "DeleteRecoveryPoint", slots: []string{"$backupVaultName", "RecoveryPointArn"},
		holds: []string{"BackupVault $backupVaultName"}, title: "recovery point <1>",
	},
	{call: "efs DescribeMountTargets", items: "MountTargets", remover: "DeleteMountTarget", slots: []string{"MountTargetId"}, holds: []string{"FileSystemId", "SubnetId"}, title: "mount target <0>"},
	{
		call: "events ListTargetsByRule", items: "Targets", remover: "RemoveTargets", slots: []string{"$Rule", "$EventBusName", "Id"}, title: "target <2>",
		more: func(_ *translator, r *cloud.Resource, _ *awsapi.Node) { r.Holds = slices.Clone(r.Ends) },
	},

	{call: "ecs ListServices", items: "serviceArns", remover: "DeleteService", slots: []string{"$cluster", ""}, holds: []string{"Cluster $cluster"}},
	{call: "ecs ListTasks", items: "taskArns", noun: "Tasks", slots: []string{"$cluster"}, holds: []string{"Cluster $cluster"}, title: "a running task", byProbe: true},
	{call: "ecs ListContainerInstances", items: "containerInstanceArns", remover: "DeregisterContainerInstance", slots: []string{"$cluster", ""}, holds: []string{"Cluster $cluster"}},
	{call: "eks ListNodegroups", items: "nodegroups", remover: "DeleteNodegroup", slots: []string{"$name", ""}, holds: []string{"Cluster $name"}, title: "node group <1>"},
	{call: "eks ListFargateProfiles", items: "fargateProfileNames", remover: "DeleteFargateProfile", slots: []string{"$name", ""}, holds: []string{"Cluster $name"}, title: "Fargate profile <1>"},

	{
		call: "rds DescribeDBInstances", items: "DBInstances/DBInstance", remover: "DeleteDBInstance", slots: []string{"DBInstanceIdentifier"}, title: "database <0>",
		holds: []string{
			"DBSubnetGroup DBSubnetGroup/DBSubnetGroupName", "DBSubnetGroup/VpcId", "VpcSecurityGroups/VpcSecurityGroupMembership/VpcSecurityGroupId",
			"DBParameterGroup DBParameterGroups/DBParameterGroup/DBParameterGroupName", "DBCluster DBClusterIdentifier",
		},
		details: []string{"DBClusterIdentifier", "ReadReplicaSourceDBInstanceIdentifier", "DeletionProtection", "DBSubnetGroup/VpcId", databaseGroups},
		more:    holdSubnetOfZone,
	},
	{
		call: "rds DescribeDBClusters", items: "DBClusters/DBCluster", remover: "DeleteDBCluster", slots: []string{"DBClusterIdentifier"}, title: "database cluster <0>",
		holds: []string{"DBSubnetGroup DBSubnetGroup"}, details: []string{"DeletionProtection"},
	},
	{
		call: "elasticache DescribeCacheClusters", items: "CacheClusters/CacheCluster", remover: "DeleteCacheCluster", slots: []string{"CacheClusterId"},
		holds: []string{"CacheSubnetGroup CacheSubnetGroupName"}, title: "cache cluster <0>", details: []string{"ReplicationGroupId"},
	},
}

const databaseGroups = "VpcSecurityGroups/VpcSecurityGroupMembership/VpcSecurityGroupId"
