package awsapi

import "strings"

// An ARN is an Amazon Resource Name, without its partition and account.
type ARN struct {
	Service, Region string
	// Type is empty where the ARN has only a name, as those of buckets, queues and topics do.
	Type, Name string
}

// ParseARN reads "arn:aws:iam::123456789012:role/deployer".
func ParseARN(text string) (ARN, bool) {
	if !strings.HasPrefix(text, "arn:aws") {
		return ARN{}, false
	}
	return parseARN(text[len("arn:"):])
}

// parseARN stands apart so that the test above, which most texts fail, is inlined.
func parseARN(rest string) (ARN, bool) {
	var fields [4]string // partition, service, region and account
	for i := range fields {
		colon := strings.IndexByte(rest, ':')
		if colon < 0 {
			return ARN{}, false
		}
		fields[i], rest = rest[:colon], rest[colon+1:]
	}
	arn := ARN{Service: fields[1], Region: fields[2], Name: strings.TrimPrefix(rest, "/")}
	if cut := strings.IndexAny(arn.Name, "/:"); cut >= 0 && arn.Service != "sns" && (arn.Service != "s3" || arn.Region != "") {
		arn.Type, arn.Name = arn.Name[:cut], arn.Name[cut+1:]
	}
	return arn, arn.Name != "" && !strings.Contains(rest, "\n") && !strings.Contains(rest, `"`)
}

// IsEC2ID reports whether text is an id that EC2 hands out, such as "sg-0a1b2c3d".
func IsEC2ID(text string) bool {
	prefix, digits := cutHex(text)
	if digits != 8 && digits != 17 {
		return false
	}
	family, _, _ := strings.Cut(prefix, "-")
	switch prefix {
	case "i", "ami", "vol", "snap", "vpc", "subnet", "sg", "sgr", "eni", "eni-attach", "igw", "eigw", "nat", "rtb",
		"rtbassoc", "acl", "aclassoc", "dopt", "eipalloc", "eipassoc", "vgw", "cgw", "vpn", "pcx", "vpce", "pl", "fl":
		return true
	}
	return digits == 17 && (family == "tgw" || family == "lt" || family == "vpce" || family == "vpc" || family == "ipam")
}

// IsUniqueID reports whether text is a prefix and hex digits that name one resource in all of AWS.
// Users end names in eight hex digits too, so the short form needs a known prefix.
func IsUniqueID(text string) bool {
	prefix, digits := cutHex(text)
	return digits == 17 || digits == 8 && (prefix == "fs" || prefix == "fsmt" || IsEC2ID(text))
}

// IsReference reports whether a text is an ARN or a unique id.
func IsReference(text string) bool {
	_, isARN := ParseARN(text)
	return isARN || IsUniqueID(text)
}

// cutHex splits "prefix-digits", for the two lengths that ids have. It returns no digits for any other text.
func cutHex(text string) (prefix string, digits int) {
	for _, digits := range [...]int{8, 17} {
		dash := len(text) - digits - 1
		if dash < 1 || dash > 32 || text[dash] != '-' {
			continue
		}
		if consistsOf(text[dash+1:], hexDigit) && consistsOf(text[:dash], prefixByte) {
			return text[:dash], digits
		}
		break
	}
	return "", 0
}

func hexDigit(c byte) bool   { return c-'0' < 10 || c-'a' < 6 }
func prefixByte(c byte) bool { return c-'a' < 26 || c-'0' < 10 || c == '-' }

func consistsOf(text string, allows func(byte) bool) bool {
	for i := range len(text) {
		if !allows(text[i]) {
			return false
		}
	}
	return true
}
