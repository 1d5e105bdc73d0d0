package httpapi

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// Each level was once read twice, so that sixty of them never ended.
func TestErrorsQuotedInErrors(t *testing.T) {
	quoted := func(levels int) []Reason {
		body := `{"code":"DiskInUse","message":"No."}`
		for range levels {
			body = fmt.Sprintf(`{"message":"%s"}`, strings.NewReplacer(`\`, `\u005c`, `"`, `\u0022`).Replace(body))
		}
		return Reasons(gjson.Parse(body))
	}
	if got := quoted(3); len(got) != 1 || got[0] != (Reason{Code: "DiskInUse", Message: "No."}) {
		t.Errorf("got %+v", got)
	}
	if got := quoted(60); len(got) != 1 || !strings.Contains(got[0].Message, "DiskInUse") {
		t.Errorf("got %.200v", got)
	}
}
