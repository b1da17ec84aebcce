package address

import (
	"cmp"
	"slices"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/mapping/rawheader"
)

// Resolver finds the addresses of the people on one item. It looks at the
// overrides, the person's own properties, the item's other people, its
// transport headers and the mailbox list, in that order.
type Resolver struct {
	directory *Directory
	item      *mapi.Item
	found     *finding.List
	// The indexes are made when first needed, which for most mail is never.
	byOldAddress map[string]string
	headerPeople map[string][]storedPerson // by header name
	byHeaderName map[string]string
	typeCounts   map[int64]int
	reported     map[string]bool // the unresolved addresses in found
}

// On gives the resolver for an item's people. It is not for concurrent use.
func (d *Directory) On(item *mapi.Item, found *finding.List) *Resolver {
	return &Resolver{directory: cmp.Or(d, nobody), item: item, found: found}
}

// From gives the person in whose name the item was sent, or the zero Mailbox.
func (r *Resolver) From() Mailbox {
	author, sender := r.read(pid.SentRepresenting, r.item.Props), r.read(pid.Sender, r.item.Props)
	if author.smtp == "" && author.old == "" && (author.name == "" || author.name == sender.name) {
		author = sender
	}
	if author == (storedPerson{}) {
		if people := r.Header("From"); len(people) > 0 {
			return people[0]
		}
	}
	return r.resolve(author, "From")
}

// Sender gives the person who sent the item. It is From unless a delegate did.
func (r *Resolver) Sender() Mailbox {
	author, sender := r.read(pid.SentRepresenting, r.item.Props), r.read(pid.Sender, r.item.Props)
	switch {
	case author == storedPerson{}, sender == storedPerson{},
		sender.old != "" && strings.EqualFold(sender.old, author.old),
		sender.name == author.name && (sender.smtp == "" || author.smtp == "" && author.old == ""):
		return r.From()
	}
	return r.resolve(sender, "Sender")
}

// Recipient gives the person of a recipient row; the zero Mailbox for an empty one.
func (r *Resolver) Recipient(props mapi.Props) Mailbox {
	p := r.read(pid.Recipient, props)
	p.name = cmp.Or(p.name, unquote(props.Text(pid.RecipientDisplayName)))
	header := ""
	if p.smtp == "" && r.countOfType(RecipientType(props)) == 1 {
		header = ListOf(props).Header
	}
	return r.resolve(p, header)
}

// EntryID gives the person that a one-off or address book entry id describes.
func (r *Resolver) EntryID(raw []byte) (Mailbox, bool) {
	var p storedPerson
	p.addEntryID(raw, r.item.CodePage)
	return r.resolve(p, ""), !p.isNobody()
}

// Name resolves a person of whom only the display name is known.
func (r *Resolver) Name(name string) Mailbox { return r.resolve(storedPerson{name: unquote(name)}, "") }

// Names resolves a list of display names, such as pid.DisplayTo.
func (r *Resolver) Names(list string) (people []Mailbox) {
	for _, name := range SplitNames(list) {
		people = append(people, r.Name(name))
	}
	return people
}

// Header gives the people in an address field of the transport headers.
func (r *Resolver) Header(name string) (people []Mailbox) {
	for _, p := range r.inHeader(name) {
		people = append(people, r.resolve(p, ""))
	}
	return people
}

// resolve finds a person's address, or reports that there is none. ownHeader is
// the header that can name nobody but this person, if any does.
func (r *Resolver) resolve(p storedPerson, ownHeader string) Mailbox {
	if p.isNobody() {
		return Mailbox{}
	}
	if isX500(p.name) {
		p.old, p.name = cmp.Or(p.old, p.name), lastCommonName(p.name)
	}
	if address, ok := r.find(p, ownHeader); ok {
		return Mailbox{p.name, address}
	}
	r.report(cmp.Or(p.old, p.name))
	// A fax number, or an address that no header can hold, stays readable in the name.
	if p.name != "" && strings.Contains(p.old, "@") && !isX500(p.old) && !strings.Contains(p.name, p.old) {
		p.name += " (" + p.old + ")"
	}
	return Mailbox{Name: cmp.Or(p.name, lastCommonName(p.old), p.old)}
}

