package aws

import (
	"slices"
	"strings"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/aws"

	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/trace"
)

// Nothing is sent.
func TestEveryLookupIsAReadOfItsID(t *testing.T) {
	for _, region := range []string{"eu-west-1", "us-gov-east-1", "cn-northwest-1"} {
		s := session{config: new(sdk.Config), credentials: sdk.Credentials{AccessKeyID: "dummy", SecretAccessKey: "dummy"}, region: region}
		for _, l := range slices.Concat(lookups, confirmations, witnesses) {
			request, err := s.request(t.Context(), &l, "my-id")
			call := awsapi.Recognize(&trace.Exchange{Request: request})
			if err != nil || call == nil || call.Op.FullName != l.call || !call.IsRead() || awsapi.CutDomain(request.Host()) == "" ||
				l.by != "" && !strings.Contains(request.URL+request.Body.Text, "my-id") {
				t.Errorf("%s in %s gives %+v, %v", l.call, region, request, err)
			}
		}
	}
}
