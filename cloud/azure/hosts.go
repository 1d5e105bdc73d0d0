package azure

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
)

var hosts = cloud.Hosts{
	Domains: []string{
		"azure.com", "azure.net", "windows.net", "usgovcloudapi.net", "chinacloudapi.cn", "azure.us", "azure.cn",
		"microsoftonline.com", "microsoftonline.us", "microsoftonline.cn", "login.microsoft.com", "graph.microsoft.com",
		"graph.microsoft.us", "dod-graph.microsoft.us", "api.adu.microsoft.com", "purview-service.microsoft.com",
		"azconfig.io", "azuresynapse.net", "azureiotcentral.com", "azmk8s.io", "azk8s.cn", "azuredatabricks.net", "azure-devices.net",
	},
	Kind: func(host string) cloud.HostKind {
		switch {
		case planeOf(host) != noPlane:
			return cloud.APIHost
		case cloud.Under(host, signInDomains...):
			return cloud.SignInHost
		case cloud.Under(host, "azmk8s.io", "cx.aks.containerservice.azure.us", "cx.prod.service.azk8s.cn"):
			return cloud.ClusterHost
		}
		return cloud.OtherHost
	},
}

// A planeKind is a family of Azure's APIs.
type planeKind uint8

// The planes.
const (
	noPlane planeKind = iota
	managerPlane
	// dataPlane is an API of one resource, such as a vault or a storage account.
	dataPlane
	graphPlane
)

var (
	managerDomains = []string{"management.azure.com", "management.usgovcloudapi.net", "management.chinacloudapi.cn"}
	graphDomains   = []string{"graph.microsoft.com", "graph.microsoft.us", "dod-graph.microsoft.us", "microsoftgraph.chinacloudapi.cn"}
	storageDomains = []string{"core.windows.net", "core.usgovcloudapi.net", "core.chinacloudapi.cn", "storage.azure.net"}
	// dataDomains are the other data planes that azurerm and azapi manage.
	dataDomains = []string{
		"vault.azure.net", "vault.usgovcloudapi.net", "vault.azure.cn",
		"managedhsm.azure.net", "managedhsm.usgovcloudapi.net", "managedhsm.azure.cn",
		"azconfig.io", "azconfig.azure.us", "azconfig.azure.cn",
		"dev.azuresynapse.net", "dev.azuresynapse.usgovcloudapi.net", "dev.azuresynapse.azure.cn",
		"batch.azure.com", "batch.usgovcloudapi.net", "batch.chinacloudapi.cn",
		"search.windows.net", "search.azure.us", "search.azure.cn",
		"purview.azure.com", "purview.azure.cn", "purview-service.microsoft.com",
		"digitaltwins.azure.net", "digitaltwins.azure.cn",
		"api.adu.microsoft.com", "azureiotcentral.com", "services.ai.azure.com",
	}
	signInDomains = []string{
		"login.microsoftonline.com", "login.microsoftonline.us", "login.microsoft.com", "login.windows.net",
		"login.chinacloudapi.cn", "login.partner.microsoftonline.cn",
	}
)

// planeOf returns the plane that a host serves. It may have a port.
func planeOf(host string) planeKind {
	host = cloud.HostName(host)
	switch {
	case cloud.Under(host, managerDomains...):
		return managerPlane
	case cloud.Under(host, graphDomains...):
		return graphPlane
	case cloud.Under(host, dataDomains...), storageService(host) != "":
		return dataPlane
	}
	return noPlane
}

// storageService returns "blob", "dfs", "file", "queue" or "table" for a storage account's host, or else "".
// In ACCOUNT.z12.blob.storage.azure.net it is not the second label.
func storageService(host string) string {
	host = cloud.HostName(host)
	for _, domain := range storageDomains {
		if below, ok := strings.CutSuffix(host, domain); ok && strings.HasSuffix(below, ".") {
			below = below[:len(below)-1]
			switch service := below[strings.LastIndexByte(below, '.')+1:]; service {
			case "blob", "dfs", "file", "queue", "table":
				return service
			}
		}
	}
	return ""
}
