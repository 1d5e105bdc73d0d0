package awsapi

import (
	"cmp"
	"strings"
	"sync"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// A Call is an exchange that was recognised as an AWS operation. Its bodies are read on first use. It is not
// for concurrent use.
type Call struct {
	Service *Service
	// Op comes from the table, or from its name if it is newer than the table.
	Op *Operation
	// Region is empty for a global service, and where nothing shows it.
	Region string
	// Version is the API version that the request names, else that of the model.
	Version string

	exchange *trace.Exchange
	// form is the request's body, if that is a form.
	form string
	// params has what the URL gives, and then what the body does once hasBody is set.
	params  Node
	hasBody bool
	// unmasked holds the paths of the parameters that were looked for among starred names.
	unmasked []string
	// reply is the response's document and result the part that matters, once hasReply is set.
	reply, result *Node
	hasReply      bool
	nodes         builder
}

var calls = sync.Pool{New: func() any { return new(Call) }}

func newCall(x *trace.Exchange, query string) *Call {
	c := calls.Get().(*Call)
	c.exchange = x
	c.params.addForm(query)
	return c
}

// Release lets a later call use this one's memory. Neither it nor its nodes may be read afterwards, but their
// names and texts stay valid. A call that is not released is only slower.
func (c *Call) Release() {
	c.nodes.closed = c.nodes.closed[:0]
	*c = Call{params: Node{Fields: c.params.Fields[:0]}, nodes: c.nodes}
	calls.Put(c)
}

// IsRead reports whether the call only reads, and so is safe to repeat. That takes an operation of
// the table: a name alone proves nothing.
func (c *Call) IsRead() bool { return c.Op.Verb == cloud.Read && !c.Op.Guessed }

// Params returns the request's query, path labels and body. A body that is not whole adds nothing.
func (c *Call) Params() *Node {
	if !c.hasBody && c.exchange != nil {
		c.addBody()
	}
	return &c.params
}

func (c *Call) addBody() {
	c.hasBody = true
	body := &c.exchange.Request.Body
	if c.form != "" {
		c.params.addForm(c.form)
	}
	if body.Whole() && !c.Op.RawRequest {
		c.params.Fields = append(c.params.Fields, c.nodes.decode(body.Text).Children()...)
	}
	if strings.Contains(body.Text, "**") {
		c.recoverMaskedParams()
	}
}

// PathField returns the name of the parameter that a segment of the URL's path gives, or "".
func (c *Call) PathField(segment string) string {
	for i := range c.params.Fields {
		if field := &c.params.Fields[i]; field.Text == segment {
			return field.Name
		}
	}
	return ""
}

// An Error is a service's refusal of a call, or of one item in it.
type Error struct {
	// Code has no namespace. It is empty when the reply gives none, as the reply to a HEAD does.
	Code, Message string
}

// Err returns the call's error, or nil if it succeeded or has no answer.
func (c *Call) Err() *Error {
	response := &c.exchange.Response
	if response.Status < 300 && c.Service.Name != "s3" {
		return nil
	}
	c.readReply()
	// S3 can fail after it has sent its 200.
	if response.Status < 300 && (c.reply == nil || c.reply.Name != "Error") {
		return nil
	}
	code := cmp.Or(response.Header.Get("X-Amzn-ErrorType"), c.reply.Get("__type", "Code", "Error/Code", "Errors/Error/Code"))
	if code == "" {
		code, _, _ = strings.Cut(response.Header.Get("X-Amzn-Query-Error"), ";")
	}
	code, _, _ = strings.Cut(code, ":")
	return &Error{
		Code:    code[strings.IndexByte(code, '#')+1:],
		Message: c.reply.Get("Message", "Error/Message", "Errors/Error/Message", "ErrorMessage", "Messages/Message"),
	}
}

// Result returns the fields of a successful reply, or nil if its body is not a whole document.
func (c *Call) Result() *Node {
	c.readReply()
	return c.result
}

func (c *Call) readReply() {
	if c.hasReply {
		return
	}
	c.hasReply = true
	response := &c.exchange.Response
	if response.Body.Whole() && (!c.Op.RawResponse || response.Status >= 300) {
		c.reply = c.nodes.decode(response.Body.Text)
		c.result = c.unwrap(c.reply)
	}
}

// unwrap takes a result out of the query protocol's envelope.
func (c *Call) unwrap(document *Node) *Node {
	if document == nil || document.Is("html") {
		return nil
	}
	operation, isEnvelope := strings.CutSuffix(document.Name, "Response")
	if !isEnvelope {
		return document
	}
	if c.Service.Query && operation != c.Op.Name {
		return nil // a log paired it with the wrong request
	}
	for i := range document.Fields {
		field := &document.Fields[i]
		if name, ok := strings.CutSuffix(field.Name, "Result"); ok && strings.EqualFold(name, operation) {
			return field
		}
	}
	return document
}
