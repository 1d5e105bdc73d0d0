package store

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/deletetrace/deletetrace/trace"
)

// state says what the file holds. Every commit renews it.
type state struct {
	Blocks    uint32 `json:"blocks"`
	Exchanges int    `json:"exchanges"`
	// Run is the revision of the run's record, or 0 while there is none.
	Run uint32 `json:"run"`
	// Lost counts the exchanges that could not be written. RunLost is set when the run's latest facts could not.
	Lost    int  `json:"lost,omitempty"`
	RunLost bool `json:"runLost,omitempty"`
	Closed  bool `json:"closed,omitempty"`
}

// facts are what is stored as JSON.
type facts interface{ state | trace.Run }

var errTooLarge = errors.New("too large for a recording")

func packFacts[T facts](k key, revision uint32, value T) (record, error) {
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), json.OmitZeroStructFields(true))
	if err != nil {
		return record{}, err
	}
	if weight(len(text), contentsOfJSON(text)) > maxWeight {
		return record{}, errTooLarge
	}
	return pack(k, revision, text, contentsOfJSON(text)), nil
}

func unpackFacts[T facts](r record) (T, error) {
	var value, none T
	text, err := r.unpack()
	if err != nil || contentsOfJSON(text) != r.Contents || json.Unmarshal(text, &value) != nil {
		return none, errDamaged
	}
	return value, nil
}

// contentsOfJSON weighs JSON by its punctuation, since "{}," decodes to far more than three bytes.
func contentsOfJSON(text []byte) contents {
	return contents{Fields: uint32(3 * bytes.Count(text, []byte(",")))}
}
