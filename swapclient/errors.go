package swapclient

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/codepage"
	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/internal/soap"
	"e4l2zimbra/swapclient/internal/wsdl"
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

// misconfigured blames a setting under "source".
func misconfigured(setting, format string, args ...any) error {
	return &mapi.ConfigError{Setting: "source." + setting, Problem: fmt.Sprintf(format, args...)}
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
	return errors.Is(err, mapi.ErrFault) || errors.Is(err, mapi.ErrRefused) || isFinding(err, mapi.EmptyAnswer)
}

// anyMessage, among the words for success, stands for any message that comes with data and names no failure.
const anyMessage = "*"

var (
	noFailure   = words(`^(\w+_)?(no.?errors?( occurred)?|errors?.?(success|none|ok)|keine?.fehler)\W*$`)
	failureWord = words(`error|fail|denied|refus|exception|could.?n|can.?n.?t|unable|invalid|illegal|missing|unknown|time.{0,2}out|unavail|partial|` +
		`incomplete|corrupt|damaged|unreadable|abort|forbid|unauth|unsuccess|\b(no|not|bad|false)\b|fehl|verweigert|nicht`)
	successWord = words(`\b(ok|okay|success\w*|succeeded|done|completed?|retrieved|found|erfolg\w*|fertig)\b`)
	numberRun   = regexp.MustCompile(`(0x)?[0-9][0-9a-fA-F]*`)
)

// shapeOf gives a server's text without what is particular to one call.
func shapeOf(text string, call call) string {
	for _, own := range [][2]string{{call.args.Key, "{key}"}, {call.args.Object, "{id}"}, {call.operation, "{operation}"}, {call.args.Store, "{store}"}} {
		text = replaceWord(text, own[0], own[1])
	}
	return numberRun.ReplaceAllString(printable(text), "#")
}

// replaceWord leaves a word alone where it is a part of a longer one.
func replaceWord(text, word, with string) string {
	if word == "" {
		return text
	}
	pieces := strings.Split(text, word)
	var out strings.Builder
	for i, piece := range pieces[:len(pieces)-1] {
		before, _ := utf8.DecodeLastRuneInString(piece)
		after, _ := utf8.DecodeRuneInString(pieces[i+1])
		if unicode.IsLetter(before) || unicode.IsLetter(after) {
			out.WriteString(piece + word)
		} else {
			out.WriteString(piece + with)
		}
	}
	return out.String() + pieces[len(pieces)-1]
}

// isSuccess reports whether a word is one with which this server says that all is as usual.
func (c *Client) isSuccess(word string) bool { return soap.IsZero(word) || c.listsAsSuccess(word) }

func (c *Client) listsAsSuccess(word string) bool {
	for known := range strings.SplitSeq(c.dialect.Known(dialect.Success), ",") {
		if word != "" && strings.EqualFold(strings.TrimSpace(known), word) {
			return true
		}
	}
	return false
}

// checkResult gives a *soap.Fault for a result that is not success.
func (c *Client) checkResult(result soap.Result, call call, hasData bool) error {
	key, message := result.Key, result.Message
	// The users and the folders are the first answers, and are good where they have content.
	teaches := hasData && c.dialect.IsOpen(dialect.Success) && (call.operation == wsdl.GetWorkgroupStorage || call.operation == wsdl.GetFolderList)
	number, isNumber := wire.ParseInt(key)
	if isNumber && number == 0 && (c.listsAsSuccess("1") || c.listsAsSuccess("true")) && !c.listsAsSuccess(key) {
		return &soap.Fault{Code: key, Reason: message}
	}
	if !teaches && c.isSuccess(key) && c.isSuccess(message) {
		return nil
	}
	if !c.isSuccess(message) {
		message = shapeOf(message, call)
	}
	if !isNumber {
		key = shapeOf(key, call)
	}
	namesFailure := func(word string) bool {
		return !c.isSuccess(word) && failureWord.MatchString(word) && !noFailure.MatchString(word)
	}
	saysSuccess := func(word string) bool { return successWord.MatchString(word) || noFailure.MatchString(word) }
	switch {
	case namesFailure(key), namesFailure(message):
	case teaches:
		c.dialect.Observe(dialect.Success, successWords(key, message), "the first answer with content had this result")
		return nil
	case !c.isSuccess(key) && !saysSuccess(key) && (isNumber || !saysSuccess(message)):
	case c.isSuccess(message), saysSuccess(message), hasData && c.listsAsSuccess(anyMessage):
		return nil
	}
	return &soap.Fault{Code: cmp.Or(result.Key, "with a message"), Reason: result.Message}
}

func successWords(key, message string) string {
	if strings.ContainsAny(message, " #,") {
		message = anyMessage
	}
	known := slices.DeleteFunc([]string{key, message}, soap.IsZero)
	return cmp.Or(strings.Join(known, ", "), dialect.Success.Default())
}
