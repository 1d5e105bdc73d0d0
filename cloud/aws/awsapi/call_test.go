package awsapi

import (
	"strings"
	"testing"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/trace"
)

// exchange reads "METHOD URL", then "Name: value" lines, then a blank line and a body.
func exchange(text string) *trace.Exchange {
	head, body, _ := strings.Cut(text, "\n\n")
	lines := strings.Split(head, "\n")
	x := &trace.Exchange{Request: trace.Request{Body: trace.NewBody(body)}}
	x.Request.Method, x.Request.URL, _ = strings.Cut(lines[0], " ")
	for _, line := range lines[1:] {
		name, value, _ := strings.Cut(line, ": ")
		if name == "Logged" {
			x.Operation = value
		} else {
			x.Request.Header = append(x.Request.Header, trace.Field{Name: name, Value: value})
		}
	}
	return x
}

func signed(scope string) string {
	return "\nAuthorization: AWS4-HMAC-SHA256 Credential=REDACTED/20270101/" + scope + "/aws4_request, Signature=REDACTED"
}

func TestRecognize(t *testing.T) {
	const balancer = "\n\nAction=DeleteLoadBalancer&Version="
	for request, want := range map[string]string{
		"POST https://ec2.us-gov-west-1.amazonaws.com/\n\nAction=DeleteVpc&Version=2016-11-15":                                  "ec2 DeleteVpc us-gov-west-1",
		"GET https://ec2.amazonaws.com/?Action=DeleteVpc&Version=2014-06-15":                                                    "ec2 DeleteVpc us-east-1",
		"POST https://vpce-0a-xy.ec2.eu-west-1.vpce.amazonaws.com/\n\nAction=DeleteVpc&Version=2016-11-15":                      "ec2 DeleteVpc eu-west-1",
		"POST https://ec2.cn-north-1.amazonaws.com.cn/\nLogged: EC2/DeleteVpc":                                                  "ec2 DeleteVpc cn-north-1",
		"POST http://localhost:4566/\n\nAction=DeleteVpc&Version=2016-11-15":                                                    "ec2 DeleteVpc",
		"POST http://localhost:4566/" + signed("eu-west-1/elasticloadbalancing") + balancer + "2015-12-01":                      "elbv2 DeleteLoadBalancer eu-west-1",
		"POST https://elasticloadbalancing.eu-west-1.amazonaws.com/" + balancer + "2012-06-01":                                  "elb DeleteLoadBalancer eu-west-1",
		"POST https://x.example/\nLogged: elasticloadbalancing/DeleteLoadBalancer" + balancer + "2015-12-01":                    "elbv2 DeleteLoadBalancer",
		"POST https://x.example/\nLogged: Elastic Load Balancing v2/DeleteLoadBalancer":                                         "elbv2 DeleteLoadBalancer",
		"POST https://rds.eu-west-1.amazonaws.com/\nLogged: Neptune/DeleteDBCluster":                                            "rds DeleteDBCluster eu-west-1",
		"POST https://iam.amazonaws.com/" + signed("us-east-1/iam") + "\n\nAction=GetRole&Version=2010-05-08":                   "iam GetRole",
		"POST https://api.ecr.eu-west-1.amazonaws.com/\nX-Amz-Target: AmazonEC2ContainerRegistry_V20150921.DeleteRepository":    "ecr DeleteRepository eu-west-1",
		"POST https://monitoring.eu-west-1.api.aws/service/GraniteServiceVersion20100801/operation/DeleteAlarms":                "cloudwatch DeleteAlarms eu-west-1",
		"POST https://monitoring.eu-west-1.amazonaws.com/\n\nAction=DeleteAlarms&Version=2010-08-01":                            "cloudwatch DeleteAlarms eu-west-1",
		"POST https://email.eu-west-1.amazonaws.com/\n\nAction=DeleteIdentity&Version=2010-12-01":                               "ses DeleteIdentity eu-west-1",
		"DELETE https://email.eu-west-1.amazonaws.com/v2/email/identities/example.com":                                          "sesv2 DeleteEmailIdentity eu-west-1",
		"DELETE https://eks-fips.us-east-2.amazonaws.com/clusters/shop":                                                         "eks DeleteCluster us-east-2",
		"DELETE http://127.0.0.1:5000/clusters/shop" + signed("eu-west-1/eks"):                                                  "eks DeleteCluster eu-west-1",
		"DELETE https://eu-west-1.s3.dualstack.us-east-2.amazonaws.com/?policy=":                                                "s3 DeleteBucketPolicy us-east-2",
		"DELETE https://logs.s3-eu-west-1.amazonaws.com/a/b?x-id=DeleteObject":                                                  "s3 DeleteObject eu-west-1",
		"DELETE http://logs.s3.localhost.localstack.cloud:4566/" + signed("eu-west-1/s3"):                                       "s3 DeleteBucket eu-west-1",
		"GET https://files.example/logs/a?X-Amz-Credential=K%2F20270101%2Feu-west-1%2Fs3%2Faws4_request":                        "s3 GetObject eu-west-1",
		"PUT https://logs.s3.amazonaws.com/a\nx-amz-copy-source: logs/b":                                                        "s3 CopyObject us-east-1",
		"DELETE https://111122223333.s3-control.eu-west-1.amazonaws.com/v20180820/accesspoint/a" + signed("eu-west-1/s3"):       "s3control DeleteAccessPoint eu-west-1",
		"DELETE https://a1b2.execute-api.eu-west-1.amazonaws.com/prod/orders/1" + signed("eu-west-1/execute-api"):               "",
		"DELETE https://eks.eu-west-1.amazonaws.com/things-newer-than-the-table/a":                                              "",
		"DELETE https://s3.eu-de.cloud-object-storage.appdomain.cloud/logs" + signed("eu-de/s3"):                                "",
		"DELETE https://management.azure.com/subscriptions/0/resourceGroups/g?api-version=2021-04-01":                           "",
		"POST https://shop.example/\nContent-Type: application/x-www-form-urlencoded\n\nAction=DeleteBasket&Version=2011-01-17": "",
	} {
		var got string
		if c := Recognize(exchange(request)); c != nil {
			got = strings.TrimSpace(c.Service.Name + " " + c.Op.Name + " " + c.Region)
		}
		if got != want {
			t.Errorf("%s\ngot %q, want %q", request, got, want)
		}
	}
}

