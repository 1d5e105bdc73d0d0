package redact

import (
	"strings"
	"sync"
)

// A role is what a field's name says about its value.
type role uint8

const (
	unknown    role = iota
	ownID           // the id or name of the object that holds it
	reference       // another object's id
	label           // another object's name
	requestID       // what support asks for
	state           // one word of an enumeration
	code            // an error code, a type, a version, a region
	message         // a sentence, in an error
	reason          // a sentence or an object that explains a failure, wherever it stands
	link            // a URL
	moment          // a time, which can be a number
	count           // a number
	pairKey         // the name in a name/value pair, or an object's key
	pairValue       // the value in such a pair
	filter          // narrows a listing
	settings        // an object whose keys may be the service's or the user's
	freeForm        // a map whose keys the user chooses, or the user's own document
	credential      // a secret
)

// wholeNames and nameEndings give roles to folded names. A whole name wins, then the longest ending.
var (
	wholeNames = map[role]string{
		unknown: `properties nexttoken continuationtoken nextcontinuationtoken clienttoken idempotencytoken`,
		ownID:   `id name guid crn uid uuid arn identifier`,
		requestID: `trace traceid incidentid transactionid correlationid activityid trackingid operationid requesttoken
			hostid`,
		code: `type kind code location region zone apiversion version action xmlns resourcetype typename operation level
			availabilityzone recoverylevel errortype namespace attribute`,
		message:    `message msg description detail details title summary target text cause`,
		reason:     `lastoperation unsuccessful failed failedentries errordescription errordetail errordetails statusdetails`,
		link:       `href url next self moreinfo recoveryid kid`,
		count:      `count total limit maxresults maxitems maxrecords maxkeys percentcomplete deleted isdeleted archived trashed`,
		pairKey:    `key`,
		pairValue:  `value values`,
		filter:     `filter filters prefix delimiter`,
		settings:   `item output definition template settings options context config extensions`,
		freeForm:   `env data tag tagset taglist metadata input content body document args command`,
		credential: `sig sas pwd pass pin psk auth jwt otp plaintext`,
	}
	nameEndings = map[role]string{
		reference: `id ids arn arns crn crns guid identifier identifiers resourcegroup`,
		label:     `name names`,
		requestID: `requestid`,
		state:     `state states status phase`,
		code:      `errorcode statuscode reasoncode failurecode`,
		reason: `error errors exception failure failures reason reasons statusmessage statemessage errormessage
			failuremessage issues`,
		link:     `link nexturl queueurl queueurls`,
		moment:   `time date timestamp createdat updatedat deletedat`,
		count:    `count`,
		settings: `properties attributes overrides`,
		freeForm: `tags labels annotations variables vars environment appsettings parameters params arguments headers
			outputs inputs payload script usermetadata custommetadata customproperties stringdata`,
		credential: `password passwords passwd passphrase passcode secret secrets token tokens credential credentials
			signature connectionstring connectionstrings cookie authorization assertion secretstring secretbinary
			secretvalue secrettext keymaterial userdata customdata kubeconfig kubeconfigs protectedsettings securevalue
			apikey accesskey accountkey privatekey secretkey sharedkey primarykey secondarykey masterkey authkey
			subscriptionkey functionskey encryptionkey signingkey customerkey licensekey instrumentationkey storagekey
			adminkey clientkey appkey sessionkey sshkey accesskeyid externalid sessionid
			_pwd _pass _key`,
	}
)

// An endingTree holds names backwards, so that one walk from a name's end finds its role.
type endingTree []struct {
	next          [27]uint16 // a to z, and underscore
	ending, whole role
	isWhole       bool
}

var roles = sync.OnceValue(func() endingTree {
	tree := make(endingTree, 1, 1500)
	add := func(name string) int {
		node := 0
		for i := len(name) - 1; i >= 0; i-- {
			branch := min(name[i]-'a', 26)
			if tree[node].next[branch] == 0 {
				tree[node].next[branch] = uint16(len(tree))
				tree = append(tree, make(endingTree, 1)...)
			}
			node = int(tree[node].next[branch])
		}
		return node
	}
	for role, names := range wholeNames {
		for name := range strings.FieldsSeq(names) {
			node := add(name)
			tree[node].whole, tree[node].isWhole = role, true
		}
	}
	for role, names := range nameEndings {
		for name := range strings.FieldsSeq(names) {
			node := add(name)
			tree[node].ending = role
		}
	}
	return tree
})

// roleOf ignores case, digits and punctuation: client_secret2 is clientSecret.
func roleOf(name string) role {
	tree, node, found := roles(), uint16(0), unknown
	for i := len(name) - 1; i >= 0; i-- {
		if !is(name[i], letter) {
			if next := tree[node].next[26]; next != 0 && name[i] == '_' && i > 0 {
				found = tree[next].ending
			}
			continue
		}
		if node = tree[node].next[name[i]|0x20-'a']; node == 0 {
			return found
		}
		if tree[node].ending != unknown {
			found = tree[node].ending
		}
	}
	if tree[node].isWhole {
		return tree[node].whole
	}
	return found
}

// isUserChosen reports whether a name is in no style that APIs use, as VAULT_ROLE_ID and db.name are.
func isUserChosen(name string) bool {
	name = strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(name, "@"), "odata."), "$_")
	var classes byteClass
	for i := range len(name) {
		if !is(name[i], wordByte) {
			return true
		}
		classes |= byteClasses[name[i]]
	}
	return classes&upper != 0 && (classes&joiner != 0 && strings.Contains(name, "_") || classes&lower == 0 && len(name) > 4)
}

// isSecretName is wider than the credential role: it takes any key, and the other half of a credential,
// such as clientSecretId.
func isSecretName(name string) bool {
	if roleOf(name) == credential {
		return true
	}
	name = strings.TrimRight(name, "0123456789s")
	for _, ending := range [...]string{"key", "id", "name"} {
		if stem := len(name) - len(ending); stem >= 0 && strings.EqualFold(name[stem:], ending) {
			return ending == "key" || roleOf(name[:stem]) == credential
		}
	}
	return false
}
