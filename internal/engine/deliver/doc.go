// Package deliver puts mapped items into Zimbra exactly once, and keeps them in
// step with the source on later passes. docs/internals/exactly-once.md gives the protocol.
//
// # Terms
//
//   - An attempt is one batch of writes, with a name that is never used again.
//   - An intent is the record that an item will get. It is on disk before the batch leaves.
//   - A stamp is the mark on each item in Zimbra that names its key and its attempt.
//   - A fence is a hidden folder that a batch checks before each write. Deleting it cancels the batch.
//   - A marker is metadata in which a batch notes how far it has come.
//   - An attempt is in doubt if its answer is lost or unclear, and abandoned once it is no longer waited for.
//   - A lane sends one batch at a time. A mailbox has four.
//   - A pass is one whole migration of the source. It takes several runs if it is interrupted.
//   - An item's home is the planned folder that it belongs in, and its marks are its flags and tags.
//   - An adjustment moves or marks an item in Zimbra; an update replaces its content.
//   - An item that the source has deleted is retired: it moves to a holding folder.
//
// # Parts
//
// A Mailbox hands its work to three parts. The sender calls laterPass, to check an
// update right before it leaves. Both call package recovery, which calls neither.
//
//	sink.go, mailbox.go  opening a run and a mailbox; the order of a mailbox's steps
//	intake.go, write.go  which part gets an item; an item on its way
//
//	send.go              sender: one attempt, from the intent to the record
//	send_lanes.go        filling batches, and holding the fetching back
//	send_batch.go        a batch's requests
//	send_existing.go     mail that the account has from elsewhere
//	send_uids.go         the UIDs of appointments and tasks
//
//	pass.go              laterPass: what has changed of an item that has a record
//	pass_update.go       new content; pass_replies.go and pass_compare.go serve it
//	pass_moved.go        items to which a move has given a new id
//	pass_deletions.go    what the source has deleted; pass_retire.go acts on it
//	pass_adjust.go       adjuster: moves and marks; with pass_guard.go and pass_marks.go
//
//	folders*.go, tags.go the account's folders and tags, for both parts
//	postponed.go         items that are offered again, and what an error means for one
package deliver
