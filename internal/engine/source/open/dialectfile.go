package open

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"e4l2zimbra/internal/atomicfile"
	"e4l2zimbra/swapclient"
	"e4l2zimbra/swapclient/dialect"
)

// DialectFileName is the name, in the state folder, of what has been learnt of the source.
const DialectFileName = "dialect.json"

// DialectFile is that file, for one client.
type DialectFile struct {
	path   string
	client *swapclient.Client

	mu      sync.Mutex
	content savedDialect
}

type savedDialect struct {
	// Server is the endpoint with the WSDL's hash. What was learnt holds for no other.
	Server string `json:"server"`
	// Sampled is set once no further run needs to take a sample.
	Sampled bool           `json:"sampled"`
	Parts   []dialect.Part `json:"settings"`
}

// LoadDialect gives the client's open settings what earlier runs have learnt.
// A file that is missing or damaged is as good as none, since all can be learnt again.
func LoadDialect(stateDir string, client *swapclient.Client) *DialectFile {
	f := &DialectFile{path: filepath.Join(stateDir, DialectFileName), client: client}
	server := fmt.Sprintf("%s %x", client.Endpoint(), sha256.Sum256(client.WSDL()))
	text, err := os.ReadFile(f.path)
	if err == nil {
		err = json.Unmarshal(text, &f.content)
	}
	if err != nil || f.content.Server != server {
		f.content = savedDialect{Server: server}
	}
	client.Dialect().Recall(f.content.Parts)
	return f
}

func (f *DialectFile) isSampled() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.content.Sampled
}

// Save writes what the client knows now. sampled spares later runs their sample.
func (f *DialectFile) Save(sampled bool) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.content.Sampled = f.content.Sampled || sampled
	f.content.Parts = f.client.Dialect().Parts()
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return err
	}
	return atomicfile.WriteJSON(f.path, f.content)
}
