package aws

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/trace"
)

// The tables name kinds as Resource.Kind does, several between commas.
const (
	aGroup        = "ec2 SecurityGroup"
	anInterface   = "ec2 NetworkInterface"
	attached      = anInterface + "," + anInterface + " attachment"
	networks      = "ec2 Vpc,ec2 Subnet"
	gateways      = "ec2 InternetGateway,ec2 InternetGateway attachment"
	addresses     = "ec2 Address,ec2 Address attachment," + gateways
	hasInterface  = networks + "," + aGroup + "," + anInterface + "," + addresses
	holdsDatabase = networks + ",rds DBSubnetGroup,rds DBCluster"
	certificates  = "acm Certificate,iam ServerCertificate"
)

func isAmong(kind, kinds string) bool {
	return kind != "" && strings.Contains(","+kinds+",", ","+kind+",")
}

func serviceOf(kind string) string {
	service, _, _ := strings.Cut(kind, " ")
	return service
}

// heldNouns gives the kinds that are most often held, by the prefix of their ids.
var heldNouns = map[string]string{
	"vpc": "Vpc", "subnet": "Subnet", "sg": "SecurityGroup", "eni": "NetworkInterface", "rtb": "RouteTable", "acl": "NetworkAcl",
	"igw": "InternetGateway", "vol": "Volume", "snap": "Snapshot", "tgw": "TransitGateway", "dopt": "DhcpOptions", "fs": "FileSystem",
}

// nounOfID returns one of heldNouns if the word is such an id, or else "".
func nounOfID(word string) string {
	if !awsapi.IsUniqueID(word) {
		return ""
	}
	return heldNouns[word[:strings.LastIndexByte(word, '-')]]
}

// idOf returns the identifier by which calls know a resource, or "" if the run does not show it.
func idOf(r *cloud.Resource) string {
	service, noun, _ := strings.Cut(r.Kind, " ")
	wantsARN := service == "acm" || service == "elbv2" || r.Kind == "iam Policy"
	for _, id := range slices.Concat([]string{r.Name, r.Key}, r.IDs, r.Aliases) {
		arn, isARN := awsapi.ParseARN(id)
		switch {
		case service == "ec2" || service == "efs":
			if awsapi.IsUniqueID(id) {
				return id
			}
		case wantsARN || service == "ecs" && isARN && noun != "Cluster":
			if isARN {
				return id
			}
		case isARN && service == "ecr":
			return arn.Name
		case isARN:
			return lastPart(arn.Name)
		case id != "" && !strings.HasPrefix(id, string(Name)+":"):
			return strings.TrimPrefix(id, "/hostedzone/")
		}
	}
	return ""
}

// isStarred reports whether the provider's log has hidden part of a name. The stars are the same each
// time, so the name still ties a delete to its reads, but no listing can be searched for it.
func isStarred(name string) bool { return strings.Contains(name, "****") }

// isHidden reports whether a log left out or starred an identifier.
func isHidden(id string) bool { return trace.IsUnknownID(id) || isStarred(id) }

// isNamedIn reports whether a name is one of the parts of an ARN.
func isNamedIn(arn, name string) bool {
	return name != "" && strings.HasPrefix(arn, "arn:") && (strings.HasSuffix(arn, ":"+name) || strings.Contains(arn+"/", "/"+name+"/"))
}

// shorten keeps the part of an ARN or a URL that people know a resource by.
func shorten(id string) string {
	if arn, ok := awsapi.ParseARN(id); ok {
		return arn.Name
	}
	if strings.Contains(id, "://") {
		return lastPart(id)
	}
	return id
}

// lastPart returns what follows the last slash, if there is one.
func lastPart(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// isTagged reports whether redaction has put a tag for a value, which is the same wherever it hides that value.
func isTagged(value string) bool { return strings.HasPrefix(value, trace.Mask+"_") }

// isMasked reports whether redaction or a log has hidden a value.
func isMasked(value string) bool { return strings.Contains(value, trace.Mask) || isHidden(value) }

const nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:@+=,"

// isPlain reports whether a recorded value means nothing to a shell, to a query or to the CLI, which reads a
// file for a value that looks like a URL.
func isPlain(value string) bool {
	return value != "" && value[0] != '-' && strings.Trim(value, nameCharacters) == "" &&
		!strings.Contains(value, "://") && !isMasked(value) && !errtext.IsMasked(value)
}

// wordsOf splits a message into words, without the quotes and punctuation around them.
func wordsOf(message string) []string {
	words := strings.FieldsFunc(message, func(r rune) bool { return r <= ' ' || strings.ContainsRune("'\"`,;()[]{}<>", r) })
	for i, word := range words {
		words[i] = strings.TrimRight(word, ".:")
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}
