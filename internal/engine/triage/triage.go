// Package triage is the one place that sorts errors: what each means for the
// run, and what the administrator can do about it.
package triage

import (
	"context"
	"crypto/tls"
	"errors"
	"io/fs"
	"log/slog"
	"net/http"
	"runtime/debug"
	"syscall"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/zimbraclient"
)

// Class is what an error calls for.
type Class int

// The classes, mildest first.
const (
	Retry        Class = iota // nothing happened; wait and try again
	Unknown                   // a write may have happened; look before trying again
	ItemFails                 // the others go on
	MailboxStops              // the other mailboxes go on
	RunStops
)

// Verdict is an error's class with its cause and remedy.
type Verdict struct {
	Class Class
	finding.Finding
}

// Fatal makes an error of a finding that ends more than one item.
func Fatal(class Class, found finding.Finding) error { return Verdict{class, found} }

type sorted struct {
	class Class
	rule  finding.Rule
}

var byCause = []struct {
	cause error
	sorted
}{
	{syscall.ENOSPC, sorted{RunStops, diskFull}},
	{syscall.EDQUOT, sorted{RunStops, diskFull}},
	{checkpoint.ErrAccess, sorted{RunStops, localFile}},
	{mapi.ErrDialect, sorted{RunStops, sourceDialect}},
	{mapi.ErrLogin, sorted{MailboxStops, sourceLogin}},
	{mapi.ErrRefused, sorted{ItemFails, sourceRefused}},
	{mapi.ErrNotFound, sorted{ItemFails, sourceNotFound}},
	{mapi.ErrUnavailable, sorted{Retry, sourceUnavailable}},
	{zimbraclient.ErrBanned, sorted{RunStops, banned}},
	{zimbraclient.ErrLoginNotTried, sorted{MailboxStops, loginNotTried}},
	{zimbraclient.ErrLoginRefusedBefore, sorted{MailboxStops, loginRefusedBefore}},
	{zimbraclient.ErrOutcomeUnknown, sorted{Unknown, targetSilent}},
	{zimbraclient.ErrUnreachable, sorted{Retry, targetUnreachable}},
	{zimbraclient.ErrNotRun, sorted{Retry, targetBusy}},
	{context.Canceled, sorted{RunStops, interrupted}},
}

var byFaultCode = map[string]sorted{
	zimbraclient.CodeAuthExpired:            {Retry, targetBusy},
	zimbraclient.CodeTemporarilyUnavailable: {Retry, targetBusy},
	zimbraclient.CodeWrongHost:              {Retry, targetBusy},
	zimbraclient.CodeTryAgain:               {Retry, targetBusy},
	zimbraclient.CodeNoSuchUpload:           {Retry, targetBusy},
	zimbraclient.CodeUploadTooLarge:         {Retry, targetBusy}, // it went to the server that the account has just left
	zimbraclient.CodeNoSuchFolder:           {Retry, targetFolderGone},
	zimbraclient.CodeMaintenance:            {Retry, targetMaintenance},
	zimbraclient.CodeMaintenanceMode:        {Retry, targetMaintenance},
	zimbraclient.CodeInvalidImage:           {Retry, targetRefused}, // the photo goes as a file then
	zimbraclient.CodeFailure:                {Unknown, targetFailure},
	zimbraclient.CodeProxyError:             {Unknown, targetFailure},
	zimbraclient.CodeMessageTooBig:          {ItemFails, oversize},
	zimbraclient.CodeTooManyContacts:        {ItemFails, tooManyContacts},
	zimbraclient.CodeQuotaExceeded:          {MailboxStops, quotaFull},
	zimbraclient.CodeDomainQuotaExceeded:    {MailboxStops, quotaFull},
	zimbraclient.CodeNoSuchAccount:          {MailboxStops, noSuchAccount},
	zimbraclient.CodeAccountInactive:        {MailboxStops, accountInactive},
	zimbraclient.CodeChangePassword:         {MailboxStops, targetLogin},
	zimbraclient.CodeAuthFailed:             {MailboxStops, targetLogin},
	zimbraclient.CodeAuthRequired:           {MailboxStops, targetLogin},
	zimbraclient.CodePermDenied:             {MailboxStops, targetDenied},
	zimbraclient.CodeUnknownDocument:        {RunStops, wrongTargetURL},
}

var byHTTPStatus = map[int]sorted{
	http.StatusMovedPermanently:      {RunStops, wrongTargetURL},
	http.StatusFound:                 {RunStops, wrongTargetURL},
	http.StatusTemporaryRedirect:     {RunStops, wrongTargetURL},
	http.StatusPermanentRedirect:     {RunStops, wrongTargetURL},
	http.StatusBadRequest:            {ItemFails, targetRefused},
	http.StatusForbidden:             {ItemFails, targetRefused},
	http.StatusRequestEntityTooLarge: {ItemFails, proxyLimit},
}

// Sort classifies an error.
func Sort(err error) Verdict {
	if verdict, ok := errors.AsType[Verdict](err); ok {
		return verdict
	}
	if home, ok := errors.AsType[*zimbraclient.HomeError](err); ok && !errors.Is(err, context.Canceled) {
		return sortHome(home)
	}
	// Waiting cures neither a wrong certificate or address nor a proxy's refusal.
	if Is[*tls.CertificateVerificationError](err) && errors.Is(err, zimbraclient.ErrUnreachable) {
		return Verdict{RunStops, TargetCertificate.With("%v", err)}
	}
	if refusal, ok := errors.AsType[*zimbraclient.StatusError](err); ok {
		if known, ok := byHTTPStatus[refusal.Status]; ok {
			return Verdict{known.class, known.rule.With("%v", err)}
		}
	}
	for _, known := range byCause {
		if errors.Is(err, known.cause) {
			return Verdict{known.class, known.rule.With("%v", err)}
		}
	}
	if found, ok := errors.AsType[finding.Finding](err); ok {
		return Verdict{ItemFails, found}
	}
	known := sortByType(err)
	return Verdict{known.class, known.rule.With("%v", err)}
}

// sortHome stops no more than the mailbox, as the site's other servers may be well.
func sortHome(home *zimbraclient.HomeError) Verdict {
	verdict := Sort(home.Err)
	switch {
	case !home.Answered, verdict.Class == RunStops:
		return Verdict{MailboxStops, homeUnreachable.With("%v", home)}
	case verdict.Class == Retry:
		return Verdict{Retry, homeUnreachable.With("%v", home)}
	}
	return verdict
}

func sortByType(err error) sorted {
	if fault, ok := errors.AsType[*zimbraclient.Fault](err); ok {
		if known, ok := byFaultCode[fault.Code]; ok {
			return known
		}
		return sorted{ItemFails, targetRefused}
	}
	switch {
	case Is[*zimbraclient.TooLargeError](err):
		return sorted{ItemFails, oversize}
	case errors.Is(err, mapi.ErrFault):
		return sorted{ItemFails, SourceFault}
	case Is[*mapi.ConfigError](err):
		return sorted{RunStops, sourceSetting}
	case Is[*fs.PathError](err):
		return sorted{RunStops, localFile}
	default:
		return sorted{ItemFails, Unexpected}
	}
}

// Is reports whether err is or wraps an error of the type.
func Is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

// Contain, when deferred, turns a panic into the error of one item. Otherwise
// one freak item would end every run at the same place.
func Contain(err *error) {
	if cause := recover(); cause != nil {
		slog.Error("panic", "cause", cause, "stack", string(debug.Stack()))
		*err = Unexpected.With("internal error: %v", cause)
	}
}
