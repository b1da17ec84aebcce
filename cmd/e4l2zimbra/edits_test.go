package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/pstsim"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
)

const (
	tagSubject     = 0x0037001F
	tagDisplayName = 0x3001001F
)

var recipes = map[string]func(*company.Builder) *bag.Bag{
	"mail": (*company.Builder).Mail, "contact": (*company.Builder).Contact, "event": (*company.Builder).Appointment,
	"task": (*company.Builder).Task, "note": (*company.Builder).Note,
	// As MIME it is too large to go inline, so the upload limit applies.
	"large-mail": func(b *company.Builder) *bag.Bag { return b.MailWithAttachment(1_600_000) },
}

func named(item *bag.Bag, name string) *bag.Bag {
	return item.Set(tagSubject, name).Set(tagDisplayName, name)
}

// sourceCommands do what users do in Outlook, and what an old server does.
var sourceCommands = map[string]action{
	// add STORE FOLDER ID RECIPE NAME adds an item that has been read.
	"add": inStore(func(w *world, store *swapsim.Store, args []string) {
		store.Put(folderAt(store, args[0]), args[1], named(recipes[args[2]](w.builder), args[3]))
		store.SetRead(args[1], true)
	}),
	// edit STORE ID NAME
	"edit": inStore(func(_ *world, store *swapsim.Store, args []string) {
		store.Edit(args[0], func(item *bag.Bag) { named(item, args[1]) })
	}),
	// read STORE ID, unread STORE ID, delete STORE ID, move STORE ID FOLDER
	"read":   inStore(func(_ *world, store *swapsim.Store, args []string) { store.SetRead(args[0], true) }),
	"unread": inStore(func(_ *world, store *swapsim.Store, args []string) { store.SetRead(args[0], false) }),
	"delete": inStore(func(_ *world, store *swapsim.Store, args []string) { store.Delete(args[0]) }),
	"move":   inStore(func(_ *world, store *swapsim.Store, args []string) { store.Move(args[0], folderAt(store, args[1])) }),
	// mkdir STORE NAME, rename STORE FOLDER NAME, share STORE FOLDER READER
	"mkdir": inStore(func(_ *world, store *swapsim.Store, args []string) { store.AddFolder(swapsim.Top, args[0], "IPF.Note") }),
	"rename": inStore(func(_ *world, store *swapsim.Store, args []string) {
		store.RenameFolder(folderAt(store, args[0]), args[1])
	}),
	"share": inStore(func(_ *world, store *swapsim.Store, args []string) {
		store.SetACL(folderAt(store, args[0]), map[string]uint32{args[1]: company.Reviewer})
	}),
	// break ID lists that item but cannot find it, until mend.
	"break": func(w *world, args []string) {
		w.onItem(args[0], func() swapsim.Failure { return swapsim.Failure{Do: swapsim.Gone} })
	},
	"mend": func(w *world, _ []string) { w.source.Intercept(nil) },
	// hold ID does not answer for that item, until release.
	"hold": func(w *world, args []string) {
		g := w.newGate()
		w.onItem(args[0], func() swapsim.Failure { g.pass(); return swapsim.Failure{} })
	},
	"await-held": awaitHeld, "release": release,
	// mirror serves the same stores at a second address, and points the configuration there.
	"mirror": func(w *world, _ []string) {
		w.Setenv("E4L2ZIMBRA_SOURCE_WSDL", w.listen("SOURCE_PORT", w.source, false)+swapsim.WSDLPath)
	},
	// calls N and failed-logins N check the server's counts.
	"calls": func(w *world, args []string) { w.expect("the number of calls", w.source.Stats().Total(), args[0]) },
	"failed-logins": func(w *world, args []string) {
		w.expect("the number of failed logins", w.source.Stats().FailedLogins, args[0])
	},
}

// fileCommands make .pst files of the source's stores.
var fileCommands = map[string]action{
	// write STORE PATH writes a file, which is a newer copy of the store's last one.
	"write": inStore(func(w *world, store *swapsim.Store, args []string) {
		file := pstsim.FromStore(store)
		file.Earlier = w.written[store.Name]
		w.Check(os.MkdirAll(filepath.Dir(w.MkAbs(args[0])), 0o700))
		written, err := file.Write(w.MkAbs(args[0]))
		w.Check(err)
		w.written[store.Name] = written
	}),
	// id STORE ID NAME puts the id that an item or a folder has in that file into a variable.
	"id": func(w *world, args []string) {
		written := w.written[args[0]]
		if item := written.Items[args[1]]; item != nil {
			w.Setenv(args[2], fmt.Sprint(item.ID))
		} else {
			w.Setenv(args[2], fmt.Sprint(written.Folders[folderAt(w.source.Store(args[0]), args[1])].ID))
		}
	},
	// damage STORE PATH ID spoils an item, and damage-listing STORE PATH FOLDER a folder's table.
	"damage": func(w *world, args []string) {
		w.Check(w.written[args[0]].Items[args[2]].Blocks[0].Damage(w.MkAbs(args[1])))
	},
	"damage-listing": inStore(func(w *world, store *swapsim.Store, args []string) {
		w.Check(w.written[store.Name].Folders[folderAt(store, args[1])].Contents.Blocks[0].Damage(w.MkAbs(args[0])))
	}),
	// cut PATH
	"cut": func(w *world, args []string) { w.Check(os.Truncate(w.MkAbs(args[0]), 5000)) },
}

