package ibm

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/httpapi"
	"github.com/deletetrace/deletetrace/trace"
)

var replay = cloud.Replay{
	Setup: replaySetup,
	// Ids are GUIDs, CRNs and names, joined in many ways. Those of object storage hold no URL either.
	ValidID: func(id string) bool { return !strings.ContainsAny(id, `"\`) && !strings.Contains(id, "://") },
}

func replaySetup(recorded []*trace.Exchange) cloud.ReplaySetup {
	showsAccount := regexp.MustCompile(`(?::a/|account_id=)([0-9a-f]{32})\b`)
	showsRegion := regexp.MustCompile(`^(?:private\.)?([a-z]{2}-[a-z]{2,6})\.`)
	account, region := strings.Repeat("0", 32), "us-south"
	for _, x := range recorded {
		if match := showsAccount.FindStringSubmatch(x.Request.URL + " " + x.Response.Body.Text); match != nil {
			account = match[1]
		}
		if match := showsRegion.FindStringSubmatch(x.Request.Host()); match != nil {
			region = match[1]
		}
	}
	return cloud.ReplaySetup{
		Blocks:    map[string]string{"ibm": ""},
		Variables: []string{"IC_API_KEY=replay", "IBMCLOUD_API_KEY=replay", "IC_REGION=" + region},
		StartUp: func(r *trace.Request) (trace.Response, bool) {
			if host, path, _ := trace.SplitURL(r.URL); !isSignIn(host, path) {
				return trace.Response{}, false
			}
			const lifetime = 24 * 60 * 60
			now := time.Now().Unix()
			claims := fmt.Sprintf(`{"id":"replay","iam_id":"replay","email":"replay@example.com","account":{"bss":%q},`+
				`"iss":"https://iam.cloud.ibm.com/identity","iat":%d,"exp":%d}`, account, now, now+lifetime)
			return httpapi.ReplyJSON(http.StatusOK, fmt.Sprintf(
				`{"access_token":%q,"refresh_token":"replay","token_type":"Bearer","expires_in":%d,"expiration":%d}`,
				httpapi.DummyToken(claims), lifetime, now+lifetime)), true
		},
	}
}
