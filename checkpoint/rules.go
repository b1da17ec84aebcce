package checkpoint

import (
	"sync"

	bolt "go.etcd.io/bbolt"

	"e4l2zimbra/finding"
)

var rulesBucket = []byte("rules")

// Remark is a finding without its rule's wording, which is stored once. Items
// keep their remarks so that the report of a resumed run is still complete.
type Remark struct {
	Code    string `json:"code"`
	Detail  string `json:"detail,omitempty"`
	Address string `json:"address,omitempty"`
}

// address also reads the records from before Remark had an Address. In those,
// the detail of these two codes is the address.
func (r Remark) address() string {
	if r.Address == "" && (r.Code == "unresolved-address" || r.Code == "sent-as-delegate") {
		return r.Detail
	}
	return r.Address
}

type ruleTable struct {
	mu    sync.RWMutex
	rules map[string]finding.Rule
}

func (b *ruleTable) load(tx *bolt.Tx) error {
	b.rules = map[string]finding.Rule{}
	return tx.Bucket(rulesBucket).ForEach(func(code, sealed []byte) error {
		var rule finding.Rule
		err := decode(code, sealed, &rule)
		b.rules[rule.Code] = rule
		return err
	})
}

// Remarks shortens findings for storing, and stores their rules.
func (m *Mailbox) Remarks(findings finding.List) ([]Remark, error) {
	var remarks []Remark
	for _, found := range findings {
		if err := m.storeRule(found.Rule); err != nil {
			return nil, err
		}
		remarks = append(remarks, Remark{found.Code, found.Detail, found.Address})
	}
	return remarks, nil
}

func (m *Mailbox) storeRule(rule finding.Rule) error {
	m.rules.mu.Lock()
	defer m.rules.mu.Unlock()
	if m.rules.rules[rule.Code] == rule {
		return nil
	}
	err := m.db.Update(func(tx *bolt.Tx) error { return put(tx.Bucket(rulesBucket), []byte(rule.Code), rule) })
	if err == nil {
		m.rules.rules[rule.Code] = rule
	}
	return err
}

// Findings is the reverse of Remarks.
func (m *Mailbox) Findings(remarks []Remark) finding.List {
	m.rules.mu.RLock()
	defer m.rules.mu.RUnlock()
	var findings finding.List
	for _, remark := range remarks {
		findings = append(findings, finding.Finding{Rule: m.rules.rules[remark.Code], Detail: remark.Detail, Address: remark.address()})
	}
	return findings
}
