package mapi

import (
	"errors"

	"e4l2zimbra/finding"
)

// The causes that a source's error may wrap, and that the engine acts on. A
// failure of one item or folder may instead be a finding.Finding with its own remedy.
var (
	ErrLogin   = errors.New("the source does not accept the user name and password")
	ErrRefused = errors.New("the source refuses access")
	// ErrNotFound makes an item count as deleted, so it is never given in doubt.
	ErrNotFound = errors.New("the source has no such object")
	ErrNoStore  = errors.New("the source has no such store")
	// ErrUnavailable is worth another try, once the source answers again.
	ErrUnavailable = errors.New("the source is unavailable")
	// ErrNotYet is worth another try, once other items have been read.
	ErrNotYet = errors.New("the item cannot be read yet")
	// ErrDialect stops the run, as nothing that the source sends can be trusted.
	ErrDialect = errors.New("the source's dialect is not understood")
	// ErrFault is a failure that the source has reported, whatever its cause.
	ErrFault = errors.New("the source reported an error")
)

// ConfigError is a problem that the administrator mends in the configuration.
type ConfigError struct {
	Setting string // such as "source.url"
	Problem string
}

func (e *ConfigError) Error() string { return e.Setting + ": " + e.Problem }

// StoreError is a finding that keeps a whole store from being read.
type StoreError struct{ finding.Finding }

func (e StoreError) Unwrap() error { return e.Finding }
