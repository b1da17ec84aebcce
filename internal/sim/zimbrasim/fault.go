package zimbrasim

import (
	"fmt"
	"slices"
)

// Fault is one of Zimbra's service exceptions.
type Fault struct {
	Code   string
	Reason string
	args   []*element
}

func (f *Fault) Error() string { return f.Code + ": " + f.Reason }

// As in Zimbra, a fault ends its request from any depth and undoes the open
// transaction. It travels as a panic, which catch stops inside this package.
func throw(f *Fault) { panic(f) }

func catch(run func()) (thrown *Fault) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Fault:
			thrown = r
		default:
			panic(r)
		}
	}()
	run()
	return nil
}

// check throws an unexpected error, such as that of a full disk.
func check(err error) {
	if err != nil {
		throw(systemFailure("%v", err))
	}
}

func fault(code, format string, values ...any) *Fault {
	return &Fault{Code: code, Reason: fmt.Sprintf(format, values...)}
}

func (f *Fault) arg(name, kind string, value any) *Fault {
	f.args = append(f.args, newElement("a", "n", name, "t", kind).setText(fmt.Sprint(value)))
	return f
}

func invalid(format string, values ...any) *Fault {
	return fault("service.INVALID_REQUEST", "invalid request: "+format, values...)
}

func systemFailure(format string, values ...any) *Fault {
	return fault("service.FAILURE", "system failure: "+format, values...)
}

func denied(reason string) *Fault {
	return fault("service.PERM_DENIED", "permission denied: %s", reason)
}

func insufficientRights() *Fault { return denied("you do not have sufficient permissions") }

func parseError() *Fault { return fault("service.PARSE_ERROR", "Document parse failed") }

func invalidName(name string) *Fault {
	return fault("mail.INVALID_NAME", "invalid name: %s", name).arg("name", "STR", name)
}

const alreadyExists = "mail.ALREADY_EXISTS"

func nameTaken(name string) *Fault {
	return fault(alreadyExists, "object with that name already exists: %s", name).arg("name", "STR", name)
}

// rowRefused is how a name that only the database takes for a duplicate fails.
func rowRefused(id int) *Fault {
	return fault(alreadyExists, "object with that id already exists: %d", id).arg("itemId", "IID", id)
}

func noSuchPath(path string) *Fault {
	return fault("mail.NO_SUCH_FOLDER", "no such folder path: %s", path).arg("path", "STR", path)
}

func noSuchAccount(name string) *Fault {
	return fault("account.NO_SUCH_ACCOUNT", "no such account: %s", name)
}

func immutable(id int) *Fault {
	return fault("mail.IMMUTABLE_OBJECT", "cannot modify immutable object: %d", id).arg("itemId", "IID", id)
}

func cannotContain() *Fault { return fault("mail.CANNOT_CONTAIN", "cannot put object in that folder") }

func conflict() *Fault { return fault("mail.MODIFY_CONFLICT", "modify conflict") }

var receiverFaults = []string{"service.FAILURE", "account.MAINTENANCE_MODE"}

func (f *Fault) encode(envelopeNS string) *element {
	detail := newElement("Error", "xmlns", zimbraNS)
	detail.addText("Code", f.Code)
	detail.addText("Trace", "zimbrasim")
	detail.add(f.args...)
	side11, side12 := "soap:Client", "soap:Sender"
	if slices.Contains(receiverFaults, f.Code) {
		side11, side12 = "soap:Server", "soap:Receiver"
	}
	e := newElement("soap:Fault")
	if envelopeNS == soap11NS {
		e.addText("faultcode", side11).set("xmlns", "")
		e.addText("faultstring", f.Reason).set("xmlns", "")
		e.addNew("detail", "xmlns", "").add(detail)
		return e
	}
	e.addNew("soap:Code").addText("soap:Value", side12)
	e.addNew("soap:Reason").addText("soap:Text", f.Reason)
	e.addNew("soap:Detail").add(detail)
	return e
}
