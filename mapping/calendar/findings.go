package calendar

import "e4l2zimbra/finding"

var (
	damagedRecurrence = finding.Rule{Code: "damaged-recurrence", Severity: finding.Changed,
		Summary: "The pattern of a recurring item is damaged. The item arrives with what could be read, and the stored pattern is attached.",
		Remedy:  "Ask the owner to check in Zimbra how the item repeats."}
	lunarRecurrence = finding.Rule{Code: "non-gregorian-recurrence", Severity: finding.Changed,
		Summary: "An item repeats by a calendar that Zimbra does not have, such as the Hijri or Hebrew one. Only its first date arrives.",
		Remedy:  "Ask the owner to enter the coming dates in Zimbra. The item's notes say how it repeated."}
	changedBefore1970 = finding.Rule{Code: "changed-before-1970", Severity: finding.Changed,
		Summary: "Zimbra cannot store changed occurrences in a series that ends before 1970. They arrive as the series has them.",
		Remedy:  "Nothing needs doing. The .json file that export writes has the changes."}
	archivedMeeting = finding.Rule{Code: "archived-meeting", Severity: finding.Info,
		Summary: "A meeting in an archive has its organizer's address in its notes, so that changing or deleting it mails nobody.",
		Remedy:  "Nothing needs doing. If the meeting is still to take place, someone has to send a new invitation."}
	damagedZone = finding.Rule{Code: "damaged-time-zone", Severity: finding.Changed,
		Summary: "An appointment's time zone is damaged. Another zone of the item, or source.timezone, is used, and the stored one is attached.",
		Remedy:  "If the appointment repeats, ask the owner to check its time in summer and in winter."}
	guessedZone = finding.Rule{Code: "guessed-time-zone", Severity: finding.Changed,
		Summary: "A series names no time zone and was not made in source.timezone. Its first time is right; its summer time follows source.timezone.",
		Remedy:  "Check source.timezone. If it is right, ask the owner to set the series' time zone in Zimbra."}
	missingStart = finding.Rule{Code: "missing-start", Severity: finding.Changed,
		Summary: "An appointment has no start, so it arrives at the nearest time that is known.",
		Remedy:  "Ask the owner to move it or to delete it."}
	endBeforeStart = finding.Rule{Code: "end-before-start", Severity: finding.Changed,
		Summary: "An appointment ends before it starts. It arrives at its start, with no length.",
		Remedy:  "Ask the owner to set its end."}
	splitSeries = finding.Rule{Code: "split-series", Severity: finding.Info,
		Summary: "A series arrives as several, because Zimbra could not show all its occurrences at the right times as one.",
		Remedy:  "Nothing is needed. A change to the whole series applies to one part."}
	endlessSeries = finding.Rule{Code: "endless-series", Severity: finding.Info,
		Summary: "A series has no end, but Zimbra's default limits will end it, as they do any series made in Zimbra.",
		Remedy:  "To keep it longer, raise the zimbraCalendarRecurrence limits of the server before the migration, or renew the series when it ends."}
	clippedSeries = finding.Rule{Code: "clipped-series", Severity: finding.Changed,
		Summary: "A series reaches more than 60 years into the past or the future. Its farthest occurrences are left out.",
		Remedy:  "Nothing is needed, unless those dates matter."}
	emptySeries = finding.Rule{Code: "empty-series", Severity: finding.Changed,
		Summary: "Every occurrence of a series was deleted, which Zimbra does not allow. It arrives as one free appointment on its first date.",
		Remedy:  "The owner can delete it."}
	coincidingOccurrences = finding.Rule{Code: "coinciding-occurrences", Severity: finding.Info,
		Summary: "An occurrence was moved to the very times of another. It arrives a second longer, or Zimbra would show only one of them.",
		Remedy:  "Nothing is needed."}
	staleException = finding.Rule{Code: "stale-exception", Severity: finding.Changed,
		Summary: "A series holds the remains of a changed occurrence that it no longer has. Outlook does not show them, and they stay behind.",
		Remedy:  "Nothing is needed. The export command keeps them in the item's .json file."}
	filesOnSeriesOnly = finding.Rule{Code: "files-on-series-only", Severity: finding.Changed,
		Summary: "A series has large files and many changed occurrences. The files are on the series, but not repeated on those occurrences.",
		Remedy:  "Open the series to find them."}
	cancelledMeeting = finding.Rule{Code: "cancelled-meeting", Severity: finding.Info,
		Summary: "A cancelled meeting is still in a calendar. Zimbra keeps none, so it arrives as free time with a note and no reminder.",
		Remedy:  "The owner can delete it."}
	unknownOrganizer = finding.Rule{Code: "unknown-organizer", Severity: finding.Changed,
		Summary: "A meeting does not say who organized it. It gets a placeholder, because Zimbra would otherwise drop the attendees.",
		Remedy:  "Nothing is needed. An answer to this meeting reaches nobody."}
	sharedAddress = finding.Rule{Code: "attendees-share-address", Severity: finding.Changed,
		Summary: "Attendees of a meeting have one address, and Zimbra knows them by it. The first is the attendee, and the notes name the others.",
		Remedy:  "If an address override has given them one address by mistake, correct it and migrate again."}
	privateCategories = finding.Rule{Code: "private-categories", Severity: finding.Changed,
		Summary: "A private appointment or task is in a shared folder, where Zimbra would show its tags to others. Its categories are in its notes.",
		Remedy:  "Nothing is needed. The owner can tag it."}
	taskWithoutDue = finding.Rule{Code: "task-without-due-date", Severity: finding.Changed,
		Summary: "A task has a start but no due date, which Zimbra does not allow. It is due on its start date.",
		Remedy:  "The owner can set another due date."}
	recurringTask = finding.Rule{Code: "recurring-task", Severity: finding.Info,
		Summary: "A task repeats. Its pattern is stored and is also in its notes, since not every Zimbra client shows it.",
		Remedy:  "Tell the owner to check that the task comes back after it is completed."}
	movedTask = finding.Rule{Code: "moved-recurring-task", Severity: finding.Changed,
		Summary: "A recurring task was moved off its pattern, so Zimbra would repeat it on other days. It arrives once, with the pattern in its notes.",
		Remedy:  "Tell the owner to move the due date instead of completing the task."}
	regeneratingTask = finding.Rule{Code: "regenerating-task", Severity: finding.Changed,
		Summary: "A task comes back some time after each completion, which Zimbra cannot do. It arrives once, with the pattern in its notes.",
		Remedy:  "Tell the owner to move the due date instead of completing the task."}
)
