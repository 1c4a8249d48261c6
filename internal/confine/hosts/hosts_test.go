package hosts

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestWhatAListAllows(t *testing.T) {
	list := Parse([]string{
		"API.Example.com.", "*.example.org", "db.test:5432", "192.0.2.7", "[2001:DB8::7]:443", "k.test",
	})
	for _, c := range []struct {
		host    string
		port    uint16
		allowed bool
	}{
		{"api.example.com", 443, true},
		{"Api.EXAMPLE.com.", 8080, true},
		{"a.example.org", 443, true},
		{"a.b.example.org.", 22, true},
		{"db.test", 5432, true},
		{"192.0.2.7", 80, true},
		{"::ffff:192.0.2.7", 80, true},
		{"[2001:db8:0::7]", 443, true},
		{"example.com", 443, false},
		{"x.api.example.com", 443, false},
		{"api.example.com.evil.test", 443, false},
		{"api.example.com..", 443, false},
		{"example.org", 443, false},
		{".example.org", 443, false},
		{"notexample.org", 443, false},
		{"evil.test\x00.example.org", 443, false},
		{"evil.test/.example.org", 443, false},
		{"::1%.example.org", 443, false},
		{"\u212a.test", 443, false},
		{"db.test", 5433, false},
		{"192.0.2.8", 80, false},
		{"3221225991", 80, false},
		{"2001:db8::7", 80, false},
		{"", 443, false},
	} {
		if got := list.Allows(Canonical(c.host), c.port); got != c.allowed {
			t.Errorf("%q at port %d is allowed: %v", c.host, c.port, got)
		}
	}
}

func TestAnEntryThatIsNoHostSaysWhatToWrite(t *testing.T) {
	for entry, advice := range map[string]string{
		"https://api.example.com": "no scheme", "example.com/v1": "path", "10.0.0.0/8": "mask",
		"*": "network: true", "api.*.com": "only at the start", "*example.com": "only at the start",
		"a.test:0": "port", "a.test:65536": "port", "a.test:https": "port", "a.test:": "port",
		"": "write a name", "a b": "write a name", "a..b": "write a name", ".example.com": "write a name",
		"bücher.example": "xn--", "127.1": "address", "0x7f000001": "address", "0.0.0.0": "address",
		"*.192.0.2.7": "address", "user@a.test": "write a name", "fe80::1%eth0": "address",
	} {
		said := "nothing"
		Network{Hosts: []string{entry}}.Check(func(_ int, _, fix string) { said = fix })
		if !strings.Contains(said, advice) || Parse([]string{entry}) != nil {
			t.Errorf("of %q it says %s", entry, said)
		}
	}
}

// Evidence is bound to a verifier's JSON, so that of true and false must stay as it is.
func TestANetworkIsWrittenAsItWasRead(t *testing.T) {
	for given, want := range map[string]string{
		`{"n":true}`: `{"n":true}`, `{"n":false}`: `{}`, `{"n":[]}`: `{}`, `{"n":["A.test"]}`: `{"n":["A.test"]}`,
	} {
		var v struct {
			N Network `json:"n,omitzero"`
		}
		if err := json.Unmarshal([]byte(given), &v); err != nil {
			t.Fatal(err)
		}
		if got, _ := json.Marshal(v); string(got) != want {
			t.Errorf("%s became %s", given, got)
		}
	}
}
