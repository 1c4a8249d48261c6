package target

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"proctor/internal/ledger"
	"proctor/internal/llm"
	"proctor/internal/llm/template"
	"proctor/internal/project/process"
	"proctor/internal/text/redact"
)

// An Endpoint is a model or an agent, and the way to reach it. It holds no key.
type Endpoint struct {
	BaseURL   string  `json:"base_url"`
	Model     string  `json:"model"`
	APIKeyEnv string  `json:"api_key_env"`
	TimeoutS  float64 `json:"timeout_s"`

	Proxy             string  `json:"proxy,omitempty"`
	CAFile            string  `json:"ca_file,omitempty"`
	RequestsPerMinute float64 `json:"requests_per_minute,omitempty"`
	Protocol

	root string // of the project
}

// A Protocol is how an endpoint is spoken to. Any of it may change what the agent does.
type Protocol struct {
	API        string            `json:"api,omitempty"`
	Stream     bool              `json:"stream,omitempty"`
	Headers    map[string]string `json:"headers,omitempty"`
	TakesTools *bool             `json:"takes_tools,omitempty"`
	llm.Description

	Run     []string          `json:"run,omitempty"`
	Cwd     string            `json:"cwd,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	PassEnv []string          `json:"pass_env,omitempty"`
}

// Wire adds the key and the other values from the environment.
func (e Endpoint) Wire(getenv func(string) string) llm.Endpoint {
	wire := llm.Endpoint{API: e.API, BaseURL: e.BaseURL, Model: e.Model, Timeout: time.Duration(e.TimeoutS * float64(time.Second)),
		RequestsPerMinute: e.RequestsPerMinute, Stream: e.Stream, IgnoresTools: e.TakesTools != nil && !*e.TakesTools,
		Headers: e.Headers, Proxy: e.Proxy, HTTP: e.description(), Variables: map[string]string{}}
	if e.CAFile != "" {
		wire.CAFile = e.abs(e.CAFile)
	}
	if e.APIKeyEnv != "" {
		wire.APIKey = strings.TrimSpace(getenv(e.APIKeyEnv))
	}
	for _, name := range e.templated() {
		wire.Variables[name] = strings.TrimSpace(getenv(name))
	}
	if e.API == llm.Command {
		wire.Program, wire.Private = e.program(getenv)
	}
	return wire
}

// HasOwnCode reports whether the endpoint is an application, and not a bare model.
func (e Endpoint) HasOwnCode() bool { return e.API == llm.HTTP || e.API == llm.Command }

func (e Endpoint) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(e.root, path)
}

// description puts base_url before each url that is only a path.
func (e Endpoint) description() llm.Description {
	whole := func(url string) string {
		if strings.HasPrefix(url, "/") {
			return strings.TrimRight(e.BaseURL, "/") + url
		}
		return url
	}
	d := e.Description
	if d.Request.URL = whole(d.Request.URL); d.Setup != nil {
		d.Setup = new(*d.Setup)
		d.Setup.URL = whole(d.Setup.URL)
	}
	return d
}

// program gets what a verifier with the network would, since it has a model to reach.
func (e Endpoint) program(getenv func(string) string) (command process.Command, secrets []string) {
	env := process.Environment(func(name string) (string, bool) { return getenv(name), getenv(name) != "" }, e.PassEnv, true)
	for _, name := range e.PassEnv {
		if value := env[name]; (redact.Redactor{}).WithVariable(name, value).String(value) != value {
			secrets = append(secrets, strings.TrimSpace(value))
		}
	}
	for name, value := range e.Env {
		if llm.IsCredential(name, value) {
			secrets = append(secrets, value)
		}
	}
	env["CI"], env["PROCTOR_ROOT"] = "1", e.root
	maps.Copy(env, e.Env)
	return process.Command{Argv: e.Run, Dir: e.abs(e.Cwd), Env: env}, secrets
}

// templated lists the variables that {{env.NAME}} names.
func (e Endpoint) templated() (names []string) {
	used := template.Names(slices.AppendSeq([]string{e.Proxy}, maps.Values(e.Headers))...)
	for _, r := range e.description().Requests() {
		used = append(used, r.Placeholders()...)
	}
	for _, placeholder := range used {
		if name, ok := strings.CutPrefix(placeholder, template.Env); ok {
			names = append(names, name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// Variables lists the variables that the target's endpoints read.
func (t *Target) Variables() (names []string) {
	for _, e := range []*Endpoint{&t.Endpoint, cmp.Or(t.Judge, new(Endpoint))} {
		for _, name := range slices.Concat([]string{e.APIKeyEnv}, e.templated(), e.PassEnv) {
			if name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// JudgeAt returns a judge at a URL that the caller gave. Only at a URL of the
// target's own does it get that endpoint's format, key and headers. Elsewhere
// the URL's ending chooses the format.
func (t *Target) JudgeAt(base string) Endpoint {
	own := cmp.Or(t.Judge, new(Endpoint))
	for _, known := range []*Endpoint{own, &t.Endpoint} {
		same := *known
		same.BaseURL, same.TimeoutS = base, own.TimeoutS
		if _, err := llm.URL(known.API, known.BaseURL); err == nil && same.PublicURL() == known.PublicURL() {
			return same
		}
	}
	judge := Endpoint{BaseURL: base, TimeoutS: own.TimeoutS}
	for _, api := range []string{llm.Responses, llm.Anthropic} {
		if full, _ := llm.URL(api, base); full == base {
			judge.API = api
		}
	}
	return judge
}

// Unset lists the variables that the endpoint needs, and that are empty.
func (e Endpoint) Unset(getenv func(string) string) []string {
	return slices.DeleteFunc(append([]string{e.APIKeyEnv}, e.templated()...), func(name string) bool {
		return name == "" || strings.TrimSpace(getenv(name)) != ""
	})
}

func (e Endpoint) bare() llm.Endpoint { return e.Wire(func(string) string { return "" }) }

// PublicURL is where requests go, without credentials. For a program, it is the command line.
func (e Endpoint) PublicURL() string { return e.bare().Address() }

// publicProtocol is the protocol as JSON, without credentials. It is empty for
// plain Chat Completions, however that is written.
func (e Endpoint) publicProtocol() string {
	p := e.Protocol
	if p.Description = e.description(); p.API == llm.Chat {
		p.API = ""
	}
	if p.TakesTools != nil && *p.TakesTools {
		p.TakesTools = nil
	}
	if text := string(ledger.JSON(p)); text != "{}" {
		return e.bare().Redact(text)
	}
	return ""
}

// IsVariableName also accepts the empty name.
func IsVariableName(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
}
