package rest

import (
	"cmp"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/errtext"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/trace"
)

// readError is Cloud.ReadError for any provider or tool. It takes every text that shows an intent, an answer
// or a timeout.
func readError(text cloud.ErrorText) (cloud.Failure, bool) {
	t := errtext.Parse(text.Text)
	api, resource, known := identify(text.Type, text.ID)
	if !known {
		t.NameFromMessage()
		resource = errtext.Named(string(Name), t.Noun, cmp.Or(text.ID, t.Name))
	}
	if host, path, query := trace.SplitURL(t.URL); t.URL != "" {
		api.Service = cmp.Or(host, api.Service)
		switch addressed := httpapi.Resource(host, host, httpapi.CleanPath(path), httpapi.Selector(query)); {
		case resource.Key == "", !known && t.NameIsGuess:
			resource = addressed
		case addressed.IDs[0] == resource.Name:
			addressed.Aliases = []string{resource.Key}
			resource = addressed
		}
	}
	failure := t.Failure(api, resource)
	explain(&failure.Events[0])
	return failure, errtext.Tells(&failure)
}

// identify is Cloud.Identify. With no URL to go by, the key is the type and the id.
func identify(resourceType, id string) (cloud.API, cloud.Resource, bool) {
	provider, noun, _ := strings.Cut(resourceType, "_")
	api := cloud.API{Cloud: Name, Service: provider}
	if resourceType == "" || id == "" {
		return api, cloud.Resource{}, false
	}
	resource := errtext.Named(provider, cmp.Or(noun, provider), id)
	// Other errors name it by its id alone.
	if errtext.IsUUID(id) {
		resource.Aliases = []string{id}
	}
	return api, resource, true
}
