package remote

import (
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

// These are the answers that a real server can't be made to give. e2e/share has the real one.
func scripted(t *testing.T, answer http.HandlerFunc) Store {
	server := httptest.NewServer(answer)
	t.Cleanup(server.Close)
	store, err := Open(Options{Address: "s3://bucket/our audits", Name: "shop",
		Environ: []string{"AWS_ENDPOINT_URL=" + server.URL, "AWS_ACCESS_KEY_ID=tester", "AWS_SECRET_ACCESS_KEY=made-up"}})
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func page(key, next string) string {
	return fmt.Sprintf("<ListBucketResult><Contents><Key>our audits/shop/%s</Key></Contents><IsTruncated>%t</IsTruncated><NextContinuationToken>%s</NextContinuationToken></ListBucketResult>", key, next != "", next)
}

func TestAListIsReadToItsLastPage(t *testing.T) {
	store := scripted(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, map[string]string{"": page("a", "1+/="), "1+/=": page("b", "")}[r.URL.Query().Get("continuation-token")])
	})
	if files, err := store.List(t.Context()); err != nil || !slices.Equal(files, []string{"a", "b"}) {
		t.Errorf("%q, %v", files, err)
	}
}

func TestAListThatIsNotWholeIsAnError(t *testing.T) {
	for answer, cause := range map[string]string{page("a", "again"): "cut its list short", "<html>Sign in</html>": "no list of objects"} {
		store := scripted(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, answer) })
		if files, err := store.List(t.Context()); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q, %v", files, err)
		}
	}
}

func TestAPutIsSignedAndRepeatedWhole(t *testing.T) {
	var calls atomic.Int32
	store := scripted(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if string(body) != "content" || r.RequestURI != "/bucket/our%20audits/shop/a" || !strings.Contains(r.Header.Get("Authorization"), "Credential=tester/") {
			t.Errorf("%s got %q, with %v", r.RequestURI, body, r.Header)
		} else if calls.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	if err := store.Put(t.Context(), "a", []byte("content")); err != nil || calls.Load() != 2 {
		t.Errorf("%d calls: %v", calls.Load(), err)
	}
}

// The server keeps PutObject's rules for a bucket with a retention period.
func TestABucketWithObjectLockTakesAPut(t *testing.T) {
	store := scripted(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		digest, code := md5.Sum(body), ""
		switch given := r.Header.Get("Content-MD5"); {
		case given == "" && r.Header.Get("X-Amz-Sdk-Checksum-Algorithm") == "":
			code = "InvalidRequest"
		case given != base64.StdEncoding.EncodeToString(digest[:]):
			code = "BadDigest"
		case !strings.Contains(r.Header.Get("Authorization"), "content-md5;"):
			code = "AccessDenied"
		}
		if code != "" {
			http.Error(w, "<Error><Code>"+code+"</Code></Error>", http.StatusBadRequest)
		}
	})
	if err := store.Put(t.Context(), "a", []byte("content")); err != nil {
		t.Error(err)
	}
}

func TestARefusalOrRedirectIsNamedAndFinal(t *testing.T) {
	for _, status := range []int{http.StatusForbidden, http.StatusTemporaryRedirect} {
		var calls atomic.Int32
		store := scripted(t, func(w http.ResponseWriter, _ *http.Request) {
			calls.Add(1)
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			fmt.Fprint(w, "<Error><Code>TheCause</Code></Error>")
		})
		if _, err := store.Get(t.Context(), "a"); err == nil || !strings.Contains(err.Error(), fmt.Sprint(status, ": TheCause")) || calls.Load() != 1 {
			t.Errorf("%d calls: %v", calls.Load(), err)
		}
	}
}

func TestABucketNeedsCredentialsAndAnAddress(t *testing.T) {
	for cause, environ := range map[string][]string{"no credentials": nil, "no address": {"AWS_ACCESS_KEY_ID=a", "AWS_SECRET_ACCESS_KEY=b", "AWS_ENDPOINT_URL=host"}} {
		if _, err := Open(Options{Address: "s3://bucket", Environ: environ}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %s", err, cause)
		}
	}
}
