package cloud

import "github.com/deletetrace/deletetrace/trace"

// Redaction is the part of a Cloud that says what of its traffic is safe to keep. Translate sees nothing else.
//
// Outside free-form maps and secrets, flags, times, numbers of up to four digits and enumerations made of
// ordinary words stay in any field. Every other value is masked unless it is declared here or in CommonFields.
type Redaction struct {
	// Inspect says what an exchange holds, or reports that it is not this cloud's. It must claim what Translate does.
	Inspect func(*trace.Exchange) (Traffic, bool)

	// Fields declares the fields of bodies, Parameters those of queries, and Headers the headers. They outrank
	// the common declarations below. A parameter that is not declared counts as a field.
	Fields, Parameters, Headers Fields
	// Credential returns what may stay of a header or parameter that is declared Secret, or "".
	Credential func(value string) string
	// IsID reports whether a value is unmistakably an identifier of the cloud's, and so stays in any field.
	IsID func(value string) bool
	// Docs lists, between blanks, how links to its documentation begin after "https://". A message keeps these whole.
	Docs string

	// A report replaces every word that is not known to be the cloud's own. The rest is about that.

	// Terms yields the parts of a URL, an identifier or a word of a message that the cloud defines, such as the
	// types in a resource's id. It is given the text of every cloud, so it must know its own by their form.
	Terms func(text string, yield func(term string))
	// Names lists, between blanks, what else it defines: its domains' labels, and names such as "kube-system".
	// One that ends in "*" is a prefix, which stays before the stand-in for the rest, and "*-operator" a suffix.
	Names string
	// Agents lists, between blanks, how the parts of a User-Agent begin that its SDKs and tools add.
	Agents string
}

// Traffic is what a cloud knows of one exchange as a whole.
type Traffic struct {
	// Request and Response say what the bodies hold. An error is always read as an error.
	Request, Response Content
	// UnknownAPI is set where nothing says that an id is no credential. Ids are then stored as tags.
	UnknownAPI bool
	// Reduce, if not nil, is given each body first, whole or not. It returns the JSON that is walked and stored in
	// its place, or false to have the body dropped.
	Reduce func(trace.Body) (string, bool)
	// Model, if not nil, outranks the declarations for this exchange.
	Model Model
}

// A Model knows one operation's messages from the API's own description.
type Model interface {
	// Key is equal for two of a cloud's models only if Field and Identifies answer alike in both. Redaction
	// remembers their answers by it.
	Key() uint64
	// Field returns the role of a field or parameter, or Undeclared. parent is empty at the top.
	Field(inRequest bool, parent, name string) Role
	// Identifies reports whether the value of an undeclared field is an Identifier all the same.
	Identifies(inRequest bool, name, value string) bool
	// PathField returns the name of the field that a segment of the URL's path gives, or "".
	PathField(segment string) string
	// Terms yields the words that the model gives this exchange's URL and headers.
	Terms(yield func(term string))
	// Release is called when the model is no longer needed.
	Release()
}

// Content says what a body holds.
type Content uint8

// The kinds of content.
const (
	// Resources are read field by field.
	Resources Content = iota
	// Guarded resources have secrets in plainly named fields, so that --full-bodies keeps no more of them.
	Guarded
	// Secrets keep their structure, and the resource's own id.
	Secrets
	// Payload is the user's own data, or part of a token exchange. It is dropped.
	Payload
)

// Fields gives roles to names, which stand between blanks. Case, digits and punctuation do not count.
// "*arn" is any name that ends so, and "metadata/name" a name directly inside another.
type Fields map[Role]string

// A Role says what a field holds.
type Role uint8

