package redact

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/fxamacker/cbor/v2"
)

// isCBOR reports whether text starts as a CBOR map does. UTF-8 never starts so.
func isCBOR(text string) bool { return text != "" && text[0] >= 0xa0 && text[0] <= 0xbf }

// walkCBOR decodes and encodes whole documents: few services speak CBOR, and their bodies are small.
func walkCBOR(v visitor, root place, text string) (string, bool) {
	decoding, _ := cbor.DecOptions{MaxNestedLevels: maxDepth, DupMapKey: cbor.DupMapKeyEnforcedAPF}.DecMode() // valid options
	var document any
	if decoding.Unmarshal([]byte(text), &document) != nil {
		return "", false
	}
	w := cborWalk{visitor: v}
	document = w.value(root, document)
	if !w.changed {
		return text, true
	}
	encoding, _ := cbor.EncOptions{Sort: cbor.SortCanonical, Time: cbor.TimeUnixDynamic, TimeTag: cbor.EncTagRequired}.EncMode() // as above
	encoded, err := encoding.Marshal(document)
	return string(encoded), err == nil
}

type cborWalk struct {
	visitor visitor
	changed bool
}

func (w *cborWalk) value(at place, item any) any {
	switch item := item.(type) {
	case nil:
		return nil
	case []any:
		for i := range item {
			item[i] = w.value(w.visitor.element(at), item[i])
		}
		return item
	case map[any]any:
		return w.members(at, item)
	}
	old := cborText(item)
	if text := w.visitor.value(at, old); text != old {
		w.changed = true
		return cborLike(item, text)
	}
	return item
}

func (w *cborWalk) members(at place, members map[any]any) map[string]any {
	names := make([]string, 0, len(members))
	byName := make(map[string]any, len(members))
	for key, item := range members {
		name := cborText(key)
		names, byName[name] = append(names, name), item
	}
	slices.Sort(names) // a pair's Key or Name comes before its Value
	out := make(map[string]any, len(members))
	for _, name := range names {
		child, renamed := w.visitor.member(at, name)
		w.changed = w.changed || renamed != name
		out[renamed] = w.value(child, byName[name])
	}
	return out
}

func cborText(item any) string {
	switch item := item.(type) {
	case string:
		return item
	case []byte:
		return string(item)
	case time.Time:
		return item.UTC().Format(time.RFC3339Nano)
	case float64:
		return strconv.FormatFloat(item, 'f', -1, 64)
	}
	return fmt.Sprint(item)
}

// cborLike gives a replacement the type of the original, if it can have that.
func cborLike(original any, text string) any {
	switch original.(type) {
	case []byte:
		return []byte(text)
	case bool:
		return text == "true"
	case time.Time:
		return time.Unix(0, 0)
	case float64:
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return number
		}
	case int64, uint64:
		if number, err := strconv.ParseInt(text, 10, 64); err == nil {
			return number
		}
	}
	return text
}
