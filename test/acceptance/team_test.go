package acceptance_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/testrig"
)

type acl = map[string]uint32

// migratedTeam is a migrated site of three, in which Anna has a few items of each kind.
type migratedTeam struct {
	*site
	store              *swapsim.Store
	build              *company.Builder
	anna, bernd, clara *webClient
	annasID            string
}

func newTeam(s *site) *migratedTeam {
	team := &migratedTeam{site: s, store: swapsim.NewMailbox("anna", swapsim.English), build: company.NewBuilder(1, company.Anna)}
	team.store.Add(swapsim.Inbox, team.build.Mail())
	team.store.Add(swapsim.Sent, team.build.SentMail())
	team.store.Add(swapsim.Contacts, team.build.Contact())
	team.store.Add(swapsim.Calendar, team.build.Meeting(company.Bernd))
	team.store.Add(swapsim.Tasks, team.build.Task())
	var rows []company.Mailbox
	for _, name := range []string{"anna", "bernd", "clara"} {
		rows = append(rows, company.Mailbox{Source: name, Target: testrig.Address(name)})
	}
	s.migrate(company.Zone, []*swapsim.Store{team.store, swapsim.NewMailbox("bernd", swapsim.English), swapsim.NewMailbox("clara", swapsim.English)}, rows)
	team.anna, team.bernd, team.clara = s.user("anna"), s.user("bernd"), s.user("clara")
	team.annasID = team.anna.accountID()
	return team
}

// addFolder gives Anna a folder with one mail at the source.
func (team *migratedTeam) addFolder(name string, rights acl) string {
	id := team.store.PutFolder(swapsim.Folder{Parent: swapsim.Top, Name: name, Class: "IPF.Note", ACL: rights})
	team.store.Add(id, team.build.Mail())
	return id
}

// addGroup makes a distribution list, for as long as the test runs.
func (team *migratedTeam) addGroup(hidden bool, members ...string) string {
	_, domain, _ := strings.Cut(team.anna.address, "@")
	address := "group-" + strings.ToLower(rand.Text()[:8]) + "@" + domain
	if team.sim != nil {
		team.sim.AddGroup(zimbrasim.Group{Address: address, Members: members, Hidden: hidden})
		return address
	}
	admin := logInAsAdmin(team.t, team.adminURL, team.admin, team.adminPassword)
	id := admin.ask(`<CreateDistributionListRequest xmlns="urn:zimbraAdmin" name="%s"><a n="zimbraHideInGal">%s</a></CreateDistributionListRequest>`,
		address, strings.ToUpper(fmt.Sprint(hidden))).first("dl").get("id")
	team.t.Cleanup(func() { admin.ask(`<DeleteDistributionListRequest xmlns="urn:zimbraAdmin" id="%s"/>`, id) })
	for _, member := range members {
		admin.ask(`<AddDistributionListMemberRequest xmlns="urn:zimbraAdmin" id="%s"><dlm>%s</dlm></AddDistributionListMemberRequest>`, id, member)
	}
	return address
}

// configure replaces a section of the configuration.
func (s *site) configure(name string, section any) {
	var settings map[string]any
	assert.NoError(s.t, json.Unmarshal(s.readFile("config.yaml"), &settings))
	settings[name] = section
	text, err := json.Marshal(settings)
	assert.NoError(s.t, err)
	s.writeFile("config.yaml", text)
}

// override sets overrides.addresses or overrides.folders.
func (s *site) override(what string, targets map[string]string) {
	var rules []map[string]string
	for from, to := range targets {
		rules = append(rules, map[string]string{"from": from, "to": to})
	}
	s.configure("overrides", map[string]any{what: rules})
}

func (s *site) useOwnPasswords() {
	s.configure("target", map[string]string{"url": s.userURL})
	list := "source,target,target_password,aliases\n"
	for store, address := range s.accounts {
		list += strings.Join([]string{store, address, s.password, testrig.Address(store)}, ",") + "\n"
	}
	s.writeFile("users.csv", []byte(list))
}

var checkpointFile = filepath.Join("state", checkpoint.FileName)

func (s *site) loseCheckpoint() { assert.NoError(s.t, os.Remove(filepath.Join(s.dir, checkpointFile))) }

