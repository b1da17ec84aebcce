package swapclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/swapclient/internal/wsdl"
)

func (c *Client) readWSDL(ctx context.Context, login Login) error {
	location, err := wsdlLocation(c.options.WSDL)
	if err != nil {
		return err
	}
	if c.document, err = retryAsHTTP10(func() ([]byte, error) { return c.load(ctx, location, login) }); err != nil {
		return fmt.Errorf("reading the WSDL: %w", err)
	}
	var interrupted error
	ports, err := wsdl.Parse(c.document, location, func(imported *url.URL) ([]byte, error) {
		imported = onServingHost(imported, location)
		if imported.Scheme != location.Scheme || imported.Host != location.Host {
			return nil, errors.New("it is on another host, and was not read")
		}
		data, err := c.load(ctx, imported, login)
		if errors.Is(err, mapi.ErrLogin) || errors.Is(err, mapi.ErrUnavailable) || ctx.Err() != nil {
			interrupted = err
		}
		return data, err
	})
	if interrupted != nil {
		return fmt.Errorf("reading an import of the WSDL: %w", interrupted)
	}
	if err != nil {
		return misconfigured("wsdl", "the WSDL cannot be used: %s", printable(err.Error()))
	}
	return c.choosePort(ports, location)
}

// choosePort takes the best port that the password may go to.
func (c *Client) choosePort(ports []wsdl.Port, location *url.URL) (first error) {
	for _, port := range ports {
		endpoint, err := c.endpointOf(port, location)
		if err == nil {
			err = c.checkTransport(endpoint)
		}
		if err == nil {
			c.port, c.endpoint = port, endpoint
			return nil
		}
		first = cmp.Or(first, err)
	}
	return first
}

func wsdlLocation(text string) (*url.URL, error) {
	if strings.Contains(text, "://") && !strings.HasPrefix(text, "file://") {
		return webAddress("wsdl", text)
	}
	path, err := filepath.Abs(strings.TrimPrefix(text, "file://"))
	return &url.URL{Scheme: "file", Path: filepath.ToSlash(path)}, err
}

func webAddress(setting, text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || !isWeb(address) {
		return nil, misconfigured(setting, "it is not an http or https address")
	}
	if address.User != nil {
		return nil, misconfigured(setting, "a login belongs in source.username and source.password, not in the address")
	}
	return address, nil
}

func isWeb(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != ""
}

// endpointOf keeps the password on the host that the administrator named.
func (c *Client) endpointOf(port wsdl.Port, location *url.URL) (*url.URL, error) {
	if c.options.URL != "" {
		return webAddress("url", c.options.URL)
	}
	endpoint, err := location.Parse(port.Address)
	if port.Address == "" || err != nil || !isWeb(endpoint) {
		return nil, misconfigured("url", "the WSDL names no usable endpoint; set this to SWAP's address")
	}
	endpoint.User = nil
	endpoint = onServingHost(endpoint, location)
	if isWeb(location) && !strings.EqualFold(endpoint.Hostname(), location.Hostname()) {
		return nil, misconfigured("url",
			"the WSDL on %s sends calls to %s, and the password goes to no other host; set this to the address that is right",
			location.Hostname(), printable(endpoint.String()))
	}
	return endpoint, nil
}

// onServingHost moves an address that only makes sense on the server itself, or
// that lacks the TLS in front of it, to where the WSDL came from.
func onServingHost(address, served *url.URL) *url.URL {
	host := address.Hostname()
	ip, _ := netip.ParseAddr(host)
	lacksTLS := served.Scheme == "https" && address.Scheme == "http" && strings.EqualFold(host, served.Hostname())
	if !isWeb(served) || !isLoopback(host) && !ip.IsUnspecified() && !lacksTLS {
		return address
	}
	moved := address.Clone()
	moved.Scheme, moved.Host = served.Scheme, served.Host
	return moved
}

func isLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || strings.EqualFold(host, "localhost") || strings.EqualFold(host, "localhost.localdomain")
}

func (c *Client) checkTransport(address *url.URL) error {
	if address.Scheme == "https" || c.options.AllowPlainHTTP || isLoopback(address.Hostname()) {
		return nil
	}
	return misconfigured("allow_plain_http",
		"the password would cross plain HTTP to %s; use https, or set this to true if the network is trusted", address.Host)
}

func (c *Client) load(ctx context.Context, location *url.URL, login Login) ([]byte, error) {
	if location.Scheme == "file" {
		file, err := os.Open(filepath.FromSlash(location.Path))
		if err != nil {
			return nil, misconfigured("wsdl", "%v", err)
		}
		defer file.Close()
		return readDocument(file)
	}
	data, err := c.download(ctx, location, nil)
	if !errors.Is(err, mapi.ErrLogin) || login.Username == "" {
		return data, err
	}
	if err := c.checkTransport(location); err != nil {
		return nil, err
	}
	err = c.gate(login).pass(ctx, "", func() (err error) {
		data, err = c.download(ctx, location, &login)
		return err
	})
	return data, err
}

func (c *Client) download(ctx context.Context, location *url.URL, login *Login) (data []byte, err error) {
	request := &http.Request{Method: http.MethodGet, URL: location, Header: http.Header{}}
	if login != nil {
		request.SetBasicAuth(login.Username, login.Password)
	}
	err = c.send(ctx, request, c.stallTimeout, func(response *http.Response) error {
		if isTransient(response.StatusCode) {
			return &pageError{response.StatusCode}
		}
		if response.StatusCode != http.StatusOK {
			return misconfigured("wsdl", "%s answers HTTP %d", location, response.StatusCode)
		}
		data, err = readDocument(response.Body)
		return err
	})
	return data, err
}

func readDocument(source io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(source, maxWSDLSize+1))
	if len(data) > maxWSDLSize {
		return nil, misconfigured("wsdl", "the document is over 4 MiB, so it is not SWAP's WSDL")
	}
	return data, err
}
