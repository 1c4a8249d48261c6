package cost

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"proctor/internal/project"
	"proctor/internal/project/config"
	"proctor/internal/project/disk"
	"proctor/schema"
)

//go:embed prices.yaml
var stockPrices []byte

// A Price is in US dollars for a million tokens. A cache's that is not given is the input's.
type Price struct {
	Input        float64  `json:"input"`
	Output       float64  `json:"output"`
	CacheRead    *float64 `json:"cache_read"`
	CacheWrite   *float64 `json:"cache_write"`
	CacheWrite1h *float64 `json:"cache_write_1h"`
}

func (p Price) of(t Tokens) float64 {
	write, long := cmp.Or(p.CacheWrite, &p.Input), min(t.CacheWrite1h, t.CacheWrite)
	return (float64(t.Input)*p.Input + float64(t.Output)*p.Output + float64(t.CacheRead)**cmp.Or(p.CacheRead, &p.Input) +
		float64(t.CacheWrite-long)**write + float64(long)**cmp.Or(p.CacheWrite1h, write)) / 1e6
}

// A Table is one file of prices.
type Table struct {
	Source string `json:"source"`
	Date   string `json:"date,omitempty"`

	models map[string]Price
}

// Prices are tables, of which the first that has a model counts.
type Prices []Table

// LoadPrices lays the project's table over the home's, and that over the one built in.
func LoadPrices(p *project.Project) (Prices, error) {
	files := p.ConfigFiles("prices")
	for _, extension := range []string{".yaml", ".yml", ".json"} {
		if file := filepath.Join(p.Home, "prices"+extension); disk.Exists(file) {
			files = append(files, file)
		}
	}
	var prices Prices
	add := func(doc *config.Document, err error) error {
		var file struct {
			Date   string           `json:"date"`
			Models map[string]Price `json:"models"`
		}
		if err != nil {
			return err
		} else if len(prices) < len(files) { // the table that is built in needs no check
			err = doc.Validate(schema.Named("prices")).Err()
		}
		err = cmp.Or(err, doc.Decode(&file))
		prices = append(prices, Table{doc.Name, file.Date, file.Models})
		return err
	}
	for _, file := range files {
		if err := add(p.Load(file)); err != nil {
			return nil, err
		}
	}
	err := add(config.Parse("prices.yaml", stockPrices))
	prices[len(prices)-1].Source = "built in"
	return prices, err
}

func (ps Prices) String() string {
	var names []string
	for _, t := range ps {
		names = append(names, t.Source+", "+cmp.Or(t.Date, "undated"))
	}
	return strings.Join(names, "; ")
}

var dated = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([-@]20\d\d-?\d\d-?\d\d)?(\[1m\])?$`) })

// Find also tries a name without its provider and its date.
func (ps Prices) Find(model string) (Price, bool) {
	bare := model[strings.LastIndex(model, "/")+1:]
	for _, t := range ps {
		for _, name := range []string{model, bare, dated().ReplaceAllString(bare, "")} {
			if price, found := t.models[name]; found {
				return price, true
			}
		}
	}
	return Price{}, false
}

// A Spend is tokens with their price.
type Spend struct {
	Tokens
	USD      *float64 `json:"usd"`       // nil if any of it is unknown
	KnownUSD float64  `json:"known_usd"` // of the models that have a price
	Unpriced []string `json:"unpriced,omitempty"`
}

// Of prices tokens.
func (ps Prices) Of(m Models) Spend {
	s := Spend{Tokens: m.Sum()}
	for _, model := range slices.Sorted(maps.Keys(m)) {
		if price, found := ps.Find(model); found {
			s.KnownUSD += price.of(m[model])
		} else {
			s.Unpriced = append(s.Unpriced, model)
		}
	}
	if s.KnownUSD = math.Round(s.KnownUSD*1e9) / 1e9; len(s.Unpriced) == 0 {
		s.USD = new(s.KnownUSD)
	}
	return s
}

// Dollars never rounds a cost down to nothing.
func Dollars(usd float64) string {
	switch {
	case usd >= 1 || usd == 0:
		return fmt.Sprintf("$%.2f", usd)
	case usd >= 0.001:
		return fmt.Sprintf("$%.4f", usd)
	}
	return fmt.Sprintf("$%.6f", max(usd, 1e-6))
}

// Money says what is known of the cost.
func (s Spend) Money() string {
	switch {
	case s.USD != nil:
		return Dollars(*s.USD)
	case s.KnownUSD > 0:
		return Dollars(s.KnownUSD) + " + unknown"
	}
	return "unknown"
}

func (s Spend) String() string {
	return fmt.Sprintf("%d tokens in, %d out, %d read from cache and %d written to it; cost %s", s.Input, s.Output, s.CacheRead, s.CacheWrite, s.Money())
}
