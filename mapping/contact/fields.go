package contact

import (
	"slices"

	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/body"
	"e4l2zimbra/mapping/model"
)

// notes is the attribute for what has none of its own.
const notes = "notes"

// field sends a property to a Zimbra attribute. The label is Outlook's, and
// heads the value in the notes: always, or where the attribute is taken.
type field struct {
	property    pid.ID
	attr, label string
}

var personFields = []field{
	{pid.DisplayNamePrefix, "namePrefix", "Title"},
	{pid.GivenName, "firstName", "First name"},
	{pid.MiddleName, "middleName", "Middle name"},
	{pid.Surname, "lastName", "Last name"},
	{pid.Generation, "nameSuffix", "Suffix"},
	{pid.DisplayName, "fullName", "Full name"},
	{pid.Nickname, "nickname", "Nickname"},
	{pid.Initials, "initials", "Initials"},
	{pid.YomiFirstName, "phoneticFirstName", "Phonetic first name"},
	{pid.YomiLastName, "phoneticLastName", "Phonetic last name"},
	{pid.YomiCompanyName, "phoneticCompany", "Phonetic company"},

	{pid.CompanyName, "company", "Company"},
	{pid.DepartmentName, "department", "Department"},
	{pid.Department, "department", "Department"},
	{pid.JobTitle, "jobTitle", "Job title"},
	{pid.OfficeLocation, "office", "Office"},
	{pid.Profession, "otherProfession", "Profession"},
	{pid.ManagerName, "otherMgrName", "Manager"},
	{pid.Assistant, "otherAsstName", "Assistant"},

	{pid.BusinessPhone, "workPhone", "Business phone"},
	{pid.Business2Phone, "workPhone2", "Business phone 2"},
	{pid.HomePhone, "homePhone", "Home phone"},
	{pid.Home2Phone, "homePhone2", "Home phone 2"},
	{pid.MobilePhone, "mobilePhone", "Mobile phone"},
	{pid.OtherPhone, "otherPhone", "Other phone"},
	{pid.CarPhone, "carPhone", "Car phone"},
	{pid.PagerPhone, "pager", "Pager"},
	{pid.CompanyMainPhone, "companyPhone", "Company phone"},
	{pid.AssistantPhone, "assistantPhone", "Assistant's phone"},
	{pid.CallbackPhone, "callbackPhone", "Callback phone"},
	{pid.BusinessFax, "workFax", "Business fax"},
	{pid.HomeFax, "homeFax", "Home fax"},
	{pid.PrimaryFax, "otherFax", "Other fax"},
	{pid.PrimaryPhone, notes, "Primary phone"},
	{pid.RadioPhone, notes, "Radio phone"},
	{pid.ISDN, notes, "ISDN"},
	{pid.Telex, notes, "Telex"},
	{pid.TTYPhone, notes, "TTY/TDD phone"},

	{pid.InstantMessagingAddress, "imAddress1", "IM address"},
	{pid.BusinessHomePage, "workURL", "Business home page"},
	{pid.WebPage, "workURL", "Web page"},
	{pid.PersonalHomePage, "homeURL", "Personal home page"},
	{pid.FTPSite, "otherURL", "FTP site"},
	{pid.ContactUserField1, "custom1", "User field 1"},
	{pid.ContactUserField2, "custom2", "User field 2"},
	{pid.ContactUserField3, "custom3", "User field 3"},
	{pid.ContactUserField4, "custom4", "User field 4"},

	{pid.SpouseName, notes, "Spouse"},
	{pid.ChildrensNames, notes, "Children"},
	{pid.Hobbies, notes, "Hobbies"},
	{pid.ContactLanguage, notes, "Language"},
	{pid.ContactLocation, notes, "Location"},
	{pid.ContactKeyword, notes, "Keyword"},
	{pid.PreferredByName, notes, "Referred by"},
	{pid.ReferredBy, notes, "Referred by"},
	{pid.Account, notes, "Account"},
	{pid.CustomerID, notes, "Customer ID"},
	{pid.GovernmentIDNumber, notes, "Government ID number"},
	{pid.OrganizationalIDNumber, notes, "Organizational ID number"},
	{pid.ComputerNetworkName, notes, "Computer network name"},
	{pid.FreeBusyLocation, notes, "Free/busy address"},
	{pid.ContactEmailAddresses, notes, "Other addresses"},
}

