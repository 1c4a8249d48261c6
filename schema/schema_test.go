package schema

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"proctor/internal/project/config"
)

var oddValues = []any{nil, true, -1, 0, 1, 0.5, 11, 1e6, "", "a", "A b", "/a", "2026-01-01", "sha256:" + strings.Repeat("0", 64),
	[]any{}, []any{"a"}, []any{[]any{}}, map[string]any{}, map[string]any{"_a": 1}, map[string]any{"zz": "a"}}

// sample makes a value that mostly follows rule, and now and then doesn't.
func sample(rng *rand.Rand, root, rule map[string]any) any {
	if ref, ok := rule["$ref"].(string); ok {
		rule = root["$defs"].(map[string]any)[strings.TrimPrefix(ref, "#/$defs/")].(map[string]any)
	}
	properties, _ := rule["properties"].(map[string]any)
	items, _ := rule["items"].(map[string]any)
	enum, _ := rule["enum"].([]any)
	values, _ := rule["additionalProperties"].(map[string]any)
	required, _ := rule["required"].([]any)
	switch {
	case rng.IntN(15) == 0:
		return oddValues[rng.IntN(len(oddValues))]
	case enum != nil:
		return enum[rng.IntN(len(enum))]
	case items != nil:
		return []any{sample(rng, root, items)}
	case properties != nil:
		object := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(properties)) {
			if slices.Contains(required, any(key)) != (rng.IntN(10) == 0) {
				property, _ := properties[key].(map[string]any)
				object[key] = sample(rng, root, property)
			}
		}
		return object
	case values != nil:
		return map[string]any{"a": sample(rng, root, values)}
	case rule["type"] == "integer" || rule["type"] == "number":
		return 1
	case rule["pattern"] != nil:
		return oddValues[9+rng.IntN(5)]
	}
	return "a"
}

func TestTheLoaderAgreesWithAFullValidator(t *testing.T) {
	entries, _ := files.ReadDir(".")
	for _, entry := range entries {
		source, _ := files.ReadFile(entry.Name())
		root, err := jsonschema.UnmarshalJSON(bytes.NewReader(source))
		compiler := jsonschema.NewCompiler()
		if err != nil || compiler.AddResource("urn:schema", root) != nil {
			t.Fatal(entry.Name(), err)
		}
		oracle, ours := compiler.MustCompile("urn:schema"), Named(strings.TrimSuffix(entry.Name(), ".schema.json"))
		rng, verdicts := rand.New(rand.NewPCG(1, 2)), map[bool]int{}
		for range 5000 {
			text, _ := json.Marshal(sample(rng, root.(map[string]any), root.(map[string]any)))
			value, _ := jsonschema.UnmarshalJSON(bytes.NewReader(text))
			doc, err := config.Parse("x.json", text)
			if err != nil {
				t.Fatal(err)
			}
			want, got := oracle.Validate(value), doc.Validate(ours).Err()
			if (want == nil) != (got == nil) {
				t.Fatalf("%s on %s:\nours: %v\ntheirs: %v", entry.Name(), text, got, want)
			}
			verdicts[got == nil]++
		}
		if verdicts[true] < 50 || verdicts[false] < 50 {
			t.Errorf("%s: the samples are one-sided: %v", entry.Name(), verdicts)
		}
	}
}
