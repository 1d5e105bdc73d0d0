package kubernetes

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/trace"
)

// An object is all that is read of a body, and all that is ever stored of one. It is an object, a list, a
// Status, DeleteOptions or a watch event.
type object struct {
	Kind       string   `json:"kind,omitempty"`
	APIVersion string   `json:"apiVersion,omitempty"`
	Metadata   metadata `json:"metadata,omitzero"`
	Spec       spec     `json:"spec,omitzero"`
	Status     status   `json:"status,omitzero"`

	Items []object `json:"items,omitempty"`

	Message string `json:"message,omitempty"`
	Reason  string `json:"reason,omitempty"`

	DryRun []string `json:"dryRun,omitempty"`

	Type   string  `json:"type,omitempty"`
	Object *object `json:"object,omitempty"`
}

type metadata struct {
	Name              string      `json:"name,omitempty"`
	Namespace         string      `json:"namespace,omitempty"`
	UID               string      `json:"uid,omitempty"`
	DeletionTimestamp string      `json:"deletionTimestamp,omitempty"`
	Finalizers        []string    `json:"finalizers,omitempty"`
	Labels            labels      `json:"labels,omitzero"`
	Owners            []reference `json:"ownerReferences,omitempty"`
	// Continue is only ever trace.Mask.
	Continue string `json:"continue,omitempty"`
}

// labels are read only on Helm's record of a release.
type labels struct {
	Status string `json:"status,omitempty"`
}

type reference struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
}

type spec struct {
	Finalizers []string  `json:"finalizers,omitempty"`
	NodeName   string    `json:"nodeName,omitempty"`
	Volumes    []volume  `json:"volumes,omitempty"`
	ClaimRef   reference `json:"claimRef,omitzero"`
	Service    reference `json:"service,omitzero"`
}

type volume struct {
	Claim struct {
		Name string `json:"claimName"`
	} `json:"persistentVolumeClaim"`
}

type status struct {
	Conditions []condition `json:"conditions,omitempty"`
}

type condition struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

// readBody returns nil for a body that is cut, or is nothing of Kubernetes. typeName is that of the URL.
func readBody(body trace.Body, typeName string) *object {
	text, ok := body.Text, body.Whole()
	if strings.HasPrefix(text, magic) {
		// Its lengths prove that it is whole, whatever the source believes.
		text, ok = protobufToJSON(text)
	} else {
		ok = ok && gjson.Valid(text)
	}
	if root := gjson.Parse(text); ok && root.IsObject() {
		o := readObject(root, typeName)
		return &o
	}
	return nil
}

// readStream returns the whole events of a watch, which a client ends by hanging up.
func readStream(body trace.Body, typeName string) (events []object) {
	if body.Whole() && strings.HasPrefix(body.Text, `{"kind":"WatchEventList"`) {
		for _, event := range gjson.Get(body.Text, "items").Array() {
			events = append(events, readEvent(event, typeName))
		}
		return events
	}
	if strings.HasPrefix(body.Text, "\x00") {
		return readFrames(body.Text, typeName)
	}
	for line := range strings.Lines(body.Text) {
		if gjson.Valid(line) {
			events = append(events, readEvent(gjson.Parse(line), typeName))
		}
	}
	return events
}

func readEvent(event gjson.Result, typeName string) object {
	inner := readObject(event.Get("object"), typeName)
	return object{Type: wordOf(event.Get("type")), Object: &inner}
}

// readFrames reads a watch in protobuf, where each event follows its length.
func readFrames(data, typeName string) (events []object) {
	for len(data) > 4 && data[0] == 0 {
		end := 4 + (int(data[1])<<16 | int(data[2])<<8 | int(data[3]))
		if end > len(data) {
			break
		}
		if v, ok := newDecoder(data, false).fields(&watchEvent, 4, end, 0, 0); ok && v != nil && v.next != nil {
			if o := readBody(trace.NewBody(v.next.inner.orEmpty()), typeName); o != nil {
				events = append(events, object{Type: v.text, Object: o})
			}
		}
		data = data[end:]
	}
	return events
}

