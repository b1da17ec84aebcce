// Package report records what becomes of every item, and writes that down.
//
// The engine only records. It is given a [Recorder], which has a [Mailbox] for
// each store and keeps everything in memory:
//
//	recorder.go, mailbox.go, item.go   what the engine calls
//	findinglog.go, properties.go       the sums of findings and of property fates
//	report.go                          the Report that a finished run gives
//
// Only commands write. A [Writer] is a Recorder that leaves files in the state folder:
//
//	writer.go       which files and when, and e4l2zimbra.log
//	reportpage.go   report.html
//	summary.go      the closing summary, and the words that it shares with the page
//	csv.go          failures.csv and subjects.csv
//	status.go       status.json, and what undo takes back
//	sizes.go        sizes.json and upload-limits.json
//	usersheet.go    the users' sheets in monday/
//
// Every command groups and prints its findings with [Groups], in groups.go.
package report
