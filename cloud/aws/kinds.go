package aws

import "strings"

// The tables name kinds as Resource.Kind does, several between commas.
const (
	aGroup        = "ec2 SecurityGroup"
	anInterface   = "ec2 NetworkInterface"
	attached      = anInterface + "," + anInterface + " attachment"
	networks      = "ec2 Vpc,ec2 Subnet"
	gateways      = "ec2 InternetGateway,ec2 InternetGateway attachment"
	addresses     = "ec2 Address,ec2 Address attachment," + gateways
	hasInterface  = networks + "," + aGroup + "," + anInterface + "," + addresses
	holdsDatabase = networks + ",rds DBSubnetGroup,rds DBCluster"
	certificates  = "acm Certificate,iam ServerCertificate"
)

func isAmong(kind, kinds string) bool {
	return kind != "" && strings.Contains(","+kinds+",", ","+kind+",")
}

func serviceOf(kind string) string {
	service, _, _ := strings.Cut(kind, " ")
	return service
}
