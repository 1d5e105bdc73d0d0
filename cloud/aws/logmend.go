package aws

import (
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/trace"
)

// unseenRequest stands in for a request of which only the operation is known.
func unseenRequest(operation, region string) trace.Request {
	service, _, _ := strings.Cut(operation, "/")
	host := strings.ToLower(strings.ReplaceAll(service, " ", ""))
	if region != "" {
		host += "." + region
	}
	return trace.Request{Method: "POST", URL: "https://" + host + ".amazonaws.com/", Body: trace.Body{Loss: trace.Dropped}}
}

// mendDelete adds to the URL of an AWS delete what its cut or starred body still shows of its targets,
// since analysis reads no cut body and redaction keeps none. It reports whether any stays unknown.
func mendDelete(e *trace.Exchange, key string) (unknown bool) {
	if e.Operation == "" || e.Request.Body.Loss == trace.NoLoss {
		return false
	}
	// Route 53 has its verb in the body.
	call := awsapi.Recognize(e)
	if call == nil || call.Op.Verb != cloud.Delete && call.Op.Name != "ChangeResourceRecordSets" {
		return false
	}
	e.Request.URL = withQuery(e.Request.URL, strings.Join(call.Salvage(), "&"))
	// A retry has the same key and text. Under one name, another resource's success would hide a refusal.
	tag := crc32.ChecksumIEEE([]byte(key+e.Request.Body.Text)) >> 8
	return nameUnknown(e, fmt.Sprintf("%s~%06x", trace.UnknownID, tag))
}

// nameUnknown gives a delete a placeholder for each identifier that it may have had and does not show.
func nameUnknown(e *trace.Exchange, placeholder string) bool {
	call := awsapi.Recognize(e)
	if call == nil || call.Op.Verb != cloud.Delete {
		return false
	}
	slots, kind := call.Op.Params, call.Op.Kind
	if call.Op.Name == "DeleteObjects" {
		slots, kind = []awsapi.Paths{{"Bucket"}, {"Object/Key"}}, nil
	}
	var pairs []string
	for i, paths := range slots {
		mayBeUnset := e.Request.Body.Whole() && kind != nil && kind.Slots[i].Optional
		if len(paths) > 0 && call.Params().Get(paths...) == "" && !mayBeUnset {
			pairs = append(pairs, awsapi.Pair(paths[0], placeholder))
		}
	}
	e.Request.URL = withQuery(e.Request.URL, strings.Join(pairs, "&"))
	return pairs != nil
}

// withQuery adds parameters, which can be none, to a URL.
func withQuery(url, query string) string {
	switch {
	case query == "":
		return url
	case strings.Contains(url, "?"):
		return url + "&" + query
	}
	return url + "?" + query
}

// lostByte stands for each byte above 0x7f. In CBOR, those open and close maps and lists.
const lostByte = "\ufffd"

// mendCBOR rebuilds the bodies whose shape is beyond doubt though the log damaged them: a map of
// strings, as errors are, and for a delete also one key with a list of names. Any other is Cut.
func mendCBOR(logged cloud.LoggedBody) trace.Body {
	text, size := logged.Text, logged.Size
	isDelete := !logged.IsResponse && strings.Contains(logged.Operation, "/Delete")
	damaged := trace.Body{Text: text, Size: int64(max(size, len(text))), Loss: trace.Cut}
	rest, ok := strings.CutPrefix(logged.Unescaped(), lostByte)
	items, rest := cborStrings(rest)
	var mended []byte
	var err error
	if list, isList := strings.CutPrefix(rest, lostByte); isList && isDelete && len(items) == 1 {
		var names []string
		names, rest = cborStrings(list)
		mended, err = cbor.Marshal(map[string][]string{items[0]: names})
	} else {
		members := map[string]string{}
		for ; len(items) >= 2; items = items[2:] {
			members[items[0]] = items[1]
		}
		ok = ok && len(items) == 0
		mended, err = cbor.Marshal(members)
	}
	// A map of indefinite length has one more byte, at its end.
	if ended := rest == lostByte; !ok || err != nil || rest != "" && !ended || size >= 0 && size != len(mended)+len(rest)/len(lostByte) {
		return damaged
	}
	return trace.NewBody(string(mended))
}

// cborStrings reads text strings for as long as they come.
func cborStrings(text string) (items []string, rest string) {
	const empty, byteLength = 0x60, 0x78
	for len(text) > 0 && empty <= text[0] && text[0] <= byteLength {
		start, n := 1, int(text[0]-empty)
		if text[0] == byteLength && len(text) > 1 {
			start, n = 2, int(text[1])
		}
		if start+n > len(text) || n > 0x7f {
			break
		}
		items, text = append(items, text[start:start+n]), text[start+n:]
	}
	return items, text
}
