package zimbraclient

import (
	"context"
	"strings"
)

// Domains lists the domains that the administrator may see, in lower case.
func (c *Client) Domains(ctx context.Context) (domains []string, err error) {
	w := newRequest("GetAllDomains", adminNamespace, attr{"applyConfig", "0"})
	answer, err := c.admin.call[domainsResponse](ctx, w)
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
	w := newRequest("GetConfig", adminNamespace)
	w.leaf("a", attr{"n", name})
	answer, err := c.admin.call[configResponse](ctx, w)
	if err != nil {
		return "", err
	}
	return answer.Attrs.value(name), nil
}

type configResponse struct {
	XMLName struct{}  `xml:"GetConfigResponse"`
	Attrs   wirePairs `xml:"a"`
}
