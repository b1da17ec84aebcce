package zimbraclient

import (
	"cmp"
	"context"
	"fmt"
	"slices"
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
	// Server is the address that serves the account.
	Server string
	// Settings has the attributes and preferences that Zimbra shows to the user.
	Settings map[string]string
}

// Account logs in to a mailbox: with its own password if one is given, else
// with the preauth key, else by the administrator's delegation.
func (c *Client) Account(ctx context.Context, address, password string) (*Account, error) {
	session := c.sessionOf(Credentials{strings.ToLower(address), password})
	if session == nil {
		return nil, fmt.Errorf("%s: %w", address, ErrNoLogin)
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

// Opened gives the state and limits that the account had when it was opened.
func (a *Account) Opened() Info { return a.opened }

// Info reads the account's state and limits afresh.
func (a *Account) Info(ctx context.Context) (Info, error) {
	w := newRequest("GetInfo", accountNamespace, attr{"sections", "mbox,attrs,prefs"})
	var answer *infoResponse
	var server *endpoint
	err := a.session.do(ctx, func(token *authToken) (err error) {
		var change int64
		answer, change, err = a.client.soapCall[infoResponse](ctx, soapContext{token: token, noForwarding: true}, w.finish())
		if a.isElsewhere(err) || err == nil && change == 0 {
			return errElsewhere
		}
		server = token.server
		return err
	})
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
		Server:       server.base,
		Settings:     slices.Concat(answer.Attrs, answer.Prefs).toMap(),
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
	Prefs        wirePairs `xml:"prefs>pref"`
}

// AdminSettings reads attributes that only an administrator is shown. It gives
// none where there is no administrator, or none with that right.
func (a *Account) AdminSettings(ctx context.Context, names ...string) (map[string]string, error) {
	w := accountRequest("GetAccount", a.address, adminNamespace, attr{"attrs", strings.Join(names, ",")})
	answer, err := a.client.admin.call[accountResponse](ctx, w)
	if isNotAdmin(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return answer.Attrs.toMap(), nil
}

type accountResponse struct {
	XMLName struct{}  `xml:"GetAccountResponse"`
	Attrs   wirePairs `xml:"account>a"`
}

// IsCarbonio reports whether the server is that fork of Zimbra. It goes by the
// name, and by the tasks that Carbonio has removed.
func (a *Account) IsCarbonio(ctx context.Context) (bool, error) {
	if strings.Contains(strings.ToLower(a.opened.Version), "carbonio") {
		return true, nil
	}
	for name := range a.opened.Settings {
		if strings.HasPrefix(name, "carbonio") {
			return true, nil
		}
	}
	w := newRequest("Search", mailNamespace, attr{"types", "task"}, attr{"limit", "1"})
	w.text("query", "inid:"+strconv.Itoa(int(RootFolder)))
	_, err := a.session.call[struct{}](ctx, w)
	if IsFault(err, CodeInvalidType) {
		return true, nil
	}
	return false, err
}
