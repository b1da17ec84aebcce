package check

import (
	"regexp"
	"strings"
	"testing"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/testrig"
	"e4l2zimbra/swapclient/dialect"
)

func TestThePrintedDialectCanBePasted(t *testing.T) {
	for _, form := range swapsim.Dialects() {
		t.Run(form.Name, func(t *testing.T) {
			rig := testrig.New(t, swapsim.Options{Stores: []*swapsim.Store{mailbox("anna")}, Form: form}, zimbrasim.Options{})
			learnt := run(t, rig)
			wantToMend(t, learnt)
			printed := regexp.MustCompile(`(?s)  dialect:\n.*?\n\n`).FindString(textOf(learnt))
			rig.WriteFile("pasted.yaml", "mailboxes: users.csv\nsource:\n  wsdl: a.wsdl\n  username: a\n  password: b\n  timezone: UTC\n"+printed)
			pasted, err := config.Load(rig.Dir + "/pasted.yaml")
			if err != nil {
				t.Fatal(err, printed)
			}
			rig.Config = func(cfg *config.Config) { cfg.Source.Dialect = pasted.Source.Dialect }
			again := run(t, rig)
			wantToMend(t, again)
			for i, part := range learnt.Dialect {
				if got := again.Dialect[i]; part.Origin == dialect.Learnt && (got.Origin != dialect.Configured || got.Value != part.Value) {
					t.Errorf("%+v became %+v", part, got)
				}
			}
		})
	}
}

func TestEscapesThatCannotBeUndoneAreNotReady(t *testing.T) {
	form := swapsim.Form{Dialect: swapsim.Dialect{StringBinary: swapsim.StringTilde}}
	result := run(t, testrig.New(t, swapsim.Options{Stores: []*swapsim.Store{mailbox("anna")}, Form: form}, zimbrasim.Options{}))
	if text := textOf(result); result.Ready || !strings.Contains(text, "~0") || !strings.Contains(text, "source.dialect.") {
		t.Error(text)
	}
}
