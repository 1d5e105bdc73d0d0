package all_test

import (
	"testing"

	"github.com/deletetrace/deletetrace/cloud/all"
)

func BenchmarkTranslate(b *testing.B) {
	const (
		network = group + "/providers/Microsoft.Network/virtualNetworks/core"
		compute = "https://compute.googleapis.com/compute/v1/projects/shop/global/"
		running = `{"kind":"compute#operation","name":"operation-1","operationType":"delete","status":"RUNNING","targetLink":"` + compute + `networks/core",` +
			`"selfLink":"` + compute + `operations/operation-1"}`
	)
	for _, c := range [][2]string{
		{"azure read", "GET https://management.azure.com" + network + `?api-version=2024-05-01 -> 200 {"name":"core","id":"` + network +
			`","location":"westeurope","properties":{"provisioningState":"Deleting","addressSpace":{"addressPrefixes":["10.0.0.0/16"]}}}`},
		{"azure delete", "DELETE https://management.azure.com" + network + "?api-version=2024-05-01 -> 202"},
		{"azure refusal", "DELETE https://management.azure.com" + network + `/subnets/a -> 400 {"error":{"code":"InUseSubnetCannotBeDeleted",` +
			`"message":"The subnet is in use by ` + group + `/providers/Microsoft.Network/networkInterfaces/nic/ipConfigurations/primary."}}`},
		{"google read", "GET " + compute + `networks/core?alt=json -> 200 {"kind":"compute#network","name":"core","selfLink":"` + compute + `networks/core"}`},
		{"google delete", "DELETE " + compute + "networks/core?alt=json -> 200 " + running},
		{"google poll", "GET " + compute + "operations/operation-1?alt=json -> 200 " + running},
		{"kubernetes read", `GET https://cluster.test/apis/apps/v1/namespaces/shop/deployments/web -> 200 {"kind":"Deployment","metadata":{"name":"web","uid":"u"}}`},
		{"ibm read", `GET https://eu-de.iaas.cloud.ibm.com/v1/subnets/s?version=2026-01-01&generation=2 -> 200 {"id":"s","status":"deleting","vpc":{"id":"v"}}`},
		{"rest read", `GET https://api.example.com/v2/volumes/7 -> 200 {"volume":{"id":7,"name":"data","status":"available"}}`},
		{"rest delete", `DELETE https://api.example.com/v2/volumes/7 -> 204`},
	} {
		x := exchange(c[1])
		b.Run(c[0], func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				all.Translate(x)
			}
		})
	}
}

func BenchmarkReadError(b *testing.B) {
	cases := errorCases(b)
	for b.Loop() {
		for _, c := range cases {
			all.ReadError(c.text)
		}
	}
}
