// Package har reads and writes HAR 1.2, one entry at a time.
//
// What HAR has no field for goes in "_deletetrace" objects, one on the log and one on each entry, so
// that a run comes back as it was written.
package har

import (
	"time"

	"github.com/deletetrace/deletetrace/trace"
)

// The names of the HAR inside a report's zip, and of the parts beside it by which a reader knows a report.
const (
	ZipName      = "traffic.har"
	MarkdownName = "report.md"
	FindingsName = "findings.json"
)

// factsVersion numbers the meaning of the "_deletetrace" objects. Adding a field leaves it unchanged.
const factsVersion = 1

type logFacts struct {
	Version int       `json:"version"`
	Run     trace.Run `json:"run"`
}

// entryFacts outrank the standard fields, which cannot say that a time is unknown or a body masked.
type entryFacts struct {
	Start        time.Time     `json:"start,omitzero"`
	End          time.Time     `json:"end,omitzero"`
	Failure      trace.Failure `json:"failure,omitempty"`
	Error        string        `json:"error,omitempty"`
	Probe        bool          `json:"probe,omitzero"`
	Uncertain    bool          `json:"uncertain,omitzero"`
	Operation    string        `json:"operation,omitempty"`
	ResourceType string        `json:"resourceType,omitempty"`
	Redaction    uint8         `json:"redaction,omitzero"`
	// URL is set when a log gave too little of it for other tools, and the entry holds a stand-in.
	URL      *string   `json:"url,omitzero"`
	Request  bodyFacts `json:"requestBody,omitzero"`
	Response bodyFacts `json:"responseBody,omitzero"`
	// Address is for people who read the file. Analysis works it out again from Terraform's events.
	Address string `json:"address,omitempty"`
}

type bodyFacts struct {
	Size int64      `json:"size,omitzero"`
	Loss trace.Loss `json:"loss,omitempty"`
}
