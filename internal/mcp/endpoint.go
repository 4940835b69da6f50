package mcp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	maxRedirects = 10
	// maxErrorBytes is as much of an error's body as could be a JSON-RPC error.
	maxErrorBytes = 64 << 10
	// drainWait is how long a body may stay open after its use before its connection is dropped.
	drainWait = 50 * time.Millisecond
)

// An Endpoint is a server's URL and what every request to it carries. Requests
// never leave its origin, so neither do credentials.
type Endpoint struct {
	URL             *url.URL
	RoundTripper    http.RoundTripper
	Header          http.Header
	Host            string // Overrides the URL's, if set.
	FollowRedirects bool

	mu      sync.Mutex
	cookies http.CookieJar // Made when first needed; a load balancer may pin the session with one.
	moved   *url.URL       // Where POSTs to URL are redirected.
}

// do makes one request, following redirects that keep its method and its origin.
func (e *Endpoint) do(ctx context.Context, verb string, target *url.URL, header http.Header, body []byte) (*http.Response, error) {
	maps.Copy(header, e.Header)
	isHome := target == e.URL
	e.mu.Lock()
	if isHome && e.moved != nil {
		target = e.moved
	}
	e.mu.Unlock()
	for hops := 0; ; hops++ {
		response, err := e.roundTrip(ctx, verb, target, header, body)
		if err != nil {
			return nil, err
		}
		next := redirectOf(response)
		keepsMethod := response.StatusCode >= http.StatusTemporaryRedirect || verb == http.MethodGet
		if next == nil || !keepsMethod || !e.FollowRedirects || !e.ownsURL(next) || hops == maxRedirects {
			return response, nil
		}
		if response.ContentLength > 0 && response.ContentLength < maxErrorBytes {
			_, _ = io.Copy(io.Discard, response.Body) // Only so that the connection is reused.
		}
		response.Body.Close()
		target, header = next, header.Clone()
		if isHome && verb == http.MethodPost {
			e.mu.Lock()
			e.moved = next
			e.mu.Unlock()
		}
	}
}

func (e *Endpoint) roundTrip(ctx context.Context, verb string, target *url.URL, header http.Header, body []byte) (*http.Response, error) {
	request := (&http.Request{Method: verb, URL: target, Host: e.Host, Header: header}).WithContext(ctx)
	if body != nil {
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
		request.Body, _ = request.GetBody()
		request.ContentLength = int64(len(body))
	}
	e.mu.Lock()
	if e.cookies != nil {
		header["Cookie"] = e.Header["Cookie"]
		for _, cookie := range e.cookies.Cookies(target) {
			request.AddCookie(cookie)
		}
	}
	e.mu.Unlock()
	response, err := e.RoundTripper.RoundTrip(request)
	if err == nil && len(response.Header["Set-Cookie"]) > 0 {
		e.mu.Lock()
		if e.cookies == nil {
			e.cookies = must(cookiejar.New(nil))
		}
		e.cookies.SetCookies(target, response.Cookies())
		e.mu.Unlock()
	}
	return response, err
}

// ownsURL reports whether u is on the endpoint's origin. A server that names itself
// by the Host override means the address being probed, and u is changed to say so.
func (e *Endpoint) ownsURL(u *url.URL) bool {
	if u.Scheme != e.URL.Scheme || u.User != nil {
		return false
	}
	if e.Host != "" && strings.EqualFold(u.Host, e.Host) {
		u.Host = e.URL.Host
	}
	implied := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	return strings.EqualFold(u.Hostname(), e.URL.Hostname()) && cmp.Or(u.Port(), implied) == cmp.Or(e.URL.Port(), implied)
}

func redirectOf(response *http.Response) *url.URL {
	if response.StatusCode/100 != 3 {
		return nil
	}
	location, _ := response.Location() // Nil if there is none to follow.
	return location
}

// Media types.
const (
	typeJSON   = "application/json"
	typeStream = "text/event-stream"
	typeHTML   = "text/html"
)

func mediaType(response *http.Response) string {
	media, _, _ := strings.Cut(response.Header.Get("Content-Type"), ";")
	return strings.ToLower(strings.TrimSpace(media))
}

// received notes a response's headers. For a status that is no success it closes
// the body and returns a [StatusError].
func (x *exchange) received(response *http.Response) error {
	x.sawFirstByte()
	x.stopClock()
	if x.Status = response.StatusCode; x.Status/100 == 2 {
		return nil
	}
	defer response.Body.Close()
	if x.Status == http.StatusUnauthorized {
		x.client.checkChallenge(response.Header)
	}
	err := &StatusError{Code: x.Status, Location: redirectOf(response)}
	stop := time.AfterFunc(patience(x.ctx, 5*drainWait), func() { x.cancel(err) })
	defer stop.Stop()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // The status stands without it.
	if mediaType(response) == typeStream {
		_, body, _ = bytes.Cut(body, []byte("data:"))
	}
	if o, notMessage := parseOutline(body); notMessage == nil && o.isV2 && o.failure.present() {
		err.RPC, _ = (&message{outline: o, data: body}).rpcError()
	}
	return err
}

// drain closes a body that is of no more use, reading it first so that the
// connection can serve the next request. It reports whether the body ended.
func (x *exchange) drain(body io.ReadCloser) bool {
	defer body.Close()
	if body == http.NoBody {
		return true
	}
	stop := time.AfterFunc(drainWait, func() { x.cancel(nil) })
	defer stop.Stop()
	_, err := io.CopyN(io.Discard, body, maxErrorBytes)
	return errors.Is(err, io.EOF)
}

var (
	acceptBoth  = []string{typeJSON + ", " + typeStream}
	contentJSON = []string{typeJSON}
)

// postHeader returns the headers of any POST.
func (x *exchange) postHeader() http.Header {
	header := make(http.Header, 8)
	maps.Copy(header, x.header)
	header["Accept"], header["Content-Type"] = acceptBoth, contentJSON
	if x.Method != methodCall {
		// Without a value this is not sent. It lets net/http send the request again
		// when the server closed the idle connection just as it was reused.
		header["Idempotency-Key"] = nil
	}
	return header
}