// listFields keeps in the notes whatever a list has of a person's fields.
var listFields = func() []field {
	fields := []field{{pid.MailingCity, notes, "City"}, {pid.MailingState, notes, "State"}, {pid.MailingCountry, notes, "Country"}}
	for _, f := range personFields {
		if f.property != pid.DisplayName {
			fields = append(fields, field{f.property, notes, f.label})
		}
	}
	return fields
}()

// commonFields are those of people and lists alike.
var commonFields = []field{
	{pid.Comment, notes, "Comment"},
	{pid.Companies, notes, "Companies"},
	{pid.Contacts, notes, "Contacts"},
	{pid.ContactLinkName, notes, "Linked contacts"},
	{pid.Billing, notes, "Billing information"},
	{pid.Mileage, notes, "Mileage"},
	{pid.FlagRequest, notes, "Follow-up flag"},
	{pid.FlagCompleteTime, notes, "Completed"},
}

// Fields is the mapping table of a contact. CustomTarget adds to it.
var Fields = slices.Concat(
	rows(personFields), mailRows(), postalRows(), dateRows(),
	model.To("fileAs", pid.FileUnder),
	model.To(notes, pid.Gender),
	model.To(certificateAttr+"; further ones as files", certificateProperties...),
	model.To(model.DuplicateField, pid.Subject),
	model.To("", pid.FileUnderList, pid.ContactItemData, pid.ContactCharacterSet, pid.HasPicture, pid.AutoLog,
		pid.EmailList, pid.AddressBookProviderEmailList, pid.AddressBookProviderArrayType, pid.IsContactLinked,
		pid.BusinessCardDisplayDefinition, pid.BirthdayEventEntryID, pid.AnniversaryEventEntryID,
		pid.SendRichInfo, pid.SendInternetEncoding),
	commonRows(),
)

// DistListFields is the mapping table of a distribution list. CustomTarget adds to it.
var DistListFields = slices.Concat(
	model.To("nickname, fileAs", pid.DistributionListName),
	model.To("members", pid.DistributionListMembers, pid.DistributionListOneOffMembers, pid.DistributionListStream),
	rows(listFields),
	model.To(model.DuplicateField, pid.DisplayName, pid.Subject, pid.FileUnder),
	model.To("", pid.DistributionListChecksum, pid.AutoLog, pid.AddressBookProviderArrayType, pid.IsContactLinked, pid.AddressCountryCode),
	commonRows(),
)

func commonRows() model.Fields {
	table := slices.Concat(
		rows(commonFields),
		model.To("tags", pid.Keywords),
		model.To(notes, pid.Body, pid.HTML, pid.RTFCompressed, pid.ReminderSet, pid.ReminderTime, pid.TaskStartDate, pid.TaskDueDate),
		model.To("an unshared folder, if private", pid.Private, pid.Sensitivity),
		model.To(model.DuplicateField, pid.NormalizedSubject, pid.ConversationTopic, pid.ReminderSignalTime),
		// Outlook saves a contact as a message from its owner.
		model.To("", pid.FileUnderID, pid.ReminderDelta, pid.FlagStatus, pid.Importance, pid.Priority, pid.SubjectPrefix,
			pid.OriginatorDeliveryReportRequested, pid.ReadReceiptRequested, pid.ClientSubmitTime, pid.MessageDeliveryTime,
			pid.MessageFlags, pid.ConversationIndex, pid.InternetMessageID, pid.DisplayTo, pid.DisplayCc, pid.DisplayBcc,
			pid.SenderName, pid.SenderAddressType, pid.SenderEmailAddress, pid.SenderSMTPAddress, pid.SenderEntryID,
			pid.SenderSearchKey, pid.SentRepresentingName, pid.SentRepresentingAddressType, pid.SentRepresentingEmailAddress,
			pid.SentRepresentingSMTPAddress, pid.SentRepresentingEntryID, pid.SentRepresentingSearchKey),
	)
	for _, row := range body.Fields {
		if row.Target == "" {
			table = append(table, row)
		}
	}
	return table
}

func rows(fields []field) (table model.Fields) {
	for _, f := range fields {
		table = append(table, model.Field{Property: f.property, Target: f.attr})
	}
	return table
}
