package aws

import (
	"cmp"
	"strings"
	"sync"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
	"github.com/deletetrace/deletetrace/trace"
)

// identify gives an id that shows no region a key without one, which other texts share.
func identify(resourceType, id string) (cloud.API, cloud.Resource, bool) {
	provider, noun, _ := strings.Cut(resourceType, "_")
	if provider != "aws" && provider != "awscc" {
		return cloud.API{}, cloud.Resource{}, false
	}
	service, op := deleteOfType(noun)
	t := textTranslator(service, op, regionIn(id))
	if id == "" {
		return t.api, cloud.Resource{Kind: t.identified(noun, trace.UnknownID).Kind}, true
	}
	r := t.identified(noun, id)
	if role := roleOfGrant(resourceType, id); role != "" {
		r.Enables = append(r.Enables, roleAccess(role))
	}
	return t.api, r, true
}

// typeDeletes caches deleteOfType, which is asked for every address.
var typeDeletes sync.Map

func deleteOfType(noun string) (*awsapi.Service, *awsapi.Operation) {
	type found struct {
		service *awsapi.Service
		op      *awsapi.Operation
	}
	known, ok := typeDeletes.Load(noun)
	if !ok {
		service, op := deleteOf(strings.Split(noun, "_"))
		known = found{service, op}
		typeDeletes.Store(strings.Clone(noun), known)
	}
	return known.(found).service, known.(found).op
}

// typeOperations holds the delete of each type, less its "aws_", whose words do not spell it.
var typeOperations = map[string]string{
	"eip": "ec2 ReleaseAddress", "ami": "ec2 DeregisterImage", "ebsvolume": "ec2 DeleteVolume", "volumeattachment": "ec2 DetachVolume", "ebssnapshot": "ec2 DeleteSnapshot",
	"ec2eip": "ec2 ReleaseAddress", "vpcdhcpoptions": "ec2 DeleteDhcpOptions", "vpcendpointservice": "ec2 DeleteVpcEndpointServiceConfigurations",
	"vpcipampool": "ec2 DeleteIpamPool", "vpcipam": "ec2 DeleteIpam", "ec2managedprefixlist": "ec2 DeleteManagedPrefixList",
	"lb": "elbv2 DeleteLoadBalancer", "alb": "elbv2 DeleteLoadBalancer", "elb": "elb DeleteLoadBalancer", "lblistenerrule": "elbv2 DeleteRule",
	"autoscalinggroup": "autoscaling DeleteAutoScalingGroup", "launchconfiguration": "autoscaling DeleteLaunchConfiguration",
	"route53zone": "route53 DeleteHostedZone", "cloudformationstack": "cloudformation DeleteStack", "cloudtrail": "cloudtrail DeleteTrail",
	"cloudwatchloggroup": "logs DeleteLogGroup", "cloudwatcheventrule": "events DeleteRule", "cloudwatcheventbus": "events DeleteEventBus",
	"elasticachecluster": "elasticache DeleteCacheCluster", "elasticachesubnetgroup": "elasticache DeleteCacheSubnetGroup",
	"elasticacheparametergroup": "elasticache DeleteCacheParameterGroup", "redshiftsubnetgroup": "redshift DeleteClusterSubnetGroup",
	"dboptiongroup": "rds DeleteOptionGroup", "rdsclusterinstance": "rds DeleteDBInstance", "backupvault": "backup DeleteBackupVault",
	"backupplan": "backup DeleteBackupPlan", "servicediscoveryprivatednsnamespace": "servicediscovery DeleteNamespace",
	"servicediscoverypublicdnsnamespace": "servicediscovery DeleteNamespace", "servicediscoveryhttpnamespace": "servicediscovery DeleteNamespace",
}

// servicePrefixes holds the first words of types that are no name of their service.
var servicePrefixes = map[string]string{
	"kinesisfirehose": "firehose", "elasticsearch": "es", "cloudwatchlog": "logs", "cloudwatchevent": "events",
	"lb": "elbv2", "alb": "elbv2", "db": "rds", "msk": "kafka", "cognito": "cognito-idp", "dx": "directconnect",
}

