package kubernetes

import "strings"

// A message is the part of a protobuf schema that is read. The numbers are those of the generated.proto files
// in k8s.io/api and k8s.io/apimachinery. Fields without a name are listed so that a damaged message can be
// told from a wrong guess.
type message struct {
	fields []field
	// always is the number of the last field that the server never leaves out.
	always int
	// others is the highest number that an unlisted field can have.
	others int
	// open is set if any other field can occur. What follows the last listed one is not read.
	open bool
}

type field struct {
	number   int
	name     string
	form     form
	of       *message
	repeated bool
}

type form uint8

const (
	// asText is any bytes, or a message if the field names one.
	asText form = iota
	asWord
	asNumber
	asTime
	asEntry
	// asInline is a message whose fields JSON puts in the enclosing object.
	asInline
)

var (
	typeMeta  = message{always: 2, fields: []field{{1, "apiVersion", asWord, nil, false}, {2, "kind", asWord, nil, false}}}
	timestamp = message{fields: []field{{1, "timestamp", asNumber, nil, false}, {2, "", asNumber, nil, false}}}
	mapEntry  = message{always: 1, fields: []field{{1, "key", asWord, nil, false}, {2, "value", asText, nil, false}}}

	objectMeta = message{always: 8, fields: []field{
		{1, "name", asText, nil, false},
		{2, "", asText, nil, false},
		{3, "namespace", asWord, nil, false},
		{4, "", asText, nil, false},
		{5, "uid", asWord, nil, false},
		{6, "", asWord, nil, false},
		{7, "", asNumber, nil, false},
		{8, "", asTime, &timestamp, false},
		{9, "deletionTimestamp", asTime, &timestamp, false},
		{10, "", asNumber, nil, false},
		{11, "labels", asEntry, &mapEntry, true},
		{12, "annotations", asEntry, &mapEntry, true},
		{13, "ownerReferences", asText, &ownerReference, true},
		{14, "finalizers", asWord, nil, true},
		{15, "", asWord, nil, false},
		{17, "", asText, &managedFields, true},
	}}
	ownerReference = message{always: 5, others: 7, fields: []field{
		{1, "kind", asWord, nil, false}, {3, "name", asText, nil, false}, {4, "", asWord, nil, false}, {5, "apiVersion", asWord, nil, false},
	}}
	managedFields = message{always: 6, fields: []field{
		{1, "", asText, nil, false}, {2, "", asWord, nil, false}, {3, "", asWord, nil, false}, {4, "", asTime, &timestamp, false},
		{6, "", asWord, nil, false}, {7, "", asText, nil, false}, {8, "", asWord, nil, false},
	}}
	listMeta = message{others: 5, fields: []field{{3, "continue", asText, nil, false}}}

	anyObject = message{always: 1, others: 8, fields: []field{{1, "metadata", asText, &objectMeta, false}}}

	statusMessage = message{always: 6, fields: []field{
		{1, "", asText, &listMeta, false}, {2, "status", asWord, nil, false}, {3, "message", asText, nil, false},
		{4, "reason", asWord, nil, false}, {5, "", asText, &statusDetails, false}, {6, "", asNumber, nil, false},
	}}
	statusDetails = message{always: 3, others: 6, fields: []field{{1, "", asText, nil, false}, {2, "", asWord, nil, false}, {3, "", asWord, nil, false}}}

	namespaceMessage = message{always: 3, fields: []field{
		{1, "metadata", asText, &objectMeta, false},
		{2, "spec", asText, &message{fields: []field{{1, "finalizers", asWord, nil, true}}}, false},
		{3, "status", asText, &message{fields: []field{{1, "phase", asWord, nil, false}, {2, "conditions", asText, &namespaceCondition, true}}}, false},
	}}
	namespaceCondition = message{always: 6, fields: []field{
		{1, "type", asWord, nil, false}, {2, "status", asWord, nil, false}, {4, "", asTime, &timestamp, false},
		{5, "reason", asWord, nil, false}, {6, "message", asText, nil, false},
	}}

	podMessage = message{always: 3, others: 3, fields: []field{
		{1, "metadata", asText, &objectMeta, false},
		{2, "spec", asText, &message{open: true, always: 10, fields: []field{{1, "volumes", asText, &podVolume, true}, {10, "nodeName", asWord, nil, false}}}, false},
	}}
	podVolume = message{always: 2, fields: []field{
		{1, "", asWord, nil, false},
		{2, "", asInline, &message{open: true, fields: []field{
			{10, "persistentVolumeClaim", asText, &message{others: 2, fields: []field{{1, "claimName", asWord, nil, false}}}, false},
		}}, false},
	}}

	volumeMessage = message{always: 3, others: 3, fields: []field{
		{1, "metadata", asText, &objectMeta, false},
		{2, "spec", asText, &message{open: true, always: 2, fields: []field{
			{4, "claimRef", asText, &message{others: 7, fields: []field{{2, "namespace", asWord, nil, false}, {3, "name", asWord, nil, false}}}, false},
		}}, false},
	}}

	watchEvent = message{always: 2, fields: []field{
		{1, "type", asWord, nil, false}, {2, "object", asText, &message{always: 1, fields: []field{{1, "object", asText, nil, false}}}, false},
	}}

	deleteOptions = message{others: 6, fields: []field{{5, "dryRun", asWord, nil, true}}}
)

// envelope is the schema of a whole body that holds a kind.
func envelope(kind string) *message {
	return &message{always: 4, fields: []field{
		{1, "", asInline, &typeMeta, false}, {2, "", asInline, schemaOf(kind), false}, {3, "", asWord, nil, false}, {4, "", asWord, nil, false},
	}}
}

func schemaOf(kind string) *message {
	if item, isList := strings.CutSuffix(kind, "List"); isList && !strings.HasSuffix(item, "List") {
		return &message{always: 1, fields: []field{{1, "metadata", asText, &listMeta, false}, {2, "items", asText, schemaOf(item), true}}}
	}
	switch kind {
	case "Status":
		return &statusMessage
	case "DeleteOptions":
		return &deleteOptions
	case "Namespace":
		return &namespaceMessage
	case "Pod":
		return &podMessage
	case "PersistentVolume":
		return &volumeMessage
	}
	return &anyObject
}
