package vouch

import (
	"bytes"
	"context"
	"crypto"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/notaryproject/tspclient-go"

	"proctor/internal/ledger"
)

// An Authority stamps a checkpoint's text with the time, as RFC 3161 has it.
type Authority struct {
	url   string
	roots *x509.CertPool
}

// NewAuthority takes the certificates, in PEM, that its own must lead to. Only asking needs the URL.
func NewAuthority(url string, roots []byte) (*Authority, error) {
	a := &Authority{url, x509.NewCertPool()}
	if !a.roots.AppendCertsFromPEM(roots) {
		return nil, errors.New("it holds no certificate in PEM, from -----BEGIN CERTIFICATE----- on")
	}
	return a, nil
}

// Kind is KindTimestamp.
func (*Authority) Kind() string { return KindTimestamp }

func (a *Authority) address() string { return a.url }

// Check takes a TimeStampResp. The certificates must have been valid at the time that it gives.
func (a *Authority) Check(checkpoint string, proof []byte) (time.Time, error) {
	var (
		response tspclient.Response
		token    *tspclient.SignedToken
		info     *tspclient.TSTInfo
		stamp    *tspclient.Timestamp
	)
	err := response.UnmarshalBinary(proof)
	if err == nil {
		token, err = response.SignedToken()
	}
	if err == nil {
		info, err = token.Info()
	}
	if err == nil {
		stamp, err = info.Validate([]byte(checkpoint))
	}
	if err == nil {
		_, err = token.Verify(context.Background(), x509.VerifyOptions{Roots: a.roots, CurrentTime: stamp.Value})
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("the timestamp does not verify: %w; check the authority's root certificate", err)
	}
	return stamp.Value, nil
}

func (a *Authority) ask(ctx context.Context, _ *ledger.Ledger, log *ledger.Log) (*ledger.Log, []byte, error) {
	text, _, err := log.Checkpoint(log.Size)
	if err != nil {
		return nil, nil, err
	}
	request, err := tspclient.NewRequest(tspclient.RequestOptions{Content: []byte(text), HashAlgorithm: crypto.SHA256})
	var query []byte
	if err == nil {
		query, err = request.MarshalBinary()
	}
	if err != nil {
		return nil, nil, err
	}
	status, answer, err := post(ctx, a.url, tspclient.MediaTypeTimestampQuery, bytes.NewReader(query))
	var response tspclient.Response
	if err != nil {
		return nil, nil, err
	} else if status != http.StatusOK || response.UnmarshalBinary(answer) != nil {
		return nil, nil, fmt.Errorf("it gave no timestamp, but HTTP %d: %.100q", status, answer)
	}
	return log, answer, response.Validate(request)
}
