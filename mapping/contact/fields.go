package contact

import (
	"slices"

	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/body"
	"e4l2zimbra/mapping/model"
)

// notes is the attribute for what has none of its own.
const notes = "notes"

// field sends a property to a Zimbra attribute.
type field struct {
	property pid.ID
	attr     string
	// label is Outlook's. It heads the value in the notes: always, or where the attribute is taken.
	label string
	// vCard is a line's name and its types. Without one, an attribute that is
	// no part of FN, N or ORG becomes X-ZIMBRA-<ATTR>, as in Zimbra's own vCards.
	vCard string
}

var personFields = []field{
	{pid.DisplayNamePrefix, "namePrefix", "Title", ""},
	{pid.GivenName, "firstName", "First name", ""},
	{pid.MiddleName, "middleName", "Middle name", ""},
	{pid.Surname, "lastName", "Last name", ""},
	{pid.Generation, "nameSuffix", "Suffix", ""},
	{pid.DisplayName, "fullName", "Full name", ""},
	{pid.Nickname, "nickname", "Nickname", "NICKNAME"},
	{pid.Initials, "initials", "Initials", ""},
	{pid.YomiFirstName, "phoneticFirstName", "Phonetic first name", "X-PHONETIC-FIRST-NAME"},
	{pid.YomiLastName, "phoneticLastName", "Phonetic last name", "X-PHONETIC-LAST-NAME"},
	{pid.YomiCompanyName, "phoneticCompany", "Phonetic company", "X-PHONETIC-ORG"},

	{pid.CompanyName, "company", "Company", ""},
	{pid.DepartmentName, "department", "Department", ""},
	{pid.Department, "department", "Department", ""},
	{pid.JobTitle, "jobTitle", "Job title", "TITLE"},
	{pid.OfficeLocation, "office", "Office", ""},
	{pid.Profession, "otherProfession", "Profession", "ROLE"},
	{pid.ManagerName, "otherMgrName", "Manager", "X-MANAGER"},
	{pid.Assistant, "otherAsstName", "Assistant", "X-ASSISTANT"},

	{pid.BusinessPhone, "workPhone", "Business phone", "TEL WORK VOICE"},
	{pid.Business2Phone, "workPhone2", "Business phone 2", "TEL WORK VOICE"},
	{pid.HomePhone, "homePhone", "Home phone", "TEL HOME VOICE"},
	{pid.Home2Phone, "homePhone2", "Home phone 2", "TEL HOME VOICE"},
	{pid.MobilePhone, "mobilePhone", "Mobile phone", "TEL CELL"},
	{pid.OtherPhone, "otherPhone", "Other phone", "TEL VOICE"},
	{pid.CarPhone, "carPhone", "Car phone", "TEL CAR"},
	{pid.PagerPhone, "pager", "Pager", "TEL PAGER"},
	{pid.CompanyMainPhone, "companyPhone", "Company phone", "TEL X-COMPANY"},
	{pid.AssistantPhone, "assistantPhone", "Assistant's phone", "TEL X-ASSISTANT"},
	{pid.CallbackPhone, "callbackPhone", "Callback phone", "TEL X-CALLBACK"},
	{pid.BusinessFax, "workFax", "Business fax", "TEL WORK FAX"},
	{pid.HomeFax, "homeFax", "Home fax", "TEL HOME FAX"},
	{pid.PrimaryFax, "otherFax", "Other fax", "TEL FAX"},
	{pid.PrimaryPhone, notes, "Primary phone", ""},
	{pid.RadioPhone, notes, "Radio phone", ""},
	{pid.ISDN, notes, "ISDN", ""},
	{pid.Telex, notes, "Telex", ""},
	{pid.TTYPhone, notes, "TTY/TDD phone", ""},

	{pid.InstantMessagingAddress, "imAddress1", "IM address", ""},
	{pid.BusinessHomePage, "workURL", "Business home page", "URL WORK"},
	{pid.WebPage, "workURL", "Web page", "URL WORK"},
	{pid.PersonalHomePage, "homeURL", "Personal home page", "URL HOME"},
	{pid.FTPSite, "otherURL", "FTP site", "URL"},
	{pid.ContactUserField1, "custom1", "User field 1", ""},
	{pid.ContactUserField2, "custom2", "User field 2", ""},
	{pid.ContactUserField3, "custom3", "User field 3", ""},
	{pid.ContactUserField4, "custom4", "User field 4", ""},

	{pid.SpouseName, notes, "Spouse", ""},
	{pid.ChildrensNames, notes, "Children", ""},
	{pid.Hobbies, notes, "Hobbies", ""},
	{pid.ContactLanguage, notes, "Language", ""},
	{pid.ContactLocation, notes, "Location", ""},
	{pid.ContactKeyword, notes, "Keyword", ""},
	{pid.PreferredByName, notes, "Referred by", ""},
	{pid.ReferredBy, notes, "Referred by", ""},
	{pid.Account, notes, "Account", ""},
	{pid.CustomerID, notes, "Customer ID", ""},
	{pid.GovernmentIDNumber, notes, "Government ID number", ""},
	{pid.OrganizationalIDNumber, notes, "Organizational ID number", ""},
	{pid.ComputerNetworkName, notes, "Computer network name", ""},
	{pid.FreeBusyLocation, notes, "Free/busy address", ""},
	{pid.ContactEmailAddresses, notes, "Other addresses", ""},
}

