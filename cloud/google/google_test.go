package google_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/all"
	"github.com/deletetrace/deletetrace/cloud/google"
	"github.com/deletetrace/deletetrace/internal/redact"
)

func TestHosts(t *testing.T) {
	for want, hosts := range map[cloud.HostKind]string{
		cloud.APIHost: "compute.googleapis.com:443 www.googleapis.com us-east1-aiplatform.googleapis.com logging.us-east1.rep.googleapis.com " +
			"sts.storage.googleapis.com storage-vialink.p.googleapis.com",
		cloud.SignInHost:  "oauth2.googleapis.com sts.googleapis.com sts.us-east1.rep.googleapis.com iamcredentials.googleapis.com accounts.google.com oauth2-vialink.p.googleapis.com",
		cloud.ClusterHost: "gke-1f.us-east1.gke.goog connectgateway.googleapis.com us-east1-connectgateway.googleapis.com",
		cloud.OtherHost:   "gmail.googleapis.com compute.mtls.googleapis.com googleapis.com.example.com notgoogleapis.com",
	} {
		for host := range strings.FieldsSeq(hosts) {
			if _, got := all.Host(host); got != want {
				t.Errorf("%s is of kind %d, want %d", host, got, want)
			}
		}
	}
	if !all.IsSignIn("www.googleapis.com", "//oauth2/v4/token") || all.IsSignIn("www.googleapis.com", "/compute/v1/projects/p") {
		t.Error("the shared host's token endpoint is not told from its APIs")
	}
}

func TestSecretsAndContentsAreNeverStoredOrProbed(t *testing.T) {
	for _, request := range []string{
		"GET storage/storage/v1/b/b/o/o?alt=media", "GET storage/download/storage/v1/b/b/o/o", "PUT storage/upload/storage/v1/b/b/o?upload_id=CANARY&key=CANARY&access_token=CANARY",
		"GET storage/bucket/v1/object", "GET bucket.storage/storage/v1/b/b", "GET www/storage/v1/b/b/o/o?alt=media",
		"GET secretmanager/v1/projects/p/secrets/s/versions/1:access", "POST cloudkms/v1/projects/p/locations/l/keyRings/r/cryptoKeys/k:decrypt",
		"POST pubsub/v1/projects/p/subscriptions/s:pull", "GET firestore/v1/projects/p/databases/d/documents/users/1",
		"GET bigquery/bigquery/v2/projects/p/datasets/d/tables/t/data", "GET apikeys/v2/projects/p/locations/global/keys/k/keyString",
		"GET redis/v1/projects/p/locations/l/instances/i/authString", "POST oauth2/token", "POST www/oauth2/v4/token",
		"POST iamcredentials/v1/projects/-/serviceAccounts/a:generateAccessToken", "GET www/drive/v3/files/1", "GET sheets/v4/spreadsheets/1/values/A1",
	} {
		x := readExchange(request + ` {"name":"CANARY"} -> 200 {"name":"CANARY"}`)
		if kept := fmt.Sprint(*redact.New(redact.FullBodies).Exchange(&x).Trace()); strings.Contains(kept, "CANARY") {
			t.Errorf("stored: %s", kept)
		}
		if x = readExchange(request + " -> 200"); google.Cloud.Probes.Check(&x.Request) == nil {
			t.Errorf("a probe may send %s", request)
		}
	}
}

