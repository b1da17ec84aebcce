package pid

// Named properties that every kind of item can have.
var (
	Keywords           = declare(ID{Set: SetPublicStrings, Name: "Keywords"}, Multi|String, "PidNameKeywords")
	ReminderDelta      = lid(SetCommon, 0x8501, Int32, "PidLidReminderDelta")
	ReminderTime       = lid(SetCommon, 0x8502, Time, "PidLidReminderTime")
	ReminderSet        = lid(SetCommon, 0x8503, Bool, "PidLidReminderSet")
	Private            = lid(SetCommon, 0x8506, Bool, "PidLidPrivate")
	CommonStart        = lid(SetCommon, 0x8516, Time, "PidLidCommonStart")
	CommonEnd          = lid(SetCommon, 0x8517, Time, "PidLidCommonEnd")
	FlagRequest        = lid(SetCommon, 0x8530, String, "PidLidFlagRequest")
	Mileage            = lid(SetCommon, 0x8534, String, "PidLidMileage")
	Billing            = lid(SetCommon, 0x8535, String, "PidLidBilling")
	Companies          = lid(SetCommon, 0x8539, Multi|String, "PidLidCompanies")
	Contacts           = lid(SetCommon, 0x853A, Multi|String, "PidLidContacts")
	ReminderSignalTime = lid(SetCommon, 0x8560, Time, "PidLidReminderSignalTime")
	ToDoTitle          = lid(SetCommon, 0x85A4, String, "PidLidToDoTitle")
	VerbStream         = lid(SetCommon, 0x8520, Binary, "PidLidVerbStream")
	VerbResponse       = lid(SetCommon, 0x8524, String, "PidLidVerbResponse")
	ContactLinkName    = lid(SetCommon, 0x8586, String, "PidLidContactLinkName")
)
