package acceptance_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"e4l2zimbra/internal/report"
	"e4l2zimbra/internal/sim/bag"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/scale"
	"e4l2zimbra/internal/testutil/scene"
	"e4l2zimbra/internal/testutil/testrig"
)

// proxiedSite has a proxy before Zimbra, which can take a batch out of the traffic.
type proxiedSite struct {
	*site
	store   *swapsim.Store
	make    *company.Builder
	proxy   *httputil.ReverseProxy
	awaited atomic.Pointer[string]
	caught  chan *http.Request
}

func withProxy(s *site, others ...*swapsim.Store) *proxiedSite {
	zimbra, err := url.Parse(s.adminURL)
	assert.NoError(s.t, err)
	proxied := &proxiedSite{
		site: s, store: swapsim.NewMailbox(owner, swapsim.English), make: company.NewBuilder(3, company.Anna),
		proxy: httputil.NewSingleHostReverseProxy(zimbra), caught: make(chan *http.Request, 1),
	}
	server := httptest.NewServer(proxied)
	s.t.Cleanup(server.Close)
	s.adminURL = server.URL
	s.prepare(company.Zone, append(others, proxied.store), []company.Mailbox{{Source: owner, Target: testrig.Address(owner)}})
	return proxied
}

func (s *proxiedSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	if name := s.awaited.Load(); name != nil && bytes.Contains(body, []byte("<"+*name)) && s.awaited.CompareAndSwap(name, nil) {
		s.caught <- r.Clone(s.t.Context())
		<-r.Context().Done()
		return
	}
	s.proxy.ServeHTTP(w, r)
}

// killAt kills a migration that has sent a batch with this request. Zimbra gets
// the batch when the result is called.
func (s *proxiedSite) killAt(request string, flags ...string) (arrive func() (answer string)) {
	s.awaited.Store(&request)
	command := s.command(append([]string{"migrate"}, flags...)...)
	ended := make(chan struct{})
	assert.NoError(s.t, command.Start())
	go func() {
		_ = command.Wait()
		close(ended)
	}()
	var batch *http.Request
	select {
	case <-ended:
		s.t.Fatalf("migrate sent no %s: %v", request, command.ProcessState)
	case batch = <-s.caught:
		assert.NoError(s.t, command.Process.Kill())
		<-ended
	}
	return func() string {
		batch.Header.Del("Accept-Encoding")
		answer := httptest.NewRecorder()
		s.proxy.ServeHTTP(answer, batch.WithContext(s.t.Context()))
		return answer.Body.String()
	}
}

func (s *site) expectCounts(want report.Counts) {
	s.t.Helper()
	var got report.Summary
	assert.NoError(s.t, json.Unmarshal(s.run("migrate", "--json"), &got))
	got.Changed, got.Bytes = 0, 0
	if got.Counts != want {
		s.t.Errorf("migrate gives %+v, want %+v", got.Counts, want)
	}
}

func (s *site) expectItems(want int) {
	s.t.Helper()
	user := s.user(owner)
	count := 0
	for _, types := range []string{"message", "contact", "appointment"} {
		count += len(user.search(`resultMode="IDS" types="`+types+`"`, "is:anywhere"))
	}
	if count != want {
		s.t.Errorf("Zimbra holds %d items, want %d", count, want)
	}
}

func (s *site) expectNoTrace() {
	s.t.Helper()
	for _, folder := range s.user(owner).ask(`<GetFolderRequest xmlns="urn:zimbraMail" depth="1"><folder l="11"/></GetFolderRequest>`).first("folder").all("folder") {
		if number("id", folder) > 256 || folder.all("meta") != nil {
			s.t.Errorf("undo has left %+v", folder)
		}
	}
}

func TestBatchThatArrivesAfterTheNextRunStoresNothing(t *testing.T) {
	scale.FullOnly(t)
	for _, c := range []struct {
		folder, create, update string
		item                   func(*company.Builder) *bag.Bag
	}{
		{swapsim.Drafts, "AddMsgRequest", "AddMsgRequest", (*company.Builder).Draft},
		{swapsim.Contacts, "CreateContactRequest", "ModifyContactRequest", (*company.Builder).Contact},
		{swapsim.Calendar, "SetAppointmentRequest", "SetAppointmentRequest", (*company.Builder).Appointment},
	} {
		t.Run(c.create, func(t *testing.T) {
			onEachZimbra(t, func(t *testing.T, site *site) {
				s := withProxy(site)
				s.env = []string{"E4L2ZIMBRA_TARGET_SETTLE_TIME=100ms"}
				late := func(request string, want report.Counts) {
					arrive := s.killAt(request)
					s.expectCounts(want)
					if answer := arrive(); !strings.Contains(answer, "mail.NO_SUCH_ITEM") || strings.Contains(answer, "Response requestId") {
						t.Errorf("the late %s was answered with %s", request, answer)
					}
					s.expectItems(1)
				}
				id := s.store.Add(c.folder, c.item(s.make))
				late(c.create, report.Counts{Migrated: 1})
				s.store.Edit(id, func(item *bag.Bag) {
					item.Delete(0x0037001E).Set(scene.SubjectTag, "new").Set(scene.JobTitleTag, "new")
				})
				late(c.update, report.Counts{Updated: 1})

				s.store.Add(c.folder, c.item(s.make))
				arrive := s.killAt(c.create)
				s.run("undo", "--all", "--yes")
				arrive()
				s.expectItems(0)
				s.expectNoTrace()
			})
		})
	}
}

