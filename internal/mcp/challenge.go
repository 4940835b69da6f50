package mcp

import (
	"net/http"
	"net/url"
	"regexp"
)

var metadataPointer = regexp.MustCompile(`(?i)(?:^|[\s,])resource_metadata\s*=\s*"?([^",\s]*)`)

// checkChallenge judges where a 401 says that the resource metadata is. It is never
// fetched, and a 401 without a pointer may be asking for no more than an API key.
func (c *Client) checkChallenge(header http.Header) {
	for _, challenge := range header.Values("WWW-Authenticate") {
		found := metadataPointer.FindStringSubmatch(challenge)
		if found == nil {
			continue
		}
		switch pointer, err := url.Parse(found[1]); {
		case err != nil || pointer.Host == "" || pointer.Scheme != "http" && pointer.Scheme != "https":
			c.Depart(RuleAuthMetadata, "the resource_metadata of a 401 is not an absolute HTTP URL")
		case pointer.Scheme == "http" && c.server.Endpoint.URL.Scheme == "https":
			c.Depart(RuleAuthMetadata, "the resource_metadata of a 401 leads from HTTPS to plain HTTP")
		}
	}
}
