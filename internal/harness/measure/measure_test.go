package measure

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

func read(kind string, opts Options, files ...string) (Result, error) {
	var sources []io.Reader
	for _, file := range files {
		sources = append(sources, strings.NewReader(file))
	}
	return readFrom(kind, opts, sources...)
}

func readFrom(kind string, opts Options, sources ...io.Reader) (Result, error) {
	r, err := NewReader(kind, opts)
	if err != nil {
		return Result{}, err
	}
	for _, src := range sources {
		_ = r.Add(src) // Result repeats the error
	}
	return r.Result()
}

// describe lists metrics by name, with a coverage group as "lines 3/4" if its
// percentage agrees.
func describe(res Result, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(res.Metrics)) {
		g, _, _ := strings.Cut(name, ".")
		covered, isGroup := res.Metrics[g+".covered"]
		if total := res.Metrics[g+".total"]; isGroup && res.Metrics[g+".pct"] == covered*100/total {
			parts = append(parts, fmt.Sprintf("%s %v/%v", g, covered, total))
		} else {
			parts = append(parts, fmt.Sprintf("%s %v", name, res.Metrics[name]))
		}
	}
	return strings.Join(slices.Compact(parts), ", ")
}

func TestSamplesInEveryEncoding(t *testing.T) {
	utf16 := func(order unicode.Endianness, text string) io.Reader {
		return unicodeReader(t, order, strings.ToValidUTF8(text, "?"))
	}
	for _, s := range samples() {
		for form, src := range map[string]io.Reader{
			"plain":        strings.NewReader(s.text),
			"byte by byte": iotest.OneByteReader(strings.NewReader(s.text)),
			"BOM and CRLF": strings.NewReader("\ufeff" + strings.ReplaceAll(s.text, "\n", "\r\n")),
			"UTF-16LE":     utf16(unicode.LittleEndian, s.text),
			"UTF-16BE":     utf16(unicode.BigEndian, s.text),
		} {
			if got := describe(readFrom(s.kind, s.options(), src)); got != s.want {
				t.Errorf("%s, %s:\n got %s\nwant %s", s.name, form, got, s.want)
			}
		}
	}
}

func unicodeReader(t *testing.T, order unicode.Endianness, text string) io.Reader {
	encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return strings.NewReader(encoded)
}

func TestMetricNamesAreThoseThatSamplesGive(t *testing.T) {
	given := map[string][]string{}
	for _, s := range samples() {
		res, _ := read(s.kind, s.options(), s.text)
		given[s.kind] = slices.AppendSeq(given[s.kind], maps.Keys(res.Metrics))
	}
	for _, kind := range append(Kinds(), "unknown") {
		slices.Sort(given[kind])
		if got, want := slices.Sorted(slices.Values(MetricNames(kind))), slices.Compact(given[kind]); !slices.Equal(got, want) {
			t.Errorf("MetricNames(%q) = %v, but its samples give %v", kind, got, want)
		}
	}
}

func TestEveryPrefixIsAnError(t *testing.T) {
	for _, s := range samples() {
		for n := range len(strings.TrimSpace(s.text)) {
			prefix := s.text[:n]
			if res, err := read(s.kind, s.options(), prefix); err == nil && res.Broken == "" && !cutIsInvisible(s, prefix) {
				t.Errorf("%s reads when cut off after %q", s.name, prefix[max(0, n-40):])
			}
		}
	}
}

// cutIsInvisible reports whether a prefix is itself a whole report.
func cutIsInvisible(s sample, prefix string) bool {
	switch s.kind {
	case "lcov":
		return strings.HasSuffix(strings.TrimSpace(prefix), "end_of_record")
	case "go-cover":
		return strings.HasSuffix(prefix, "\n")
	}
	return false
}

func TestSeveralFiles(t *testing.T) {
	for _, s := range samples() {
		f, _ := formatOf(s.kind)
		if f.family == valueFamily || s.name == "last run" {
			continue
		}
		once, _ := read(s.kind, Options{}, s.text)
		if f.family != coverageFamily {
			for name := range once.Metrics {
				once.Metrics[name] *= 2
			}
		}
		if got, want := describe(read(s.kind, Options{}, s.text, s.text)), describe(once, nil); got != want {
			t.Errorf("%s twice:\n got %s\nwant %s", s.name, got, want)
		}
		if _, err := read(s.kind, Options{}, s.text, "<{ not a report\n", s.text); err == nil {
			t.Errorf("%s: a bad file between good ones is forgotten", s.name)
		}
	}
}

func TestReadErrorIsNotAnEnd(t *testing.T) {
	errDisk := errors.New("disk failed")
	for _, s := range samples() {
		src := io.MultiReader(strings.NewReader(s.text), iotest.ErrReader(errDisk))
		if _, err := readFrom(s.kind, s.options(), src); !errors.Is(err, errDisk) {
			t.Errorf("%s: error = %v, want the reader's", s.name, err)
		}
	}
}

func TestSampleOfAnotherKindIsAnError(t *testing.T) {
	for _, s := range samples() {
		for _, kind := range Kinds() {
			bothAreTAP := strings.HasPrefix(kind, "tap") && strings.HasPrefix(s.kind, "tap")
			if res, err := read(kind, Options{}, s.text); kind != s.kind && !bothAreTAP && err == nil {
				t.Errorf("%s reads as %s: %v", s.name, kind, res.Metrics)
			}
		}
	}
}

func TestNewReaderRefuses(t *testing.T) {
	for _, c := range []struct {
		kind string
		opts Options
		want string
	}{
		{"clover", Options{}, "use one of lcov, cobertura, simplecov, go-cover, jacoco, istanbul, json, junit, tap, go-test, jest, rspec, tape, cargo-test, sarif"},
		{"lcov", Options{Pointer: "/a"}, "only to kind json"},
		{"junit", Options{Paths: []string{"a"}}, "only to coverage"},
		{"lcov", Options{Paths: []string{"src/[a"}}, "not a glob"},
		{"lcov", Options{Paths: []string{"!"}}, "not a glob"},
		{"json", Options{Pointer: "a/b"}, "not a JSON pointer"},
		{"json", Options{Pointer: "/a~2"}, "not a JSON pointer"},
	} {
		if _, err := NewReader(c.kind, c.opts); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("NewReader(%q, %+v) = %v, want %q", c.kind, c.opts, err, c.want)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, s := range samples() {
		f.Add(uint8(slices.Index(Kinds(), s.kind)), s.text)
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		s := sample{kind: Kinds()[int(which)%len(Kinds())]}
		res, err := read(s.kind, s.options(), text)
		slow, slowErr := readFrom(s.kind, s.options(), iotest.OneByteReader(strings.NewReader(text)))
		if whole, pieces := describe(res, err), describe(slow, slowErr); whole != pieces {
			t.Errorf("read whole: %s\nbyte by byte: %s", whole, pieces)
		}
		for name, value := range res.Metrics {
			if !slices.Contains(MetricNames(s.kind), name) {
				t.Errorf("%s is not among the kind's metrics", name)
			}
			if strings.HasSuffix(name, ".pct") && (value < 0 || value > 100) {
				t.Errorf("%s = %v", name, value)
			}
		}
	})
}