func TestEditAfterAKillDoublesNothing(t *testing.T) {
	onEachZimbra(t, func(_ *testing.T, site *site) {
		s := withProxy(site)
		user := s.user(owner)
		idOf := func(types string) string {
			return assert.One(site.t, user.search(`types="`+types+`"`, "is:anywhere")).get("id")
		}

		s.store.Add(swapsim.Drafts, s.make.Draft())
		s.killAt("AddMsgRequest")()
		user.ask(`<SaveDraftRequest xmlns="urn:zimbraMail"><m id="%s"><su>edited</su><mp ct="text/plain"><content>x</content></mp></m></SaveDraftRequest>`, idOf("message"))
		s.store.Add(swapsim.Contacts, s.make.Contact())
		s.killAt("CreateContactRequest")()
		user.ask(`<ModifyContactRequest xmlns="urn:zimbraMail" replace="1"><cn id="%s"><a n="lastName">Edited</a></cn></ModifyContactRequest>`, idOf("contact"))
		s.expectCounts(report.Counts{AlreadyMigrated: 2})
		s.expectItems(2)
	})
}

func (s *site) writeList(store, account string) {
	assert.NoError(s.t, os.WriteFile(filepath.Join(s.dir, "users.csv"), []byte("source,target\n"+store+","+s.accounts[account]+"\n"), 0o600))
}

func TestAccountTakesOneStoreUntilThatIsUndone(t *testing.T) {
	scale.FullOnly(t)
	onEachZimbra(t, func(t *testing.T, s *site) {
		const other = "bernd"
		var stores []*swapsim.Store
		var rows []company.Mailbox
		for _, name := range []string{owner, other} {
			store := swapsim.NewMailbox(name, swapsim.English)
			store.Add(swapsim.Inbox, company.NewBuilder(uint64(len(stores)), company.Anna).Mail())
			stores, rows = append(stores, store), append(rows, company.Mailbox{Source: name, Target: testrig.Address(name)})
		}
		s.prepare(company.Zone, stores, rows)
		s.writeList(other, owner)
		s.run("migrate")

		s.writeList(owner, owner)
		s.env = []string{"E4L2ZIMBRA_STATE=" + testrig.TempDir(t)}
		if output := s.exits(2, "migrate", "--json"); !bytes.Contains(output, []byte("holds the store bernd")) {
			t.Errorf("a second store gives %s", output)
		}
		s.expectItems(1)

		s.env = nil
		user := s.user(owner)
		user.ask(`<ItemActionRequest xmlns="urn:zimbraMail"><action op="flag" id="%s"/></ItemActionRequest>`, assert.One(t, user.search(`types="message"`, "is:anywhere")).get("id"))
		s.writeList(other, owner)
		s.run("undo", "--all", "--yes")
		for _, name := range []string{other, owner} {
			s.writeList(name, name)
			s.expectCounts(report.Counts{Migrated: 1})
			s.run("verify", "--mailbox", name)
		}
		s.expectItems(2)
	})
}

func TestMailThatTheAccountHasIsNotDoubled(t *testing.T) {
	scale.FullOnly(t)
	onEachZimbra(t, func(t *testing.T, site *site) {
		s := withProxy(site)
		user := s.user(owner)
		copyIn := func(item *bag.Bag) {
			user.ask(`<AddMsgRequest xmlns="urn:zimbraMail"><m l="2"><content>%s</content></m></AddMsgRequest>`, item.Text(scene.HeadersTag)+"\r\ntext\r\n")
		}
		var item *bag.Bag
		for range 10 {
			item = s.make.InternetMail()
			s.store.Add(swapsim.Inbox, item)
			copyIn(item)
		}
		s.store.Add(swapsim.Inbox, item)
		s.expectCounts(report.Counts{Migrated: 1, Existing: 10})
		s.run("verify", "--deep")
		s.run("undo", "--all", "--yes")
		s.expectItems(10)

		s.run("migrate")
		assert.NoError(t, os.RemoveAll(filepath.Join(s.dir, "state")))
		s.expectCounts(report.Counts{AlreadyMigrated: 1, Existing: 10})
		s.expectItems(11)
		copyIn(item)
		if output := s.exits(3, "verify", "--json"); !bytes.Contains(output, []byte("doubled-mail")) {
			t.Errorf("verify gives %s", output)
		}
	})
}