// deleteOf finds the delete for the words of a Terraform type, or of a noun such as "RDS DB Instance". Either
// result can be nil.
func deleteOf(words []string) (*awsapi.Service, *awsapi.Operation) {
	if named, ok := typeOperations[awsapi.Fold(strings.Join(words, ""))]; ok {
		return awsapi.OperationNamed(named)
	}
	var likeliest *awsapi.Service
	const longestName = 4
	for n := min(longestName, len(words)-1); n > 0; n-- {
		prefix, noun := strings.ToLower(strings.Join(words[:n], "")), strings.Join(words[n:], "")
		for s := range awsapi.ServicesCalled(cmp.Or(servicePrefixes[prefix], prefix)) {
			if op := cmp.Or(s.DeleteOf(noun), s.DeleteOf("DB"+noun), s.DeleteOf(prefix+noun)); op != nil {
				return s, op
			}
			likeliest = cmp.Or(likeliest, s)
		}
	}
	// The oldest services' nouns often stand without their service. Of one word, only EC2's can be told.
	for _, name := range []string{"ec2", "iam", "elbv2"} {
		s := awsapi.ServiceNamed(name)
		if op := s.DeleteOf(strings.Join(words, "")); op != nil && (name == "ec2" || len(words) > 1 && likeliest == nil) {
			return s, op
		}
	}
	return likeliest, nil
}

// textTranslator stands for a call of which only a text tells.
func textTranslator(service *awsapi.Service, op *awsapi.Operation, region string) *translator {
	call := &awsapi.Call{Service: cmp.Or(service, &awsapi.Service{}), Op: cmp.Or(op, &awsapi.Operation{})}
	if !call.Service.Global {
		call.Region = region
	}
	api := cloud.API{Cloud: Name, Contract: &contract, Service: call.Service.Name, Region: call.Region}
	return &translator{Call: call, x: &trace.Exchange{}, api: api, space: namespaceOf(Name, call)}
}

// identified returns what an id names, if it is what the translator's operation deletes.
func (t *translator) identified(noun, id string) cloud.Resource {
	kind := t.Op.Kind
	if values := identityOf(kind, id); values != nil {
		r := t.resource(kind, values)
		addAliases(&r, withoutRegion(append(r.Aliases, r.Key))...)
		addIDs(&r, id)
		return r
	}
	r := errtext.Named(string(Name), noun, id)
	if kind != nil {
		r.Kind, r.Short = t.api.Service+" "+kind.Noun, cmp.Or(r.Short, kind.Noun)
	}
	// A setting or an attachment often has the id of what it belongs to.
	arn, isARN := awsapi.ParseARN(id)
	isOwn := noun == "" || isARN && arn.Type != "" && strings.HasSuffix(awsapi.Fold(noun), awsapi.Fold(arn.Type))
	if k := referenceKeys(id); k.found() && isOwn {
		k.assign(&r)
		addAliases(&r, withoutRegion(k.list())...)
	}
	return r
}

// identityOf spreads an id over a kind's slots, or returns nil if it does not fill them.
func identityOf(kind *awsapi.Kind, id string) identity {
	if kind == nil || id == "" || len(kind.Slots) == 0 || kind.Relation {
		return nil
	}
	values := make(identity, len(kind.Slots))
	values[len(values)-1] = id
	if values.isKnown(kind) || kind.Own && awsapi.IsReference(id) {
		return values
	}
	if parts := strings.FieldsFunc(id, func(r rune) bool { return strings.ContainsRune(":,/|", r) }); len(parts) == len(values) {
		return parts
	}
	return nil
}

var regionPattern = lazy.Compile(`(?:arn:aws[\w-]*:[\w-]+:|\.|--region[ =])([a-z]{2,4}(?:-[a-z]+)+-\d)(?:[: ]|\.amazonaws|\.api\.aws|$)`)

func regionIn(text string) string { return regionPattern.Find(text) }
