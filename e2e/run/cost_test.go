package run

import (
	"encoding/csv"
	"strings"
	"testing"
	"time"

	"proctor/e2e/rig"
	"proctor/e2e/rig/mock"
)

type statement struct {
	Total tokens
	Gates []tokens
	Rows  []struct {
		Group map[string]string
		tokens
		ReportedBy []string `json:"reported_by"`
	}
}

func costs(p *rig.Project, args ...string) (s statement) {
	p.T.Helper()
	p.Run(append([]string{"cost", "--json"}, args...)...).Want(0).JSON(&s)
	return s
}

func TestCostIsGroupedPricedAndShownForEachOpenedGate(t *testing.T) {
	p := project(t, "", spend+`if [ "$1" = dear ]; then `+mend+`; else `+dabble+`; fi`, "models: [cheap, dear]")
	p.Run("cost").Want(0, "No tokens are on record")
	const task = `=HYPERLINK("x"), and mend`
	ends(p, "green", 2, task)
	s := costs(p, "--by", "day,phase,agent,model,task")
	if r := s.Rows[1]; len(s.Rows) != 2 || r.Group["model"] != "dear" || r.Group["agent"] != "dev" || r.Group["task"] != task || r.Input != 1000 || r.CacheRead != 10000 || *r.USD != 0.03 || r.ReportedBy[0] != "client" {
		t.Errorf("rows: %+v", s.Rows)
	}
	if *s.Total.USD != 0.033 || len(s.Gates) != 1 || *s.Gates[0].USD != 0.033 {
		t.Errorf("%+v", s)
	}
	lines, err := csv.NewReader(strings.NewReader(p.Run("cost", "--by", "task", "--format", "csv").Want(0).Stdout)).ReadAll()
	if err != nil || strings.Join(lines[1], "|") != "'"+task+"|2000|200|20000|0|0.033|client" {
		t.Errorf("%q, %v", lines, err)
	}
	p.Run("cost").Want(0, "cache_read", "could have edited", "built in, 20")
	if later := costs(p, "--since", time.Now().UTC().AddDate(0, 0, 2).Format(time.DateOnly)); len(later.Rows)+len(later.Gates) > 0 {
		t.Errorf("in the future: %+v", later)
	}
	p.Run("cost", "--by", "colour").Want(1, "day, phase")
	p.Run("cost", "--since", "yesterday").Want(1, "no day")
}

func TestAnUnknownModelHasAnUnknownCostUntilItIsPriced(t *testing.T) {
	p := project(t, "", spend+`echo '{"model": "anthropic/claude-sonnet-4-5-20250929", "input": 1000000, "cache_write": 1000000}' >>"$PROCTOR_USAGE"; `+mend, "models: [novel]")
	if o := ends(p, "green", 1, "Mend"); o.Spend.USD != nil || !strings.Contains(o.Receipt, "$6.75 + unknown") {
		t.Errorf("%+v", o)
	}
	p.Run("cost", "--format", "csv").Want(0, "novel,1000,100,10000,0,unknown", ",6.75,")
	p.Write(p.Home+"/prices.yaml", "date: '2026-01-01'\nmodels: {novel: {input: 0, output: 0}, claude-sonnet-4-5: {input: 1, output: 1}}")
	if s := costs(p); *s.Total.USD != 2 {
		t.Errorf("with the home's prices: %v", *s.Total.USD)
	}
	p.Write(".proctor/prices.yaml", "models: {novel: {input: -1, output: 1}}")
	p.Run("cost").Want(3, "prices.yaml")
}

func TestAnAuditsTokensAreTheEndpoints(t *testing.T) {
	t.Parallel()
	server := mock.New(t, func(string) mock.Turn { return mock.Turn{Text: "Paris"} })
	p := rig.New(t).With("KEY=" + mock.Key)
	p.Write(".proctor/targets/bot.yaml", "base_url: "+server.URL+"\nmodel: mock\napi_key_env: KEY\napi: anthropic")
	p.Write(".proctor/batteries/one.yaml", "cases: [{id: a, check: must_contain, patterns: [Paris], prompt: Capital}]")
	p.Run("audit", "run", "--battery", "one", "--repeat", "3").Want(0)
	s, n := costs(p, "--by", "agent,model"), len(server.Take())
	if r := s.Rows[0]; len(s.Rows) != 1 || r.Input != 5*n || r.Output != 7*n || r.CacheRead != 4*n || r.ReportedBy[0] != "endpoint" || r.Group["model"] != "mock" {
		t.Errorf("after %d requests: %+v", n, s.Rows)
	}
}

func TestAnAttemptThatReportsNothingIsNotFree(t *testing.T) {
	p := project(t, "", `if [ $PROCTOR_ATTEMPT = 2 ]; then `+spend+mend+`; else `+dabble+`; fi`, "models: [cheap]")
	if o := ends(p, "green", 2, "Mend"); o.Spend.USD != nil || !strings.Contains(o.Receipt, "$0.0030 + unknown") || !strings.Contains(o.Receipt, "none for 1 attempt") {
		t.Errorf("%+v", o)
	}
}