func inStore(run func(*world, *swapsim.Store, []string)) action {
	return func(w *world, args []string) { run(w, w.source.Store(args[0]), args[1:]) }
}

func folderAt(store *swapsim.Store, path string) string {
	return store.FolderID(strings.Split(path, "/")...)
}

func (w *world) onItem(id string, decide func() swapsim.Failure) {
	w.source.Intercept(func(call swapsim.Call) swapsim.Failure {
		if call.Item == id {
			return decide()
		}
		return swapsim.Failure{}
	})
}

// zimbraCommands do what users do in Zimbra, and look into it. Items are found by name.
var zimbraCommands = map[string]action{
	// list USER prints a line for each item, share and mountpoint.
	"list": inMailbox(list),
	// holds USER N checks the number of items, and that no mail was sent.
	"holds": inMailbox(func(w *world, mailbox *zimbrasim.Mailbox, args []string) error {
		w.expect("the number of items", len(itemsOf(mailbox)), args[0])
		w.expect("the number of mails sent", mailbox.Snapshot().MailsSent, "0")
		return nil
	}),
	// receive USER SUBJECT, mkdir USER PATH
	"receive": inMailbox(func(_ *world, mailbox *zimbrasim.Mailbox, args []string) error {
		_, err := mailbox.Receive("From: someone@example.org\r\nSubject: " + args[0] + "\r\n\r\nHello.\r\n")
		return err
	}),
	"mkdir": inMailbox(func(_ *world, mailbox *zimbrasim.Mailbox, args []string) error {
		_, err := mailbox.CreateFolder(args[0], "")
		return err
	}),
	// delete USER NAME, move USER NAME PATH, edit-event USER NAME NEW, edit-contact USER NAME NEW
	"delete": onItem(func(mailbox *zimbrasim.Mailbox, id int, _ []string) error { return mailbox.Delete(id) }),
	"move":   onItem(func(mailbox *zimbrasim.Mailbox, id int, args []string) error { return mailbox.Move(id, args[0]) }),
	"edit-event": onItem(func(mailbox *zimbrasim.Mailbox, id int, args []string) error {
		return mailbox.EditAppointment(id, args[0])
	}),
	"edit-contact": onItem(func(mailbox *zimbrasim.Mailbox, id int, args []string) error {
		return mailbox.EditContact(id, map[string]string{"fullName": args[0]})
	}),
	// hold keeps back each batch of mail, until release.
	"hold": func(w *world, _ []string) {
		g := w.newGate()
		w.zimbra.Load().Intercept(func(call zimbrasim.Call) zimbrasim.Failure {
			if slices.Contains(call.Requests, "AddMsgRequest") {
				g.pass()
			}
			return zimbrasim.Failure{}
		})
	},
	"await-held": awaitHeld, "release": release,
	"reinstall": func(w *world, _ []string) { w.installZimbra() },
	// requests N [NAME] checks how many have run, of one name or of all.
	"requests": func(w *world, args []string) {
		total := 0
		for name, count := range w.zimbra.Load().Requests() {
			if len(args) == 1 || name == args[1] {
				total += count
			}
		}
		w.expect("the number of requests", total, args[0])
	},
}

func inMailbox(run func(*world, *zimbrasim.Mailbox, []string) error) action {
	return func(w *world, args []string) { w.Check(run(w, w.zimbra.Load().Mailbox(addressOf(args[0])), args[1:])) }
}

func onItem(run func(mailbox *zimbrasim.Mailbox, id int, args []string) error) action {
	return inMailbox(func(_ *world, mailbox *zimbrasim.Mailbox, args []string) error {
		found := slices.DeleteFunc(itemsOf(mailbox), func(item namedItem) bool { return item.name != args[0] })
		if len(found) != 1 {
			return fmt.Errorf("%d items are named %q", len(found), args[0])
		}
		return run(mailbox, found[0].ID, args[1:])
	})
}

type namedItem struct {
	zimbrasim.Item
	name string
}

func itemsOf(mailbox *zimbrasim.Mailbox) (items []namedItem) {
	snapshot := mailbox.Snapshot()
	for _, message := range snapshot.Messages {
		items = append(items, namedItem{message.Item, message.Header("Subject")})
	}
	for _, contact := range snapshot.Contacts {
		items = append(items, namedItem{contact.Item, cmp.Or(contact.Attrs["fullName"], contact.Attrs["nickname"])})
	}
	for _, entry := range snapshot.CalendarItems {
		items = append(items, namedItem{entry.Item, entry.Name})
	}
	return items
}

func list(w *world, mailbox *zimbrasim.Mailbox, _ []string) error {
	for _, item := range itemsOf(mailbox) {
		if strings.Contains(item.Flags, "u") {
			item.name += " (unread)"
		}
		fmt.Fprintf(w.Stdout(), "%s: %s\n", item.Folder, item.name)
	}
	for _, folder := range mailbox.Snapshot().Folders {
		fmt.Fprintf(w.Stdout(), "folder %s\n", folder.Path)
		for _, grant := range folder.Grants {
			fmt.Fprintf(w.Stdout(), "share %s: %s %s\n", folder.Path, grant.Grantee, grant.Rights)
		}
		if folder.Link != nil {
			fmt.Fprintf(w.Stdout(), "mountpoint %s: %s\n", folder.Link.Owner, folder.Link.Path)
		}
	}
	return nil
}
