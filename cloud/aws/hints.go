package aws

// A hint is a command that shows what holds a kind of resource, where no probe can read its answer.
type hint struct {
	// held is the kind, and phrase, if there is one, a part of the refusal in lower case.
	held, phrase string
	// shows completes "List ...".
	shows, command string
}

var hints = []hint{
	{"elbv2 Listener", "registered target", "the target groups in which a balancer can be a target", `aws elbv2 describe-target-groups --query "TargetGroups[?TargetType=='alb'].TargetGroupArn"`},
	{"memorydb SubnetGroup", "", "the clusters in it", `aws memorydb describe-clusters --query "Clusters[?SubnetGroupName=='<held>'].[Name,Status]"`},
	{"memorydb ParameterGroup", "", "the clusters that use it", `aws memorydb describe-clusters --query "Clusters[?ParameterGroupName=='<held>'].[Name,Status]"`},
	{"memorydb ACL", "", "the clusters that use it", `aws memorydb describe-clusters --query "Clusters[?ACLName=='<held>'].[Name,Status]"`},
	{"dax SubnetGroup", "", "the clusters in it", `aws dax describe-clusters --query "Clusters[?SubnetGroup=='<held>'].[ClusterName,Status]"`},
	{"redshift ClusterSubnetGroup", "", "the clusters in it", `aws redshift describe-clusters --query "Clusters[?ClusterSubnetGroupName=='<held>'].[ClusterIdentifier,ClusterStatus]"`},
	{"redshift ClusterParameterGroup", "", "the clusters that use it", `aws redshift describe-clusters --query "Clusters[?ClusterParameterGroups[?ParameterGroupName=='<held>']].ClusterIdentifier"`},
	{"elasticache CacheParameterGroup", "", "the clusters that use it", `aws elasticache describe-cache-clusters --query "CacheClusters[?CacheParameterGroup.CacheParameterGroupName=='<held>'].[CacheClusterId,CacheClusterStatus]"`},
	{"rds DBClusterParameterGroup", "", "the clusters that use it", `aws rds describe-db-clusters --query "DBClusters[?DBClusterParameterGroup=='<held>'].[DBClusterIdentifier,Status]"`},
	{"rds OptionGroup", "", "the instances that use it", `aws rds describe-db-instances --query "DBInstances[?OptionGroupMemberships[?OptionGroupName=='<held>']].DBInstanceIdentifier"`},
	{"rds OptionGroup", "", "the snapshots that use it", `aws rds describe-db-snapshots --query "DBSnapshots[?OptionGroupName=='<held>'].DBSnapshotIdentifier"`},
	{"dms ReplicationSubnetGroup", "", "the instances in it", `aws dms describe-replication-instances --query "ReplicationInstances[?ReplicationSubnetGroup.ReplicationSubnetGroupIdentifier=='<held>'].ReplicationInstanceIdentifier"`},
	{"autoscaling LaunchConfiguration", "", "the groups that use it", `aws autoscaling describe-auto-scaling-groups --query "AutoScalingGroups[?LaunchConfigurationName=='<held>'].AutoScalingGroupName"`},
	{"ec2 Snapshot", "", "the images that are made of it", "aws ec2 describe-images --filters Name=block-device-mapping.snapshot-id,Values=<held> --query 'Images[].ImageId'"},
	{"ec2 DhcpOptions", "", "the VPCs that use it", "aws ec2 describe-vpcs --filters Name=dhcp-options-id,Values=<held> --query 'Vpcs[].VpcId'"},
	{"ec2 NetworkAcl", "", "its subnets", "aws ec2 describe-network-acls --network-acl-ids <held> --query 'NetworkAcls[].Associations[].SubnetId'"},
	{"ec2 ManagedPrefixList", "", "what refers to it", "aws ec2 get-managed-prefix-list-associations --prefix-list-id <held>"},
	{"ec2 VpcEndpointServiceConfiguration", "", "its connections", "aws ec2 describe-vpc-endpoint-connections --filters Name=service-id,Values=<held>"},
	{"servicediscovery Service", "", "its instances", "aws servicediscovery list-instances --service-id <held>"},
	{"servicediscovery Namespace", "", "its services", "aws servicediscovery list-services --filters Name=NAMESPACE_ID,Values=<held>"},
	{"backup BackupPlan", "", "its selections", "aws backup list-backup-selections --backup-plan-id <held>"},
	{"sagemaker Domain", "", "its apps", "aws sagemaker list-apps --domain-id-equals <held>"},
	{"sagemaker Domain", "", "its spaces", "aws sagemaker list-spaces --domain-id-equals <held>"},
	{"sagemaker Domain", "", "its user profiles", "aws sagemaker list-user-profiles --domain-id-equals <held>"},
	{"sagemaker UserProfile", "", "its apps", "aws sagemaker list-apps --user-profile-name-equals <held>"},
	{"network-firewall RuleGroup", "", "the policies, one of which refers to it", "aws network-firewall list-firewall-policies"},
	{"network-firewall FirewallPolicy", "", "the firewalls, one of which uses it", "aws network-firewall list-firewalls"},
	{"cognito-idp UserPool", "domain", "its domains", "aws cognito-idp describe-user-pool --user-pool-id <held> --query 'UserPool.[Domain,CustomDomain]'"},
	{"cloudfront CachePolicy", "", "the distributions that use it", "aws cloudfront list-distributions-by-cache-policy-id --cache-policy-id <held>"},
	{"cloudfront OriginRequestPolicy", "", "the distributions that use it", "aws cloudfront list-distributions-by-origin-request-policy-id --origin-request-policy-id <held>"},
	{"cloudfront ResponseHeadersPolicy", "", "the distributions that use it", "aws cloudfront list-distributions-by-response-headers-policy-id --response-headers-policy-id <held>"},
}

const retriesRefusals = "The provider repeats this delete for as long as AWS refuses it, so a long wait nearly always means that something still holds it."

// usualDelays say why a kind's destroy drags on or times out, where no error says.
var usualDelays = []struct{ held, text string }{
	{"ec2 Subnet,ec2 SecurityGroup", retriesRefusals + " Lambda can keep its network interfaces for 45 minutes."},
	{"ec2 Vpc,elbv2 TargetGroup,acm Certificate", retriesRefusals},
	{gateways, "AWS does not detach a gateway while anything in its VPC has a public address, and the provider keeps trying."},
	{"ec2 Volume,ec2 Volume attachment", "A volume does not detach while its instance has it mounted. Unmount it, or first apply stop_instance_before_detaching = true to the attachment."},
}
