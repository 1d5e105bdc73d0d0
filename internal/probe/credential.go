package probe

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/deletetrace/deletetrace/trace"
)

// A credential is the newest token that one identity has sent to one host.
type credential struct {
	header trace.Header
	sentAt time.Time
}

type credentialKey struct{ origin, identity string }

// credentials follows tokens as the client renews them. Two providers can use one host as different
// identities, and a probe must not borrow the other's.
type credentials map[credentialKey]*credential

func isCredential(field trace.Field) bool {
	return slices.ContainsFunc([]string{"Authorization", "X-Ms-Authorization-Auxiliary", "X-Auth-Refresh-Token"},
		func(name string) bool { return strings.EqualFold(field.Name, name) })
}

// learn returns nil unless the request has a token that says whose it is. No other kind is ever exchanged
// for a newer one.
func (k credentials) learn(x *trace.Exchange) *credential {
	identity := identityOf(x.Request.Header.Get("Authorization"))
	if identity == "" {
		return nil
	}
	scheme, _, _ := strings.Cut(x.Request.URL, ":")
	who := credentialKey{scheme + "://" + x.Request.Host(), identity}
	c := k[who]
	if c == nil {
		c = new(credential)
		k[who] = c
	}
	if c.header == nil || !x.Start.Before(c.sentAt) && x.Response.Status != http.StatusUnauthorized {
		c.sentAt = x.Start
		c.header = slices.DeleteFunc(slices.Clone(x.Request.Header), func(field trace.Field) bool { return !isCredential(field) })
	}
	return c
}

// identityOf returns the claims that stay the same when a JSON Web Token is renewed, or "".
func identityOf(authorization string) string {
	parts := strings.Split(authorization, ".")
	if len(parts) != 3 {
		return ""
	}
	claims, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || !gjson.GetBytes(claims, "sub").Exists() && !gjson.GetBytes(claims, "oid").Exists() {
		return ""
	}
	return gjson.GetBytes(claims, "{iss,aud,sub,oid,tid,appid,iam_id,account.bss,scope,scp}").Raw
}
