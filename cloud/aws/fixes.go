package aws

import "github.com/deletetrace/deletetrace/cloud"

// A fix clears one kind of obstacle. Its text and command can use the blocker's details, <it> for its description,
// and <held> for the target's id. See fill.
type fix struct {
	// blocker and held are kinds, between commas. With no held it is for any target.
	blocker, held string
	// when holds conditions on the details, between blanks: "name=value" or "name!=value".
	when          string
	text, command string
	destroys      bool
	// first is set for a step after which a later fix is still needed.
	first bool
	// cause and phrase take the place of blocker and when in ownFixes. The phrase is a part of the refusal in lower case.
	cause  cloud.Cause
	phrase string
}

const (
	revokeRules = "aws ec2 revoke-security-group-ingress --group-id <0> --ip-permissions <?ingress> && " +
		"aws ec2 revoke-security-group-egress --group-id <0> --ip-permissions <?egress>"
	detachInterface = "aws ec2 detach-network-interface --attachment-id <attachment/attachmentId> && " +
		"aws ec2 wait network-interface-available --network-interface-ids <networkInterfaceId>"
	deleteInterface = "aws ec2 delete-network-interface --network-interface-id <0>"
	emptyZone       = `aws route53 list-resource-record-sets --hosted-zone-id <held> --page-size 100 --output text ` +
		`--query "to_string({Changes: ResourceRecordSets[?`
	deleteRecords = `].{Action: 'DELETE', ResourceRecordSet: @}})" | grep DELETE | while read -r page; ` +
		`do aws route53 change-resource-record-sets --hosted-zone-id <held> --change-batch "$page"; done`
	otherRecords = emptyZone + `contains(['SOA','NS'], Type) == ` + "\\`false\\`" + deleteRecords
)

