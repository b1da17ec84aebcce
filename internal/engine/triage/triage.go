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

// Stops reports whether an error ends more than one item: its mailbox, or the run.
func Stops(err error) bool { return err != nil && Sort(err).Class > ItemFails }

// Fatal makes an error of a finding that ends more than one item.
func Fatal(class Class, found finding.Finding) error { return Verdict{class, found} }

type handling struct {
	class Class
	rule  finding.Rule
}

func (h handling) of(err error) Verdict { return Verdict{h.class, h.rule.With("%v", err)} }

var byCause = []struct {
	cause error
	handling
}{
	{syscall.ENOSPC, handling{RunStops, diskFull}},
	{syscall.EDQUOT, handling{RunStops, diskFull}},
	{checkpoint.ErrAccess, handling{RunStops, localFile}},
	{mapi.ErrDialect, handling{RunStops, sourceDialect}},
	{mapi.ErrLogin, handling{MailboxStops, sourceLogin}},
	{mapi.ErrRefused, handling{ItemFails, sourceRefused}},
	{mapi.ErrNotFound, handling{ItemFails, sourceNotFound}},
	{mapi.ErrUnavailable, handling{Retry, sourceUnavailable}},
	{zimbraclient.ErrBanned, handling{RunStops, banned}},
	{zimbraclient.ErrLoginNotTried, handling{MailboxStops, loginNotTried}},
	{zimbraclient.ErrLoginRefusedBefore, handling{MailboxStops, loginRefusedBefore}},
	{zimbraclient.ErrOutcomeUnknown, handling{Unknown, targetSilent}},
	{zimbraclient.ErrUnreachable, handling{Retry, targetUnreachable}},
	{zimbraclient.ErrNotRun, handling{Retry, targetBusy}},
	{context.Canceled, handling{RunStops, interrupted}},
}

var byFaultCode = map[string]handling{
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
	zimbraclient.CodeMessageTooBig:          {ItemFails, Oversize},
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

var byHTTPStatus = map[int]handling{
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
			return known.of(err)
		}
	}
	if refusal, ok := errors.AsType[mapi.StoreError](err); ok {
		return Verdict{MailboxStops, refusal.Finding}
	}
	for _, known := range byCause {
		if errors.Is(err, known.cause) {
			return known.of(err)
		}
	}
	if found, ok := errors.AsType[finding.Finding](err); ok {
		return Verdict{ItemFails, found}
	}
	return sortByType(err).of(err)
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

func sortByType(err error) handling {
	if fault, ok := errors.AsType[*zimbraclient.Fault](err); ok {
		if known, ok := byFaultCode[fault.Code]; ok {
			return known
		}
		return handling{ItemFails, targetRefused}
	}
	switch {
	case Is[*zimbraclient.TooLargeError](err):
		return handling{ItemFails, Oversize}
	case errors.Is(err, mapi.ErrFault):
		return handling{ItemFails, SourceFault}
	case Is[*mapi.ConfigError](err):
		return handling{RunStops, sourceSetting}
	case Is[*fs.PathError](err):
		return handling{RunStops, localFile}
	default:
		return handling{ItemFails, Unexpected}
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
