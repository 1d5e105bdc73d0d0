// Package all lists the clouds. Nothing else outside a cloud's own package names one.
package all

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws"
	"github.com/deletetrace/deletetrace/cloud/azure"
	"github.com/deletetrace/deletetrace/cloud/google"
	"github.com/deletetrace/deletetrace/cloud/ibm"
	"github.com/deletetrace/deletetrace/cloud/kubernetes"
	"github.com/deletetrace/deletetrace/cloud/rest"
	"github.com/deletetrace/deletetrace/internal/base/anyof"
	"github.com/deletetrace/deletetrace/internal/base/lazy"
	"github.com/deletetrace/deletetrace/trace"
)

// Clouds are asked in order. The last takes whatever is left.
var Clouds = []*cloud.Cloud{
	&kubernetes.Cloud, // first, because a cluster can have a host of any other
	&azure.Cloud,
	&google.Cloud,
	&ibm.Cloud,
	&aws.Cloud,
	&rest.Cloud,
}

// Fallback is the cloud of whatever no other claims.
func Fallback() *cloud.Cloud { return Clouds[len(Clouds)-1] }

// Named returns the cloud with that name, or else the fallback.
func Named(name cloud.Name) *cloud.Cloud {
	for _, c := range Clouds {
		if c.Name == name {
			return c
		}
	}
	return Fallback()
}

// OfType returns the cloud and provider of a Terraform resource type, or nil.
func OfType(resourceType string) (*cloud.Cloud, cloud.Provider) {
	prefix, _, _ := strings.Cut(resourceType, "_")
	for _, c := range Clouds {
		for _, provider := range c.Providers {
			if provider.Name == prefix {
				return c, provider
			}
		}
	}
	return nil, cloud.Provider{}
}

// Translate returns what an exchange means in cloud-neutral terms.
func Translate(x *trace.Exchange) cloud.Call {
	for _, c := range For(x.Request.Host()) {
		if call, ok := c.Translate(x); ok {
			return call
		}
	}
	return cloud.Call{} // the fallback takes every exchange
}

// ReadError returns the call that an error tells of. The cloud of the resource's type is asked first.
func ReadError(text cloud.ErrorText) (cloud.Failure, bool) {
	failure, ok := readError(text)
	if unlocking().MatchString(text.Text) {
		failure.Intent = 0 // the lock that it deletes is no resource
	} else if ok && failure.Intent == 0 && onlyStopsDeletes(failure.Events[0].Problem) {
		failure.Intent = cloud.Delete
		if failure.Operation == "" && failure.Events[0].Action == cloud.Update {
			failure.Events[0].Action = cloud.Delete
		}
	}
	return failure, ok
}

var unlocking = lazy.Compile(`^(?:Error\s+releasing\s+the\s+state\s+lock|Failed\s+to\s+unlock\s+state)`)

// onlyStopsDeletes reports whether nothing else is refused in that way. A create can find a name or a port in use.
func onlyStopsDeletes(p *cloud.Problem) bool {
	if p == nil {
		return false
	}
	words := strings.ToLower(p.Code + " " + p.Message)
	if p.Cause != cloud.InUse {
		return p.Cause == cloud.NotEmpty || p.Cause == cloud.Locked && anyof.Contains(words, "from deletion", "fromdeletion", "deletion is protected")
	}
	return anyof.Contains(words, "dependen", "being used by", "still ", "delet") ||
		anyof.Contains(words, " is in use", "currently in use", "is referenced", " references the ", "part of the following", "is required by") &&
			!anyof.Contains(words, "already", "name", "address", "port ", "cidr", "range", "updat", "modif", "chang", "creat", "another")
}

func readError(text cloud.ErrorText) (cloud.Failure, bool) {
	own, _ := OfType(text.Type)
	if own != nil && own.ReadError != nil {
		if failure, ok := own.ReadError(text); ok {
			return failure, true
		}
	}
	for _, c := range Clouds {
		if c != own && c.ReadError != nil {
			if failure, ok := c.ReadError(text); ok {
				return failure, true
			}
		}
	}
	return cloud.Failure{}, false
}

// Host returns the cloud in whose domains a host lies, or nil, and what the host serves. It may have a port.
func Host(host string) (*cloud.Cloud, cloud.HostKind) {
	host = cloud.HostName(host)
	for _, c := range Clouds {
		if cloud.Under(host, c.Hosts.Domains...) {
			return c, c.Hosts.KindOf(host)
		}
	}
	return nil, cloud.OtherHost
}

// IsSignIn reports whether a request to a cloud's API host only signs in, and so must never be stored.
func IsSignIn(host, path string) bool {
	c, _ := Host(host)
	return c != nil && c.Hosts.IsSignIn != nil && c.Hosts.IsSignIn(cloud.HostName(host), path)
}

// recentHosts remembers the answers of For, which is asked for every exchange.
var (
	recentHosts [128]atomic.Pointer[hostClouds]
	seed        = maphash.MakeSeed()
)

type hostClouds struct {
	host   string
	clouds []*cloud.Cloud
}

// For returns the clouds that can claim traffic to a host, in order. One cloud's API host is no other's.
func For(host string) []*cloud.Cloud {
	slot := &recentHosts[maphash.String(seed, host)%uint64(len(recentHosts))]
	known := slot.Load()
	if known == nil || known.host != host {
		owner, kind := Host(host)
		known = &hostClouds{strings.Clone(host), slices.DeleteFunc(slices.Clone(Clouds), func(c *cloud.Cloud) bool {
			return kind == cloud.APIHost && c != owner && c.Hosts.Domains != nil
		})}
		slot.Store(known)
	}
	return known.clouds
}