func (s *site) readFile(name string) []byte {
	content, err := os.ReadFile(filepath.Join(s.dir, name))
	assert.NoError(s.t, err)
	return content
}

func (s *site) writeFile(name string, content []byte) {
	assert.NoError(s.t, os.WriteFile(filepath.Join(s.dir, name), content, 0o600))
}

// expectRights asks as the grantee what they may do in each of Anna's folders.
func (team *migratedTeam) expectRights(when string, grantee *webClient, want map[string]string) {
	team.t.Helper()
	folders := team.anna.folderIDs()
	for path, rights := range want {
		answer := grantee.ask(`<BatchRequest xmlns="urn:zimbra" onerror="continue"><GetFolderRequest xmlns="urn:zimbraMail"><folder l="%s:%s"/></GetFolderRequest></BatchRequest>`,
			team.annasID, folders[path])
		// Zimbra adds the right to create subfolders by itself.
		got := strings.ReplaceAll(answer.first("GetFolderResponse").first("folder").get("perm"), "c", "")
		if got != rights || folders[path] == "" {
			team.t.Errorf("%s: %s has the rights %q in %s (id %q), want %q", when, grantee.address, got, path, folders[path], rights)
		}
	}
}

func (team *migratedTeam) expectMountpoints(when string, grantee *webClient, want ...string) {
	team.t.Helper()
	paths := map[string]string{}
	for path, id := range team.anna.folderIDs() {
		paths[id] = path
	}
	var got []string
	for _, link := range grantee.ask(`<GetFolderRequest xmlns="urn:zimbraMail"/>`).first("folder").all("link") {
		got = append(got, paths[link.get("rid")])
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		team.t.Errorf("%s: %s has mountpoints to %q, want %q", when, grantee.address, got, want)
	}
}

func (c *webClient) accountID() string {
	return c.ask(`<GetInfoRequest xmlns="urn:zimbraAccount" sections="mbox"/>`).first("id").Text
}

// folderIDs goes by path, and includes the mountpoints.
func (c *webClient) folderIDs() map[string]string {
	ids := map[string]string{}
	for open := c.ask(`<GetFolderRequest xmlns="urn:zimbraMail"/>`).Children; len(open) > 0; open = open[1:] {
		ids[open[0].get("absFolderPath")] = open[0].get("id")
		open = slices.Concat(open, open[0].all("folder"), open[0].all("link"))
	}
	return ids
}

func (c *webClient) share(path string, grantee *webClient, rights string) {
	c.ask(`<FolderActionRequest xmlns="urn:zimbraMail"><action op="grant" id="%s"><grant gt="usr" d="%s" perm="%s"/></action></FolderActionRequest>`,
		c.folderIDs()[path], grantee.address, rights)
}

func (c *webClient) unshare(path string, grantee *webClient) {
	c.ask(`<FolderActionRequest xmlns="urn:zimbraMail"><action op="!grant" id="%s" zid="%s"/></FolderActionRequest>`, c.folderIDs()[path], grantee.accountID())
}

func (c *webClient) addMail(path string, date time.Time) string {
	return c.ask(`<AddMsgRequest xmlns="urn:zimbraMail"><m l="%s" d="%s"><content>%s</content></m></AddMsgRequest>`,
		c.folderIDs()[path], fmt.Sprint(date.UnixMilli()), "Date: "+date.Format(time.RFC1123Z)+"\r\nSubject: own\r\n\r\ntext\r\n").first("m").get("id")
}

func (c *webClient) addContact() {
	c.ask(`<CreateContactRequest xmlns="urn:zimbraMail"><cn l="7"><a n="lastName">Own</a></cn></CreateContactRequest>`)
}

// act takes one attribute that the operation needs.
func (c *webClient) act(op, id string, attribute ...string) {
	request := `<ItemActionRequest xmlns="urn:zimbraMail"><action op="%s" id="%s"`
	values := []any{op, id}
	if len(attribute) > 0 {
		request = request + " " + attribute[0] + `="%s"`
		values = append(values, attribute[1])
	}
	c.ask(request+`/></ItemActionRequest>`, values...)
}
