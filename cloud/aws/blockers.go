package aws

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
)

// findBlockers adds the resources that a refusal names as being in the way.
func (t *translator) findBlockers(p *cloud.Problem, target *cloud.Resource) {
	id, noun := t.heldID(target)
	if id == "" || isHidden(id) {
		id = t.idInMessage(p.Message, noun)
	}
	p.Blockers = slices.DeleteFunc(t.mentions(p.Message, target), func(m cloud.Mention) bool { return m.Name == id })
	message := strings.ToLower(p.Message)
	for _, n := range namedAfter {
		if _, after, found := strings.Cut(message, n.phrase); found && n.service == t.Service.Name && len(message) == len(p.Message) {
			if names := wordsOf(p.Message[len(message)-len(after):]); len(names) > 0 {
				p.Blockers = append(p.Blockers, cloud.Mention{Name: names[0], Keys: t.space.keysOf(n.noun, nil, names[0]).list()})
			}
		}
	}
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

// idInMessage returns the first id or ARN of that kind in a message, or "".
func (t *translator) idInMessage(message, noun string) string {
	for _, word := range wordsOf(message) {
		if noun != "" && nounOfID(word) == noun || strings.HasPrefix(referenceKeys(word).plainest(), t.space.key(noun, "")) {
			return word
		}
	}
	return ""
}

// mentions returns the ARNs and ids in a message, without the target and what it lies in.
func (t *translator) mentions(message string, target *cloud.Resource) []cloud.Mention {
	var found []cloud.Mention
	seen := map[string]bool{target.Parent: true}
	for _, key := range slices.Concat(handles(target), target.Ends) {
		seen[key] = true
	}
	isSeen := func(key string) bool {
		version := strings.LastIndexByte(key, ':') // a resource's own version is not its blocker
		return seen[key] || version > len("arn:aws") && seen[key[:version]]
	}
	for _, word := range wordsOf(message) {
		keys := referenceKeys(word).list()
		isContainer := strings.HasPrefix(word, "vpc-") && target.Kind != "ec2 DhcpOptions" ||
			strings.Contains(word, ":loadbalancer/") && strings.HasPrefix(target.Name, strings.Replace(word, ":loadbalancer/", ":listener/", 1)+"/")
		if keys != nil && !isContainer && !slices.ContainsFunc(keys, isSeen) && !slices.ContainsFunc(withoutRegion(keys), isSeen) {
			seen[word] = true
			// What a stack or a node group names is a part of its own that something else holds.
			isPart := target.Kind == "cloudformation Stack" || target.Kind == "eks Nodegroup"
			found = append(found, cloud.Mention{Name: word, Keys: keys, Managed: isPart})
		}
	}
	return found
}
