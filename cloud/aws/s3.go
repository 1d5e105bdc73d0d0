package aws

import (
	"slices"
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/trace"
)

// objectKind is identified by its bucket, version and key. One version is a resource of its own.
var objectKind = awsapi.Kind{
	Noun: "Object", FullName: "s3 Object", Own: true, Borrowed: true, Slots: []awsapi.Slot{{Of: "Bucket"}, {Optional: true}, {}},
}

// s3Events translates the calls about objects. The table covers buckets and their subresources.
func (t *translator) s3Events() (events []cloud.Event, special bool) {
	bucket, key, version := t.Params().Get("Bucket"), t.Params().Get("Key"), t.Params().Get("versionId")
	if bucket == "" && t.Op.Name != "ListBuckets" || t.isStateLock() {
		return nil, true
	}
	switch t.Op.Name {
	case "DeleteBucket", "CreateBucket":
		return nil, t.hasUnknownSubresource()
	case "DeleteObjects":
		return t.deleteObjects(bucket), true
	case "ListObjects", "ListObjectsV2", "ListObjectVersions":
		return t.listObjects(bucket), true
	case "DeleteObject":
		if t.hasUnknownSubresource() {
			return nil, true
		}
		events = append(events, t.deleteObject(bucket, version, key))
		// Deleting a delete marker brings the object back.
		if version != "" && t.succeeded() && t.x.Response.Header.Get("X-Amz-Delete-Marker") != "" {
			events = append(events, t.answered(cloud.Create, t.object(bucket, "", key)))
		}
		return events, true
	case "GetObject", "HeadObject":
		e := t.answered(cloud.Read, t.object(bucket, version, key))
		if t.succeeded() || t.x.Response.Status == 304 {
			e.Answer, e.State, e.Problem = cloud.OK, cloud.Live, nil
		}
		return append(events, e), true
	case "PutObject", "CopyObject", "CompleteMultipartUpload", "RenameObject":
		return append(events, t.answered(cloud.Create, t.object(bucket, "", key))), true
	}
	if key != "" && t.Op.Verb != cloud.Read && t.Op.Verb != cloud.Delete {
		return append(events, t.answered(cloud.Update, t.object(bucket, version, key))), true
	}
	return nil, false
}

// hasUnknownSubresource reports whether the query names something that the table does not know, as in
// "DELETE /?newSetting". That must not pass for a delete of the bucket.
func (t *translator) hasUnknownSubresource() bool {
	_, _, query := trace.SplitURL(t.x.Request.URL)
	return slices.ContainsFunc(strings.Split(query, "&"), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		return name != "" && value == "" && name != "versionId" && !t.isPlainParam(&awsapi.Node{Name: name})
	})
}

func (t *translator) object(bucket, version, key string) cloud.Resource {
	r := t.resource(&objectKind, identity{bucket, "", key})
	r.IDs = []string{key, r.Name}
	if version != "" {
		r.Key = t.space.key("ObjectVersion", bucket, key+"?"+version)
		r.Name += "?versionId=" + version
		r.Collections = []string{t.space.key("versions", bucket)}
	}
	return r
}

func (t *translator) deleteObject(bucket, version, key string) cloud.Event {
	e := t.answered(cloud.Delete, t.object(bucket, version, key))
	if t.succeeded() {
		e.Progress = cloud.Succeeded
	}
	return e
}

func (t *translator) deleteObjects(bucket string) []cloud.Event {
	type object struct{ key, version string }
	failed := map[object]awsapi.Error{}
	for entry := range t.Result().All("Error") {
		failed[object{entry.Get("Key"), entry.Get("VersionId")}] = errorOf(entry)
	}
	var events []cloud.Event
	for entry := range t.Params().All("Object") {
		key, version := entry.Get("Key"), entry.Get("VersionId")
		e := t.deleteObject(bucket, version, key)
		err, ok := failed[object{key, version}]
		if !ok {
			err, ok = failed[object{key, ""}]
		}
		if ok {
			t.failItem(&e, err)
		} else if e.Progress == cloud.Succeeded && !t.x.Response.Body.Whole() {
			e.Progress = cloud.Running // what was cut may have told of a failure
		}
		events = append(events, e)
	}
	return events
}

func (t *translator) listObjects(bucket string) []cloud.Event {
	if !t.succeeded() {
		return nil
	}
	listing := &cloud.Listing{
		Collection: t.collection(&objectKind, identity{bucket, "", ""}),
		KeyPrefix:  t.space.key("Object", bucket, t.Params().Get("prefix")),
		Complete:   t.isLastPage() && t.Params().Get("delimiter", "marker", "continuation-token", "start-after", "key-marker", "encoding-type") == "",
		Continues:  t.continues(),
	}
	lists := []string{"Contents"}
	if t.Op.Name == "ListObjectVersions" {
		lists = []string{"Version", "DeleteMarker"}
		listing.Collection, listing.KeyPrefix = t.space.key("versions", bucket), t.space.key("ObjectVersion", bucket, t.Params().Get("prefix"))
	}
	var events []cloud.Event
	for _, list := range lists {
		for entry := range t.Result().All(list) {
			r := t.object(bucket, entry.Get("VersionId"), entry.Get("Key"))
			events = append(events, listedEvent(cloud.Live, r))
		}
	}
	return append(events, listEvent(listing))
}
