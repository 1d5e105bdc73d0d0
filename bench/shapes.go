//go:build linux

package main

import (
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/deletetrace/deletetrace/trace"
)

// A shape is a kind of run. make returns its exchange number i, of n.
type shape struct {
	name string
	// size is the larger of the two at which scale runs it.
	size int
	make func(i, n int) *trace.Exchange
}

var shapes = []shape{polls, deletes, longPoll, refusals, listings, awsXML}

const (
	subscription = "/subscriptions/5f0c2b1e-7a43-4d6e-9b18-3c5d7e9f1a2b"
	group        = subscription + "/resourceGroups/bench"
	network      = group + "/providers/Microsoft.Network/"
	armHost      = "https://management.azure.com"
	userAgent    = "HashiCorp/go-azure-sdk (Go-http-Client/1.1) HashiCorp Terraform/1.15.5 terraform-provider-azurerm/4.74.0"
)

// polls deletes 20 resources at a time, and reads each 19 times. The last one stays.
var polls = shape{"5% deletes, the rest polls", 100_000, func(i, n int) *trace.Exchange {
	path := fmt.Sprint(network, "virtualNetworks/vnet-", i/400*20+i%20)
	switch round := i / 20 % 20; {
	case round == 0:
		return accepted(path)
	case round == 19 && i < n-1:
		return arm("GET", path, 404, armError("ResourceNotFound", "The resource was not found."))
	}
	return arm("GET", path, 200, armResource(path, "Deleting"))
}}

// deletes sends all its deletes before it reads any. Every tenth exchange is a read, and the last delete is denied.
var deletes = shape{"deletes at once", 22_000, func(i, n int) *trace.Exchange {
	sent := n * 9 / 10
	path := fmt.Sprint(network, "routeTables/table-", i%sent)
	switch {
	case i == sent-1:
		return arm("DELETE", path, 403, armError("AuthorizationFailed", "Not allowed."))
	case i < sent:
		return accepted(path)
	}
	return arm("GET", path, 404, armError("ResourceNotFound", "The resource was not found."))
}}

var longPoll = shape{"one delete, polled", 50_000, func(i, _ int) *trace.Exchange {
	const path = network + "virtualNetworkGateways/hub"
	if i == 0 {
		return accepted(path)
	}
	return arm("GET", operationOf(path), 200, fmt.Sprintf(`{"status":"InProgress","percentComplete":%d}`, i%100))
}}

// refusals has each subnet refused three times over an interface that is deleted afterwards.
var refusals = shape{"refusals", 20_000, func(i, _ int) *trace.Exchange {
	subnet, nic := fmt.Sprint(network, "virtualNetworks/core/subnets/subnet-", i/4), fmt.Sprint(network, "networkInterfaces/nic-", i/4)
	if i%4 == 3 {
		return arm("DELETE", nic, 200, "")
	}
	return arm("DELETE", subnet, 400, armError("InUseSubnetCannotBeDeleted", "The subnet is in use by "+nic+"/ipConfigurations/primary."))
}}

// listings lists a group of 5,000 after each delete. The first one deleted stays listed.
var listings = shape{"5 MB listings", 60, func(i, _ int) *trace.Exchange {
	member := func(n int) string { return fmt.Sprint(network, "routeTables/table-", n) }
	if i%2 == 0 {
		return arm("DELETE", member(i/2), 200, "")
	}
	items := []string{armResource(member(0), "Succeeded")}
	for n := i/2 + 1; n < 5000; n++ {
		items = append(items, armResource(member(n), "Succeeded"))
	}
	return arm("GET", group+"/resources", 200, `{"value":[`+strings.Join(items, ",")+"]}")
}}

