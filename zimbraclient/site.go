package zimbraclient

import (
	"context"
	"errors"
	"strings"
)

var errNoAdmin = errors.New("only an administrator can ask this")

// Domains lists the domains that the administrator may see, in lower case.
func (c *Client) Domains(ctx context.Context) (domains []string, err error) {
	if c.admin == nil {
		return nil, errNoAdmin
	}
	var w xmlWriter
	w.leaf("GetAllDomainsRequest", adminNamespace, attr{"applyConfig", "0"})
	answer, err := ask[domainsResponse](ctx, c, c.admin, &w)
	if err != nil {
		return nil, err
	}
	for _, domain := range answer.Domains {
		domains = append(domains, strings.ToLower(domain.Name))
	}
	return domains, nil
}

type domainsResponse struct {
	XMLName struct{} `xml:"GetAllDomainsResponse"`
	Domains []struct {
		Name string `xml:"name,attr"`
	} `xml:"domain"`
}

// GlobalSetting reads an attribute of the global configuration.
func (c *Client) GlobalSetting(ctx context.Context, name string) (string, error) {
	if c.admin == nil {
		return "", errNoAdmin
	}
	var w xmlWriter
	w.open("GetConfigRequest", adminNamespace)
	w.leaf("a", attr{"n", name})
	answer, err := ask[configResponse](ctx, c, c.admin, &w)
	if err != nil {
		return "", err
	}
	return answer.Attrs.value(name), nil
}

type configResponse struct {
	XMLName struct{}  `xml:"GetConfigResponse"`
	Attrs   wirePairs `xml:"a"`
}
