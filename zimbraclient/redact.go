package zimbraclient

import (
	"errors"
	"regexp"
	"strings"
)

// A server may quote any part of a request in its answer, in any encoding.

var faultCode = regexp.MustCompile(`^[a-z]+\.[A-Z][A-Z_]+$`)

var loginReasons = map[string]string{
	CodeAuthFailed:      "authentication failed",
	CodePermDenied:      "the name is not that of an active administrator",
	CodeChangePassword:  "the password has to be changed",
	CodeMaintenanceMode: "the account is in maintenance mode",
}

// redactLoginError keeps nothing of what the server wrote about a login but its fault's code.
func redactLoginError(err error) error {
	if fault, ok := errors.AsType[*Fault](err); ok {
		if !faultCode.MatchString(fault.Code) {
			fault.Code = CodeFailure
		}
		reason, known := loginReasons[fault.Code]
		if !known {
			reason = "the login failed; Zimbra's mailbox.log has the reason"
		}
		return &Fault{Code: fault.Code, Reason: reason}
	}
	if errors.Is(err, errUnreadable) {
		return outcomeUnknown(errUnreadable)
	}
	return err
}

// tokenStart is enough of a token to know it by.
const tokenStart = 16

// mask takes the token out of a server's text, whole or cut short.
func (t *authToken) mask(text string) string {
	if t == nil || text == "" {
		return text
	}
	start := t.value[:min(len(t.value), tokenStart)]
	if !strings.Contains(text, start) {
		return text
	}
	text = strings.ReplaceAll(text, t.value, start)
	return regexp.MustCompile(regexp.QuoteMeta(start)+`\w*`).ReplaceAllString(text, "[token]")
}

func (t *authToken) maskFault(f *wireFault) {
	f.Code, f.Reason = t.mask(f.Code), t.mask(f.Reason)
	for i := range f.Args {
		f.Args[i].Value = t.mask(f.Args[i].Value)
	}
}
