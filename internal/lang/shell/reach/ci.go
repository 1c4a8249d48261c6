package reach

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// An Action is a step of a GitHub workflow that uses an action.
type Action struct {
	// Name has no version: "golangci/golangci-lint-action".
	Name string
	With map[string]string
}

// Pipelines follows every job of the CI settings among files: GitHub Actions, GitLab CI,
// CircleCI and Travis CI. Of a matrix it takes the first entry.
func (p Project) Pipelines(files []string) (Result, []Action) {
	var result Result
	var actions []Action
	for _, file := range files {
		// Each file has a budget of steps of its own.
		w := &walker{project: p, Result: result}
		at := scope{dir: ".", file: file}
		isYAML := path.Ext(file) == ".yml" || path.Ext(file) == ".yaml"
		switch {
		case path.Dir(file) == ".github/workflows" && isYAML:
			actions = append(actions, w.github(at)...)
		case file == ".gitlab-ci.yml":
			w.gitlab(at)
		case file == ".circleci/config.yml":
			w.circle(at)
		case file == ".travis.yml":
			w.travis(at)
		}
		result = w.Result
	}
	return result, actions
}

const (
	needsServices = "services beside it"
	needsSystem   = "another operating system"
	needsSecrets  = "secrets"
	needsNightly  = "a nightly toolchain"
)

// decode reads as much of a CI file as has the expected shape.
func (w *walker) decode(file string, into any) { _ = yaml.Unmarshal([]byte(w.read(file)), into) }

// lines is a YAML string, or a list of them at any depth.
type lines []string

// UnmarshalYAML implements [yaml.Unmarshaler].
func (l *lines) UnmarshalYAML(node *yaml.Node) error {
	var value any
	_ = node.Decode(&value) // The decoder bounds aliases; what it refuses has no lines.
	var add func(value any)
	add = func(value any) {
		switch value := value.(type) {
		case string:
			*l = append(*l, value)
		case []any:
			for _, item := range value {
				add(item)
			}
		}
	}
	add(value)
	return nil
}

type githubDefaults struct {
	Run struct {
		Dir string `yaml:"working-directory"`
	}
}

type githubJob struct {
	RunsOn   lines `yaml:"runs-on"`
	Env      variables
	Defaults githubDefaults
	Services variables
	Strategy struct{ Matrix map[string]yaml.Node }
	Steps    []struct {
		Run, Uses, If string
		Dir           string `yaml:"working-directory"`
		Env, With     variables
	}
}

// matrix returns the first value of each of the job's dimensions, and Linux where there is a choice.
func (j githubJob) matrix() variables {
	values := variables{}
	var included []variables
	if include, ok := j.Strategy.Matrix["include"]; ok {
		_ = include.Decode(&included) // An expression gives no entries.
	}
	for name, node := range j.Strategy.Matrix {
		var choices []string
		if node.Decode(&choices) == nil && len(choices) > 0 {
			linux := slices.IndexFunc(choices, func(choice string) bool { return strings.HasPrefix(choice, "ubuntu") })
			values[name] = choices[max(linux, 0)]
		}
	}
	if len(values) == 0 && len(included) > 0 {
		maps.Copy(values, included[0])
	}
	return values
}

