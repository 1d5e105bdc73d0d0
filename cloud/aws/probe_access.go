package aws

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/logging"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/trace"
)

const (
	credentialsTimeout = 15 * time.Second

	errNoRegion     cloud.Skip = "nothing shows its region; set AWS_REGION"
	errPartition    cloud.Skip = "its region is in another part of AWS than your configuration's"
	errNoAccount    cloud.Skip = "AWS did not say whose your credentials are"
	errOtherKey     cloud.Skip = "the client's signature has expired, and nothing shows that your credentials are for the same account"
	errOwnEndpoints cloud.Skip = "the client has endpoints of its own, and none is known for that service"
)

// access finds the credentials and endpoints for one run's probes. It keeps them in memory only.
type access struct {
	mu sync.Mutex
	// These are from the client's traffic. keys are by their id, assumed by role, and origins by service and region.
	keys    map[string]clientKey
	assumed map[string]sdk.Credentials
	origins map[string]string

	// The user's own configuration is read at the first need, by one question at a time.
	loading sync.Mutex
	own     *sdk.Config
	ownErr  error
	account string
	// proven says, by region, whether that account was found to own something of the run's.
	proven map[string]bool
}

// A clientKey is what STS has told the client of one of its access keys.
type clientKey struct{ account, role string }

func newAccess() *access {
	return &access{keys: map[string]clientKey{}, assumed: map[string]sdk.Credentials{}, origins: map[string]string{}, proven: map[string]bool{}}
}

func signatureOf(r *trace.Request) awsapi.Scope {
	return awsapi.ParseScope(r.Header.Get("Authorization"))
}

func originOf(rawURL string) string {
	u, err := url.Parse(rawURL)
	if err != nil {
		return ""
	}
	return u.Scheme + "://" + u.Host
}

func (a *access) observe(x *trace.Exchange, translated *cloud.Call) {
	signed := signatureOf(&x.Request)
	a.mu.Lock()
	defer a.mu.Unlock()
	if place := signed.Service + " " + signed.Region; signed.Key != "" && a.origins[place] == "" && signed.Service != "s3" {
		a.origins[place] = originOf(x.Request.URL)
	}
	if translated.API.Service != "sts" || x.Response.Status != http.StatusOK {
		return
	}
	result := awsapi.Recognize(x).Result()
	if account := result.Get("Account"); account != "" {
		a.keys[signed.Key] = clientKey{account, a.keys[signed.Key].role}
	}
	if key, role := result.Get("Credentials/AccessKeyId"), result.Get("AssumedRoleUser/Arn"); key != "" && role != "" {
		a.keys[key] = clientKey{a.keys[key].account, role}
		a.assumed[role] = sdk.Credentials{
			AccessKeyID: key, SecretAccessKey: result.Get("Credentials/SecretAccessKey"), SessionToken: result.Get("Credentials/SessionToken"),
		}
	}
}

func (a *access) clientKey(id string) clientKey {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.keys[id]
}

// configuration returns the user's, and the credentials that its chain gives.
func (a *access) configuration(ctx context.Context) (*sdk.Config, sdk.Credentials, error) {
	a.loading.Lock()
	defer a.loading.Unlock()
	ctx, cancel := context.WithTimeout(ctx, credentialsTimeout)
	defer cancel()
	var credentials sdk.Credentials
	var err error
	if a.own == nil {
		a.own = new(sdk.Config)
		*a.own, err = config.LoadDefaultConfig(ctx, config.WithLogger(logging.NewStandardLogger(io.Discard)))
	}
	if err == nil && a.ownErr == nil {
		credentials, err = a.own.Credentials.Retrieve(ctx)
	}
	if err != nil {
		a.ownErr = cloud.Skip("there are no usable AWS credentials; set AWS_PROFILE, or sign in" + credentialsHint(err))
	}
	return a.own, credentials, a.ownErr
}

// credentialsHint quotes no more of the SDK's error than is known to be harmless: a credential process can fail
// with its output in the error.
func credentialsHint(err error) string {
	for _, phrase := range []string{"failed to get shared config profile", "SSO", "MFA", "AssumeRole", "process provider"} {
		if strings.Contains(err.Error(), phrase) {
			return ` (the SDK's error speaks of "` + phrase + `")`
		}
	}
	return ""
}

// A session signs and addresses the lookups of one question.
type session struct {
	access      *access
	config      *sdk.Config
	credentials sdk.Credentials
	region      string
	// client is the request of the client's that the question is about, or nil.
	client *trace.Request
	// isTheRuns is set when the account and the region are known to be the run's. regionAssumed is set when the
	// target can have its keys from a text, and so without a region.
	isTheRuns, regionAssumed bool
	// unproven is set when what is found under the target's name may be another resource.
	unproven bool
}

// start returns a session with the credentials that come closest to those of the client's key. It reports whether
// they are the client's own.
func (a *access) start(ctx context.Context, key string) (s *session, areClients bool, err error) {
	s = &session{access: a, config: new(sdk.Config)}
	a.mu.Lock()
	s.credentials = a.assumed[a.keys[key].role] // the newest that the client got for the key's role
	a.mu.Unlock()
	if s.credentials.HasKeys() {
		return s, true, nil
	}
	s.config, s.credentials, err = a.configuration(ctx)
	return s, s.credentials.AccessKeyID == key, err
}

// signAgain is Prober.Sign.
func (a *access) signAgain(ctx context.Context, r *http.Request, body string, send cloud.Sender) error {
	signed := awsapi.ParseScope(r.Header.Get("Authorization"))
	if signed.Key == "" {
		return errOtherKey
	}
	s, areClients, err := a.start(ctx, signed.Key)
	if err != nil {
		return err
	}
	s.region, s.client = signed.Region, &trace.Request{URL: r.URL.String()}
	if !areClients {
		want := a.clientKey(signed.Key).account
		if want == "" {
			return errOtherKey
		}
		if account, err := s.account(ctx, send); err != nil || account != want {
			return errOtherKey
		}
	}
	for _, name := range []string{"Authorization", "X-Amz-Security-Token", "X-Amz-Date"} {
		r.Header.Del(name)
	}
	return s.sign(ctx, r, body, signed.Service, signed.Region)
}
