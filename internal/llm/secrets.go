package llm

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"proctor/internal/llm/template"
	"proctor/internal/text/redact"
)

// shortSecret is the least length of a value that is taken for a credential unasked.
const shortSecret = 8

// Secrets returns the endpoint's credentials, longest first: the key, the values
// of variables, passwords in URLs, and what a query or a header holds under a
// name that suggests a credential.
func (e Endpoint) Secrets() []string {
	values := Endpoint{Variables: e.Variables}.values()
	secrets := slices.Concat([]string{strings.TrimSpace(e.APIKey)}, e.Private, secretsInURL(e.BaseURL), secretsInURL(values.URL(e.Proxy)), secretsInHeaders(e.Headers))
	for _, r := range e.HTTP.Requests() {
		secrets = slices.Concat(secrets, secretsInURL(values.URL(r.URL)), secretsInHeaders(r.Headers))
	}
	for _, value := range e.Variables {
		secrets = append(secrets, value, template.EscapeJSON(value))
		if u, err := url.Parse(value); err == nil && u.Host != "" {
			secrets = append(secrets, u.Host) // which errors name alone
		}
	}
	return longestFirst(secrets)
}

// longestFirst keeps a secret from being broken up by a shorter one within it.
func longestFirst(secrets []string) []string {
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.DeleteFunc(slices.Compact(secrets), func(s string) bool { return s == "" })
}

func secretsInURL(text string) (secrets []string) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil {
		return nil
	}
	if name := u.User.Username(); u.User != nil {
		password, _ := u.User.Password()
		if name+password != "" {
			// With no password, the user's place holds a token.
			secrets = append(secrets, cmp.Or(password, name), base64.StdEncoding.EncodeToString([]byte(name+":"+password)))
		}
	}
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		if name, value, _ := strings.Cut(pair, "="); namesCredential(name) {
			decoded, _ := url.QueryUnescape(value)
			secrets = append(secrets, value, decoded)
		}
	}
	return secrets
}

func secretsInHeaders(headers map[string]string) (secrets []string) {
	for name, value := range headers {
		if words := strings.Fields(value); len(words) > 0 && IsCredential(name, value) {
			secrets = append(secrets, words[len(words)-1]) // without its scheme
		}
	}
	return secrets
}

// IsCredential reports whether a named value is a credential that was written out.
func IsCredential(name, value string) bool {
	return namesCredential(name) && len(value) >= shortSecret && template.Names(value) == nil
}

func namesCredential(name string) bool {
	name = strings.ToLower(name)
	for _, word := range []string{"key", "token", "secret", "pass", "pwd", "auth", "sig", "credential", "jwt", "bearer", "cookie"} {
		if strings.Contains(name, word) {
			return true
		}
	}
	return name == "code" // Azure Functions
}

// Redact replaces the endpoint's credentials in text, also where they are
// escaped for JSON or a URL.
func (e Endpoint) Redact(text string) string { return redact.Only(e.Secrets()...).String(text) }

func (c *Client) redact(text string) string { return redact.Only(c.secrets...).String(text) }
