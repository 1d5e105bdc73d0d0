package aws

import (
	"strings"

	"github.com/deletetrace/deletetrace/cloud"
	"github.com/deletetrace/deletetrace/cloud/aws/awsapi"
	"github.com/deletetrace/deletetrace/internal/base/printable"
	"github.com/deletetrace/deletetrace/trace"
)

var requests = cloud.Requests{
	CorrelationHeaders: []string{"X-Amz-Id-2"},
	CurlSigning:        curlSigning,
	SigningHeaders:     []string{"X-Amz-Security-Token", "X-Amz-Date", "X-Amz-Content-Sha256"},
}

func curlSigning(header trace.Header) []string {
	authorization := header.Get("Authorization")
	if !strings.HasPrefix(authorization, "AWS4-") {
		return nil
	}
	provider := "aws:amz"
	if scope := awsapi.ParseScope(authorization); scope.Region != "" {
		provider += ":" + scope.Region + ":" + scope.Service
	}
	// Without backslashes, fish reads the quotes as sh does.
	provider = printable.ShellWord(strings.ReplaceAll(printable.Line(provider), `\`, ""))
	words := []string{"--aws-sigv4", provider, "--user", `"$AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY"`}
	if header.Get("X-Amz-Security-Token") != "" {
		words = append(words, "-H", `"X-Amz-Security-Token: $AWS_SESSION_TOKEN"`)
	}
	return words
}