func readObject(root gjson.Result, typeName string) object {
	var o object
	var specs, state, items, message, reason gjson.Result
	for key, value := range root.ForEach {
		switch key.Str {
		case "kind":
			o.Kind = wordOf(value)
		case "apiVersion":
			o.APIVersion = wordOf(value)
		case "metadata":
			o.Metadata = readMetadata(value)
		case "spec":
			specs = value
		case "status":
			state = value
		case "items":
			items = value
		case "message":
			message = value
		case "reason":
			reason = value
		case "dryRun":
			o.DryRun = wordsOf(value)
		}
	}
	switch {
	case o.Kind == "Status" && o.Metadata.Name == "":
		o.Message, o.Reason = message.Str, wordOf(reason)
	case o.isList():
		for _, item := range items.Array() {
			o.Items = append(o.Items, readObject(item, typeName))
		}
	default:
		o.readParticulars(typeName, specs, state)
	}
	return o
}

func (o *object) isList() bool { return strings.HasSuffix(o.Kind, "List") && o.Metadata.Name == "" }

func (o *object) deleting() bool { return o.Metadata.DeletionTimestamp != "" }

// readParticulars takes the few fields that say what a delete waits for. They are read only on the built-in
// types, since a custom resource can hold anything under any name.
func (o *object) readParticulars(typeName string, specs, state gjson.Result) {
	switch typeName {
	case namespaces:
		o.Spec.Finalizers = wordsOf(specs.Get("finalizers"))
		for _, c := range state.Get(`conditions.#(status=="True")#`).Array() {
			if name := wordOf(c.Get("type")); strings.HasPrefix(name, "Namespace") {
				o.Status.Conditions = append(o.Status.Conditions, condition{name, "True", wordOf(c.Get("reason")), c.Get("message").Str})
			}
		}
	case apiServices:
		o.Spec.Service = readReference(specs.Get("service"))
		if c := state.Get(`conditions.#(type=="Available")`); c.Exists() {
			o.Status.Conditions = []condition{{"Available", wordOf(c.Get("status")), wordOf(c.Get("reason")), ""}}
		}
	case pods:
		o.Spec.NodeName = wordOf(specs.Get("nodeName"))
		for _, name := range wordsOf(specs.Get("volumes.#.persistentVolumeClaim.claimName")) {
			var v volume
			v.Claim.Name = name
			o.Spec.Volumes = append(o.Spec.Volumes, v)
		}
	case volumes:
		o.Spec.ClaimRef = reference{Namespace: wordOf(specs.Get("claimRef.namespace")), Name: wordOf(specs.Get("claimRef.name"))}
	}
}

func readMetadata(root gjson.Result) (m metadata) {
	var status, release string
	for key, value := range root.ForEach {
		switch key.Str {
		case "name":
			m.Name = value.Str
		case "namespace":
			m.Namespace = value.Str
		case "uid":
			m.UID = wordOf(value)
		case "deletionTimestamp":
			m.DeletionTimestamp = wordOf(value)
		case "finalizers":
			m.Finalizers = wordsOf(value)
		case "labels":
			status = wordOf(value.Get("status"))
		case "annotations":
			release = value.Get(`meta\.helm\.sh/release-name`).Str
		case "ownerReferences":
			for _, owner := range value.Array() {
				m.Owners = append(m.Owners, readReference(owner))
			}
		case "continue":
			if value.Str != "" {
				m.Continue = trace.Mask
			}
		}
	}
	if releaseOfRecord(m.Name) != "" {
		m.Labels.Status = status
	}
	// Controllers copy annotations to what they make, so only an object with no owner is the release's own.
	if isName(release) && len(release) <= maxReleaseName && m.Owners == nil {
		m.Owners = []reference{{APIVersion: helmVersion, Kind: "Release", Name: release}}
	}
	return m
}

func readReference(value gjson.Result) reference {
	return reference{wordOf(value.Get("apiVersion")), wordOf(value.Get("kind")), wordOf(value.Get("namespace")), wordOf(value.Get("name"))}
}

// wordOf returns a string that can be a name or a constant, and else "".
func wordOf(value gjson.Result) string {
	if len(value.Str) > 320 || !consistsOf(value.Str, "-._:/") {
		return ""
	}
	return value.Str
}

func wordsOf(list gjson.Result) (words []string) {
	for _, value := range list.Array() {
		words = append(words, wordOf(value))
	}
	return words
}

// finalizers are all that keep the object, a namespace's own among them.
func (o *object) finalizers() []string {
	return slices.Concat(o.Metadata.Finalizers, o.Spec.Finalizers)
}
