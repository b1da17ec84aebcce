package swapclient

import (
	"testing"

	"e4l2zimbra/internal/engine/source"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/sourcetest"
)

func TestTheContractOfEverySource(t *testing.T) {
	t.Parallel()
	mailbox := swapsim.NewMailbox("anna", swapsim.English)
	ids := map[string]string{"Inbox": swapsim.Inbox, "Contacts": swapsim.Contacts}
	for _, folder := range sourcetest.Content() {
		if folder.Role == "" {
			ids[folder.Name] = mailbox.AddFolder(ids[folder.Parent], folder.Name, folder.Class)
		}
		for _, item := range folder.Items {
			mailbox.Add(ids[folder.Name], item.Stored)
		}
	}
	server := simulator(swapsim.Form{}, mailbox)
	sourcetest.Run(t, func() source.Backend { return dial(t, server, Options{}).Store("anna", manager) }, "absent")
}
