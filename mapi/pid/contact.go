package pid

// Names.
var (
	Account           = tag(0x3A00, String, "PR_ACCOUNT")
	Generation        = tag(0x3A05, String, "PR_GENERATION")
	GivenName         = tag(0x3A06, String, "PR_GIVEN_NAME")
	Initials          = tag(0x3A0A, String, "PR_INITIALS")
	Surname           = tag(0x3A11, String, "PR_SURNAME")
	MiddleName        = tag(0x3A44, String, "PR_MIDDLE_NAME")
	DisplayNamePrefix = tag(0x3A45, String, "PR_DISPLAY_NAME_PREFIX")
	PreferredByName   = tag(0x3A47, String, "PR_PREFERRED_BY_NAME", "PR_REFERRED_BY_NAME")
	Nickname          = tag(0x3A4F, String, "PR_NICKNAME")
)

// Work.
var (
	OrganizationalIDNumber = tag(0x3A10, String, "PR_ORGANIZATIONAL_ID_NUMBER")
	CompanyName            = tag(0x3A16, String, "PR_COMPANY_NAME")
	JobTitle               = tag(0x3A17, String, "PR_TITLE")
	DepartmentName         = tag(0x3A18, String, "PR_DEPARTMENT_NAME")
	OfficeLocation         = tag(0x3A19, String, "PR_OFFICE_LOCATION")
	Assistant              = tag(0x3A30, String, "PR_ASSISTANT")
	Profession             = tag(0x3A46, String, "PR_PROFESSION")
	ComputerNetworkName    = tag(0x3A49, String, "PR_COMPUTER_NETWORK_NAME")
	CustomerID             = tag(0x3A4A, String, "PR_CUSTOMER_ID")
	ManagerName            = tag(0x3A4E, String, "PR_MANAGER_NAME")
)

// Personal details and web pages.
var (
	GovernmentIDNumber = tag(0x3A07, String, "PR_GOVERNMENT_ID_NUMBER")
	ContactKeyword     = tag(0x3A0B, String, "PR_KEYWORD")
	ContactLanguage    = tag(0x3A0C, String, "PR_LANGUAGE")
	ContactLocation    = tag(0x3A0D, String, "PR_LOCATION")
	WeddingAnniversary = tag(0x3A41, Time, "PR_WEDDING_ANNIVERSARY")
	Birthday           = tag(0x3A42, Time, "PR_BIRTHDAY")
	Hobbies            = tag(0x3A43, String, "PR_HOBBIES")
	SpouseName         = tag(0x3A48, String, "PR_SPOUSE_NAME")
	FTPSite            = tag(0x3A4C, String, "PR_FTP_SITE")
	Gender             = tag(0x3A4D, Int16, "PR_GENDER")
	PersonalHomePage   = tag(0x3A50, String, "PR_PERSONAL_HOME_PAGE")
	BusinessHomePage   = tag(0x3A51, String, "PR_BUSINESS_HOME_PAGE")
	ChildrensNames     = tag(0x3A58, Multi|String, "PR_CHILDRENS_NAMES")
)

// Telephone numbers.
var (
	CallbackPhone    = tag(0x3A02, String, "PR_CALLBACK_TELEPHONE_NUMBER")
	BusinessPhone    = tag(0x3A08, String, "PR_BUSINESS_TELEPHONE_NUMBER", "PR_OFFICE_TELEPHONE_NUMBER")
	HomePhone        = tag(0x3A09, String, "PR_HOME_TELEPHONE_NUMBER")
	PrimaryPhone     = tag(0x3A1A, String, "PR_PRIMARY_TELEPHONE_NUMBER")
	Business2Phone   = tag(0x3A1B, String, "PR_BUSINESS2_TELEPHONE_NUMBER", "PR_OFFICE2_TELEPHONE_NUMBER")
	MobilePhone      = tag(0x3A1C, String, "PR_MOBILE_TELEPHONE_NUMBER", "PR_CELLULAR_TELEPHONE_NUMBER")
	RadioPhone       = tag(0x3A1D, String, "PR_RADIO_TELEPHONE_NUMBER")
	CarPhone         = tag(0x3A1E, String, "PR_CAR_TELEPHONE_NUMBER")
	OtherPhone       = tag(0x3A1F, String, "PR_OTHER_TELEPHONE_NUMBER")
	PagerPhone       = tag(0x3A21, String, "PR_PAGER_TELEPHONE_NUMBER", "PR_BEEPER_TELEPHONE_NUMBER")
	PrimaryFax       = tag(0x3A23, String, "PR_PRIMARY_FAX_NUMBER")
	BusinessFax      = tag(0x3A24, String, "PR_BUSINESS_FAX_NUMBER")
	HomeFax          = tag(0x3A25, String, "PR_HOME_FAX_NUMBER")
	Telex            = tag(0x3A2C, String, "PR_TELEX_NUMBER")
	ISDN             = tag(0x3A2D, String, "PR_ISDN_NUMBER")
	AssistantPhone   = tag(0x3A2E, String, "PR_ASSISTANT_TELEPHONE_NUMBER")
	Home2Phone       = tag(0x3A2F, String, "PR_HOME2_TELEPHONE_NUMBER")
	TTYPhone         = tag(0x3A4B, String, "PR_TTYTDD_PHONE_NUMBER")
	CompanyMainPhone = tag(0x3A57, String, "PR_COMPANY_MAIN_PHONE_NUMBER")
)