func (w *walker) github(at scope) []Action {
	var workflow struct {
		Env      variables
		Defaults githubDefaults
		Jobs     map[string]githubJob
	}
	w.decode(at.file, &workflow)
	var actions []Action
	for _, name := range slices.Sorted(maps.Keys(workflow.Jobs)) {
		job := workflow.Jobs[name]
		shared := at
		matrix := job.matrix()
		fill := func(at scope, text string) string { return fillGitHub(text, matrix, at.env) }
		set := func(at scope, env variables) scope {
			for _, name := range slices.Sorted(maps.Keys(env)) {
				at = at.with(name, fill(at, env[name]))
			}
			return at
		}
		shared = set(set(shared, workflow.Env), job.Env)
		system := strings.ToLower(fill(shared, strings.Join(job.RunsOn, " ")))
		if strings.Contains(system, "windows") || strings.Contains(system, "macos") {
			shared.needs = needsSystem
		}
		if len(job.Services) > 0 {
			shared.needs = needsServices
		}
		for _, step := range job.Steps {
			action, version, _ := strings.Cut(step.Uses, "@")
			if action != "" {
				actions = append(actions, Action{Name: action, With: step.With})
			}
			if strings.HasPrefix(version, "nightly") || strings.HasPrefix(fill(shared, step.With["toolchain"]), "nightly") {
				shared.needs = needsNightly
			}
			own := set(shared, step.Env)
			own.dir = Resolve(".", fill(own, cmp.Or(step.Dir, job.Defaults.Run.Dir, workflow.Defaults.Run.Dir)))
			for _, value := range step.Env {
				if strings.Contains(value, "secrets.") {
					own.needs = needsSecrets
				}
			}
			if strings.Contains(step.If, "nightly") && !strings.Contains(step.If, "!") {
				own.needs = needsNightly
			}
			first := len(w.Commands)
			w.shell(own, fill(own, step.Run), nil)
			if slices.ContainsFunc(w.Commands[first:], startsContainers) {
				shared.needs = needsServices
			}
		}
	}
	return actions
}

func startsContainers(c Command) bool {
	return strings.HasPrefix(c.Program(), "docker") && (slices.Contains(c.Words, "up") || slices.Contains(c.Words, "-d"))
}

func fillGitHub(text string, matrix, env variables) string {
	return fillIn(text, "${{", "}}", func(expression string) string {
		context, name, _ := strings.Cut(expression, ".")
		value, known := "", false
		switch {
		case expression == "github.workspace":
			return Root
		case context == "matrix":
			value, known = matrix[name]
		case context == "env":
			value, known = env[name]
		}
		if !known {
			return Unknown
		}
		return value
	})
}

func (s scope) withAll(env variables) scope {
	for name, value := range env {
		if strings.Contains(value, "$") {
			value = Unknown
		}
		s = s.with(name, value)
	}
	return s
}

func (w *walker) gitlab(at scope) {
	type job struct {
		Before    lines `yaml:"before_script"`
		Script    lines
		Variables variables
		Services  []yaml.Node
	}
	var jobs map[string]job
	var shared job
	w.decode(at.file, &jobs)
	w.decode(at.file, &shared)
	for _, name := range slices.Sorted(maps.Keys(jobs)) {
		j := jobs[name]
		own := at.withAll(shared.Variables).withAll(j.Variables)
		if len(j.Services)+len(shared.Services) > 0 {
			own.needs = needsServices
		}
		w.shell(own, strings.Join(slices.Concat(j.Before, j.Script), "\n"), nil)
	}
}

func (w *walker) circle(at scope) {
	var config struct {
		Jobs map[string]struct {
			Docker      []yaml.Node
			Environment variables
			Steps       []struct{ Run yaml.Node }
		}
	}
	w.decode(at.file, &config)
	for _, name := range slices.Sorted(maps.Keys(config.Jobs)) {
		job := config.Jobs[name]
		own := at.withAll(job.Environment)
		if len(job.Docker) > 1 {
			own.needs = needsServices
		}
		for _, step := range job.Steps {
			var run struct {
				Command     string
				Environment variables
			}
			if step.Run.Decode(&run) != nil {
				run.Command = step.Run.Value
			}
			text := fillIn(run.Command, "<< ", " >>", func(string) string { return Unknown })
			w.shell(own.withAll(run.Environment), text, nil)
		}
	}
}

func (w *walker) travis(at scope) {
	var config struct {
		Before           lines `yaml:"before_script"`
		Script, Services lines
	}
	w.decode(at.file, &config)
	if len(config.Services) > 0 {
		at.needs = needsServices
	}
	w.shell(at, strings.Join(slices.Concat(config.Before, config.Script), "\n"), nil)
}