// The roles. Those from Object on hold for all that lies inside the field.
const (
	Undeclared Role = iota
	// Identifier is an id or a name. It stays, and gets a stand-in in a report.
	Identifier
	// Term is a word that the cloud defines: a state, a type, a region, a version. It stays in a report too.
	Term
	// ErrorCode is a Term inside an error, and undeclared elsewhere.
	ErrorCode
	// RequestID is what support asks for. It stays in a report too.
	RequestID
	// Number stays whatever its size.
	Number
	// URL stays if it leads to the API itself.
	URL
	// ErrorDetail is a Message inside an error, and undeclared elsewhere.
	ErrorDetail
	// Volatile is masked, and is not worth remembering: a signature, a digest, a paging token.
	Volatile
	// SecretID identifies a resource and is sensitive. It is stored as a tag, so that equal ones stay equal.
	SecretID

	// Object is an ordinary object or list, whatever its name suggests elsewhere.
	Object
	// Message is a reply's sentence that explains a failure or a state, or an object that is an error.
	Message
	// Filter narrows a listing. Each value in it is an Identifier.
	Filter
	// Settings has keys that may be the user's. Only what IsID accepts stays in it.
	Settings
	// FreeForm is a map or document of the user's own. Nothing stays in it, except with --full-bodies.
	FreeForm
	// Output is what a program printed. Nothing ever stays in it.
	Output
	// Secret is a credential, or what a model marks sensitive. Nothing ever stays in it.
	Secret
)

// CommonFields are the conventions that hold in most APIs.
var CommonFields = Fields{
	Identifier: `id name guid uid uuid identifier`,
	Term: `kind location region zone apiversion version action xmlns typename operation level *type *state *states *status
		*phase *errorcode *statuscode *reasoncode *failurecode`,
	ErrorCode: `code`,
	RequestID: `*requestid trace traceid incidentid transactionid correlationid activityid trackingid`,
	Number: `count total limit maxresults maxitems maxrecords maxkeys percentcomplete deleted isdeleted archived trashed
		*count *time *date *timestamp *createdat *updatedat *deletedat`,
	URL:         `href url next self moreinfo *link *nexturl`,
	ErrorDetail: `message msg description detail details title summary target text cause base errormsg errorsummary helpmessage`,
	Volatile:    `*etag nexttoken continuationtoken nextcontinuationtoken *pagetoken skiptoken clienttoken idempotencytoken`,

	Object: `properties`,
	Message: `failed errordescription errordetail errordetails statusdetails *error *errors *exception *failure *failures
		*reason *reasons *statusmessage *statemessage *errormessage *failuremessage *issues`,
	Settings: `item definition template settings options context config extensions *properties *attributes *overrides`,
	FreeForm: `env data tag metadata input output content body document args command *tags *labels *annotations *variables
		*vars *environment *appsettings *parameters *params *arguments *headers *outputs *inputs *payload *script
		*usermetadata *custommetadata *customproperties *stringdata`,
	Secret: `sig sas pwd pass pin psk auth jwt otp plaintext *password *passwords *passwd *passphrase *passcode *secret *secrets
		*token *tokens *credential *credentials *signature *connectionstring *connectionstrings *cookie *authorization
		*assertion *secretstring *secretbinary *secretvalue *secrettext *keymaterial *userdata *customdata *kubeconfig
		*kubeconfigs *protectedsettings *securevalue *apikey *accesskey *accountkey *privatekey *secretkey *sharedkey
		*primarykey *secondarykey *masterkey *authkey *subscriptionkey *functionskey *encryptionkey *signingkey
		*customerkey *licensekey *instrumentationkey *storagekey *adminkey *clientkey *appkey *sessionkey *sshkey
		*accesskeyid *externalid *sessionid *_pwd *_pass *_key`,
	Output: `*stdout *stderr *standarderror *standardoutput log logs logtail *stacktrace traceback terminated/message`,
}

// CommonParameters are the query parameters that most APIs share.
var CommonParameters = Fields{
	Identifier: `filter search prefix delimiter label`,
	Term:       `expand select fields orderby include sort`,
	Number:     `top skip offset page perpage pagesize maxpagesize generation`,
}

// CommonHeaders are those of HTTP itself, and the usual ones of APIs.
var CommonHeaders = Fields{
	Identifier: `host`,
	Term: `accept accept-encoding accept-language accept-ranges allow cache-control connection content-encoding
		content-language content-range content-type date expect expires keep-alive last-modified pragma prefer range server
		transfer-encoding vary strict-transport-security x-content-type-options x-cache if-modified-since
		if-unmodified-since x-http-method-override retry-after`,
	RequestID: `*request-id *correlation-id *activity-id *operation-id *transaction-id traceparent`,
	Number:    `age content-length *retry-after-ms *ratelimit-limit *ratelimit-remaining *ratelimit-reset`,
	URL:       `location content-location operation-location`,
	Volatile:  `etag if-match if-none-match if-range content-md digest content-digest`,
	Message:   `*user-agent www-authenticate link warning`,
	Secret:    `*authorization *cookie`,
}