// The mailing address. It repeats the home, work or other address, whichever PostalAddressID names.
var (
	PostalAddress     = tag(0x3A15, String, "PR_POSTAL_ADDRESS")
	MailingCountry    = tag(0x3A26, String, "PR_COUNTRY", "PR_BUSINESS_ADDRESS_COUNTRY")
	MailingCity       = tag(0x3A27, String, "PR_LOCALITY", "PR_BUSINESS_ADDRESS_CITY")
	MailingState      = tag(0x3A28, String, "PR_STATE_OR_PROVINCE", "PR_BUSINESS_ADDRESS_STATE_OR_PROVINCE")
	MailingStreet     = tag(0x3A29, String, "PR_STREET_ADDRESS", "PR_BUSINESS_ADDRESS_STREET")
	MailingPostalCode = tag(0x3A2A, String, "PR_POSTAL_CODE", "PR_BUSINESS_ADDRESS_POSTAL_CODE")
	MailingPOBox      = tag(0x3A2B, String, "PR_POST_OFFICE_BOX", "PR_BUSINESS_ADDRESS_POST_OFFICE_BOX")
)

// The home address and the other address.
var (
	HomeCity        = tag(0x3A59, String, "PR_HOME_ADDRESS_CITY")
	HomeCountry     = tag(0x3A5A, String, "PR_HOME_ADDRESS_COUNTRY")
	HomePostalCode  = tag(0x3A5B, String, "PR_HOME_ADDRESS_POSTAL_CODE")
	HomeState       = tag(0x3A5C, String, "PR_HOME_ADDRESS_STATE_OR_PROVINCE")
	HomeStreet      = tag(0x3A5D, String, "PR_HOME_ADDRESS_STREET")
	HomePOBox       = tag(0x3A5E, String, "PR_HOME_ADDRESS_POST_OFFICE_BOX")
	OtherCity       = tag(0x3A5F, String, "PR_OTHER_ADDRESS_CITY")
	OtherCountry    = tag(0x3A60, String, "PR_OTHER_ADDRESS_COUNTRY")
	OtherPostalCode = tag(0x3A61, String, "PR_OTHER_ADDRESS_POSTAL_CODE")
	OtherState      = tag(0x3A62, String, "PR_OTHER_ADDRESS_STATE_OR_PROVINCE")
	OtherStreet     = tag(0x3A63, String, "PR_OTHER_ADDRESS_STREET")
	OtherPOBox      = tag(0x3A64, String, "PR_OTHER_ADDRESS_POST_OFFICE_BOX")
)

// How mail to a person is sent.
var (
	UserCertificate       = tag(0x3A22, Binary, "PR_USER_CERTIFICATE")
	UserX509Certificate   = tag(0x3A70, Multi|Binary, "PR_USER_X509_CERTIFICATE")
	ContactEmailAddresses = tag(0x3A56, Multi|String, "PR_CONTACT_EMAIL_ADDRESSES") // of an entry that is no Outlook contact
)

// A contact's named properties ([MS-OXOCNTC] 2.2.1).
var (
	FileUnder               = lid(SetAddress, 0x8005, String, "PidLidFileUnder")
	ReferredBy              = lid(SetAddress, 0x800E, String, "PidLidReferredBy")
	Department              = lid(SetAddress, 0x8010, String, "PidLidDepartment")
	HasPicture              = lid(SetAddress, 0x8015, Bool, "PidLidHasPicture")
	HomeAddress             = lid(SetAddress, 0x801A, String, "PidLidHomeAddress")
	WorkAddress             = lid(SetAddress, 0x801B, String, "PidLidWorkAddress")
	OtherAddress            = lid(SetAddress, 0x801C, String, "PidLidOtherAddress")
	PostalAddressID         = lid(SetAddress, 0x8022, Int32, "PidLidPostalAddressId")
	WebPage                 = lid(SetAddress, 0x802B, String, "PidLidHtml")
	YomiFirstName           = lid(SetAddress, 0x802C, String, "PidLidYomiFirstName")
	YomiLastName            = lid(SetAddress, 0x802D, String, "PidLidYomiLastName")
	YomiCompanyName         = lid(SetAddress, 0x802E, String, "PidLidYomiCompanyName")
	WorkStreet              = lid(SetAddress, 0x8045, String, "PidLidWorkAddressStreet")
	WorkCity                = lid(SetAddress, 0x8046, String, "PidLidWorkAddressCity")
	WorkState               = lid(SetAddress, 0x8047, String, "PidLidWorkAddressState")
	WorkPostalCode          = lid(SetAddress, 0x8048, String, "PidLidWorkAddressPostalCode")
	WorkCountry             = lid(SetAddress, 0x8049, String, "PidLidWorkAddressCountry")
	WorkPOBox               = lid(SetAddress, 0x804A, String, "PidLidWorkAddressPostOfficeBox")
	ContactUserField1       = lid(SetAddress, 0x804F, String, "PidLidContactUserField1")
	ContactUserField2       = lid(SetAddress, 0x8050, String, "PidLidContactUserField2")
	ContactUserField3       = lid(SetAddress, 0x8051, String, "PidLidContactUserField3")
	ContactUserField4       = lid(SetAddress, 0x8052, String, "PidLidContactUserField4")
	InstantMessagingAddress = lid(SetAddress, 0x8062, String, "PidLidInstantMessagingAddress")
	FreeBusyLocation        = lid(SetAddress, 0x80D8, String, "PidLidFreeBusyLocation")
	HomeAddressCountryCode  = lid(SetAddress, 0x80DA, String, "PidLidHomeAddressCountryCode")
	WorkAddressCountryCode  = lid(SetAddress, 0x80DB, String, "PidLidWorkAddressCountryCode")
	OtherAddressCountryCode = lid(SetAddress, 0x80DC, String, "PidLidOtherAddressCountryCode")
	AddressCountryCode      = lid(SetAddress, 0x80DD, String, "PidLidAddressCountryCode")
	BirthdayLocal           = lid(SetAddress, 0x80DE, Time, "PidLidBirthdayLocal")
	WeddingAnniversaryLocal = lid(SetAddress, 0x80DF, Time, "PidLidWeddingAnniversaryLocal")
)