// report has an index of its own, since an item may have thousands of unresolved recipients.
func (r *Resolver) report(unresolved string) {
	if r.reported == nil {
		r.reported = map[string]bool{}
		for _, earlier := range *r.found {
			if earlier.Rule == Unresolved {
				r.reported[earlier.Address] = true
			}
		}
	}
	if !r.reported[unresolved] {
		r.reported[unresolved] = true
		*r.found = append(*r.found, Unresolved.About(unresolved))
	}
}

func (r *Resolver) find(p storedPerson, ownHeader string) (string, bool) {
	overridden, _ := r.directory.override(p.old)
	if address, ok := SMTP(overridden); ok {
		return address, true
	}
	address := p.smtp
	if address == "" {
		address = cmp.Or(r.onItem(p.old), r.inHeaders(p.name, ownHeader))
	}
	if address == "" {
		address, _ = SMTP(p.name)
	}
	if address != "" {
		return r.directory.rewrite(address), true
	}
	return r.directory.search(p.old, p.name)
}

// onItem looks for the same old address elsewhere on the item.
func (r *Resolver) onItem(oldAddress string) string {
	if r.byOldAddress == nil {
		r.byOldAddress = map[string]string{}
		index := func(p storedPerson) {
			if p.old != "" && p.smtp != "" {
				r.byOldAddress[fold(p.old)] = p.smtp
			}
		}
		if author := r.read(pid.SentRepresenting, r.item.Props); author.smtp == "" {
			index(storedPerson{old: author.old, smtp: r.inHeaders("", "From")})
		}
		for _, props := range r.item.Recipients {
			index(r.read(pid.Recipient, props))
		}
		for _, role := range []pid.Person{pid.ReceivedRepresenting, pid.ReceivedBy, pid.Sender, pid.SentRepresenting} {
			index(r.read(role, r.item.Props))
		}
	}
	return r.byOldAddress[fold(oldAddress)]
}

func (r *Resolver) inHeaders(name, ownHeader string) string {
	if own := r.inHeader(ownHeader); len(own) == 1 && own[0].smtp != "" {
		return own[0].smtp
	}
	return r.byHeaderName[fold(name)]
}

func (r *Resolver) inHeader(name string) []storedPerson {
	if r.headerPeople == nil {
		r.indexHeaders()
	}
	return r.headerPeople[strings.ToLower(name)]
}

func (r *Resolver) indexHeaders() {
	r.headerPeople = map[string][]storedPerson{}
	r.byHeaderName = map[string]string{}
	for _, field := range rawheader.Of(r.item) {
		header := strings.ToLower(field.Name)
		if !slices.Contains([]string{"from", "sender", "to", "cc", "bcc", "reply-to"}, header) {
			continue
		}
		for _, p := range parseHeader(field.Unfolded()) {
			r.headerPeople[header] = append(r.headerPeople[header], p)
			// Lists put their own address under an author's name in Reply-To.
			if key := fold(p.name); key != "" && p.smtp != "" && header != "reply-to" {
				if other, taken := r.byHeaderName[key]; taken && !strings.EqualFold(other, p.smtp) {
					p.smtp = ""
				}
				r.byHeaderName[key] = p.smtp
			}
		}
	}
}

func (r *Resolver) countOfType(recipientType int64) int {
	if r.typeCounts == nil {
		r.typeCounts = map[int64]int{}
		for _, props := range r.item.Recipients {
			r.typeCounts[RecipientType(props)]++
		}
	}
	return r.typeCounts[recipientType]
}

// Unresolved is about the old address, or else the name.
var Unresolved = finding.Rule{Code: finding.CodeUnresolvedAddress, Severity: finding.Changed,
	Summary: "A person has no Internet address. The name is kept, but a reply will not reach them.",
	Remedy:  "Add the old address to the person's aliases in the mailbox list, or to the address overrides."}