func TestIsRead(t *testing.T) {
	for request, want := range map[string]bool{
		"POST https://ec2.amazonaws.com/\n\nAction=DescribeVpcs&Version=2016-11-15":                     true,
		"POST https://batch.eu-west-1.amazonaws.com/v1/describejobqueues":                               true,
		"GET https://ec2.amazonaws.com/?Action=DeleteVpc&Version=2016-11-15":                            false,
		"POST https://kms.eu-west-1.amazonaws.com/\nX-Amz-Target: TrentService.GetSomethingNewerThanUs": false,
	} {
		if got := Recognize(exchange(request)).IsRead(); got != want {
			t.Errorf("%s: got %v", request, got)
		}
	}
}

func TestSalvageKeepsIdentifiersAndNotSecrets(t *testing.T) {
	x := exchange("POST https://rds.eu-west-1.amazonaws.com/\nLogged: RDS/CreateDBInstance\n\n" +
		"DBInstanceIdentifier=orders&MasterUserPassword=x&VpcSecurityGroupIds.member.1=sg-0a1b2c3d&Vers")
	x.Request.Body.Loss = trace.Cut
	if got := strings.Join(Recognize(x).Salvage(), "&"); got != "DBInstanceIdentifier=orders&VpcSecurityGroupIds=sg-0a1b2c3d" {
		t.Errorf("got %s", got)
	}
}

