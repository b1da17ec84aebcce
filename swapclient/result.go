package swapclient

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"e4l2zimbra/swapclient/dialect"
	"e4l2zimbra/swapclient/internal/soap"
	"e4l2zimbra/swapclient/internal/wsdl"
	"e4l2zimbra/swapclient/wire"
)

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
	number, isNumber := wire.Value{Text: key}.Int()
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
	var known []string
	for _, word := range []string{key, message} {
		if !soap.IsZero(word) {
			known = append(known, word)
		}
	}
	return cmp.Or(strings.Join(known, ", "), dialect.Success.Default())
}
