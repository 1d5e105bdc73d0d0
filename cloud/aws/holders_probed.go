package aws

import (
	"slices"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
)

// A probe's headers say how far its answer can be trusted, so that a recording keeps that.
const (
	// assumedRegion marks a probe for a resource that only a text tells of, whose keys can lack a region.
	assumedRegion = "X-Deletetrace-Region"
	// unprovenPlace marks one that asks by name, in an account or a region that may not be the run's.
	unprovenPlace = "X-Deletetrace-Unproven"
)

// withProbed adds what is read only in the answer to a probe.
func (t *translator) withProbed(events []cloud.Event) []cloud.Event {
	switch t.Op.FullName {
	case "ec2 DescribeInternetGateways":
		t.nameGatewaysByVPC(events)
	case "acm DescribeCertificate":
		events = append(events, t.certificateUsers()...)
	}
	if t.x.Request.Header.Get(unprovenPlace) != "" {
		events = markUnproven(events)
	}
	if t.x.Request.Header.Get(assumedRegion) != "" {
		events = withTextKeys(events)
	}
	return events
}

// nameGatewaysByVPC is not for what the client reads, as a run can give one VPC two gateways in turn.
func (t *translator) nameGatewaysByVPC(events []cloud.Event) {
	places := placesOf(events)
	for gateway := range t.Result().All("internetGatewaySet") {
		at, listed := places[gateway.Get("internetGatewayId")]
		if vpc := gateway.Get("attachmentSet/vpcId"); listed && vpc != "" && events[at].Resource.Key != "" {
			addAliases(&events[at].Resource, gatewayKey(vpc))
		}
	}
}

func (t *translator) certificateUsers() (events []cloud.Event) {
	for _, user := range t.Result().Values("Certificate/InUseBy") {
		if arn, ok := awsapi.ParseARN(user); ok {
			r := referenced(user)
			r.Short, r.Holds = arn.Type+" "+arn.Name, referenceKeys(t.Params().Get("CertificateArn")).list()
			events = append(events, listedEvent(cloud.Live, r))
		}
	}
	return events
}

// markUnproven marks all that a probe found. Contents are told as one, so their container is marked.
func markUnproven(events []cloud.Event) []cloud.Event {
	mark, container := []cloud.Detail{{Name: cloud.Unproven, Value: "yes"}}, ""
	for i := range events {
		r := &events[i].Resource
		r.Details = slices.Concat(r.Details, mark)
		if r.Content {
			container = r.Parent
		}
	}
	if container != "" {
		events = append(events, listedEvent(cloud.Unknown, cloud.Resource{Key: container, Details: mark}))
	}
	return events
}

// withTextKeys adds the keys by which an error's text knows what a probe is about.
func withTextKeys(events []cloud.Event) []cloud.Event {
	for i := range events {
		r := &events[i].Resource
		r.Holds = slices.Concat(r.Holds, withoutRegion(r.Holds))
		if events[i].Action == cloud.Read || r.Holds != nil {
			r.Aliases = slices.Concat(r.Aliases, withoutRegion(append([]string{r.Key}, r.Aliases...)))
		}
		if bare := withoutRegion([]string{r.Owner}); bare != nil {
			events = append(events, listedEvent(cloud.Unknown, cloud.Resource{Key: r.Owner, Aliases: bare}))
		}
	}
	return events
}
