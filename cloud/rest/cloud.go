package rest

import (
	_ "embed"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
)

// Name is the cloud's name.
const Name cloud.Name = "rest"

//go:embed words.txt
var wordList string

// Cloud is all that is known of any other API, which is taken to be plain REST.
var Cloud = cloud.Cloud{
	Name:    Name,
	Title:   "The API",
	Support: cloud.Contact{Text: "With whoever runs this API."},

	Translate: translate,
	ReadError: readError,
	Identify:  identify,
	Advise:    advise,
	Settings:  settings,
	Words:     wordList,

	Logs:      logs,
	Redaction: redaction,
	Probes:    cloud.Probes{Check: httpapi.CheckRead, ReadLink: httpapi.ReadLink},
}
