package share

import (
	"context"
	"fmt"
	"strings"

	"e4l2zimbra/finding"
	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/imaphint"
	"e4l2zimbra/internal/target"
	"e4l2zimbra/mapping/folders"
	"e4l2zimbra/zimbraclient"
)

// obstacle tells what a new grant on the folder would expose that the source's
// did not: mail from elsewhere, or a private item that could not be moved away.
func (p *pass) obstacle(ctx context.Context, folder *folders.Target, id zimbraclient.ID) (string, error) {
	var own, foreign, private int
	for _, view := range []zimbraclient.View{zimbraclient.MessageView, zimbraclient.ContactView} {
		err := p.Zimbra.Survey(ctx, view, zimbraclient.Query{Folder: id}, func(page []target.Found) error {
			for _, found := range page {
				item, err := p.Records.Items.Get(p.Current(found.Stamp.Key))
				switch {
				case err != nil:
					return err
				case item != nil && item.Private:
					private++
				case view == zimbraclient.MessageView && (item == nil || item.Home != folder.Place()):
					foreign++
				default:
					own++
				}
			}
			return nil
		})
		if err != nil {
			return "", err
		}
	}
	var reasons []string
	if foreign > 0 {
		reasons = append(reasons, fmt.Sprintf("%d messages in the Zimbra folder did not come from this source folder", foreign))
	}
	if private > 0 {
		reasons = append(reasons, fmt.Sprintf("%d private items are in the Zimbra folder", private))
	}
	if len(reasons) == 0 && own == 0 && folder.View == zimbraclient.MessageView {
		if elsewhere, err := p.mailIsElsewhere(); elsewhere || err != nil {
			return "no mail of this user has come from the source, so the folder is likely to get it from IMAP", err
		}
	}
	return strings.Join(reasons, ", and "), nil
}

// lacksMail reports whether the user's items are all of other kinds.
func (p *pass) lacksMail() (bool, error) {
	var mail, other int
	for entry, err := range p.Records.Items.All() {
		if err != nil {
			return false, err
		}
		if entry.Record.Kind == finding.Mail {
			mail++
			break
		}
		other++
	}
	_, suspect := imaphint.Suspect(mail, other)
	return suspect && p.job.Source != config.PublicStore, nil
}