// awsXML terminates an instance, and describes it 19 times. The last one stays.
var awsXML = shape{"AWS XML", 100_000, func(i, n int) *trace.Exchange {
	id, action, state := fmt.Sprintf("i-%017x", i/20), "DescribeInstances", "shutting-down"
	if i%20 == 0 {
		action = "TerminateInstances"
	} else if i%20 == 19 && i < n-1 {
		state = "terminated"
	}
	item := fmt.Sprintf("<instancesSet><item><instanceId>%s</instanceId><imageId>ami-0abcdef1234567890</imageId><instanceState><code>32</code><name>%s</name></instanceState>"+
		"<privateDnsName>ip-10-0-1-7.ec2.internal</privateDnsName><instanceType>t3.micro</instanceType><subnetId>subnet-0a1b2c3d4e5f60718</subnetId><vpcId>vpc-0b2d4f6a8c1e35790</vpcId>"+
		"<groupSet><item><groupId>sg-0a1b2c3d4e5f60718</groupId><groupName>web</groupName></item></groupSet><tagSet><item><key>Name</key><value>web</value></item></tagSet></item></instancesSet>", id, state)
	if action == "DescribeInstances" {
		item = "<reservationSet><item>" + item + "</item></reservationSet>"
	}
	return &trace.Exchange{
		Operation: "EC2/" + action,
		Request: trace.Request{
			Method: "POST", URL: "https://ec2.eu-west-1.amazonaws.com/", Body: trace.NewBody("Action=" + action + "&InstanceId.1=" + id + "&Version=2016-11-15"),
			Header: headerOf("Content-Type", "application/x-www-form-urlencoded", "Amz-Sdk-Invocation-Id", uuid(), "User-Agent", "Terraform/1.15.5 aws-sdk-go-v2/1.41.7",
				"Authorization", "AWS4-HMAC-SHA256 Credential=AKIAIOSFODNN7EXAMPLE/20260102/eu-west-1/ec2/aws4_request, SignedHeaders=host, Signature="+rand.Text()),
		},
		Response: trace.Response{
			Status: 200, Header: headerOf("Content-Type", "text/xml;charset=UTF-8", "X-Amzn-Requestid", uuid(), "Server", "AmazonEC2"),
			Body: trace.NewBody(fmt.Sprintf(`<%sResponse xmlns="http://ec2.amazonaws.com/doc/2016-11-15/"><requestId>%s</requestId>%s</%[1]sResponse>`, action, uuid(), item)),
		},
	}
}}

// each yields a shape's exchanges, evenly spread over an hour.
func (s shape) each(n int, yield func(*trace.Exchange)) {
	start, pause := time.Date(2026, 1, 2, 3, 0, 0, 0, time.UTC), time.Hour/time.Duration(n)
	for i := range n {
		x := s.make(i, n)
		x.ID, x.Start = i+1, start.Add(time.Duration(i)*pause)
		x.End = x.Start.Add(pause / 2)
		yield(x)
	}
}

func uuid() string {
	var b [16]byte
	must(rand.Read(b[:]))
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

func headerOf(pairs ...string) (header trace.Header) {
	for i := 0; i < len(pairs); i += 2 {
		header = append(header, trace.Field{Name: pairs[i], Value: pairs[i+1]})
	}
	return header
}

func armResponseHeader() trace.Header {
	correlation := uuid()
	return headerOf("Content-Type", "application/json; charset=utf-8", "Cache-Control", "no-cache", "Pragma", "no-cache", "Expires", "-1",
		"Strict-Transport-Security", "max-age=31536000; includeSubDomains", "X-Content-Type-Options", "nosniff", "X-Ms-Request-Id", uuid(),
		"X-Ms-Correlation-Request-Id", correlation, "X-Ms-Routing-Request-Id", "WESTEUROPE:20260102T030000Z:"+correlation,
		"X-Ms-Ratelimit-Remaining-Subscription-Reads", "11999")
}

func arm(method, path string, status int, body string) *trace.Exchange {
	return &trace.Exchange{
		Request: trace.Request{
			Method: method, URL: armHost + path + "?api-version=2024-05-01",
			Header: headerOf("User-Agent", userAgent, "Accept", "application/json", "X-Ms-Client-Request-Id", uuid()),
		},
		Response: trace.Response{Status: status, Header: armResponseHeader(), Body: trace.NewBody(body)},
	}
}

func operationOf(path string) string {
	return subscription + "/providers/Microsoft.Network/locations/westeurope/operations/" + path[strings.LastIndexByte(path, '/')+1:]
}

func accepted(path string) *trace.Exchange {
	x := arm("DELETE", path, 202, "")
	x.Response.Header = append(x.Response.Header, headerOf("Azure-AsyncOperation", armHost+operationOf(path)+"?api-version=2024-05-01&s="+rand.Text())...)
	return x
}

func armError(code, message string) string {
	return fmt.Sprintf(`{"error":{"code":%q,"message":%q}}`, code, message)
}

// replySize is that of armResource.
const replySize = 1024

func armResource(path, state string) string {
	text := fmt.Sprintf(`{"id":%q,"etag":%q,"location":"westeurope","properties":{"provisioningState":%q},"note":"`, path, uuid(), state)
	return (text + strings.Repeat("addressPrefixes subnets delegations serviceEndpoints ", 20))[:replySize-2] + `"}`
}
