package pid

// Tasks ([MS-OXOTASK] 2.2.2.2). Mail that is flagged for follow-up has some too.
var (
	TaskStatus          = lid(SetTask, 0x8101, Int32, "PidLidTaskStatus")
	PercentComplete     = lid(SetTask, 0x8102, Float64, "PidLidPercentComplete")
	TaskStartDate       = lid(SetTask, 0x8104, Time, "PidLidTaskStartDate")
	TaskDueDate         = lid(SetTask, 0x8105, Time, "PidLidTaskDueDate")
	TaskDeadOccurrence  = lid(SetTask, 0x8109, Bool, "PidLidTaskDeadOccurrence")
	TaskDateCompleted   = lid(SetTask, 0x810F, Time, "PidLidTaskDateCompleted")
	TaskActualEffort    = lid(SetTask, 0x8110, Int32, "PidLidTaskActualEffort")
	TaskEstimatedEffort = lid(SetTask, 0x8111, Int32, "PidLidTaskEstimatedEffort")
	TaskRecurrence      = lid(SetTask, 0x8116, Binary, "PidLidTaskRecurrence")
	TaskComplete        = lid(SetTask, 0x811C, Bool, "PidLidTaskComplete")
	TaskOwner           = lid(SetTask, 0x811F, String, "PidLidTaskOwner")
	TaskAssigner        = lid(SetTask, 0x8121, String, "PidLidTaskAssigner")
	TaskFRecurring      = lid(SetTask, 0x8126, Bool, "PidLidTaskFRecurring")
	TaskRole            = lid(SetTask, 0x8127, String, "PidLidTaskRole")
)

// TaskBookkeeping is Outlook's own record of a task and its assignment.
var TaskBookkeeping = []ID{
	lid(SetTask, 0x8103, Bool, "PidLidTeamTask"),
	lid(SetTask, 0x8107, Bool, "PidLidTaskResetReminder"),
	lid(SetTask, 0x8108, Bool, "PidLidTaskAccepted"),
	lid(SetTask, 0x8112, Int32, "PidLidTaskVersion"),
	lid(SetTask, 0x8113, Int32, "PidLidTaskState"),
	lid(SetTask, 0x8115, Time, "PidLidTaskLastUpdate"),
	lid(SetTask, 0x8117, Binary, "PidLidTaskAssigners"),
	lid(SetTask, 0x8119, Bool, "PidLidTaskStatusOnComplete"),
	lid(SetTask, 0x811A, Int32, "PidLidTaskHistory"),
	lid(SetTask, 0x811B, Bool, "PidLidTaskUpdates"),
	lid(SetTask, 0x811E, Bool, "PidLidTaskFCreator"),
	lid(SetTask, 0x8120, Int32, "PidLidTaskMultipleRecipients"),
	lid(SetTask, 0x8122, String, "PidLidTaskLastUser"),
	lid(SetTask, 0x8123, Int32, "PidLidTaskOrdinal"),
	lid(SetTask, 0x8124, Bool, "PidLidTaskNoCompute"),
	lid(SetTask, 0x8125, String, "PidLidTaskLastDelegate"),
	lid(SetTask, 0x8129, Int32, "PidLidTaskOwnership"),
	lid(SetTask, 0x812A, Int32, "PidLidTaskAcceptanceState"),
	lid(SetTask, 0x812C, Bool, "PidLidTaskFFixOffline"),
	lid(SetTask, 0x8139, Int32, "PidLidTaskCustomFlags"),
}