// A distribution list ([MS-OXOCNTC] 2.2.2).
var (
	DistributionListChecksum      = lid(SetAddress, 0x804C, Int32, "PidLidDistributionListChecksum")
	DistributionListName          = lid(SetAddress, 0x8053, String, "PidLidDistributionListName")
	DistributionListOneOffMembers = lid(SetAddress, 0x8054, Multi|Binary, "PidLidDistributionListOneOffMembers")
	DistributionListMembers       = lid(SetAddress, 0x8055, Multi|Binary, "PidLidDistributionListMembers")
	DistributionListStream        = lid(SetAddress, 0x8064, Binary, "PidLidDistributionListStream")
)

// ElectronicAddress is one of a contact's mail or fax addresses ([MS-OXOCNTC] 2.2.1.2).
type ElectronicAddress struct {
	DisplayName, AddressType, EmailAddress, OriginalDisplayName, OriginalEntryID, RichText ID
}

// A contact's mail addresses, and the entries that list its fax numbers in the address book.
var (
	Email1 = electronicAddress(0x8080, "Email1")
	Email2 = electronicAddress(0x8090, "Email2")
	Email3 = electronicAddress(0x80A0, "Email3")
	Fax1   = electronicAddress(0x80B0, "Fax1")
	Fax2   = electronicAddress(0x80C0, "Fax2")
	Fax3   = electronicAddress(0x80D0, "Fax3")
)

func electronicAddress(first uint32, name string) ElectronicAddress {
	part := func(offset uint32, dataType Type, partName string) ID {
		return lid(SetAddress, first+offset, dataType, "PidLid"+name+partName)
	}
	return ElectronicAddress{
		DisplayName:         part(0, String, "DisplayName"),
		AddressType:         part(2, String, "AddressType"),
		EmailAddress:        part(3, String, "EmailAddress"),
		OriginalDisplayName: part(4, String, "OriginalDisplayName"),
		OriginalEntryID:     part(5, Binary, "OriginalEntryId"),
		RichText:            part(6, Bool, "RichTextFormat"),
	}
}

// ContactBookkeeping is how Outlook lists and shows a contact.
var ContactBookkeeping = []ID{
	lid(SetAddress, 0x8026, Multi|Int32, "PidLidFileUnderList"),
	lid(SetAddress, 0x8007, Multi|Int32, "PidLidContactItemData"),
	lid(SetAddress, 0x8023, Int32, "PidLidContactCharacterSet"),
	lid(SetAddress, 0x8027, Multi|Int32, "PidLidEmailList"),
	lid(SetAddress, 0x8028, Multi|Int32, "PidLidAddressBookProviderEmailList"),
	lid(SetAddress, 0x8040, Binary, "PidLidBusinessCardDisplayDefinition"),
	lid(SetAddress, 0x804D, Binary, "PidLidBirthdayEventEntryId"),
	lid(SetAddress, 0x804E, Binary, "PidLidAnniversaryEventEntryId"),
}

// CardBookkeeping is the same for contacts and distribution lists alike.
var CardBookkeeping = []ID{
	lid(SetAddress, 0x8006, Int32, "PidLidFileUnderId"),
	lid(SetAddress, 0x8025, Bool, "PidLidAutoLog"),
	lid(SetAddress, 0x8029, Int32, "PidLidAddressBookProviderArrayType"),
	lid(SetAddress, 0x80E0, Bool, "PidLidIsContactLinked"),
}
