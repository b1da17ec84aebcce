package triage

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"e4l2zimbra/mapi"
	"e4l2zimbra/zimbraclient"
)

func fault(code string) error { return &zimbraclient.Fault{Code: code} }

func status(code int) error {
	return fmt.Errorf("%w: %w", zimbraclient.ErrUnreachable, &zimbraclient.StatusError{Status: code})
}

func TestSort(t *testing.T) {
	for _, test := range []struct {
		err   error
		class Class
		code  string
	}{
		{mapi.ErrUnavailable, Retry, "source-unavailable"},
		{mapi.ErrFault, ItemFails, "source-fault"},
		{&mapi.ConfigError{}, RunStops, "source-setting"},
		{zimbraclient.ErrOutcomeUnknown, Unknown, "target-silent"},
		{fault(zimbraclient.CodeFailure), Unknown, "target-failure"},
		{fault(zimbraclient.CodeMaintenance), Retry, "target-maintenance"},
		{fault(zimbraclient.CodeQuotaExceeded), MailboxStops, "quota-full"},
		{fault("mail.SOMETHING_NEW"), ItemFails, "target-refused"},
		{status(413), ItemFails, "proxy-limit"},
		{status(302), RunStops, "wrong-target-url"},
		{&fs.PathError{Err: syscall.ENOSPC}, RunStops, "disk-full"},
		{&fs.PathError{Err: syscall.EIO}, RunStops, "local-file"},
		{errors.New("what?"), ItemFails, "unexpected"},
	} {
		if got := Sort(fmt.Errorf("wrapped: %w", test.err)); got.Class != test.class || got.Code != test.code || got.Remedy == "" {
			t.Errorf("%v: got class %d, %s", test.err, got.Class, got.Code)
		}
	}
}

func TestPersist(t *testing.T) {
	for name, test := range map[string]struct {
		err       error
		failsFor  time.Duration
		wantClass Class // of the final error; Retry stands for success
		mostTries int
	}{
		"a reboot":            {zimbraclient.ErrUnreachable, 10 * time.Minute, Retry, 80},
		"a dead server":       {zimbraclient.ErrUnreachable, 99 * time.Hour, RunStops, 200},
		"endless maintenance": {fault(zimbraclient.CodeMaintenanceMode), 99 * time.Hour, MailboxStops, 200},
		"an internal error":   {fault(zimbraclient.CodeFailure), 99 * time.Hour, Unknown, Tries},
		"a wrong password":    {fault(zimbraclient.CodeAuthFailed), 99 * time.Hour, MailboxStops, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			patience, start, tries, waits := DefaultPatience(), time.Now(), 0, 0
			patience.Waiting = func(string) func() { waits++; return func() { waits-- } }
			_, err := Persist(t.Context(), patience, func() (any, error) {
				tries++
				if time.Since(start) < test.failsFor {
					return nil, test.err
				}
				return nil, nil
			})
			if (err == nil) != (test.wantClass == Retry) || err != nil && Sort(err).Class != test.wantClass || tries > test.mostTries || waits != 0 {
				t.Errorf("%s: %v after %d tries, with %d waits still shown", name, err, tries, waits)
			}
		})
	}
}