func TestEncodingsGiveTheSameFields(t *testing.T) {
	form := new(Node)
	form.addForm("Ids.member.1=a%26b&Ids.member.2=c&Items.1.State.Name=on&Items.1.Size=7&Items.2.State.Name=off")
	for name, node := range map[string]*Node{
		"form": form,
		"JSON": new(builder).decode(`{"ids": ["a\u0026b", "c"], "items": [{"state": {"name": "on"}, "size": 7}, {"state": {"name": "off"}, "size": null}]}`),
		"XML": new(builder).decode("\uFEFF<?xml version='1.0'?>\r\n<R xmlns='x'><Ids><member>a&amp;b</member> <member><![CDATA[c]]></member></Ids><!-- > -->" +
			"<items><item><state><name>on</name></state><size>7</size></item><item><size/><state><name>\n off </name></state></item></items></R>"),
		"CBOR": new(builder).decode("\xbfcIds\x82ca&baceItems\x82\xa2eState\xa1dNamebondSize\x07\xa1eState\xa1dNamecoff\xff"),
	} {
		got := strings.Join(node.Values("Ids"), ",") + " " + strings.Join(node.Values("Items/State/Name"), ",") + " " + node.Get("Items/Size")
		if got != "a&b,c on,off 7" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestBrokenDocumentsAreNotRead(t *testing.T) {
	for _, text := range []string{"", "OK", "<a><b></a>", "<a><b/>", "</a>", "<a", `{"a": [`, "\xa1aa", strings.Repeat("<a>", 2000) + strings.Repeat("</a>", 2000)} {
		if node := new(builder).decode(text); node != nil {
			t.Errorf("%.20q gives a document", text)
		}
	}
}

func TestWholeTableLoads(t *testing.T) {
	var deletes int
	for _, file := range table().File {
		if file.Name == IndexFile {
			continue
		}
		s := loadService(file.Name)
		for name := range s.operations {
			op := s.Operation(name)
			if op.Verb == cloud.Delete {
				deletes++
			}
			if op.Kind == nil && op.Verb == cloud.Delete || op.Kind != nil && (len(op.Params) != len(op.Kind.Slots) || op.Many && len(op.Fields) == 0) {
				t.Errorf("%s %s does not fit its kind: %+v", s.Name, name, op)
			}
		}
	}
	if deletes < 2800 {
		t.Errorf("only %d deletes", deletes)
	}
}

func BenchmarkLoadEC2(b *testing.B) {
	for b.Loop() {
		loadService("ec2").Operation("DeleteVpc")
	}
}

// A report keeps these labels as they are.
func TestServiceLabelsHoldNoNameOfTheUsers(t *testing.T) {
	for host, want := range map[string]string{
		"ec2.eu-west-1.amazonaws.com":                  "ec2.eu-west-1.amazonaws.com",
		"tf-test-lb.us-east-1.elb.amazonaws.com":       "elb.amazonaws.com",
		"my-app-1.execute-api.eu-west-1.amazonaws.com": "execute-api.eu-west-1.amazonaws.com",
		"my-app-1.s3.amazonaws.com":                    "s3.amazonaws.com",
		"example.com":                                  "",
	} {
		if got := ServiceLabels(host); got != want {
			t.Errorf("%s: got %q, want %q", host, got, want)
		}
	}
}

func TestParseScope(t *testing.T) {
	for credential, want := range map[string]Scope{
		"AWS4-HMAC-SHA256 Credential=KEY/20270101/eu-west-1/ec2/aws4_request, Signature=0": {"KEY", "eu-west-1", "ec2"},
		"KEY/20270101/auto/s3/aws4_request":                                                {"KEY", "auto", "s3"},
		"AWS4-ECDSA-P256-SHA256 Credential=KEY/20270101/s3/aws4_request, Signature=0":      {Service: "s3"},
		"Bearer a/b/c": {},
	} {
		if got := ParseScope(credential); got != want {
			t.Errorf("%s: got %+v", credential, got)
		}
	}
}
