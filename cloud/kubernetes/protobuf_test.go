package kubernetes

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/trace"
)

func prose(random *rand.Rand, limit int) string {
	words := strings.Fields(`the object "web" has {"f:spec":{}} 2 finalizers, héllo r0 Base64+/== https://a.test/?x=1 "policy"`)
	var text strings.Builder
	for length := random.IntN(limit); text.Len() < length; {
		text.WriteString(words[random.IntN(len(words))] + " ")
	}
	return text.String()
}

func TestDamagedProtobufReadsAsTheWholeDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		names := []string{"example.com/hold", cleanupOfBalancer}[:random.IntN(3)]
		fields := pb(12, pb(1, "note"), pb(2, prose(random, 900)))
		for _, name := range names {
			fields += pb(14, name)
		}
		for range random.IntN(4) {
			fields += pb(17, pb(1, "tool"), pb(2, "Update"), pb(3, "v1"), pbTime(4), pb(6, "FieldsV1"), pb(7, pb(1, prose(random, 20000))), pb(8))
		}
		message := prose(random, 600)
		condition := pb(2, pb(1, "NamespaceContentRemaining"), pb(2, "True"), pbTime(4), pb(5, "Remain"), pb(6, message))
		namespace := pbBody("Namespace", pbMetadata("shop", fields), pb(2, pb(1, "kubernetes")), pb(3, pb(1, "Terminating"), condition, condition))
		refusal := pbBody("Status", pb(1, pb(1), pb(2), pb(3)), pb(2, "Failure"), pb(3, message), pb(4, "Forbidden"),
			pb(5, pb(1), pb(2), pb(3), pb(4, pb(2, message)), pbNumber(5, 0), pb(6)), pbNumber(6, 403))
		for _, damage := range []func(string) string{strings.Clone, logged} {
			o := readBody(trace.NewBody(damage(namespace)), namespaces)
			if o == nil || !o.deleting() || !slices.Equal(o.Metadata.Finalizers, names) || o.conditionMessages() != message+"; "+message {
				t.Errorf("got %.300v from %d bytes", o, len(namespace))
			}
			if o = readBody(trace.NewBody(damage(refusal)), namespaces); o == nil || o.Message != message || o.Reason != "Forbidden" {
				t.Errorf("got %+v from %q", o, damage(refusal))
			}
		}
	}
}

func TestBrokenProtobufIsNotRead(t *testing.T) {
	body := pbBody("Pod", pbMetadata("web", pb(11, pb(1, "a"), pb(2, strings.Repeat("b", 200))), pb(14, "example.com/hold")),
		pb(2, pb(1, pb(1, "v"), pb(2, pb(10, pb(1, "data")))), pb(10, "node-1")), pb(3))
	if o := readBody(trace.NewBody(logged(body)), pods); o == nil || o.Spec.NodeName != "node-1" || o.Spec.Volumes[0].Claim.Name != "data" {
		t.Fatalf("got %+v", o)
	}
	for cut := 30; cut < len(body)-len(pb(3)+pb(4)); cut++ {
		if o := readBody(trace.NewBody(body[:cut]), pods); o != nil {
			t.Errorf("the first %d bytes give %+v", cut, o)
		}
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		mangled := []byte(body)
		mangled[len(magic)+random.IntN(len(body)-len(magic))] = byte(random.Uint32())
		for _, text := range []string{string(mangled), logged(string(mangled))} {
			if text, ok := protobufToJSON(text); ok && !gjson.Valid(text) {
				t.Fatalf("%q gives %s", mangled, text)
			}
		}
	}
}

func TestADamagedListProvesNoAbsence(t *testing.T) {
	list := pbBody("ServiceList", pb(1), pb(2, pbMetadata("web")))
	if call, _ := translate(exchange("GET /api/v1/namespaces/shop/services", 0, 200, list)); len(call.Events) != 2 {
		t.Errorf("the whole list gives %q", outlines(call.Events))
	}
	if call, _ := translate(exchange("GET /api/v1/namespaces/shop/services", 0, 200, logged(list))); call.Events != nil {
		t.Errorf("the damaged list gives %q", outlines(call.Events))
	}
}
