package zimbraclient

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
)

// Account is one mailbox. It is safe for concurrent use.
type Account struct {
	client  *Client
	session *session
	address string
	opened  Info
}

// Info is an account's state and limits. A limit of 0 means that there is none.
type Info struct {
	ID           string
	Name         string // the primary address
	Version      string // the server's
	Used, Quota  int64  // bytes
	ContactLimit int64
	// MessageLimit is zimbraMtaMaxMessageSize, which bounds only inline content.
	MessageLimit int64
	// UploadLimit is zimbraFileUploadMaxSize, or -1 where the server does not tell.
	// Here 0 is a limit: Zimbra then accepts no upload.
	UploadLimit int64
}

// Account logs in to a mailbox: with its own password if one is given, else
// with the preauth key, else by the administrator's delegation.
func (c *Client) Account(ctx context.Context, address, password string) (*Account, error) {
	session := c.sessionOf(Credentials{strings.ToLower(address), password})
	if session == nil {
		return nil, fmt.Errorf("no password, preauth key or administrator to log in to %s with", address)
	}
	a := &Account{client: c, session: session, address: address}
	var err error
	if a.opened, err = a.Info(ctx); err != nil {
		return nil, err
	}
	return a, nil
}

// ID gives the account's zimbraId.
func (a *Account) ID() string { return a.opened.ID }

// Address gives the address that the account was opened by.
func (a *Account) Address() string { return a.address }

// Info reads the account's state and limits afresh.
func (a *Account) Info(ctx context.Context) (Info, error) {
	var w xmlWriter
	w.leaf("GetInfoRequest", accountNamespace, attr{"sections", "mbox,attrs"})
	answer, err := ask[infoResponse](ctx, a.client, a.session, &w)
	if err != nil {
		return Info{}, err
	}
	integer := func(text string) int64 {
		n, _ := strconv.ParseInt(text, 10, 64)
		return n
	}
	return Info{
		ID: answer.ID, Name: answer.Name, Version: answer.Version, Used: answer.Used,
		Quota:        integer(answer.Attrs.value("zimbraMailQuota")),
		ContactLimit: integer(answer.Attrs.value("zimbraContactMaxNumEntries")),
		MessageLimit: max(answer.MessageLimit, 0),
		UploadLimit:  integer(cmp.Or(answer.UploadLimit, "-1")),
	}, nil
}

type infoResponse struct {
	XMLName      struct{}  `xml:"GetInfoResponse"`
	MessageLimit int64     `xml:"attSizeLimit,attr"`
	UploadLimit  string    `xml:"docSizeLimit,attr"`
	ID           string    `xml:"id"`
	Name         string    `xml:"name"`
	Version      string    `xml:"version"`
	Used         int64     `xml:"used"`
	Attrs        wirePairs `xml:"attrs>attr"`
}
