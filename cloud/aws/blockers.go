package aws

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
)

// referencesIn returns the ARNs and ids in a message. It stops at more than anyone reads, as each item of a batch
// gets them all.
func referencesIn(message string) []string {
	const most = 100
	references := filter(wordsOf(message), awsapi.IsReference)
	return references[:min(len(references), most)]
}

// blockersByID returns those of a refusal's references that are in the target's way.
func (t *translator) blockersByID(references []string, target *cloud.Resource) []cloud.Mention {
	id, noun := t.heldID(target)
	if id == "" || isHidden(id) {
		id = t.firstOfKind(references, noun)
	}
	return slices.DeleteFunc(mentions(references, target), func(m cloud.Mention) bool { return m.Name == id })
}

// blockersByName returns what a refusal calls by a bare name.
func (t *translator) blockersByName(message string) (blockers []cloud.Mention) {
	lower := awsapi.Lower(message)
	for _, n := range namedAfter {
		at := strings.Index(lower, n.phrase)
		if at < 0 || n.service != t.Service.Name {
			continue
		}
		if names := wordsOf(message[at+len(n.phrase):]); len(names) > 0 {
			blockers = append(blockers, cloud.Mention{Name: names[0], Keys: t.space.keysOf(n.noun, nil, names[0]).list()})
		}
	}
	return blockers
}

// heldID returns the identifier and noun of what is held: the target, or the far end of a relationship.
func (t *translator) heldID(target *cloud.Resource) (id, noun string) {
	if kind := t.Op.Kind; kind != nil && kind.Relation && len(t.Op.Params) > 0 {
		far := (kind.Subject + len(t.Op.Params) - 1) % len(t.Op.Params)
		return t.Params().Get(t.Op.Params[far]...), kind.Slots[far].Of
	}
	_, noun, _ = strings.Cut(target.Kind, " ")
	if len(target.IDs) == 0 {
		return "", noun
	}
	return target.IDs[0], noun
}

// firstOfKind returns the first of the ids and ARNs that is of that kind, or "".
func (t *translator) firstOfKind(references []string, noun string) string {
	for _, word := range references {
		if noun != "" && nounOfID(word) == noun || strings.HasPrefix(referenceKeys(word).plainest(), t.space.key(noun, "")) {
			return word
		}
	}
	return ""
}

// mentions returns the ARNs and ids without the target and what it lies in.
func mentions(references []string, target *cloud.Resource) []cloud.Mention {
	var found []cloud.Mention
	seen := map[string]bool{target.Parent: true}
	for _, key := range slices.Concat(handles(target), target.Ends) {
		seen[key] = true
	}
	isSeen := func(key string) bool {
		version := strings.LastIndexByte(key, ':') // a resource's own version is not its blocker
		return seen[key] || version > len("arn:aws") && seen[key[:version]]
	}
	for _, word := range references {
		keys := referenceKeys(word).list()
		isContainer := strings.HasPrefix(word, "vpc-") && target.Kind != "ec2 DhcpOptions" ||
			strings.Contains(word, ":loadbalancer/") && strings.HasPrefix(target.Name, strings.Replace(word, ":loadbalancer/", ":listener/", 1)+"/")
		if !isContainer && !slices.ContainsFunc(keys, isSeen) && !slices.ContainsFunc(withoutRegion(keys), isSeen) {
			seen[word] = true
			// What a stack or a node group names is a part of its own that something else holds.
			isPart := target.Kind == "cloudformation Stack" || target.Kind == "eks Nodegroup"
			found = append(found, cloud.Mention{Name: word, Keys: keys, Managed: isPart})
		}
	}
	return found
}
