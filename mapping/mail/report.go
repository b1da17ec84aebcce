package mail

import (
	"cmp"
	"fmt"
	"strings"

	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/model"
)

// IsReport reports whether a class is that of a delivery or read report.
func IsReport(messageClass string) bool { return model.IsClass(messageClass, "REPORT") }

// results go by the end of a report's class ([MS-OXOMSG] 2.2.2.1), the longer ends first.
var results = []struct{ suffix, text string }{
	{".DELAYED.DR", "Your message has not been delivered yet."},
	{".RELAYED.DR", "Your message was passed on to a system that sends no reports."},
	{".EXPANDED.DR", "Your message was delivered to a list."},
	{".DR", "Your message was delivered."},
	{".NDR", "Your message could not be delivered."},
	{".IPNRN", "Your message was read."},
	{".IPNNRN", "Your message was deleted without being read."},
}

var (
	reportedMessageRules = detailRules{
		{pid.OriginalSubject, "Original subject", "", nil},
		{pid.OriginalSubmitTime, "Originally sent", "", nil},
		{pid.OriginalDisplayTo, "Originally to", "", nil},
		{pid.OriginalDisplayCc, "Originally copied to", "", nil},
	}
	// outcomeRules apply to the report itself and to each of its recipients.
	outcomeRules = detailRules{
		{pid.ReportText, "Explanation", "", nil},
		{pid.ReportTime, "Reported", "", nil},
		{pid.DeliverTime, "Delivered", "", nil},
		{pid.ReceiptTime, "Read", "", nil},
		{pid.NonDeliveryReason, "Reason", "", formatFailure(reasons)},
		{pid.NonDeliveryDiagnostic, "Diagnosis", "", formatFailure(diagnoses)},
		{pid.NonDeliveryStatus, "Status", "", formatStatus},
		{pid.RemoteMTA, "Server", "", nil},
		{pid.SupplementaryInfo, "Server's answer", "", nil},
	}
)

// report builds the text that Outlook shows for a report, which is not stored.
func (m *message) report() details {
	list := details{{label: "Report", value: m.result()}}
	list = m.addDetails(m.addDetails(list, reportedMessageRules, m.props), outcomeRules, m.props)
	for _, row := range m.item.Recipients {
		if outcome := m.addDetails(nil, outcomeRules, row); len(outcome) > 0 {
			list = append(list, detail{label: "Recipient", value: m.people.Recipient(row).Label()})
			list = append(list, outcome...)
		}
	}
	return list
}

func (m *message) result() string {
	for _, result := range results {
		if m.classEndsIn(result.suffix) {
			return result.text
		}
	}
	return m.class
}

func (m *message) classEndsIn(suffix string) bool {
	return strings.HasSuffix(strings.ToUpper(m.class), suffix)
}

// reasons are the common values of PidTagNonDeliveryReportReasonCode.
var reasons = map[int64]string{
	0: "the transfer failed",
	1: "the message could not be transferred",
	2: "the message could not be converted",
}

// diagnoses are the common values of PidTagNonDeliveryReportDiagCode.
var diagnoses = map[int64]string{
	0:  "the address is unknown",
	1:  "the address is ambiguous",
	2:  "the mail system is congested",
	3:  "the message went round in a loop",
	4:  "the recipient is unavailable",
	5:  "the time for delivery ran out",
	7:  "the message is too large",
	16: "there are too many recipients",
}

// formatFailure names a code. In a report of success, a 0 is only an unset column.
func formatFailure(names map[int64]string) formatter {
	return func(m *message, props mapi.Props, id pid.ID) string {
		if code := props.Int(id); code > 0 || code == 0 && m.classEndsIn(".NDR") {
			return cmp.Or(names[code], fmt.Sprintf("code %d", code))
		}
		return ""
	}
}

// formatStatus shows 511 as the status 5.1.1 of RFC 3463.
func formatStatus(_ *message, props mapi.Props, id pid.ID) string {
	switch code := props.Int(id); {
	case code == 0:
		return ""
	case code < 200 || code > 599:
		return fmt.Sprint(code)
	default:
		return fmt.Sprintf("%d.%d.%d", code/100, code/10%10, code%10)
	}
}
