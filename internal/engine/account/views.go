package account

import "e4l2zimbra/zimbraclient"

var (
	// ListedViews together list every item, since tasks come with the appointments.
	ListedViews = []zimbraclient.View{zimbraclient.MessageView, zimbraclient.ContactView, zimbraclient.AppointmentView}
	// StampedViews are those whose listing shows stamps, and which Survey therefore takes.
	StampedViews = []zimbraclient.View{zimbraclient.MessageView, zimbraclient.ContactView}
)
