package aws

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
)

// roleAccess and keyAccess stand for being able to use a role or a key. They are no resource's key, since a
// role's own delete does not need the role's policies.
func roleAccess(name string) string { return "aws access of " + strings.ToLower(name) }
func keyAccess(id string) string    { return "aws use of key " + id }

// enables returns what other deletes may need of a resource.
func enables(kind string, id identity) []string {
	switch kind {
	case "iam Role", "iam RolePolicy", "iam RolePolicy attachment", "iam User", "iam UserPolicy", "iam UserPolicy attachment":
		for _, name := range id {
			if name != "" && !strings.HasPrefix(name, "arn:") {
				return []string{roleAccess(name)}
			}
		}
	case "kms Key":
		return []string{keyAccess(shorten(id.last()))}
	case "eks Cluster":
		return []string{cloud.AnyCluster}
	}
	return nil
}

var attachmentID = lazy.Compile(`^([^/]+)/arn:|^(.+)-\d{18}[0-9a-f]{8}$`)

// roleOfGrant returns the role or user in the id of a policy's attachment, or "".
func roleOfGrant(resourceType, id string) string {
	if resourceType != "aws_iam_role_policy_attachment" && resourceType != "aws_iam_user_policy_attachment" {
		return ""
	}
	return attachmentID.Find(id)
}

// needs returns the access that an error says was lacking: the caller's, or that of a role or key which the
// service uses.
func needs(p *cloud.Problem) []string {
	var keys []string
	message, _, _ := strings.Cut(p.Message, " on resource")
	for _, word := range wordsOf(message) {
		switch arn, _ := awsapi.ParseARN(word); {
		case arn.Type == "assumed-role":
			name, _, _ := strings.Cut(arn.Name, "/")
			keys = append(keys, roleAccess(name))
		case arn.Service == "iam" && (arn.Type == "role" || arn.Type == "user"):
			keys = append(keys, roleAccess(lastPart(arn.Name)))
		case arn.Service == "kms" && arn.Type == "key":
			keys = append(keys, keyAccess(arn.Name))
		}
	}
	return keys
}
