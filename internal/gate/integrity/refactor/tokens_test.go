package refactor

import (
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var all = flag.Bool("all", false, "try every mutant of Python's tokens, of which each takes a process")

// lookalikes are the tokens that may stand in for each other, and leave a text that parses.
var lookalikes = []string{
	"+ - * /", "== != <= >=", "< >", "&& ||", "+= -= = :=", "++ --", "and or", "is in", "in of", "true false",
	"break continue", "get set static async", "var const", "let static", "defer go", "return throw raise yield",
	"struct enum", "if while", "?. .",
}

// mutantsOf returns the tokens to try in the place of one.
func mutantsOf(token string) []string {
	mutants := []string{""}
	switch last := token[len(token)-1]; {
	case last == '"' && len(token) > 1:
		mutants = append(mutants, token[:len(token)-1]+`z"`)
	case last >= '0' && last <= '9':
		mutants = append(mutants, token+"1")
	case last >= 'A' && last <= 'Z' || last >= 'a' && last <= 'z':
		mutants = append(mutants, token+"z")
	}
	for _, row := range lookalikes {
		if others := strings.Fields(row); slices.Contains(others, token) {
			mutants = append(mutants, slices.DeleteFunc(others, func(other string) bool { return other == token })...)
		}
	}
	return mutants
}

// TestEveryTokenCounts drops or replaces each token of the files in testdata/tokens, which use most of each
// grammar. No mutant may pass for a refactoring, but for tokens between « and », which may change.
func TestEveryTokenCounts(t *testing.T) {
	tokens := regexp.MustCompile(`«[^»]*»|"[^"\n]*"|\w+|[-+*/=!<>:]=|&&|\|\||\+\+|--|\*\*|\?\.|\.\.\.|::|<-|\S`)
	unmarked := strings.NewReplacer("«", "", "»", "").Replace
	samples, _ := filepath.Glob("testdata/tokens/*.txt")
	for _, sample := range samples {
		file := strings.TrimSuffix(filepath.Base(sample), ".txt")
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			isPython := strings.HasSuffix(file, ".py")
			if _, err := exec.LookPath("python3"); err != nil && isPython {
				t.Skip("python3 is not installed")
			}
			content, err := os.ReadFile(sample)
			if err != nil {
				t.Fatal(err)
			}
			text := string(content)
			obstacleTo := func(after string) *Obstacle {
				change := Change{Path: file, Before: new(unmarked(text)), After: new(unmarked(after)), IsTest: true}
				return Compare([]Change{change}).Obstacle
			}
			if obstacle := obstacleTo("\n" + text); obstacle != nil {
				t.Fatalf("the sample differs from itself: %v", obstacle)
			}
			places := tokens.FindAllStringIndex(text, -1)
			if isPython && !*all {
				random := rand.New(rand.NewPCG(1, 2))
				random.Shuffle(len(places), func(i, j int) { places[i], places[j] = places[j], places[i] })
				places = places[:12]
			}
			for _, place := range places {
				before, token, after := text[:place[0]], text[place[0]:place[1]], text[place[1]:]
				if strings.HasPrefix(token, "«") {
					continue
				}
				for _, mutant := range mutantsOf(token) {
					if obstacleTo(before+mutant+after) == nil {
						line := strings.Count(before, "\n") + 1
						t.Errorf("line %d: %q may become %q, before %.12q", line, token, mutant, after)
					}
				}
			}
		})
	}
}
