package prober

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mcpexporter/mcp_exporter/internal/mcptest"
)

// A certificate is self-signed, so its file is also its CA file.
type certificate struct {
	tls.Certificate
	file, keyFile string
}

func newCertificate(t *testing.T, host string, expires time.Time) certificate {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{DNSNames: []string{host}, NotBefore: expires.AddDate(-1, 0, 0), NotAfter: expires}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	key, _ := x509.MarshalPKCS8PrivateKey(private)
	certPEM, keyPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	if err != nil {
		t.Fatal(err)
	}
	return certificate{pair, writeFile(t, "cert.pem", string(certPEM)), writeFile(t, "key.pem", string(keyPEM))}
}

func serveTLS(t *testing.T, c certificate, settings *tls.Config) (url string, server *mcptest.Server) {
	server = mcptest.New(t, script{"initialize": mcptest.WithSession})
	settings.Certificates = []tls.Certificate{c.Certificate}
	server.TLS, server.EnableHTTP2, server.Config.ErrorLog = settings, true, log.New(io.Discard, "", 0)
	server.StartTLS()
	return strings.Replace(server.URL, "127.0.0.1", "localhost", 1), server
}

func TestTLS(t *testing.T) {
	tomorrow := time.Now().Add(24 * time.Hour).Truncate(time.Second)
	good, other := newCertificate(t, "localhost", tomorrow), newCertificate(t, "mcp.example", tomorrow)
	expired := newCertificate(t, "localhost", time.Now().Add(-time.Hour))
	clients := x509.NewCertPool()
	clients.AddCert(other.Leaf)
	mutual := func() *tls.Config { return &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: clients} }
	trusting := func(c certificate, more string) string { return "tls_config: {ca_file: " + c.file + more + "}" }
	for _, tc := range []struct {
		name       string
		served     certificate
		server     *tls.Config
		http, want string
		invalid    bool
	}{
		{"trusted", good, &tls.Config{}, trusting(good, ""), "up 1", false},
		{"untrusted", good, &tls.Config{}, "", "unreachable handshake tls_untrusted", true},
		{"expired", expired, &tls.Config{}, trusting(expired, ""), "unreachable handshake tls_expired", true},
		{"wrong host", other, &tls.Config{}, trusting(other, ""), "unreachable handshake tls_hostname", true},
		{"Host override", other, &tls.Config{}, trusting(other, "") + ", http_headers: {Host: {values: [mcp.example]}}", "up 1", false},
		{"not verified", expired, &tls.Config{}, "tls_config: {insecure_skip_verify: true}", "up 1", true},
		{"client certificate", good, mutual(), trusting(good, ", cert_file: "+other.file+", key_file: "+other.keyFile), "up 1", false},
		{"no client certificate", good, mutual(), trusting(good, ", max_version: TLS12"), "unreachable handshake tls_client_certificate", false},
		{"no client certificate in TLS 1.3", good, mutual(), trusting(good, ""), "unreachable handshake tls_client_certificate", false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			url, server := serveTLS(t, tc.served, tc.server)
			result := httpRig(t, url, tc.http).expect(tc.want)
			if result.TLS == nil || !result.TLS.EarliestExpiry().Equal(tc.served.Leaf.NotAfter) || (result.TLS.VerifyErr != nil) != tc.invalid {
				t.Errorf("TLS = %+v, want the served certificate, invalid = %t", result.TLS, tc.invalid)
			}
			if c := result.Connection; result.Failure == nil && (c.Resolve <= 0 || c.Connect <= 0 || c.TLS <= 0 || server.Calls()[0].Request.ProtoMajor != 2) {
				t.Errorf("connection = %+v, want every phase timed, and HTTP/2", c)
			}
		})
	}
}

func TestRotatedCAIsUsedAtOnce(t *testing.T) {
	tomorrow := time.Now().Add(24 * time.Hour)
	old, current := newCertificate(t, "old.example", tomorrow), newCertificate(t, "localhost", tomorrow)
	url, _ := serveTLS(t, current, &tls.Config{})
	r := httpRig(t, url, "tls_config: {ca_file: "+old.file+"}")
	r.expect("unreachable handshake tls_untrusted")
	if err := os.Rename(current.file, old.file); err != nil {
		t.Fatal(err)
	}
	r.expect("up 1")
}

func TestPortsThatDoNotServeTheURL(t *testing.T) {
	listen := func(greeting string) string {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { listener.Close() })
		go func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				_, _ = conn.Read(make([]byte, 1))
				_, _ = io.WriteString(conn, greeting)
				_, _ = io.Copy(io.Discard, conn)
				conn.Close()
			}
		}()
		return listener.Addr().String()
	}
	closed := mcptest.Start(t, nil)
	closed.Close()
	moduleRig(t, closed.URL, "").expect("unreachable handshake refused")
	moduleRig(t, "http://"+listen("SSH-2.0 private words\r\n"), "").expect("protocol handshake not_http")
	moduleRig(t, "https://"+mcptest.Start(t, nil).Listener.Addr().String(), "").expect("unreachable handshake tls")
	moduleRig(t, "https://"+listen(""), "timeout: 1s").expect("timeout handshake tls_timeout")
}

func TestA401MustPointToUsableMetadata(t *testing.T) {
	cert := newCertificate(t, "localhost", time.Now().Add(time.Hour))
	secure, server := serveTLS(t, cert, &tls.Config{})
	for challenge, departures := range map[string]int{
		`Bearer resource_metadata="https://mcp.example/.well-known/oauth-protected-resource", scope="read"`: 0,
		`Bearer realm="mcp"`: 0,
		`Bearer error="invalid_token",resource_metadata="http://mcp.example/metadata"`: 1,
		`Bearer resource_metadata="/.well-known/oauth-protected-resource"`:             1,
		`Bearer Resource_Metadata=""`:                                                  1,
	} {
		server.Play(script{"*": func(c *call) {
			c.Header().Set("WWW-Authenticate", challenge)
			c.WriteHeader(http.StatusUnauthorized)
		}})
		result := httpRig(t, secure, "tls_config: {ca_file: "+cert.file+"}").expect("up")
		if len(result.Departures) != departures || strings.Contains(server.Methods(), "GET") {
			t.Errorf("%s: departures %v after %q, want %d and nothing fetched", challenge, result.Departures, server.Methods(), departures)
		}
	}
}
