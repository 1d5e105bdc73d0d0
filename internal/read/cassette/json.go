package cassette

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

func parseJSON(r io.Reader, visit func(node)) ([]byte, error) {
	dec := jsontext.NewDecoder(r, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	err := visitInteractions(dec, visit)
	_, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case err == nil:
		return append([]byte{}, dec.UnreadBuffer()...), nil
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, cutShort
	case !isSyntax:
		return nil, cmp.Or(errors.Unwrap(err), err)
	}
	return nil, damage(fmt.Sprintf("is not valid JSON, or nests too deeply, near byte %d", dec.InputOffset()))
}

// visitInteractions walks one object, and visits the items of its list of interactions.
func visitInteractions(dec *jsontext.Decoder, visit func(node)) error {
	inList := false
	for {
		if inList && dec.StackDepth() == 2 && dec.PeekKind() != ']' {
			item, err := dec.ReadValue()
			if err != nil {
				return err
			}
			visit(jsonNode{gjson.ParseBytes(item)})
			continue
		}
		token, err := dec.ReadToken()
		if err != nil || dec.StackDepth() == 0 {
			return err
		}
		if dec.StackDepth() == 1 {
			inList = slices.Contains(listKeys, token.String()) && dec.PeekKind() == '['
		}
	}
}

type jsonNode struct{ value gjson.Result }

func (n jsonNode) get(key string) node {
	if !n.value.IsObject() {
		return jsonNode{}
	}
	return jsonNode{n.value.Get(key)}
}

func (n jsonNode) each(visit func(string, node)) {
	if n.value.Type != gjson.JSON {
		return
	}
	n.value.ForEach(func(key, value gjson.Result) bool {
		visit(key.Str, jsonNode{value})
		return true
	})
}

func (n jsonNode) text() (string, bool) {
	if n.value.Type == gjson.JSON || n.value.Type == gjson.Null {
		return "", false
	}
	return n.value.String(), true
}

func (n jsonNode) json() string {
	if n.value.Type != gjson.JSON {
		return ""
	}
	return n.value.Get("@ugly").Raw
}