func TestResponsesOfALogFindTheirRequests(t *testing.T) {
	calls := strings.Split(shorthand.Replace(`DELETE compute/compute/v1/$P/global/firewalls/a -> 200 {"kind":"compute#operation","name":"o1","operationType":"delete","targetLink":"$L/global/firewalls/a"}
DELETE compute/compute/v1/$P/global/firewalls/ab -> 200 {"kind":"compute#operation","name":"o2","operationType":"delete","targetLink":"$L/global/firewalls/ab"}
DELETE compute/compute/v1/$P/global/networks/a -> 400 {"error":{"message":"The network resource '$P/global/networks/a' is already being used by '$P/global/firewalls/ab'"}}
GET compute/compute/v1/$P/global/operations/o3 -> 200 {"kind":"compute#operation","name":"o3","operationType":"delete","targetLink":"$L/global/firewalls/a"}
GET compute/compute/v1/$P/global/routes/a -> 200 {"kind":"compute#route","name":"a","selfLink":"$L/global/routes/a"}
DELETE redis/v1/$P/locations/l/instances/a -> 200 {"name":"$N/locations/l/operations/o4","metadata":{"target":"$N/locations/l/instances/a"}}
DELETE redis/v1/$P/locations/l/instances/b -> 200 {"name":"$N/locations/l/operations/o5","metadata":{"target":"$N/locations/l/instances/b"}}
DELETE artifactregistry/v1/$P/locations/l/repositories/a -> 200 {"name":"$P/locations/l/operations/o6","metadata":{"@type":"type.googleapis.com/google.devtools.artifactregistry.v1.OperationMetadata"}}
GET redis/v1/$P/locations/l/operations/o7 -> 200 {"name":"$P/locations/l/operations/o7","done":true}
GET storage/storage/v1/b/a/o -> 200 {"kind":"storage#objects"}
GET storage/storage/v1/b/a -> 200 {"kind":"storage#bucket","name":"a"}`), "\n")
	for _, own := range calls {
		x := readExchange(own)
		for _, other := range calls {
			if rival := readExchange(other); other != own && google.Cloud.Logs.Fit(&rival.Request, &x.Response) >= google.Cloud.Logs.Fit(&x.Request, &x.Response) {
				t.Errorf("the answer to %s fits %s as well", x.Request.URL, rival.Request.URL)
			}
		}
	}
}

func TestDamagedCallsNeverPanic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	stories, err := os.ReadFile("../../analyze/testdata/tracking/google.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(shorthand.Replace(string(stories))) {
		line = strings.TrimPrefix(strings.TrimLeft(line, "0123456789 "), "probe ")
		for range 20 {
			from := random.IntN(len(line))
			damaged := line[:from] + line[min(from+random.IntN(30), len(line)):]
			google.Cloud.ReadError(cloud.ErrorText{Type: "google_project", ID: damaged[from/2:], Text: damaged})
			x := readExchange(damaged)
			call, ours := google.Cloud.Translate(&x)
			if _, inspected := google.Cloud.Redaction.Inspect(&x); inspected != ours {
				t.Errorf("redaction and translation disagree on whose %s is", x.Request.URL)
			}
			google.Cloud.Logs.Fit(&x.Request, &x.Response)
			for _, e := range call.Events {
				google.Cloud.Advise(&cloud.Case{Target: cloud.Subject{Resource: e.Resource}, Problem: e.Problem})
			}
		}
	}
}

func TestOnlyGooglesOwnWordsAreTerms(t *testing.T) {
	for text, want := range map[string]string{
		"projects/acme/zones/us-east1-b/disks/acme":                                "compute projects zones us-east1-b disks",
		"/networkservices.googleapis.com/projects/1/locations/global/grpcRoutes/a": "networkservices projects locations global grpcRoutes",
		"projects/acme/layoffs/2027/names/list":                                    "",
		"apps/acme/invoices/1":                                                     "",
		"https://storage.googleapis.com/acme/layoffs/names/list":                   "",
		"https://storage.googleapis.com/storage/v1/b/acme/o/a/layoffs/list":        "storage.googleapis.com storage /storage/v1",
		"https://storage.googleapis.com/storage/v1/b/acme/folders/a/layoffs/list":  "storage.googleapis.com storage /storage/v1 folders",
	} {
		var got []string
		if google.Cloud.Redaction.Terms(text, func(term string) { got = append(got, term) }); strings.Join(got, " ") != want {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}
