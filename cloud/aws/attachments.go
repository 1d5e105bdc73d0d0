package aws

import (
	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
)

// An attachment is a relation that EC2 shows only inside the resource that is attached.
type attachment struct {
	// detach is the operation that ends it. list and other are where the holder has its relations, and
	// where one of those has the id of the other end.
	detach, list, other string
}

var attachments = map[string]attachment{
	"ec2 DescribeInternetGateways": {"DetachInternetGateway", "attachmentSet", "vpcId"},
	"ec2 DescribeVolumes":          {"DetachVolume", "attachmentSet", "instanceId"},
	"ec2 DescribeVpnGateways":      {"DetachVpnGateway", "attachments", "vpcId"},
}

// withAttachments adds, for each resource that a read names, the listing of what it is attached to.
func (t *translator) withAttachments(reads []cloud.Event, items *itemSet) []cloud.Event {
	relation, ok := attachments[t.Op.FullName]
	if !ok {
		return reads
	}
	kind, events := t.Service.Operation(relation.detach).Kind, reads
	for i := range reads {
		holder := &reads[i].Resource
		it := items.find(holder)
		if reads[i].Action != cloud.Read || it == nil && reads[i].State != cloud.Gone {
			continue
		}
		var node *awsapi.Node
		if it != nil {
			node = it.node
		}
		for entry := range node.All(relation.list) {
			if other := entry.Get(relation.other); other != "" {
				e := listedEvent(cloud.Unknown, t.resource(kind, identity{holder.Key, other}))
				e.State, e.Word = stateOf(kind, "state", entry.Get("state", "status"))
				events = append(events, e)
			}
		}
		events = append(events, listEvent(&cloud.Listing{Collection: t.collection(kind, identity{holder.Key, ""}), Complete: true}))
	}
	return events
}