// fixes are in the order in which to run them. A blocker gets the first that matches.
var fixes = []fix{
	{blocker: aGroup, held: aGroup, text: "Remove the rules of <it> that refer to it:", command: revokeRules},
	{blocker: aGroup, held: "ec2 Vpc", first: true, text: "Remove the rules of <it> that refer to other groups:", command: revokeRules},

	{
		blocker: anInterface, held: networks + "," + aGroup, when: "status=available owner!=", destroys: true,
		text: "Delete <it>, which is no longer attached to anything:", command: deleteInterface,
	},
	{
		blocker: anInterface, held: networks + "," + aGroup, when: "owner=Function owner_deleted!=", destroys: true,
		text:    "Lambda detaches <it> within 20 minutes, but cannot delete it if the function's role went first. In that case:",
		command: "aws ec2 wait network-interface-available --network-interface-ids <0> && " + deleteInterface,
	},
	{
		blocker: anInterface, held: networks + "," + aGroup, when: "owner=Function",
		text:    "Take Lambda function <ownerName> out of the VPC. Lambda then needs up to 20 minutes to remove its interfaces:",
		command: `aws lambda update-function-configuration --function-name <ownerName> --vpc-config 'SubnetIds=[],SecurityGroupIds=[]'`,
	},
	{
		blocker: anInterface, held: aGroup, when: "owner=VpcEndpoint other_groups!=", text: "Take the group off VPC endpoint <ownerName>:",
		command: "aws ec2 modify-vpc-endpoint --vpc-endpoint-id <ownerName> --remove-security-group-ids <held>",
	},
	{
		blocker: anInterface, held: aGroup, when: "owner=VpcEndpoint", text: "Give VPC endpoint <ownerName> <replacement>:",
		command: "aws ec2 modify-vpc-endpoint --vpc-endpoint-id <ownerName> --remove-security-group-ids <held> --add-security-group-ids <default group>",
	},
	{
		blocker: anInterface, held: aGroup, when: "owner=MountTarget", text: "Give EFS mount target <ownerName> <replacement>:",
		command: "aws efs modify-mount-target-security-groups --mount-target-id <ownerName> --security-groups <default group>",
	},
	{blocker: anInterface, held: aGroup, when: "owner=", text: "Give <it> <replacement>:", command: regroupInterface},
	{blocker: anInterface, held: aGroup, when: "owner=Instance", text: "Give <it> <replacement>:", command: regroupInterface},
	{
		blocker: "elbv2 LoadBalancer", held: aGroup, text: "Give <it> <replacement>:",
		command: "aws elbv2 set-security-groups --load-balancer-arn <0> --security-groups <default group>",
	},
	{
		blocker: "elb LoadBalancer", held: aGroup, text: "Give <it> <replacement>:",
		command: "aws elb apply-security-groups-to-load-balancer --load-balancer-name <0> --security-groups <default group>",
	},
	{
		blocker: "rds DBInstance", held: aGroup, when: "DBClusterIdentifier=", text: "Give <it> <replacement>. Any changes that are pending on it are applied too:",
		command: "aws rds modify-db-instance --db-instance-identifier <0> --apply-immediately --vpc-security-group-ids <default group>",
	},
	{
		blocker: "rds DBInstance", held: aGroup, text: "Give database cluster <DBClusterIdentifier> <replacement>. Any changes that are pending on it are applied too:",
		command: "aws rds modify-db-cluster --db-cluster-identifier <DBClusterIdentifier> --apply-immediately --vpc-security-group-ids <default group>",
	},

	{
		blocker: attached, held: networks + "," + addresses + "," + anInterface, when: "owner=NatGateway", destroys: true, text: "Delete NAT gateway <ownerName>:",
		command: "aws ec2 delete-nat-gateway --nat-gateway-id <ownerName> && aws ec2 wait nat-gateway-deleted --nat-gateway-ids <ownerName>",
	},
	{
		blocker: anInterface, held: addresses, when: "association/associationId!= requesterManaged!=true owner!=LoadBalancer", text: "Take the Elastic IP address off <it>:",
		command: "aws ec2 disassociate-address --association-id <association/associationId>",
	},
	{
		blocker: anInterface, held: gateways, when: "owner=Instance", text: "Stop instance <attachment/instanceId>, which gives up its public address and what is on its instance store:",
		command: "aws ec2 stop-instances --instance-ids <attachment/instanceId> && aws ec2 wait instance-stopped --instance-ids <attachment/instanceId>", destroys: true,
	},
	{
		blocker: anInterface, held: "ec2 Subnet", when: "owner=VpcEndpoint", text: "Take VPC endpoint <ownerName> out of the subnet:",
		command: "aws ec2 modify-vpc-endpoint --vpc-endpoint-id <ownerName> --remove-subnet-ids <held>",
	},
	{blocker: "ec2 VpcEndpoint", held: "ec2 Vpc", text: "Delete <it>:", command: "aws ec2 delete-vpc-endpoints --vpc-endpoint-ids <0>", destroys: true},
	{blocker: anInterface, held: networks, when: "owner=MountTarget", text: "Delete EFS mount target <ownerName>. The files stay:", command: "aws efs delete-mount-target --mount-target-id <ownerName>", destroys: true},
	{blocker: "efs MountTarget", held: "efs FileSystem", text: "Delete <it>:", command: "aws efs delete-mount-target --mount-target-id <0>", destroys: true},
	{
		blocker: "elbv2 LoadBalancer", held: "ec2 Subnet", when: "Type=application spare_subnets!=", text: "Take <it> out of the subnet:",
		command: "aws elbv2 set-subnets --load-balancer-arn <0> --subnets <spare subnets>",
	},
	{
		blocker: "elbv2 LoadBalancer", held: networks, text: "Delete <it>, with its listeners and its DNS name:", destroys: true,
		command: "aws elbv2 delete-load-balancer --load-balancer-arn <0> && aws elbv2 wait load-balancers-deleted --load-balancer-arns <0>",
	},
	{blocker: "elb LoadBalancer", held: networks, text: "Delete <it>, with its listeners and its DNS name:", command: "aws elb delete-load-balancer --load-balancer-name <0>", destroys: true},
	{
		blocker: "rds DBInstance", held: holdsDatabase, when: "DeletionProtection!=true DBClusterIdentifier= ReadReplicaSourceDBInstanceIdentifier=", destroys: true,
		text:    "Delete <it>. Its data is then only in the snapshot <0>-final:",
		command: "aws rds delete-db-instance --db-instance-identifier <0> --final-db-snapshot-identifier <0>-final && " + awaitDatabase,
	},
	{
		blocker: "rds DBInstance", held: holdsDatabase, when: "DeletionProtection!=true", text: "Delete <it>. Its cluster or its source keeps the data:", destroys: true,
		command: "aws rds delete-db-instance --db-instance-identifier <0> --skip-final-snapshot && " + awaitDatabase,
	},
	{
		blocker: "rds DBCluster", held: "rds DBSubnetGroup", when: "DeletionProtection!=true", text: "Delete <it>. Its data is then only in the snapshot <0>-final:", destroys: true,
		command: "aws rds delete-db-cluster --db-cluster-identifier <0> --final-db-snapshot-identifier <0>-final && aws rds wait db-cluster-deleted --db-cluster-identifier <0>",
	},
	{
		blocker: "elasticache CacheCluster", held: "elasticache CacheSubnetGroup", when: "ReplicationGroupId=", text: "Delete <it> and all that it holds:", destroys: true,
		command: "aws elasticache delete-cache-cluster --cache-cluster-id <0> && aws elasticache wait cache-cluster-deleted --cache-cluster-id <0>",
	},
	{
		blocker: anInterface, held: networks, when: "owner=Cluster", text: "Delete EKS cluster <ownerName>, once it has no node groups, and all that runs on it:", destroys: true,
		command: "aws eks delete-cluster --name <ownerName> && aws eks wait cluster-deleted --name <ownerName>",
	},
	{blocker: attached, held: anInterface, when: "owner=Instance attachment/deviceIndex!=0", text: "Detach it from instance <attachment/instanceId>:", command: detachInterface},
	{blocker: anInterface, held: networks, when: "owner=Instance attachment/deviceIndex!=0", text: "Detach and delete <it>:", command: detachInterface + " && " + deleteInterface, destroys: true},
	{
		blocker: attached, held: networks + "," + anInterface, when: "owner=Instance", destroys: true,
		text:    "Terminate instance <attachment/instanceId>, with the volumes that go with it. It cannot leave its subnet:",
		command: "aws ec2 terminate-instances --instance-ids <attachment/instanceId> && aws ec2 wait instance-terminated --instance-ids <attachment/instanceId>",
	},
	{blocker: anInterface, held: networks, when: "status=available", text: "Delete <it>, which is attached to nothing:", command: deleteInterface, destroys: true},

	{blocker: "ec2 InternetGateway attachment", held: "ec2 Vpc", text: "Detach internet gateway <0>:", command: "aws ec2 detach-internet-gateway --internet-gateway-id <0> --vpc-id <1>"},
	{blocker: "ec2 VpnGateway attachment", held: "ec2 Vpc", text: "Detach VPN gateway <0>:", command: "aws ec2 detach-vpn-gateway --vpn-gateway-id <0> --vpc-id <1>"},
	{
		blocker: "ec2 EgressOnlyInternetGateway", held: "ec2 Vpc", text: "Delete <it>:", destroys: true,
		command: "aws ec2 delete-egress-only-internet-gateway --egress-only-internet-gateway-id <0>",
	},
	{blocker: "ec2 RouteTable attachment", held: "ec2 RouteTable", text: "Remove <it>, which then uses the main route table:", command: "aws ec2 disassociate-route-table --association-id <0>"},
	{
		blocker: "ec2 RouteTable", held: "ec2 Vpc", text: "Delete <it>:", destroys: true,
		command: "aws ec2 disassociate-route-table --association-id <*associationSet/routeTableAssociationId> && aws ec2 delete-route-table --route-table-id <0>",
	},
	{blocker: "ec2 Subnet", held: "ec2 Vpc", text: "Delete <it>:", command: "aws ec2 delete-subnet --subnet-id <0>", destroys: true},
	{blocker: "ec2 NetworkAcl", held: "ec2 Vpc", text: "Delete <it>:", command: "aws ec2 delete-network-acl --network-acl-id <0>", destroys: true},
	{blocker: aGroup, held: "ec2 Vpc", text: "Delete <it>:", command: "aws ec2 delete-security-group --group-id <0>", destroys: true},
	{
		blocker: "ec2 Volume attachment", held: "ec2 Volume", text: "Unmount it on instance <1>, then detach it:",
		command: "aws ec2 detach-volume --volume-id <0> --instance-id <1> && aws ec2 wait volume-available --volume-ids <0>",
	},
	{
		blocker: "ec2 TransitGatewayVpcAttachment", held: "ec2 TransitGateway", when: "resourceType=vpc", text: "Detach <resourceId>, which loses its routes through the gateway:",
		command: "aws ec2 delete-transit-gateway-vpc-attachment --transit-gateway-attachment-id <0>", destroys: true,
	},

	{blocker: "elbv2 Rule", held: "elbv2 TargetGroup", when: "other_targets=", text: "Delete <it>:", command: "aws elbv2 delete-rule --rule-arn <0>", destroys: true},
	{
		blocker: "elbv2 Listener", held: "elbv2 TargetGroup", when: "other_targets= http!=", text: "Have <it> answer 503 in place of forwarding to the group:",
		command: `aws elbv2 modify-listener --listener-arn <0> --default-actions 'Type=fixed-response,FixedResponseConfig={StatusCode=503,ContentType=text/plain}'`,
	},
	{blocker: "elbv2 Listener", held: "elbv2 TargetGroup", when: "other_targets= Protocol!=", text: "Delete <it>:", command: "aws elbv2 delete-listener --listener-arn <0>", destroys: true},
	{
		blocker: "elbv2 ListenerCertificate attachment", held: certificates, text: "Take the certificate off <it>:",
		command: "aws elbv2 remove-listener-certificates --listener-arn <0> --certificates CertificateArn=<1>",
	},
	{
		blocker: "elbv2 Listener", held: certificates, text: "Unless it can be given another certificate, delete <it>, which stops serving that port:",
		command: "aws elbv2 delete-listener --listener-arn <0>", destroys: true,
	},

	{blocker: "iam RolePolicy attachment", text: "Remove <it>:", command: "aws iam detach-role-policy --role-name <0> --policy-arn <1>"},
	{blocker: "iam UserPolicy attachment", text: "Remove <it>:", command: "aws iam detach-user-policy --user-name <0> --policy-arn <1>"},
	{blocker: "iam GroupPolicy attachment", text: "Remove <it>:", command: "aws iam detach-group-policy --group-name <0> --policy-arn <1>"},
	{blocker: "iam RoleInstanceProfile attachment", text: "Take the role out of <it>:", command: "aws iam remove-role-from-instance-profile --instance-profile-name <0> --role-name <1>"},
	{blocker: "iam UserGroup attachment", text: "End <it>:", command: "aws iam remove-user-from-group --group-name <0> --user-name <1>"},
	{blocker: "iam RolePolicy", text: "Delete <it>:", command: "aws iam delete-role-policy --role-name <0> --policy-name <1>", destroys: true},
	{blocker: "iam UserPolicy", text: "Delete <it>:", command: "aws iam delete-user-policy --user-name <0> --policy-name <1>", destroys: true},
	{blocker: "iam GroupPolicy", text: "Delete <it>:", command: "aws iam delete-group-policy --group-name <0> --policy-name <1>", destroys: true},
	{blocker: "iam PolicyVersion", text: "Delete <it>:", command: "aws iam delete-policy-version --policy-arn <0> --version-id <1>", destroys: true},
	{blocker: "iam LoginProfile", text: "Delete <it>:", command: "aws iam delete-login-profile --user-name <0>", destroys: true},
	{
		blocker: "iam AccessKeys", text: "Delete the user's access keys, which stops whatever still signs with them:", destroys: true,
		command: "aws iam list-access-keys --user-name <0> --query 'AccessKeyMetadata[].[AccessKeyId]'" + forEach + `aws iam delete-access-key --user-name <0> --access-key-id "$id"; done`,
	},
	{
		blocker: "iam MFADevices", text: "Deactivate the user's MFA devices:",
		command: "aws iam list-mfa-devices --user-name <0> --query 'MFADevices[].[SerialNumber]'" + forEach + `aws iam deactivate-mfa-device --user-name <0> --serial-number "$id"; done`,
	},
	{
		blocker: "iam SSHPublicKeys", text: "Delete the user's SSH keys:", destroys: true,
		command: "aws iam list-ssh-public-keys --user-name <0> --query 'SSHPublicKeys[].[SSHPublicKeyId]'" + forEach + `aws iam delete-ssh-public-key --user-name <0> --ssh-public-key-id "$id"; done`,
	},
	{
		blocker: "iam SigningCertificates", text: "Delete the user's signing certificates:", destroys: true,
		command: "aws iam list-signing-certificates --user-name <0> --query 'Certificates[].[CertificateId]'" + forEach + `aws iam delete-signing-certificate --user-name <0> --certificate-id "$id"; done`,
	},
	{
		blocker: "iam ServiceSpecificCredentials", text: "Delete the user's credentials for single services:", destroys: true,
		command: "aws iam list-service-specific-credentials --user-name <0> --query 'ServiceSpecificCredentials[].[ServiceSpecificCredentialId]'" + forEach +
			`aws iam delete-service-specific-credential --user-name <0> --service-specific-credential-id "$id"; done`,
	},

	{
		blocker: "ecs Service", held: "ecs Cluster", text: "Delete <it>, and stop its tasks:", destroys: true,
		command: "aws ecs delete-service --cluster <0> --service <1> --force && aws ecs wait services-inactive --cluster <0> --services <1>",
	},
	{
		blocker: "ecs Tasks", text: "Stop the cluster's tasks:", destroys: true,
		command: "aws ecs list-tasks --cluster <0> --query 'taskArns[].[@]'" + forEach + `aws ecs stop-task --cluster <0> --task "$id"; done`,
	},
	{blocker: "ecs ContainerInstance", text: "Deregister <it>. The machine keeps running:", command: "aws ecs deregister-container-instance --cluster <0> --container-instance <1> --force"},
	{
		blocker: "eks Nodegroup", held: "eks Cluster", text: "Delete <it>, with its nodes:", destroys: true,
		command: "aws eks delete-nodegroup --cluster-name <0> --nodegroup-name <1> && aws eks wait nodegroup-deleted --cluster-name <0> --nodegroup-name <1>",
	},
	{
		blocker: "eks FargateProfile", held: "eks Cluster", text: "Delete <it>, with its pods:", destroys: true,
		command: "aws eks delete-fargate-profile --cluster-name <0> --fargate-profile-name <1> && aws eks wait fargate-profile-deleted --cluster-name <0> --fargate-profile-name <1>",
	},
	{blocker: "events Target attachment", when: "1=", text: "Remove <it> from the rule:", command: "aws events remove-targets --rule <0> --ids <2>"},
	{blocker: "events Target attachment", text: "Remove <it> from the rule:", command: "aws events remove-targets --rule <0> --event-bus-name <1> --ids <2>"},
	{
		blocker: "route53 Record", held: "route53 HostedZone", when: "Type=NS", text: "Delete <it>, which delegates that name:", destroys: true,
		command: emptyZone + `Type == 'NS'] | [?Name == '<Name>'` + deleteRecords,
	},
}

