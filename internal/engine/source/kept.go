package source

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

// DialectFile is the name, in the state folder, of what has been learnt of the source.
const DialectFile = "dialect.json"

// KeptDialect is that file, for one client.
type KeptDialect struct {
	path   string
	client *swapclient.Client

	mu      sync.Mutex
	content keptContent
}

type keptContent struct {
	// Server is the endpoint with the WSDL's hash. What was learnt holds for no other.
	Server string `json:"server"`
	// Sampled is set once no further run needs to take a sample.
	Sampled bool           `json:"sampled"`
	Parts   []dialect.Part `json:"settings"`
}

// RecallDialect gives the client's open settings what earlier runs have learnt.
// A file that is missing or damaged is as good as none, since all can be learnt again.
func RecallDialect(stateDir string, client *swapclient.Client) *KeptDialect {
	k := &KeptDialect{path: filepath.Join(stateDir, DialectFile), client: client}
	server := fmt.Sprintf("%s %x", client.Endpoint(), sha256.Sum256(client.WSDL()))
	if text, err := os.ReadFile(k.path); err != nil || json.Unmarshal(text, &k.content) != nil || k.content.Server != server {
		k.content = keptContent{Server: server}
	}
	client.Dialect().Recall(k.content.Parts)
	return k
}

func (k *KeptDialect) isSampled() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.content.Sampled
}

// Save writes what the client knows now. sampled spares later runs their sample.
func (k *KeptDialect) Save(sampled bool) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.content.Sampled, k.content.Parts = k.content.Sampled || sampled, k.client.Dialect().Parts()
	if err := os.MkdirAll(filepath.Dir(k.path), 0o700); err != nil {
		return err
	}
	return atomicfile.WriteJSON(k.path, k.content)
}
