package redact_test

import (
	"reflect"
	"testing"

	"github.com/deletetrace/deletetrace/internal/redact"
	"github.com/deletetrace/deletetrace/trace"
)

// A memo whose key lacks something would let a value through because it was harmless elsewhere.
func TestNoExchangeChangesWhatBecomesOfAnother(t *testing.T) {
	const fields = `"id":"https://a.example/w-1","name":"tangerine7","href":"https://a.example/w-1","motto":"tangerine7","size":12,` +
		`"detail":"tangerine7 is in use","code":"InUse","Username":"tangerine7","Message":"for tangerine7","uid":"` + opaqueKey + `"`
	var exchanges []*trace.Exchange
	for _, line := range []string{
		site, "GET " + arm + "/tangerine7", "POST " + arm + siteID + "/listKeys", ec2,
		"GET https://a.example/things/w-1?name=tangerine7", "GET https://b.example/things/w-1?motto=tangerine7",
		"GET https://a.example/things?filter=papaya7",
		"GET https://a.example/api/v1/namespaces/default/pods/web", "GET https://compute.googleapis.com/compute/v1/projects/p/global/networks/n",
		"POST https://cognito-idp.eu-west-1.amazonaws.com/ AWSCognitoIdentityProviderService.AdminGetUser",
		"POST https://cognito-idp.eu-west-1.amazonaws.com/ AWSCognitoIdentityProviderService.DescribeUserPool",
	} {
		for _, body := range []string{
			`{` + fields + `}`, `{"status":"Failed",` + fields + `}`, `[{` + fields + `}]`, `{"a":{` + fields + `}}`,
			`{"a":[{` + fields + `}]}`, `{"tags":{` + fields + `}}`, `{"error":{` + fields + `}}`,
		} {
			exchanges = append(exchanges, exchange(line, body, 200, ""), exchange(line, "", 200, body), exchange(line, "", 409, body))
		}
	}
	for _, x := range exchanges {
		x.Request.Header = append(x.Request.Header, trace.Field{Name: "Name", Value: "tangerine7"})
		x.Response.Header = trace.Header{{Name: "Name", Value: "tangerine7"}, {Name: "Location", Value: "https://a.example/things?filter=papaya7"}}
	}
	alone := make([]*trace.Exchange, len(exchanges))
	for i, x := range exchanges {
		redact.ForgetAnswers()
		alone[i] = once(x, redact.Default)
	}
	for i, x := range exchanges {
		if got := once(x, redact.Default); !reflect.DeepEqual(got, alone[i]) {
			t.Errorf("after others: %v\nalone: %v", got, alone[i])
		}
	}
}
