package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	signer "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go/encoding/httpbinding"
)

// A bucket makes S3's three calls itself, and has the SDK sign them: a whole client would slow every start of proctor.
type bucket struct {
	base        *url.URL // of the bucket
	prefix      string
	region      string
	credentials aws.Credentials
	client      *http.Client
}

func openBucket(o Options) (Store, error) {
	name, prefix, _ := strings.Cut(strings.TrimPrefix(o.Address, "s3://"), "/")
	b := &bucket{prefix: strings.TrimPrefix(path.Join("/", prefix, o.Name), "/") + "/", region: cmp.Or(o.getenv("AWS_REGION"), o.getenv("AWS_DEFAULT_REGION"), "us-east-1"),
		credentials: aws.Credentials{AccessKeyID: o.getenv("AWS_ACCESS_KEY_ID"), SecretAccessKey: o.getenv("AWS_SECRET_ACCESS_KEY"), SessionToken: o.getenv("AWS_SESSION_TOKEN")},
		client:      &http.Client{Timeout: 10 * time.Minute, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
	if !b.credentials.HasKeys() {
		return nil, errors.New("there are no credentials for the bucket; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, as `aws configure export-credentials --format env` does")
	}
	address := "https://" + name + ".s3." + b.region + ".amazonaws.com"
	if endpoint := cmp.Or(o.getenv("AWS_ENDPOINT_URL_S3"), o.getenv("AWS_ENDPOINT_URL")); endpoint != "" || strings.Contains(name, ".") {
		address = strings.TrimSuffix(cmp.Or(endpoint, "https://s3."+b.region+".amazonaws.com"), "/") + "/" + name
	}
	var err error
	if b.base, err = url.Parse(address); err != nil || b.base.Host == "" || name == "" {
		return nil, errors.New("the bucket has no address; write the remote as s3://BUCKET/PREFIX, and AWS_ENDPOINT_URL as https://HOST")
	}
	return b, nil
}

func (b *bucket) List(ctx context.Context) (files []string, err error) {
	for query := (url.Values{"list-type": {"2"}, "prefix": {b.prefix}}); ; {
		var page struct {
			XMLName               xml.Name `xml:"ListBucketResult"`
			Contents              []struct{ Key string }
			IsTruncated           bool
			NextContinuationToken string
		}
		if answer, err := b.call(ctx, http.MethodGet, "", query, nil); err != nil {
			return nil, err
		} else if err := xml.Unmarshal(answer, &page); err != nil {
			return nil, fmt.Errorf("%s gave no list of objects: %w", b.base.Host, err)
		}
		for _, object := range page.Contents {
			files = append(files, strings.TrimPrefix(object.Key, b.prefix))
		}
		if !page.IsTruncated {
			return files, nil
		} else if page.NextContinuationToken == query.Get("continuation-token") || page.NextContinuationToken == "" {
			return nil, fmt.Errorf("%s cut its list short, and names no next page", b.base.Host)
		}
		query.Set("continuation-token", page.NextContinuationToken)
	}
}

func (b *bucket) Get(ctx context.Context, file string) ([]byte, error) {
	return b.call(ctx, http.MethodGet, b.prefix+file, nil, nil)
}

func (b *bucket) Put(ctx context.Context, file string, content []byte) error {
	_, err := b.call(ctx, http.MethodPut, b.prefix+file, nil, content)
	return err
}

// call tries again after a fault of the network or the server. Each of the calls can be repeated safely.
func (b *bucket) call(ctx context.Context, method, key string, query url.Values, body []byte) ([]byte, error) {
	for tries := 1; ; tries++ {
		status, answer, err := b.send(ctx, method, key, query, body)
		switch {
		case err == nil && len(answer) > LargestFile:
			return nil, tooLarge(key)
		case err == nil && status == http.StatusOK:
			return answer, nil
		case err == nil:
			var fault struct{ Code, Message string }
			_ = xml.Unmarshal(answer, &fault) // the status may be all there is
			err = fmt.Errorf("%s answered with HTTP %d: %.60s %.200s", b.base.Host, status, fault.Code, fault.Message)
		}
		if passing := status < http.StatusMultipleChoices || status >= http.StatusInternalServerError || status == http.StatusTooManyRequests; !passing || tries == 4 || ctx.Err() != nil {
			return nil, err
		}
		time.Sleep(100 * time.Millisecond << tries)
	}
}

func (b *bucket) send(ctx context.Context, method, key string, query url.Values, body []byte) (status int, answer []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, b.base.String()+"/"+httpbinding.EscapePath(key, false)+"?"+query.Encode(), bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	sum := fmt.Sprintf("%x", sha256.Sum256(body))
	request.URL.ForceQuery = false
	request.Header.Set("X-Amz-Content-Sha256", sum)
	if method == http.MethodPut {
		// A bucket with Object Lock wants a checksum besides that one, and this is the kind that every service knows.
		digest := md5.Sum(body)
		request.Header.Set("Content-MD5", base64.StdEncoding.EncodeToString(digest[:]))
	}
	if err := signer.NewSigner().SignHTTP(ctx, b.credentials, request, sum, "s3", b.region, time.Now(), func(o *signer.SignerOptions) { o.DisableURIPathEscaping = true }); err != nil {
		return 0, nil, err
	}
	response, err := b.client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(io.LimitReader(response.Body, LargestFile+1))
	return response.StatusCode, answer, err
}
