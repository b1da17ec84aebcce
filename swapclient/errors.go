package swapclient

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"unicode"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/swapclient/internal/soap"
	"e4l2zimbra/swapclient/wire"
)

// errNoProperty is the class of a fault that says that an object lacks a value.
var errNoProperty = errors.New("the old server has no such property")

// Fault is a SOAP fault, or a result that is not success. Where its words say
// so, it also is one of mapi's causes.
type Fault struct {
	Code   string
	Reason string
	Detail string // where ZSI puts the cause
	class  error
}

func (f *Fault) Error() string {
	text := "the old server answered " + f.Code
	for _, part := range []string{f.Reason, f.Detail} {
		if part != "" {
			text += ": " + part
		}
	}
	return text
}

// Unwrap gives the fault's class, if it has one.
func (f *Fault) Unwrap() error { return f.class }

// Is makes every fault a mapi.ErrFault, and some a mapi.ErrNoStore.
func (f *Fault) Is(cause error) bool {
	return cause == mapi.ErrFault || cause == mapi.ErrNoStore && noSuchStore.MatchString(f.Error())
}

// The first match counts. A caller takes ErrNotFound for a deleted item, so
// something missing from the server itself must not pass for it.
var faultClasses = []struct {
	words *regexp.Regexp
	class error
}{
	{words(`(authentication|login|logon).?(failed|failure|error|required)|(invalid|wrong|bad|incorrect).?(user.?name or |user or )?(password|credentials|login)|login.incorrect|not.authenticated|80040111`), mapi.ErrLogin},
	{words(`comm_failure|transient|operationalerror|(could not|cannot|unable to) connect|connection (refused|reset|lost)|timed.?out|unavailable|try again|too many (clients|connections)`), mapi.ErrUnavailable},
	{words(`(access|permission).?(is )?(denied|refused)|no.?(access|permission)|not.?(authori[sz]ed|allowed|permitted)|unauthori[sz]ed|forbidden|may not read|80070005`), mapi.ErrRefused},
	{words(`\b(database|relation|table|module|file|method|operation|element|attribute|namespace|block|index|page)\b|large.?object|could.not.read|i/o|corrupt|object_not_exist|(no.?such|unknown).?(stor|user)|(store|storage|user).?not.?found`), nil},
	{words(`(no.?such|unknown).?(prop|key)|(property|key)( \S+)?.?(not.?found|does.?not.?exist)`), errNoProperty},
	{words(`(no.?such|unknown).?(object|item|folder|message|entry)(\b|_)|(object|item|folder|message|entry)( ?id)?( \S+)?.?(was )?(not.?found|does.?not.?exist)|` +
		`(^|[:.]\s*)not.?found\W*$|mapi_e_not_found|8004010f|-2147221233`), mapi.ErrNotFound},
}

var noSuchStore = words(`(no.?such|unknown).?stor|stor(e|age).?not.?found`)

func words(pattern string) *regexp.Regexp { return regexp.MustCompile("(?i)" + pattern) }

func newFault(sent *soap.Fault, login Login) *Fault {
	clean := func(text string) string {
		if login.Password != "" {
			basic := base64.StdEncoding.EncodeToString([]byte(login.Username + ":" + login.Password))
			text = strings.NewReplacer(basic, "***", login.Password, "***").Replace(text)
		}
		return printable(text)
	}
	fault := &Fault{Code: clean(sent.Code), Reason: clean(sent.Reason), Detail: clean(sent.Detail)}
	text := sent.Code + ": " + sent.Reason + ": " + sent.Detail
	for _, known := range faultClasses {
		if known.words.MatchString(text) {
			fault.class = known.class
			break
		}
	}
	return fault
}

// printable makes the server's words one short line that is safe in a terminal.
func printable(text string) string {
	const maxLength = 1000
	text = strings.Join(strings.FieldsFunc(wire.DecodeText(text, codepage.Western), func(r rune) bool {
		return unicode.IsSpace(r) || !unicode.IsPrint(r)
	}), " ")
	if len(text) > maxLength {
		return strings.ToValidUTF8(text[:maxLength], "") + "..."
	}
	return text
}

// pageError is an answer that is not SOAP, such as Apache's error page.
type pageError struct{ status int }

func (e *pageError) Error() string {
	return fmt.Sprintf("%v: it answered HTTP %d with something other than SOAP", mapi.ErrUnavailable, e.status)
}

func (e *pageError) Unwrap() error { return mapi.ErrUnavailable }

func isTransient(status int) bool {
	return status >= http.StatusInternalServerError || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests
}

// isRefusal is isUnreadable for a large value, which a page with status 200 may refuse as well.
func isRefusal(err error) bool {
	page, isPage := errors.AsType[*pageError](err)
	return isUnreadable(err) || isPage && page.status == http.StatusOK
}

// isUnreadable reports whether the server is there but will not give this
// object. mod_python turns an uncaught exception into a page with status 500.
func isUnreadable(err error) bool {
	if page, ok := errors.AsType[*pageError](err); ok {
		return page.status == http.StatusInternalServerError
	}
	if errors.Is(err, mapi.ErrLogin) || errors.Is(err, mapi.ErrUnavailable) {
		return false
	}
	_, isFault := errors.AsType[*Fault](err)
	return isFault || errors.Is(err, mapi.ErrRefused) || isFinding(err, mapi.EmptyAnswer)
}