const (
	regroupInterface = "aws ec2 modify-network-interface-attribute --network-interface-id <0> --groups <default group>"
	awaitDatabase    = "aws rds wait db-instance-deleted --db-instance-identifier <0>"
	forEach          = " --output text | while read -r id; do "
)

const unprotect = "If it really is to go, switch its deletion protection off:"

// ownFixes act on the target itself, where the refusal alone says what is wrong with it.
var ownFixes = []fix{
	{
		held: "s3 Bucket", cause: cloud.NotEmpty, text: "Delete every object in the bucket, and all their versions, for good:", destroys: true,
		command: `aws s3api list-object-versions --bucket <held> --page-size 100 --output text ` +
			`--query 'to_string({Objects: [Versions, DeleteMarkers][].{Key: Key, VersionId: VersionId}})' | grep Key | while read -r page; ` +
			`do aws s3api delete-objects --bucket <held> --delete "$page"; done`,
	},
	{held: "route53 HostedZone", cause: cloud.NotEmpty, text: "Delete every record in the zone but its SOA and NS records:", command: otherRecords, destroys: true},
	{
		held: "ecr Repository", cause: cloud.NotEmpty, text: "Delete the repository with all its images:", destroys: true,
		command: "aws ecr delete-repository --registry-id <registry> --repository-name <held> --force",
	},
	{
		held: "backup BackupVault", cause: cloud.NotEmpty, text: "Delete every backup in the vault, for good:", destroys: true,
		command: "aws backup list-recovery-points-by-backup-vault --backup-vault-name <held> --query 'RecoveryPoints[].[RecoveryPointArn]'" + forEach +
			`aws backup delete-recovery-point --backup-vault-name <held> --recovery-point-arn "$id"; done`,
	},

	{held: "dynamodb Table", cause: cloud.Locked, phrase: "protect", text: unprotect, command: "aws dynamodb update-table --table-name <held> --no-deletion-protection-enabled"},
	{held: "rds DBInstance", cause: cloud.Locked, phrase: "protect", text: unprotect, command: "aws rds modify-db-instance --db-instance-identifier <held> --no-deletion-protection"},
	{held: "rds DBCluster", cause: cloud.Locked, phrase: "protect", text: unprotect, command: "aws rds modify-db-cluster --db-cluster-identifier <held> --no-deletion-protection"},
	{held: "ec2 Instance", cause: cloud.Locked, phrase: "disableapitermination", text: unprotect, command: "aws ec2 modify-instance-attribute --instance-id <held> --no-disable-api-termination"},
	{held: "eks Cluster", cause: cloud.Locked, phrase: "protect", text: unprotect, command: "aws eks update-cluster-config --name <held> --no-deletion-protection"},
	{
		held: "elbv2 LoadBalancer", cause: cloud.Locked, phrase: "protect", text: unprotect,
		command: "aws elbv2 modify-load-balancer-attributes --load-balancer-arn <held> --attributes Key=deletion_protection.enabled,Value=false",
	},
	{
		held: "cloudformation Stack", cause: cloud.Locked, phrase: "protect", text: unprotect,
		command: "aws cloudformation update-termination-protection --stack-name <held> --no-enable-termination-protection",
	},
}
