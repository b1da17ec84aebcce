package swapclient

import "e4l2zimbra/mapi"

// These have moved to package mapi.
var (
	ErrNotFound           = mapi.ErrNotFound
	ErrRefused            = mapi.ErrRefused
	ShortListing          = mapi.ShortListing
	UnreadableAnswer      = mapi.UnreadableAnswer
	EmptyAnswer           = mapi.EmptyAnswer
	MissingLargeValue     = mapi.MissingLargeValue
	MissingAttachmentData = mapi.MissingAttachmentData
	MissingAttachment     = mapi.MissingAttachment
	UnreadableChild       = mapi.UnreadableChild
	OverLimit             = mapi.OverLimit
	UnreadableACL         = mapi.UnreadableACL
)
