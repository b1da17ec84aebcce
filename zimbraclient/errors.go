package zimbraclient

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
)

var (
	// ErrOutcomeUnknown means that the whole request may have reached Zimbra,
	// and may even still be running there.
	ErrOutcomeUnknown = errors.New("no usable answer came from Zimbra")
	// ErrUnreachable means that the request certainly did not run.
	ErrUnreachable = errors.New("the request did not reach Zimbra")
	// ErrNotRun is the result of a batch's member that Zimbra did not start: it
	// follows a fault in a guarded batch, or the token expired within the batch.
	ErrNotRun = errors.New("the request was not run")
	// ErrNoLogin is for an account that none of the given credentials covers.
	ErrNoLogin = errors.New("no password, preauth key or administrator to log in with")
	// ErrUnknownGrantee means that no grant can be made out to a name.
	ErrUnknownGrantee = errors.New("unknown grantee")
)

// The codes of the faults that callers tell apart.
const (
	CodeAuthExpired            = "service.AUTH_EXPIRED"
	CodeAuthRequired           = "service.AUTH_REQUIRED"
	CodeBlockedFileType        = "service.BLOCKED_FILE_TYPE_UPLOAD"
	CodeFailure                = "service.FAILURE"
	CodeInvalidRequest         = "service.INVALID_REQUEST"
	CodePermDenied             = "service.PERM_DENIED"
	CodeProxyError             = "service.PROXY_ERROR"
	CodeTemporarilyUnavailable = "service.TEMPORARILY_UNAVAILABLE"
	CodeTooManyHops            = "service.TOO_MANY_HOPS"
	CodeUnknownDocument        = "service.UNKNOWN_DOCUMENT"
	CodeWrongHost              = "service.WRONG_HOST"

	CodeAccountInactive        = "account.ACCOUNT_INACTIVE"
	CodeAuthFailed             = "account.AUTH_FAILED"
	CodeChangePassword         = "account.CHANGE_PASSWORD"
	CodeMaintenanceMode        = "account.MAINTENANCE_MODE"
	CodeNoSuchAccount          = "account.NO_SUCH_ACCOUNT"
	CodeNoSuchDistributionList = "account.NO_SUCH_DISTRIBUTION_LIST"
	CodeNoSuchDomain           = "account.NO_SUCH_DOMAIN"

	CodeAlreadyExists       = "mail.ALREADY_EXISTS"
	CodeDomainQuotaExceeded = "mail.DOMAIN_QUOTA_EXCEEDED"
	CodeGrantExists         = "mail.GRANT_EXISTS"
	CodeInvalidImage        = "mail.INVALID_IMAGE"
	CodeInvalidType         = "mail.INVALID_TYPE"
	CodeMaintenance         = "mail.MAINTENANCE"
	CodeMessageTooBig       = "mail.MESSAGE_TOO_BIG"
	CodeModifyConflict      = "mail.MODIFY_CONFLICT"
	CodeNoSuchCalendarItem  = "mail.NO_SUCH_CALITEM"
	CodeNoSuchContact       = "mail.NO_SUCH_CONTACT"
	CodeNoSuchFolder        = "mail.NO_SUCH_FOLDER"
	CodeNoSuchItem          = "mail.NO_SUCH_ITEM"
	CodeNoSuchMessage       = "mail.NO_SUCH_MSG"
	CodeNoSuchTag           = "mail.NO_SUCH_TAG"
	CodeNoSuchUpload        = "mail.NO_SUCH_UPLOAD"
	CodeQuotaExceeded       = "mail.QUOTA_EXCEEDED"
	CodeTooManyContacts     = "mail.TOO_MANY_CONTACTS"
	CodeTooMuchMetadata     = "mail.TOO_MUCH_METADATA"
	CodeTryAgain            = "mail.TRY_AGAIN"
	CodeUploadTooLarge      = "mail.UPLOAD_TOO_LARGE"
)

// Fault is Zimbra's refusal of a request.
type Fault struct {
	Code   string
	Reason string // free text, which may quote a name from the request
	Args   map[string]string
}

func (f *Fault) Error() string { return fmt.Sprintf("%s (%s)", f.Reason, f.Code) }

func IsFault(err error, codes ...string) bool {
	fault, ok := errors.AsType[*Fault](err)
	return ok && slices.Contains(codes, fault.Code)
}

func isStaleToken(err error) bool { return IsFault(err, CodeAuthExpired, CodeAuthRequired) }

// isNotAdmin reports whether there is no administrator, or none with the right to ask.
func isNotAdmin(err error) bool { return errors.Is(err, errNoAdmin) || IsFault(err, CodePermDenied) }

// TooLargeError means that Zimbra refuses something for its size.
type TooLargeError struct {
	Size    int64
	Setting string // the attribute that an administrator must raise
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("%d bytes are more than Zimbra's %s allows", e.Size, e.Setting)
}

// StatusError is an HTTP status in place of an answer. It comes wrapped in
// ErrUnreachable or ErrOutcomeUnknown.
type StatusError struct {
	Status int
	Path   string
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("HTTP %d %s from %s", e.Status, http.StatusText(e.Status), e.Path)
}

func unreachable(cause error) error { return fmt.Errorf("%w: %w", ErrUnreachable, cause) }

func outcomeUnknown(cause error) error { return outcomeUnknownError{cause} }

type outcomeUnknownError struct{ cause error }

func (d outcomeUnknownError) Error() string {
	return ErrOutcomeUnknown.Error() + ": " + d.cause.Error()
}
func (d outcomeUnknownError) Unwrap() []error { return []error{ErrOutcomeUnknown, d.cause} }

// asUnreachable turns ErrOutcomeUnknown into ErrUnreachable, for a step that stores nothing,
// such as a login or an upload: the request that waited for it has not been sent.
func asUnreachable(err error) error {
	if d, ok := errors.AsType[outcomeUnknownError](err); ok {
		return unreachable(d.cause)
	}
	return err
}