// listFields keeps in the notes whatever a list has of a person's fields.
var listFields = func() []field {
	fields := []field{{pid.MailingCity, notes, "City", ""}, {pid.MailingState, notes, "State", ""}, {pid.MailingCountry, notes, "Country", ""}}
	for _, f := range personFields {
		if f.property != pid.DisplayName {
			fields = append(fields, field{property: f.property, attr: notes, label: f.label})
		}
	}
	return fields
}()

var commonFields = []field{
	{pid.Comment, notes, "Comment", ""},
	{pid.Companies, notes, "Companies", ""},
	{pid.Contacts, notes, "Contacts", ""},
	{pid.ContactLinkName, notes, "Linked contacts", ""},
	{pid.Billing, notes, "Billing information", ""},
	{pid.Mileage, notes, "Mileage", ""},
	{pid.FlagRequest, notes, "Follow-up flag", ""},
	{pid.FlagCompleteTime, notes, "Completed", ""},
}

// Fields is the mapping table of a contact. CustomField adds to it.
var Fields = slices.Concat(
	rows(personFields), mailRows(), postalRows(), dateRows(),
	model.To("fileAs", pid.FileUnder),
	model.To(notes, pid.Gender),
	model.To(certificateAttr+"; further ones as files", certificateProperties...),
	model.Duplicates(pid.Subject),
	model.Bookkeeping(pid.HasPicture),
	model.Bookkeeping(pid.ContactBookkeeping...),
	commonRows,
)

// DistListFields is the mapping table of a distribution list. CustomField adds to it.
var DistListFields = slices.Concat(
	model.To("nickname, fileAs", pid.DistributionListName),
	model.To("members", pid.DistributionListMembers, pid.DistributionListOneOffMembers, pid.DistributionListStream),
	rows(listFields),
	model.Duplicates(pid.DisplayName, pid.Subject, pid.FileUnder),
	model.Bookkeeping(pid.DistributionListChecksum, pid.AddressCountryCode),
	commonRows,
)

var commonRows = slices.Concat(
	rows(commonFields),
	model.To("tags", pid.Keywords),
	model.To(notes, pid.Body, pid.HTML, pid.RTFCompressed, pid.ReminderSet, pid.ReminderTime, pid.TaskStartDate, pid.TaskDueDate),
	model.To("an unshared folder, if private", pid.Private, pid.Sensitivity),
	model.Duplicates(pid.NormalizedSubject, pid.ConversationTopic, pid.ReminderSignalTime),
	model.Bookkeeping(pid.CardBookkeeping...),
	// Outlook saves a contact as a message from its owner.
	model.Bookkeeping(pid.ReminderDelta, pid.FlagStatus, pid.Importance, pid.Priority, pid.SubjectPrefix,
		pid.ClientSubmitTime, pid.MessageDeliveryTime, pid.ConversationIndex, pid.InternetMessageID, pid.DisplayTo, pid.DisplayCc, pid.DisplayBcc),
	model.Bookkeeping(append(pid.Sender.All(), pid.SentRepresenting.All()...)...),
	body.Fields.WithoutMapped(),
)

func rows(fields []field) (table model.Fields) {
	for _, f := range fields {
		table = append(table, model.To(f.attr, f.property)...)
	}
	return table
}
